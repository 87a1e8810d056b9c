"""One attempt at one task: an agent works in a sandbox, and then a verifier scores what it left."""

import shlex
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from fedskill import __version__
from fedskill.common.base import digest
from fedskill.errors import Barred, DamagedRecord, Outage
from fedskill.llm import Model
from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import Library
from fedskill.protocol.steps import BARRED, Ending, Experience, Trial
from fedskill.protocol.tasks import Task, Verdict
from fedskill.protocol.trajectory import AgentInfo, Step, Trajectory
from fedskill.protocol.usage import Usage
from fedskill.records.store import CellStore, key
from fedskill.trial import agents
from fedskill.trial.agents.base import Job
from fedskill.trial.judge import judged
from fedskill.trial.sandboxes.base import Box, Mount, Sandbox
from fedskill.trial.sandboxes.folder import temporary
from fedskill.trial.verifier import verify


@dataclass(frozen=True)
class Trials:
    """Runs and records one client's trials."""

    client: Profile
    sandbox: Sandbox
    store: CellStore
    was_barred: bool = False
    """An earlier command was stopped by `Barred`. This one leaves such trials unscored, and goes on."""
    watched: tuple[str, ...] = ()
    """Files to look for in the working directory when an agent has ended."""

    @classmethod
    def resumed(cls, client: Profile, sandbox: Sandbox, store: CellStore) -> "Trials":
        return cls(client, sandbox, store, bool(store.keys("barred")))

    def stored(self, round: int, extra: str = "") -> Experience | None:
        if (trial := self.store.get(key("trial", self.client.id, round, extra), Trial)) is None:
            return None
        where = key("trajectory", self.client.id, round, extra)
        if (trajectory := self.store.get(where, Trajectory)) is None:
            raise DamagedRecord(f"{self.store.private / where}.json is missing")
        return Experience(trial=trial, trajectory=trajectory)

    def logger(self, round: int, extra: str = "") -> "Logger":
        where = key("trajectory", self.client.id, round, extra)
        info = AgentInfo(name=self.client.harness, version=__version__, model_name=self.client.backbone)
        return Logger(self.store, where, Trajectory(session_id=where, agent=info))

    def run(
        self,
        task: Task,
        library: Library,
        model: Model,
        round: int,
        extra: str = "",
        *,
        guidance: str = "",
        sealed: bool = False,
        spent: Usage | None = None,
        notes: tuple[str, ...] = (),
    ) -> Experience:
        """`extra` names an attempt other than the round's scored one. `spent` and `notes` are from
        preparing it.

        A `sealed` attempt has its skills digested, as the agent sees them, before and after.
        """
        log = self.logger(round, extra)
        instruction = (guidance and f"<guidance>\n{guidance}\n</guidance>\n\n") + task.instruction
        boxes: list[Box] = []
        seals: dict[str, str] = {}
        markers: tuple[str, ...] = ()

        def start(mounts: Sequence[Mount]) -> Box:
            boxes.append(stack.enter_context(self.sandbox.open(task.environment, mounts)))
            watched = [mount.target for mount in mounts if sealed and mount.source.is_relative_to(skills)]
            seals.update({target: _digest(boxes[0], target) for target in watched})
            return boxes[0]

        with ExitStack() as stack:
            skills = stack.enter_context(temporary()).root / "skills"
            library.write(skills)
            job = Job(instruction, library, skills, model, task.agent_timeout, task.agent_user, start, log)
            try:
                ending = agents.agent(self.client.harness).attempt(job)
            except Barred as error:
                ending, verdict, changed = (
                    Ending(reason=BARRED),
                    Verdict(reward=None, feedback=str(error)),
                    False,
                )
                if not self.was_barred:
                    CellStore(self.store.folder).put("barred", verdict)
                    raise Outage(
                        f"{error}. The same command tries once more, and leaves such trials unscored"
                    ) from None
            else:
                changed = any(_digest(boxes[0], target) != seal for target, seal in seals.items())
                markers = tuple(name for name in self.watched if boxes and _holds(boxes[0], name))
                box = boxes[0] if boxes else start([])
                verdict = judged(box, task, verify(box, task, log.trajectory), model)
        if (
            verdict.timed_out
            and not extra
            and not self.store.keys(late := key("late", self.client.id, round))
        ):
            # A busy machine can do this once. An agent whose work makes the tests hang does it every time.
            self.store.put(late, verdict)
            raise Outage(f"the verifier of {task.name} timed out: the same command tries it once more")
        if not log.trajectory.steps:
            log(Step(source="user", message=instruction))
        trial = Trial(
            task=task.name,
            instruction=task.instruction,
            ending=ending,
            verdict=verdict,
            usage=model.usage + (spent or Usage()),
            skills_changed=changed,
            markers=markers,
            notes=notes,
        )
        self.store.put(key("trial", self.client.id, round, extra), trial)
        return Experience(trial=trial, trajectory=log.trajectory)


@dataclass
class Logger:
    """Adds a step to a trajectory, on disk at once."""

    store: CellStore
    where: str
    trajectory: Trajectory

    def __call__(self, step: Step) -> None:
        self.trajectory = self.trajectory.plus(step)
        self.store.put(self.where, self.trajectory)


def _holds(box: Box, name: str) -> bool:
    return box.run(f"test -e {shlex.quote(name)}", timeout=60, max_output=1000).exit_code == 0


def _digest(box: Box, folder: str) -> str:
    command = (
        f"cd {shlex.quote(box.path(folder))} && find . -type f ! -path '*/__pycache__/*' | LC_ALL=C sort"
        ' | while IFS= read -r path; do echo "$path"; cat "$path"; done'
    )
    return digest(box.run(command, timeout=60, max_output=50_000_000).text)
