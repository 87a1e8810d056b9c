"""Builds a cell's clients, channel and server from its plan, each with a store of its own."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

from fedskill.channel import Channel
from fedskill.client.adversaries import Adversary, Behaviour, behaviour
from fedskill.client.client import Client
from fedskill.client.evolvers import allowance, evolver
from fedskill.client.filters import Chain, FilterContext
from fedskill.client.pooling import Pool
from fedskill.client.validating import Validating
from fedskill.common.base import derive_seed
from fedskill.config.schedule import Roles
from fedskill.llm import Models
from fedskill.protocol.messages import Participant, Profile
from fedskill.protocol.skills import Library
from fedskill.records import progress
from fedskill.records.cells import Cell
from fedskill.records.plan import Plan
from fedskill.records.store import CellStore
from fedskill.server import strategy
from fedskill.server.server import Server
from fedskill.sweep.federation import federate
from fedskill.sweep.spec import Sweep
from fedskill.trial import sandboxes
from fedskill.trial.attempt import Trials
from fedskill.trial.tasks.base import TaskFamily
from privacy import Detector


@dataclass(frozen=True)
class Parties:
    sweep: Sweep
    cell: Cell
    family: TaskFamily
    plan: Plan
    store: CellStore
    models: Models
    detector: Detector

    def federate(self) -> list[Client]:
        """Runs the rounds, and returns the honest clients."""
        setting, honest = self.plan.setting, [self._honest(profile) for profile in self.plan.clients]
        participants: list[Participant] = [
            Validating(client) if setting.accept == "validate" else client for client in honest
        ]
        participants += [
            Adversary(self._client(one.client), self._behaviours[one.kind]) for one in self.plan.adversaries
        ]
        server = None
        if setting.server:
            merging = strategy(setting.server, setting.folder)
            server = Server(merging, self.models, self.store.of("server"), self._seed)
        federate(
            [Pool(honest)] if setting.pooled else participants,
            server,
            Channel(self.store.of("channel"), self.plan.delays),
            setting.sync,
            partial(progress.note, self.store),
            self._members,
        )
        return honest

    def _client(self, profile: Profile) -> Client:
        sweep, setting = self.sweep, self.plan.setting
        learner = sweep.roster.evolver_of(profile.seat) or self.cell.evolver
        return Client(
            trials=Trials.resumed(profile, sandboxes.sandbox(sweep.sandbox), self.store.of(profile.id)),
            models=self.models,
            family=self.family,
            seed=self.cell.seed,
            tasks=[self.family.task_names.index(name) for name in self.plan.shares[profile.id]],
            evolver=evolver(learner, sweep.evolver_options) if setting.learn else None,
            library=self.plan.library(profile.id),
            shares_trajectories=setting.upload == "trajectory",
            alone=setting.server is None,
            allowance=allowance(sweep.evolver_options),
            notes=Library() if setting.notes else None,
            absent=self.plan.absent.get(profile.id, ()),
        )

    def _honest(self, profile: Profile) -> Client:
        setting, client = self.plan.setting, self._client(profile)
        if setting.chain:
            seed = derive_seed(self.cell.seed, self.cell.family, profile.seat)
            context = FilterContext(profile, self.detector, self.models, seed)
            client.guard = Chain(setting.chain, context, setting.folder)
        if markers := [one.marker for one in self._behaviours.values() if hasattr(one, "marker")]:
            client.trials = replace(client.trials, watched=tuple(markers))
        return client

    def _members(self, round: int) -> list[Profile]:
        seated = self.plan.seated
        roles = Roles(self.plan.setting, len(seated), self._seed)
        return [profile for profile in seated if roles.is_member(profile.seat, round, self.plan.rounds)]

    @cached_property
    def _behaviours(self) -> dict[str, Behaviour]:
        setting = self.plan.setting
        return {kind: behaviour(kind, spec, setting.folder) for kind, spec in setting.adversaries.items()}

    @property
    def _seed(self) -> int:
        return derive_seed(self.cell.seed, self.cell.family)
