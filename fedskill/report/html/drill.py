"""What the page's script needs to show each cell, round by round."""

import json
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from markupsafe import Markup

from fedskill.records.cells import CellDetail, CellRecord
from fedskill.records.leakage import Leak
from fedskill.report.pools import Pool, grouped

DIFFS = ("patch_diff", "broadcast_diff")
TEXT_BUDGET = 40_000_000
"""Characters of diffs and leaks in one pool's page."""
FEW_LEAKS = 3


def payloads(pool: Pool) -> Iterator[Markup]:
    """One per cell. Past the budget, the largest cells of later seeds are abridged first."""
    first_seed = min((record.cell.seed for record in pool.cells), default=0)
    sizes = {record.cell: _size(record, pool.details.get(record.cell)) for record in pool.cells}
    order = sorted(sizes, key=lambda cell: (cell.seed != first_seed, sizes[cell]))
    spent = dict(zip(order, accumulate(sizes[cell] for cell in order), strict=True))
    for record in pool.cells:
        yield _payload(record, pool.details.get(record.cell), abridged=spent[record.cell] > TEXT_BUDGET)


def _size(record: CellRecord, detail: CellDetail | None) -> int:
    leaks = record.audit.leaks if record.audit else ()
    return len(detail.model_dump_json() if detail else "") + sum(len(leak.context) for leak in leaks)


def _payload(record: CellRecord, detail: CellDetail | None, abridged: bool) -> Markup:
    """JSON that is safe inside a script element.

    Broadcasts repeat the lines of patches, so a diff is a list of places in one table of texts. Nothing is
    compressed: whoever searches the page for a private value before sharing it must be able to find it.
    """
    texts: dict[str, int] = {}

    def places(*own: str) -> list[int]:
        return [texts.setdefault(text, len(texts)) for text in own]

    kept = detail.rounds if detail and not abridged else ()
    rounds = [found.model_dump(exclude_defaults=True) for found in kept]
    for client in (client for found in rounds for client in found.get("clients", ())):
        for name in DIFFS:
            client[name] = places(*client.get(name, "").splitlines())
    audit = record.audit
    leaks: list[dict[str, Any]] = []
    for (holder, round_), own in grouped(audit.leaks if audit else (), _turn).items():
        listed = [
            [leak.line, *places(leak.corpus, leak.owner, leak.type, leak.kind, leak.file, leak.context)]
            for leak in own[: FEW_LEAKS if abridged else None]
        ]
        leaks.append({"holder": holder, "round": round_, "count": len(own), "listed": listed})
    data = {
        "seed": record.cell.seed,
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
