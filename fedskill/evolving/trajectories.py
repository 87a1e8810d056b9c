"""Reads existing trajectories: ATIF files and agent CLIs' logs, alone or in Harbor's trial folders."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from fedskill.errors import BadInput
from fedskill.evolving import sessions
from fedskill.importing import trials
from fedskill.importing.logs import Reader
from fedskill.protocol.steps import Ending, Experience, Trial
from fedskill.protocol.tasks import Verdict
from fedskill.protocol.trajectory import AgentInfo, Step, Trajectory
from fedskill.protocol.usage import Usage

FILE = "trajectory.json"
MAX_BYTES = 200_000_000
UNKNOWN = "No verifier judged this work, so its outcome is unknown, whatever the agent says of it."
_FEEDBACK_BYTES = 4000
_PRINTED = ("claude-code", "codex", "qwen-code", "kimi-code", "kimi-cli")


def _flattened(content: Any) -> Any:
    """Images and sounds are left out."""
    if isinstance(content, list) and all(isinstance(part, dict) for part in content):
        return "\n".join(str(part.get("text") or f"[{part.get('type')}]") for part in content)
    return "" if content is None else content


_Text = Annotated[str, BeforeValidator(_flattened)]


class _Call(BaseModel):
    tool_call_id: str
    function_name: str
    arguments: dict[str, Any]


class _Result(BaseModel):
    source_call_id: str | None = None
    content: _Text = ""


class _Observation(BaseModel):
    results: list[_Result]


class _Step(BaseModel):
    source: Literal["system", "user", "agent"]
    message: _Text = ""
    reasoning_content: str | None = None
    tool_calls: list[_Call] | None = None
    observation: _Observation | None = None


class _Atif(BaseModel):
    """The part of the format that an evolver reads."""

    steps: list[_Step] = Field(min_length=1)


def read_experiences(roots: Sequence[Path]) -> tuple[list[Experience], list[str]]:
    """In the order of their paths, and then each file that was passed over, with the cause."""
    reader, found = Reader(Path()), []
    for path in log_files(roots):
        reader.root = Path(path.anchor)
        if path.stat().st_size > MAX_BYTES:
            reader.skip(path, f"larger than {MAX_BYTES:,} bytes")
        elif steps := _steps(path, reader, is_named=path in roots):
            found.append(_experience(path, steps, reader))
    return list(filter(None, found)), [f"/{line}" for line in reader.skipped]


def log_files(roots: Sequence[Path]) -> list[Path]:
    return list(dict.fromkeys(path.resolve() for root in roots for path in _files(root)))


def _files(root: Path) -> list[Path]:
    if not root.exists():
        raise BadInput(f"{root} does not exist")
    if not root.is_dir():
        return [root]
    # A trial can hold one conversation in three forms. The first of these is the fullest.
    found = set(root.rglob(FILE))
    covered = {path.parent for path in found}
    found.update(path for path in root.rglob("*.jsonl") if covered.isdisjoint(path.parents))
    covered = {folder for path in found for folder in path.parents}
    found.update(path for path in root.rglob("*.txt") if path.stem in _PRINTED and path.parent not in covered)
    if not (files := sorted(filter(Path.is_file, found or root.glob("[!.]*.json")))):
        raise BadInput(f"{root} holds no {FILE}, no session's .jsonl file, and no other JSON file at its top")
    return files


def _steps(path: Path, reader: Reader, is_named: bool) -> list[Step]:
    if path.name != FILE:
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            steps = sessions.steps(lines)
        if any(step.source == "agent" for step in steps):
            return steps
    if path.suffix == ".json":
        atif = reader.read(path, _Atif)
        return [Step(step_id=n, **step.model_dump()) for n, step in enumerate(atif.steps if atif else (), 1)]
    if is_named:  # A CLI's folder also holds indexes, and sessions that ended before any answer.
        reader.skip(
            path, "no step of an agent is in it: expected an agent CLI's log, or ATIF in a .json file"
        )
    return []


def _experience(path: Path, steps: Sequence[Step], reader: Reader) -> Experience | None:
    task, verdict = "", Verdict(reward=None, feedback=UNKNOWN)
    folders = (one.parent for one in path.parents if one.name == "agent")
    if folder := next((one for one in folders if (one / trials.RESULT).exists()), None):
        if not (result := reader.read(folder / trials.RESULT, trials.Result)):
            return None
        record = trials.Trial(folder, result, None).record("", 1)
        if record.reward is None:
            reader.skip(path, f"its trial is unscored ({record.ending})")
            return None
        log = folder / "verifier" / "test-stdout.txt"
        feedback = log.read_bytes()[-_FEEDBACK_BYTES:].decode(errors="replace") if log.is_file() else ""
        task, verdict = record.task, Verdict(reward=record.reward, feedback=feedback)
    instruction = next((step.message for step in steps if step.source == "user"), "")
    ending = Ending(reason="recorded")
    return Experience(
        trial=Trial(task=task, instruction=instruction, ending=ending, verdict=verdict, usage=Usage()),
        trajectory=Trajectory(
            session_id="recorded", agent=AgentInfo(name="recorded", version=""), steps=tuple(steps)
        ),
    )
