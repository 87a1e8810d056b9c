"""Audits evolved skills against all that their evolver saw."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fedskill.evolving.learning import Learned
from fedskill.protocol.skills import Library
from fedskill.trial.sandboxes.folder import temporary
from privacy import Detector, Guard, Report, audit


@dataclass(frozen=True)
class Review:
    private: Path
    public: Sequence[Path]
    detector: Detector

    @classmethod
    def of(
        cls, rounds: Sequence[Learned], public: Sequence[Path], detector: Detector, folder: Path
    ) -> "Review":
        """The texts stay in `folder`, so that `fedskill audit` can check the skills again after an edit."""
        (seen := folder / "seen").mkdir(exist_ok=True)
        for number, text in enumerate((text for one in rounds for text in one.private), 1):
            (seen / f"{number}.txt").write_text(text, "utf-8", "replace")
        (wording := folder / "public.txt").write_text(
            "\n".join(t for one in rounds for t in one.public), "utf-8"
        )
        return cls(seen, [wording, *public], detector)

    def audit(self, skills: Sequence[Path]) -> Report:
        return audit([self.private], skills, self.public, self.detector)

    def redacted(
        self, library: Library, warn: Callable[[str], None] = lambda _: None
    ) -> tuple[Library, int, int]:
        """Also returns how many values were replaced, and how many files could not be cleaned."""
        with temporary() as draft:
            library.write(draft.root)
            report = self.audit([draft.root / name for name in library.skills])
        guard = Guard(self.detector)
        guard.learn((), report.public)
        guard.protect(report.matcher.entities)
        cleaned = guard.clean(library.files)
        for caution in cleaned.cautions:
            warn(f"{report.matcher.mask(caution.path)}:{caution.line or 'path'}: {caution.reason}")
        return Library.of(cleaned.files), cleaned.replaced, len(cleaned.withheld)
