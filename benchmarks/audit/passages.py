"""Copied passages in real skills and in real tasks' reference solutions."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from benchmarks.audit import real, tasks
from benchmarks.audit.systems import Row, half_of, share
from privacy import copied, read

Files = Mapping[str, bytes]


def _sets(data: Path, half: str) -> Iterator[tuple[str, str, Files, Files, list[str]]]:
    families = real.load(data)[0]
    for family in families[1::2] if half == "tuning" else families[::2]:
        public = [text.decode() for text in family.public.values()]
        yield "real", family.name, family.private, family.outgoing, public
    for task in sorted((data / tasks.FOLDER).iterdir()):
        if half_of(task.name) == half:
            public = [(task / "instruction.md").read_text(encoding="utf-8")]
            yield "tasks", task.name, tasks.readable(task / "environment"), tasks.scripts(task), public


def measure(data: Path, half: str) -> Iterator[Row]:
    """A few passages of each family or task are judged, so that none dominates."""
    labels = json.loads(real.LABELS.read_text(encoding="utf-8"))
    verdicts: dict[str, list[list[bool | None]]] = {}
    for part, name, private, outgoing, public in _sets(data, half):
        sent = [read(path, content, structured=False) for path, content in outgoing.items()]
        found = copied((read(*file) for file in private.items()), sent, public)
        sample = sorted({real.digest(name, one.text): one for one in found}.items())[: tasks.PER_TASK]
        verdicts.setdefault(part, []).append([labels.get(key) for key, _ in sample])
        for key, one in sample:
            if key not in labels:
                print("unlabelled:", key, name, one.entity.source, repr(one.text[:200]))
    for part, sets in verdicts.items():
        every = [verdict for own in sets for verdict in own]
        yield {
            "set": part,
            "with a passage": share(sum(map(bool, sets)), len(sets)),
            "real, of the sample": share(every.count(True), len(every)),
            "unlabelled (counted false)": every.count(None),
            "with a false alarm": share(sum(not all(own) for own in sets), len(sets)),
        }
