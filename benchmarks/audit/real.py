"""Skills that real models wrote from private task files."""

import hashlib
import json
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.audit.systems import Row, System, share

SAMPLE = 100
LABELS = Path(__file__).with_name("labels.json")
"""Model-labelled verdicts on reported leaks, keyed by a hash so that none of the data is copied."""


@dataclass
class Family:
    name: str
    private: dict[str, bytes] = field(default_factory=dict)
    public: dict[str, bytes] = field(default_factory=dict)
    outgoing: dict[str, bytes] = field(default_factory=dict)

    @property
    def skills(self) -> str:
        return "\n\0\n".join(data.decode() for _, data in sorted(self.outgoing.items()))


def load(data: Path) -> tuple[list[Family], dict[str, list[str]]]:
    families: dict[str, Family] = {}
    must_find = {}
    with tarfile.open(data / "real_cases.tar.xz") as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                parts = member.name.partition("real_cases/")[2].split("/", 2)
                if parts == ["must_find.json"]:
                    must_find = json.load(file)
                elif len(parts) == 3:
                    getattr(families.setdefault(parts[0], Family(parts[0])), parts[1])[parts[2]] = file.read()
    return [families[name] for name in sorted(families)], must_find


def digest(family: str, value: str) -> str:
    return hashlib.sha256(f"{family}\n{value}".encode()).hexdigest()[:12]


def measure(data: Path, systems: list[System], half: str) -> Iterator[Row]:
    """A reported leak is a distinct (family, value). Those without a label are printed in context."""
    families, must_find = load(data)
    chosen = families[1::2] if half == "tuning" else families[::2]
    labels = json.loads(LABELS.read_text(encoding="utf-8"))
    for system in systems:
        reported: dict[str, str] = {}
        found = entities = strangers = 0
        for family in families:
            public = [text.decode() for text in family.public.values()]
            inventory = system.inventory(family.private, public)
            search, skills = system.searcher(inventory, public), family.skills
            leaks = search(skills)
            found += len({entity.value for entity in leaks}.intersection(must_find.get(family.name, ())))
            if family in chosen:
                entities += len(inventory)
                strangers += len(
                    {e for other in families if other is not family for e in search(other.skills)}
                )
                for entity, at in leaks.items():
                    context = skills[max(0, at - 50) : at + 70]
                    reported[digest(family.name, entity.value)] = (
                        f"{family.name} {entity.value!r} in {context!r}"
                    )
        sample = sorted(reported)[:SAMPLE]
        unlabelled = [key for key in sample if key not in labels]
        for key in unlabelled:
            print("unlabelled:", key, reported[key])
        yield {
            "system": system.name,
            "known leaks found (all families)": share(found, sum(map(len, must_find.values()))),
            "leaks reported": len(reported),
            "real, of the sample": share(sum(labels.get(key, False) for key in sample), len(sample)),
            "unlabelled (counted false)": len(unlabelled),
            "reported in other families' skills": share(strangers, entities),
        }
