"""A sandbox for an evolver's own commands. It holds a task's inputs, and never its tests or solution."""

from collections.abc import Callable
from dataclasses import dataclass

from fedskill.common.base import clip
from fedskill.protocol.trajectory import Observation, Result, Step, ToolCall
from fedskill.trial.sandboxes.base import SKILLS, Box, Output
from privacy import Document, Unreadable, read

MAX_FILES = 100
MAX_CHARACTERS = 20_000
_LIST = f"pwd; find . -type f ! -path '*/.*' ! -path '*/__pycache__/*' | LC_ALL=C sort | head -n {MAX_FILES}"


@dataclass(frozen=True)
class Scratch:
    """Whatever it returns is logged as a private trajectory."""

    _box: Box
    _user: str | None
    _log: Callable[[Step], None]

    def run(self, command: str, timeout: float = 300) -> Output:
        """In the task's working directory, with the library at `$SKILLS`."""
        output = self._box.run(
            command, timeout=timeout, env={"SKILLS": self._box.path(SKILLS)}, user=self._user
        )
        self._log(step("bash", command, output.text))
        return output

    def files(self) -> list[Document]:
        """The working directory as text, office files included."""
        workdir, *paths = self._box.run(_LIST, timeout=60, user=self._user).text.splitlines() or [""]
        names = [path.removeprefix("./") for path in paths if path.startswith("./")]
        found = [document(name, self._box.get(f"{workdir}/{name}")) for name in names]
        self._log(step("read", ".", listing(found)))
        return found


def document(name: str, data: bytes | None) -> Document:
    try:
        whole = read(name, data or b"", structured=True)
    except Unreadable:
        return Document(name, "(not text)")
    return Document(name, clip(whole.text, MAX_CHARACTERS), whole.fields)


def listing(documents: list[Document]) -> str:
    return "\n".join(f"==> {found.name} <==\n{found.text}" for found in documents)


def step(tool: str, argument: str, output: str) -> Step:
    return Step(
        source="agent",
        message="",
        tool_calls=(ToolCall(tool_call_id="1", function_name=tool, arguments={"command": argument}),),
        observation=Observation(results=(Result(source_call_id="1", content=output),)),
    )
