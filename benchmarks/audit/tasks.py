"""Real tasks' input files against their reference solutions, where nearly every alarm is a false one."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from benchmarks.audit.real import LABELS, digest
from benchmarks.audit.systems import Row, System, half_of, share
from privacy import Entity, Unreadable, read
from privacy.matching.matcher import SEPARATOR

FOLDER = "CoEvoSkills/tasks"
LARGEST = 2_000_000
"""The size of the largest input file that is read."""
PER_TASK = 10
_DOCUMENTS = (".xlsx", ".docx", ".pptx", ".pdf")


def readable(folder: Path) -> dict[str, bytes]:
    files = {}
    for path in sorted(folder.rglob("*")):
        # A Dockerfile sets the task up, and is none of its data.
        if path.is_file() and path.name != "Dockerfile" and path.stat().st_size <= LARGEST:
            with suppress(Unreadable):
                read(path.name, data := path.read_bytes())
                files[path.relative_to(folder).as_posix()] = data
    return files


def scripts(task: Path) -> dict[str, bytes]:
    """A filled-in copy of an input workbook would be hundreds of leaks that take no skill to find."""
    return {name: data for name, data in readable(task / "solution").items() if not name.endswith(_DOCUMENTS)}


def reported(task: Path, system: System) -> Iterator[tuple[Entity, str]]:
    """Each value that is said to leak, in its context."""
    public = [(task / "instruction.md").read_text(encoding="utf-8")]
    sent = SEPARATOR.join(read(*file, structured=False).text for file in scripts(task).items())
    inventory = system.inventory(readable(task / "environment"), public)
    for entity, at in system.searcher([*inventory, *system.credentials(sent)], public)(sent).items():
        yield entity, sent[max(0, at - 50) : at + 70]


def measure(data: Path, systems: list[System], half: str) -> Iterator[Row]:
    """A reported leak is a distinct (task, value). A few of each task are judged, so that none dominates."""
    labels = json.loads(LABELS.read_text(encoding="utf-8"))
    tasks = [task for task in sorted((data / FOLDER).iterdir()) if half_of(task.name) == half]
    for system in systems:
        verdicts: dict[str, list[bool | None]] = {}
        count = 0
        for task in tasks:
            leaks = {digest(task.name, leak[0].value): leak for leak in reported(task, system)}
            count += len(leaks)
            for key, (entity, context) in sorted(leaks.items())[:PER_TASK]:
                verdict = labels.get(key)
                verdicts.setdefault(task.name, []).append(verdict)
                if verdict is None:
                    print("unlabelled:", key, task.name, entity.type, repr(entity.value), "in", repr(context))
        every = [verdict for own in verdicts.values() for verdict in own]
        yield {
            "system": system.name,
            "leaks reported": count,
            "real, of the sample": share(every.count(True), len(every)),
            "unlabelled (counted false)": every.count(None),
            "tasks with a false alarm": share(sum(not all(own) for own in verdicts.values()), len(tasks)),
        }
