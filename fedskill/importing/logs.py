"""What every layout is read into, and the reading of one file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import MANIFEST
from fedskill.records.cells import SyncRecord, TrialRecord

Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class ClientLog:
    """One client's pass through one family."""

    setting: str
    family: str
    profile: Profile
    trials: tuple[TrialRecord, ...]
    rounds: int
    """How many trials it should have."""
    clients: int = 1
    """How many clients its cell should have."""
    run: str = ""
    """Names the federated run that it was part of."""
    merges: tuple[SyncRecord, ...] = ()
    """The server's work for this client alone."""
    library: Path | None = None
    checksums: frozenset[tuple[str, str]] = frozenset()
    notes: frozenset[str] = frozenset()
    gaps: tuple[str, ...] = ()


@dataclass
class Reader:
    """Reads a tree of logs. A file that cannot be read costs only itself, and is named in `skipped`."""

    root: Path
    skipped: list[str] = field(default_factory=list)
    trial_ids: set[str | None] = field(default_factory=set)

    def read(self, path: Path, kind: type[Model]) -> Model | None:
        text = self._text(path)
        return None if text is None else self._parsed(path, text, kind)

    def read_lines(self, path: Path, kind: type[Model]) -> list[Model]:
        lines = filter(str.strip, (self._text(path) or "").split("\n"))
        return [found for line in lines if (found := self._parsed(path, line, kind))]

    def is_new(self, trial_id: str | None) -> bool:
        """A trial that was copied into a second folder is still one trial."""
        known = trial_id in self.trial_ids
        self.trial_ids.add(trial_id)
        return trial_id is None or not known

    def skip(self, path: Path, why: str) -> None:
        self.skipped.append(f"{path.relative_to(self.root).as_posix()}: {why}")

    def gaps_since(self, mark: int) -> list[str]:
        """For a cell's record, which is shared: how many were skipped since `len(skipped)` was `mark`."""
        count = len(self.skipped) - mark
        return [f"{count} of its logs could not be read"] if count else []

    def _text(self, path: Path) -> str | None:
        try:
            return path.read_bytes().decode("utf-8-sig")
        except FileNotFoundError:
            pass
        except OSError as error:
            self.skip(path, error.strerror or "cannot be read")
        except UnicodeDecodeError:
            self.skip(path, "not UTF-8 text")
        return None

    def _parsed(self, path: Path, text: str, kind: type[Model]) -> Model | None:
        try:
            return kind.model_validate_json(text)
        except ValidationError as error:
            # Only the place and the rule: the parser's full message quotes the log, which may be private.
            first = error.errors()[0]
            self.skip(path, ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]])))
            return None


def backbone(model: str | None) -> str:
    """`anthropic/glm-5` and `glm-5` are one model."""
    return (model or "unknown").rpartition("/")[2]


def library_in(folder: Path, family: str) -> Path | None:
    """The paper's runner keeps a library one level down, under its family's name."""
    return next((found for found in (folder / family, folder) if found.is_dir()), None)


def with_library(trial: TrialRecord, library: Path | None) -> TrialRecord:
    if library is None:
        return trial
    size = sum(path.stat().st_size for path in library.rglob("*") if path.is_file())
    skills = len(list(library.glob(f"*/{MANIFEST}")))
    return trial.model_copy(update={"library_skills": skills, "library_bytes": size})
