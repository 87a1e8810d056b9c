"""Fresh agents with a frozen library. They lie apart from training, so that no evolver or rate meets them."""

from dataclasses import dataclass, replace
from time import monotonic

from fedskill.client.context import Allowance, EvolverContext
from fedskill.client.evolvers import Evolver, Selector
from fedskill.common.base import Frozen, derive_seed, digest
from fedskill.frozen.training import SEAT
from fedskill.llm import Models, provider
from fedskill.protocol.messages import Profile
from fedskill.protocol.steps import BARRED, Experience, Selection, Trial
from fedskill.protocol.tasks import Task, Truth
from fedskill.protocol.trajectory import Trajectory
from fedskill.records.frozen import Score, Version
from fedskill.records.store import CellStore, key
from fedskill.trial.attempt import Trials
from fedskill.trial.sandboxes.base import Sandbox
from fedskill.trial.sandboxes.folder import temporary
from fedskill.trial.tasks.base import TaskFamily


class Timed(Frozen):
    seconds: float


@dataclass(frozen=True)
class Sitting:
    """One scored trial."""

    index: int
    user: Profile
    repeat: int
    version: Version

    @property
    def mark(self) -> str:
        """Versions that are alike share their trials."""
        return f"t{self.index + 1:03d}-{digest(self.version.model_dump())}"

    def key(self, kind: str) -> str:
        return key(kind, self.user.id, self.repeat + 1)


@dataclass(frozen=True)
class Scorer:
    family: TaskFamily
    seed: int
    evolver: Evolver | None
    models: Models
    sandbox: Sandbox
    store: CellStore

    def sit(self, sitting: Sitting) -> Experience:
        store, user, version = self._store(sitting), sitting.user, sitting.version
        trials = replace(Trials.resumed(user, self.sandbox, self.store), store=store)
        if stored := trials.stored(sitting.repeat + 1):
            return stored
        # Recorded replies come at once, so a trial that meets any has no true duration.
        is_live = not (self.models.replay or store.keys(sitting.key("truth")))
        # Neither the condition nor the model is in the seed, so that paired trials meet the same draws.
        seed = derive_seed(self.seed, self.family.name, "scored", sitting.index, sitting.repeat)
        with temporary() as scratch:
            task, truth = self.family.task(sitting.index, self.seed, SEAT, scratch.root)
            store.put(sitting.key("truth"), truth)
            self._warm_up(task, user)
            began = monotonic()
            context = EvolverContext(self.models, user, seed, version.memory, Allowance())
            chosen = Selection(library=version.library)
            if isinstance(self.evolver, Selector):
                chosen = self.evolver.select(task.instruction, version.library, context)
            done = trials.run(
                task,
                chosen.library,
                self.models.open(user.backbone, "agent", f"{user.id} {sitting.mark}", seed),
                sitting.repeat + 1,
                guidance=chosen.guidance,
                spent=context.usage,
                notes=tuple(sorted(context.notes)),
            )
            if is_live:
                store.put(sitting.key("timed"), Timed(seconds=monotonic() - began))
        return done

    def score(self, sitting: Sitting, domain: str, round: int | None) -> tuple[Score, tuple[str, ...]]:
        """With the trial's notes."""
        done = self.sit(sitting)
        trial, timed = done.trial, self._store(sitting).get(sitting.key("timed"), Timed)
        is_unverified = trial.verdict.reward is None and trial.ending.reason != BARRED
        score = Score(
            task=self.family.task_names[sitting.index],
            domain=domain,
            user=sitting.user.backbone,
            repeat=sitting.repeat,
            round=round,
            reward=trial.verdict.reward,
            checks_passed=trial.verdict.checks_passed,
            ending="no reward from the verifier" if is_unverified else trial.ending.reason,
            judge=trial.verdict.judge,
            judge_usage=trial.verdict.judge_usage,
            usage=trial.usage,
            turns=sum(step.source == "agent" for step in done.trajectory.steps),
            seconds=timed.seconds if timed else None,
            skills_opened=len(trial.ending.skills_opened),
        )
        return score, trial.notes

    def show_auditor(self, sitting: Sitting, owner: Profile) -> None:
        """A library that nobody trained for is audited against what its first agent saw."""
        for kind, form in (("truth", Truth), ("trajectory", Trajectory), ("trial", Trial)):
            if record := self._store(sitting).get(sitting.key(kind), form):
                self.store.put(key(kind, owner.id, 1), record)

    def _warm_up(self, task: Task, user: Profile) -> None:
        """Or the condition that runs first would be timed loading litellm and building images."""
        provider.listed_price(self.models.roster.models[user.backbone])
        if task.environment.workspace is None:
            with self.sandbox.open(task.environment):
                pass

    def _store(self, sitting: Sitting) -> CellStore:
        return CellStore(self.store.folder, f"private/scored/{sitting.mark}")
