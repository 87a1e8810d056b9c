"""What all agent CLIs share: an attempt in the sandbox, behind the gateway."""

import json
import shlex
import shutil
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, field
from pathlib import Path

from fedskill.config.rosters import ModelSpec
from fedskill.errors import BadInput, Outage
from fedskill.llm import limits
from fedskill.llm.messages import safe
from fedskill.protocol.steps import Ending
from fedskill.protocol.trajectory import Step
from fedskill.trial.agents.base import Job
from fedskill.trial.agents.cli import installation, skills
from fedskill.trial.agents.cli.installation import NODE, ROOT, Installation
from fedskill.trial.agents.cli.transcript import Transcript
from fedskill.trial.agents.cli.watch import Watch
from fedskill.trial.gateway.relay import Relay
from fedskill.trial.gateway.server import serving
from fedskill.trial.gateway.wires.base import Json, Wire
from fedskill.trial.sandboxes.base import LOGS, SKILLS, Box, Mount, Output

GATEWAY = "{gateway}"
"""In a launch's `env` and `files`, the base URL of the model."""
HOME = "{home}"
"""There too, a fresh folder for the CLI's settings. Its `skills` is the library."""
NO_KEY = "held-by-the-gateway"
PATIENCE_MS = 6 * 3600 * 1000
"""How long a provider's faults may hold an attempt up. A CLI's own timeouts must not end it sooner."""

_LINK = f"{ROOT}/link"


@dataclass(frozen=True)
class Launch:
    arguments: list[str]
    env: dict[str, str]
    stdin: str = ""
    files: dict[str, str] = field(default_factory=dict)
    """By name, in `HOME`."""


class Cli(ABC):
    program: str
    package: str
    version: str
    """The one that the tests run."""
    wire: Wire
    listing = r"^- (\S+?)(?::| \(|$)"
    """Finds the names of skills in its prompt."""
    smallest_context = 15_000
    """Tokens beside the reply: its own prompt, 6,000 for the task, and what it keeps free for a summary."""

    @abstractmethod
    def launch(self, instruction: str, spec: ModelSpec) -> Launch: ...

    @abstractmethod
    def outcome(self, record: Json) -> bool | None:
        """Whether it succeeded, if this record of its JSON output is the last. Long fields are left out."""

    def problem(self) -> str | None:
        try:
            self._installed()
        except BadInput as error:
            return str(error)
        return None

    def model_problem(self, spec: ModelSpec) -> str | None:
        if spec.simulated:
            return f"{self.program} needs a real model, and {spec.model} is simulated"
        try:
            self.wire.url(spec)
        except BadInput as error:
            return f"for {self.program}, {error}"
        return limits.context_problem(spec, self.program, self.smallest_context)

    def attempt(self, job: Job) -> Ending:
        if job.model.models.replay:
            raise BadInput(f"{self.program} cannot be replayed: only the built-in agents' calls are recorded")
        installed, transcript = self._installed(), Transcript(job.log)
        job.log(Step(source="system", message=f"{self.package} {installed.version}"))
        job.log(Step(source="user", message=job.instruction))
        link = job.scratch / "link"
        link.mkdir()
        box = job.start([Mount(job.skills, SKILLS), Mount(link, _LINK), *installed.mounts])
        self._write_plan(link, box, installed, self.launch(job.instruction, job.model.spec))
        relay = Relay(self.wire, job.model, job.timeout, transcript)
        watch, output = Watch(self.program, relay, self.outcome), None
        try:
            with serving(relay, link / "socket"):
                output = self._run(box, job, watch)
        finally:
            relay.close(wait=output is not None and not relay.fault)
            transcript.close()
        try:
            reason = watch.reason(output)
        except Outage:
            job.log(Step(source="system", message=safe(watch.last_words)))
            raise
        listed = skills.listed(job.library, transcript, self.listing)
        opened = skills.opened(job.library, transcript, listed)
        return Ending(reason=reason, skills_listed=listed, skills_opened=opened)

    def _installed(self) -> Installation:
        return installation.find(self.program, self.package, self.version)

    def _write_plan(self, link: Path, box: Box, installed: Installation, launch: Launch) -> None:
        argv = [*installed.argv(box.path), *launch.arguments]
        plan = asdict(launch) | {"argv": argv, "home": box.path(f"{LOGS}/agent/{self.program}")}
        (link / "plan.json").write_text(json.dumps(plan))
        shutil.copyfile(Path(__file__).with_name("launcher.mjs"), link / "launcher.mjs")
        for path in (link, *link.iterdir()):
            path.chmod(0o755)  # A container's user is not the host's.

    def _run(self, box: Box, job: Job, watch: Watch) -> Output:
        return box.run(
            f"exec {shlex.join([NODE, f'{_LINK}/launcher.mjs', _LINK])}",
            timeout=job.timeout + PATIENCE_MS / 1000,
            env={"SKILLS": box.path(SKILLS)},
            user=job.user,
            max_output=100_000_000,
            until=watch.line,
        )
