"""Findings that a team has looked at and accepts: by a comment on their line, or by a baseline file."""

import hashlib
import hmac
import json
import os
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from privacy.detection.locating import line_finder
from privacy.files import Leak, Report
from privacy.values import AuditError

KEY_VARIABLE = "FEDSKILL_BASELINE_KEY"
_COMMENT = re.compile(r"(?:#|//|/\*|--|;|%)[ \t]*fedskill: ?allow\b")
_VERSION = 1


def _without(report: Report, accepts: Callable[[Leak], bool], reason: str) -> Report:
    accepted = dict.fromkeys(filter(accepts, report.leaks), reason)
    leaks = tuple(leak for leak in report.leaks if leak not in accepted)
    return replace(report, leaks=leaks, accepted=(*report.accepted, *accepted.items()))


def silenced(report: Report) -> Report:
    """Without the findings on a line that has the comment `fedskill: allow`."""
    lines = set()
    for file in report.outgoing:
        for part in file.parts:
            if offsets := [match.start() for match in _COMMENT.finditer(part.document.text)]:
                numbers = map(line_finder(part.document.text), offsets)
                lines |= {(str(file.path), part.member, number) for number in numbers}
    return _without(report, lambda leak: (leak.file, leak.member, leak.line) in lines, "comment")


@dataclass
class Baseline:
    """Digests of a value and the outgoing file that holds it, so that lines may move.

    With a key, nobody who lacks it can test a guess. Without one, scrypt and the salt make each guess slow.
    """

    path: Path
    _salt: bytes
    _key: bytes = field(repr=False)
    _digests: set[str]
    _stretched: dict[str, bytes] = field(default_factory=dict, repr=False)

    @classmethod
    def load(cls, path: Path, may_be_new: bool = False) -> "Baseline":
        key = os.fsencode(os.environ.get(KEY_VARIABLE, ""))
        if not path.exists():
            if not may_be_new or not path.parent.is_dir():
                advice = "its folder does not exist" if may_be_new else "write it with --update-baseline"
                raise AuditError(f"--baseline {path}: no such file; {advice}")
            return cls(path, secrets.token_bytes(16), key, set())
        try:
            stored = json.loads(path.read_bytes())
            if stored["version"] != _VERSION:
                raise AuditError(f"--baseline {path}: written by another version of fedskill")
            baseline = cls(path, bytes.fromhex(stored["salt"]), key, set(stored["findings"]))
            check = stored["key"]
        except (ValueError, LookupError, TypeError):
            raise AuditError(f"--baseline {path}: not a baseline file, or damaged by a merge") from None
        if check != baseline._key_check() and not (may_be_new and check is None):
            cause = "without a key" if check is None else "with another key" if key else "with a key"
            advice = "add --update-baseline" if check is None else f"set {KEY_VARIABLE} to that key"
            raise AuditError(f"--baseline {path}: it was written {cause}; {advice}")
        return baseline

    def _stretch(self, secret: bytes) -> bytes:
        return hashlib.scrypt(secret, salt=self._salt, n=2**14, r=8, p=1, dklen=32)

    def _key_check(self) -> str | None:
        return self._stretch(b"check" + self._key).hex()[:16] if self._key else None

    def _secret(self, value: str) -> bytes:
        # With a key it is the key that is stretched, once, and a value costs nothing more.
        name = "" if self._key else value
        if name not in self._stretched:
            self._stretched[name] = self._stretch(b"digest" + (self._key or json.dumps(value).encode()))
        return self._stretched[name]

    def _digest(self, leak: Leak) -> str:
        # Relative to the baseline, so that it holds in every checkout and from every working directory.
        file = Path(os.path.relpath(leak.file, self.path.parent)).as_posix()
        finding = json.dumps([leak.entity.value, file, leak.member]).encode()
        return hmac.digest(self._secret(leak.entity.value), finding, "sha256").hex()[:32]

    def applied(self, report: Report) -> Report:
        if not self._digests:
            return report
        return _without(report, lambda leak: self._digest(leak) in self._digests, "baseline")

    def update(self, report: Report) -> int:
        """Accept the report's leaks and no others. Gives the number of entries."""
        self._digests = set(map(self._digest, report.leaks))
        stored = {
            "version": _VERSION,
            "salt": self._salt.hex(),
            "key": self._key_check(),
            "findings": sorted(self._digests),
        }
        draft = self.path.with_name(f".{self.path.name}.{os.getpid()}")
        draft.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")
        draft.replace(self.path)
        return len(self._digests)
