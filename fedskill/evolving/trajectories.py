"""Reads existing trajectories: ATIF files, alone or in Harbor's trial folders."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from fedskill.errors import BadInput
from fedskill.importing import trials
from fedskill.importing.logs import Reader
from fedskill.protocol.steps import Ending, Experience, Trial
from fedskill.protocol.tasks import Verdict
from fedskill.protocol.trajectory import AgentInfo, Step, Trajectory
from fedskill.protocol.usage import Usage

FILE = "trajectory.json"
MAX_BYTES = 200_000_000
_FEEDBACK_BYTES = 4000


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
    for path in dict.fromkeys(path for root in roots for path in _files(root)):
        reader.root = Path(path.anchor)
        if path.stat().st_size > MAX_BYTES:
            reader.skip(path, f"larger than {MAX_BYTES:,} bytes")
        elif experience := _experience(path, reader):
            found.append(experience)
    return found, [f"/{line}" for line in reader.skipped]


def _files(root: Path) -> Iterator[Path]:
    if not root.exists():
        raise BadInput(f"{root} does not exist")
    found = sorted(root.rglob(FILE)) or sorted(root.glob("[!.]*.json")) if root.is_dir() else [root]
    if not found:
        raise BadInput(f"{root} holds no {FILE}, and no other JSON file at its top")
    return (path.resolve() for path in found)


def _experience(path: Path, reader: Reader) -> Experience | None:
    if not (atif := reader.read(path, _Atif)):
        return None
    folder, task, verdict = (
        path.parent.parent,
        "",
        Verdict(reward=None, feedback="No verifier's result is known."),
    )
    if path.parent.name == "agent" and (folder / trials.RESULT).exists():
        if not (result := reader.read(folder / trials.RESULT, trials.Result)):
            return None
        record = trials.Trial(folder, result, None).record("", 1)
        if record.reward is None:
            reader.skip(path, f"its trial is unscored ({record.ending})")
            return None
        log = folder / "verifier" / "test-stdout.txt"
        feedback = log.read_bytes()[-_FEEDBACK_BYTES:].decode(errors="replace") if log.is_file() else ""
        task, verdict = record.task, Verdict(reward=record.reward, feedback=feedback)
    steps = tuple(Step(step_id=number, **step.model_dump()) for number, step in enumerate(atif.steps, 1))
    instruction = next((step.message for step in steps if step.source == "user"), "")
    ending = Ending(reason="recorded")
    return Experience(
        trial=Trial(task=task, instruction=instruction, ending=ending, verdict=verdict, usage=Usage()),
        trajectory=Trajectory(
            session_id="recorded", agent=AgentInfo(name="recorded", version=""), steps=steps
        ),
    )
