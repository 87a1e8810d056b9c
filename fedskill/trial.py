"""One attempt at one task: an agent works in a sandbox, and then a verifier scores what it left."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from fedskill import __version__, agents
from fedskill.agents.base import Job
from fedskill.errors import DamagedRecord
from fedskill.llm import Model
from fedskill.sandboxes.base import Box, Mount, Sandbox
from fedskill.store import CellStore, key
from fedskill.values.messages import Profile
from fedskill.values.skills import Library
from fedskill.values.steps import Experience, Trial
from fedskill.values.tasks import Task
from fedskill.values.trajectory import AgentInfo, Step, Trajectory
from fedskill.verifier import verify


@dataclass(frozen=True)
class Trials:
    """Runs and records one client's trials."""

    client: Profile
    sandbox: Sandbox
    store: CellStore

    def stored(self, round: int, extra: str = "") -> Experience | None:
        if (trial := self.store.get(key("trial", self.client.id, round, extra), Trial)) is None:
            return None
        where = key("trajectory", self.client.id, round, extra)
        if (trajectory := self.store.get(where, Trajectory)) is None:
            raise DamagedRecord(f"{self.store.private / where}.json is missing")
        return Experience(trial=trial, trajectory=trajectory)

    def run(self, task: Task, library: Library, model: Model, round: int, extra: str = "") -> Experience:
        """`extra` names an attempt other than the round's scored one."""
        where = key("trajectory", self.client.id, round, extra)
        info = AgentInfo(name=self.client.harness, version=__version__, model_name=self.client.backbone)
        trajectory = Trajectory(session_id=where, agent=info)
        boxes: list[Box] = []

        def log(step: Step) -> None:
            nonlocal trajectory
            trajectory = trajectory.plus(step)
            self.store.put(where, trajectory)

        def start(mounts: Sequence[Mount]) -> Box:
            boxes.append(stack.enter_context(self.sandbox.open(task.environment, mounts)))
            return boxes[0]

        with ExitStack() as stack:
            skills = Path(stack.enter_context(TemporaryDirectory(prefix="fedskill-"))) / "skills"
            library.write(skills)
            job = Job(
                task.instruction, library, skills, model, task.agent_timeout, task.agent_user, start, log
            )
            ending = agents.agent(self.client.harness).attempt(job)
            verdict = verify(boxes[0] if boxes else start([]), task)
        if not trajectory.steps:
            log(Step(source="user", message=task.instruction))
        trial = Trial(
            task=task.name, instruction=task.instruction, ending=ending, verdict=verdict, usage=model.usage
        )
        self.store.put(key("trial", self.client.id, round, extra), trial)
        return Experience(trial=trial, trajectory=trajectory)
