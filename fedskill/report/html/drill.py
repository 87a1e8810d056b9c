"""What the page's script needs to show each cell, round by round."""

import json
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from markupsafe import Markup

from fedskill.records.cells import CellDetail, CellRecord
from fedskill.records.leakage import Incident, Leak
from fedskill.report.pools import Pool, grouped
from fedskill.report.tables import knowledge

DIFFS = ("patch_diff", "broadcast_diff")
TEXT_BUDGET = 40_000_000
"""Characters of diffs and leaks in one pool's page."""
FEW_LEAKS = 3
KNOWLEDGE = ("rule", "scope", "client", "held", "met_round", "right_before", "right_in_exam", "heard_from")


def payloads(pool: Pool) -> Iterator[Markup]:
    """One per cell. Past the budget, the largest cells of later seeds are abridged first."""
    first_seed = min((record.cell.seed for record in pool.cells), default=0)
    sizes = {record.cell: _size(record, pool.details.get(record.cell)) for record in pool.cells}
    order = sorted(sizes, key=lambda cell: (cell.seed != first_seed, sizes[cell]))
    spent = dict(zip(order, accumulate(sizes[cell] for cell in order), strict=True))
    for record in pool.cells:
        yield _payload(record, pool.details.get(record.cell), abridged=spent[record.cell] > TEXT_BUDGET)


def _size(record: CellRecord, detail: CellDetail | None) -> int:
    leaks: tuple[Leak | Incident, ...] = (
        (*record.audit.leaks, *record.audit.incidents) if record.audit else ()
    )
    # Libraries are left out: their lines are those of the diffs, and the page holds each line once.
    without = {"rounds": {"__all__": {"clients": {"__all__": {"library"}}}}}
    return len(detail.model_dump_json(exclude=without) if detail else "") + sum(
        len(one.context) for one in leaks
    )


def _payload(record: CellRecord, detail: CellDetail | None, abridged: bool) -> Markup:
    """Broadcasts repeat the lines of patches, so a diff is a list of places in one table of texts. Nothing is
    compressed: whoever searches the page for a private value before sharing it must be able to find it.
    """
    texts: dict[str, int] = {}

    def places(*own: str) -> list[int]:
        return [texts.setdefault(text, len(texts)) for text in own]

    stored = detail.rounds if detail else ()
    kept = () if abridged else stored
    rounds = [found.model_dump(exclude_defaults=True) for found in kept]
    for client in (client for found in rounds for client in found.get("clients", ())):
        for name in DIFFS:
            client[name] = places(*client.get(name, "").splitlines())
        # Pairs, since a file may have any name, `__proto__` too.
        changed = client.get("library", {}).items()
        client["library"] = [
            [path, None if text is None else places(*text.splitlines())] for path, text in changed
        ]
    audit = record.audit
    incidents = [
        [one.round, one.line, one.recipients, *places(one.owner, one.type, one.kind, one.file, one.context)]
        for one in (audit.incidents[: FEW_LEAKS if abridged else None] if audit else ())
    ]
    known = sorted(knowledge.rules_of(record, detail), key=lambda row: row["rule"])
    leaks: list[dict[str, Any]] = []
    for (holder, round_), own in grouped(audit.leaks if audit else (), _turn).items():
        listed = [
            [leak.line, *places(leak.corpus, leak.owner, leak.type, leak.kind, leak.file, leak.context)]
            for leak in own[: FEW_LEAKS if abridged else None]
        ]
        leaks.append({"holder": holder, "round": round_, "count": len(own), "listed": listed})
    data = {
        "family": record.cell.family,
        "abridged": abridged,
        "guarded": any(trial.guard_replaced for trial in record.trials),
        "libraries": any(own.library is not None for found in stored for own in found.clients),
        "knowledge": [{name: row[name] for name in KNOWLEDGE} for row in known],
        "incidents": incidents,
        "remarks": _remarks(record, detail, abridged),
        "clients": [client.model_dump() for client in record.clients],
        "trials": [
            trial.model_dump(exclude={"usage"}, exclude_defaults=True) | {"outcome": trial.outcome}
            for trial in record.trials
        ],
        "audited": audit is not None,
        "unsent": [corpus.name for corpus in audit.corpora if not corpus.sent] if audit else [],
        "leaks": leaks,
        "flows": [flow.model_dump() for flow in audit.flows] if audit and not abridged else [],
        "rounds": rounds,
        "texts": list(texts),
    }
    return as_script(data)


def as_script(data: object) -> Markup:
    """JSON that is safe inside a script element."""
    return Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))


def _turn(leak: Leak) -> tuple[str, int]:
    return leak.holder, leak.round


def _remarks(record: CellRecord, detail: CellDetail | None, abridged: bool) -> Sequence[str]:
    remarks = [*([] if record.complete else [f"Incomplete. {record.error}"]), *record.notes]
    if abridged:
        remarks.append(f"Abridged to keep this page quick. The rest is in cells/{record.cell.id}.")
    elif detail is None:
        remarks.append("This cell's patches and decisions are not stored.")
    return remarks
