"""Which of a family's tasks are trained on, validated on and scored."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

from fedskill import config
from fedskill.common.base import Frozen, slug
from fedskill.errors import BadInput


class Split(Frozen):
    """Tasks by name."""

    train: tuple[str, ...]
    validation: tuple[str, ...] = ()
    test: tuple[str, ...]

    def among(self, names: Sequence[str]) -> "Split":
        return Split(**{part: tuple(name for name in own if name in names) for part, own in self})


class Ratio(Frozen):
    train: int
    validation: int
    test: int

    def of(self, names: Sequence[str], seed: int) -> Split:
        """A part with a share gets at least one task. Each keeps the family's order."""
        whole = self.train + self.validation + self.test
        test, validation = (
            share and max(1, round(len(names) * share / whole)) for share in (self.test, self.validation)
        )
        order = Random(seed).sample(list(names), len(names))
        parts = {
            "test": order[:test],
            "validation": order[test : test + validation],
            "train": order[test + validation :],
        }
        return Split(**{part: tuple(sorted(own, key=names.index)) for part, own in parts.items()})


class _Manifest(Split):
    name: str


def read(text: str, tasks: Mapping[str, Sequence[str]]) -> Ratio | dict[str, Split]:
    """A ratio, or a manifest's split of each family that it names. `tasks` are all families'."""
    if found := re.fullmatch(r"(\d{1,3})(?:/(\d{1,3}))?/(\d{1,3})", text.strip()):
        train, validation, test = (int(share or 0) for share in found.groups())
        if not (train and test):
            raise BadInput(f"--split={text} leaves nothing to train on or nothing to score")
        return Ratio(train=train, validation=validation, test=test)
    if not (path := Path(text).expanduser()).is_file():
        raise BadInput(f"--split={text} is neither a file nor whole shares such as 60/20/20 or 80/20")
    manifest = config.parse(path, _Manifest)
    parts = {
        part: [found for entry in getattr(manifest, part) for found in _named(entry, tasks, path)]
        for part in Split.model_fields
    }
    for (family, name), count in Counter(task for own in parts.values() for task in own).items():
        if count > 1:
            raise BadInput(f"{path} lists {family}/{name} more than once")
    return {
        family: Split(**{part: tuple(n for f, n in own if f == family) for part, own in parts.items()})
        for family in tasks
        if any(f == family for own in parts.values() for f, _ in own)
    }


def _named(entry: str, tasks: Mapping[str, Sequence[str]], path: Path) -> list[tuple[str, str]]:
    """An entry is `FAMILY/TASK`, or `TASK` in each family that has it."""
    wanted, _, name = entry.rpartition("/")
    found = [(family, name) for family, own in tasks.items() if name in own and slug(wanted) in ("", family)]
    if not found:
        raise BadInput(f"{path} lists {entry!r}, which is no task")
    return found
