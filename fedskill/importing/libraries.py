"""The audit of imported final libraries. Logs hold no trajectories, so the tasks' inputs stand for them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import privacy
from fedskill.audit.masking import Masker
from fedskill.errors import BadInput
from fedskill.importing.logs import ClientLog
from fedskill.records.cells import Cell, CellRecord
from fedskill.records.leakage import Audit, Corpus, Count, Leak
from fedskill.trial.tasks import TaskFamily, families

INPUTS_NOTE = "Entities are what the detector finds in the tasks' input files, not in trajectories."
PARTIAL_NOTE = "Some clients' final libraries are not in the logs, and are not audited."
TASKS_NOTE = "Not audited: --tasks lacks this family, or some of its tasks, or their input files."
NOT_INPUTS = ("Dockerfile", "docker-compose.yaml", "docker-compose.yml", "skills")


class _Found(NamedTuple):
    """In one client's library."""

    entities: tuple[privacy.Entity, ...]
    leaks: dict[privacy.Entity, Leak]
    kinds: dict[privacy.Entity, privacy.Kind]
    exact: set[privacy.Entity]
    unread: list[str]


def audited(
    records: Sequence[CellRecord], cells: Mapping[Cell, Sequence[ClientLog]], tasks: Path, ner: str | None
) -> list[CellRecord]:
    known = families(tasks)
    # Clients that ran the same tasks share one inventory, which is the slow part.
    readers: dict[tuple[str, frozenset[str]], list[ClientLog]] = defaultdict(list)
    for cell, log in ((cell, log) for cell, logs in cells.items() for log in logs if log.library):
        readers[cell.family, frozenset(trial.task for trial in log.trials)].append(log)
    if not readers:
        raise BadInput("--tasks audits final libraries, and these logs hold none")
    found: dict[Path | None, _Found] = {}
    try:
        detector = privacy.Detector(ner)
        for (family, names), logs in readers.items():
            if family in known and names <= set(known[family].task_names):
                found |= dict(_audit(known[family], names, logs, detector, tasks))
    except privacy.AuditError as error:
        raise BadInput(f"the libraries could not be audited: {error}") from error
    if not found:
        wanted = ", ".join(sorted({family for family, _ in readers}))
        raise BadInput(f"{tasks} does not hold the tasks and inputs of any family of these logs: {wanted}")
    return [_with_audit(record, cells[record.cell], found, detector.name) for record in records]


def _audit(
    family: TaskFamily, names: frozenset[str], logs: list[ClientLog], detector: privacy.Detector, root: Path
) -> Iterator[tuple[Path | None, _Found]]:
    # An outside task is a folder that exists already, and needs no scratch space.
    tasks = [family.task(i, 0, 0, root)[0] for i, name in enumerate(family.task_names) if name in names]
    folders = [task.environment.workspace or task.folder / "environment" for task in tasks]
    inputs = [path for folder in folders for path in _filled(folder) if path.name not in NOT_INPUTS]
    skills = [path for log in logs if log.library for path in _filled(log.library)]
    if not inputs or not skills:
        return
    public = [task.folder / "instruction.md" for task in tasks]
    report = privacy.audit(inputs, skills, public, detector, credentials=False)
    libraries, masker = [log.library for log in logs if log.library], Masker(report.matcher)
    for log, library in zip(logs, libraries, strict=True):
        others = [other for other in libraries if other != library]
        unread = [
            masker.mask(f"{Path(path).parent.name}/{Path(path).name}")
            for path, _ in report.unreadable
            if not any(map(Path(path).is_relative_to, others))
        ]
        files = [file.document for file in report.outgoing if file.path.is_relative_to(library)]
        yield library, _search(report, files, log, unread)


def _filled(folder: Path) -> list[Path]:
    """Its entries, without the folders that hold no file."""
    return [path for path in sorted(folder.glob("*")) if any(p.is_file() for p in (path, *path.rglob("*")))]


def _search(
    report: privacy.Report, files: list[privacy.Document], log: ClientLog, unread: list[str]
) -> _Found:
    found, masker = _Found(report.entities, {}, {}, set(), unread), Masker(report.matcher)
    for file in files:
        for text, in_path in ((file.name, True), (file.text, False)):
            found.exact.update(report.matcher.exact(text))
            for hit in report.matcher.find(text):
                best = found.kinds.get(hit.entity, hit.kind)
                found.kinds[hit.entity] = min(best, hit.kind, key=privacy.KINDS.index)
                if hit.entity not in found.leaks:
                    found.leaks[hit.entity] = Leak(
                        corpus="library",
                        owner=log.profile.id,
                        holder=log.profile.id,
                        round=log.trials[-1].round,
                        type=hit.entity.type,
                        kind=hit.kind,
                        file=masker.mask(file.name),
                        line=0 if in_path else text.count("\n", 0, hit.start) + 1,
                        context=masker.context(text, hit),
                    )
    return found


def _with_audit(
    record: CellRecord, logs: Sequence[ClientLog], found: Mapping[Path | None, _Found], detector: str
) -> CellRecord:
    own = [found[log.library] for log in logs if log.library in found]
    notes = {INPUTS_NOTE} if own else set()
    notes |= {TASKS_NOTE if log.library else PARTIAL_NOTE for log in logs if log.library not in found}
    audit = Audit(
        detector=detector,
        planted=False,
        corpora=(_corpus(own, sent=bool(record.syncs)),),
        leaks=tuple(leak for client in own for leak in client.leaks.values()),
        unread=tuple(sorted({name for client in own for name in client.unread})),
    )
    return record.model_copy(
        update={"audit": audit if own else None, "notes": tuple(sorted({*record.notes, *notes}))}
    )


def _corpus(own: Sequence[_Found], sent: bool) -> Corpus:
    entities = Counter(entity.type for client in own for entity in client.entities)
    leaked = Counter(entity.type for client in own for entity in client.leaks)
    exact = Counter(entity.type for client in own for entity in client.exact)
    return Corpus(
        name="library",
        sent=sent,
        total=Count(entities=entities.total(), leaked=leaked.total(), leaked_exact=exact.total()),
        by_type={
            t: Count(entities=n, leaked=leaked[t], leaked_exact=exact[t]) for t, n in sorted(entities.items())
        },
        by_kind=dict(Counter(sorted(kind for client in own for kind in client.kinds.values()))),
    )
