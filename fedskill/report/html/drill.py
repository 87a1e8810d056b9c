"""What the page's script needs to show one cell, round by round."""

import json

from markupsafe import Markup

from fedskill.values.records import CellDetail, CellRecord

DIFFS = ("patch_diff", "broadcast_diff")


def payload(record: CellRecord, detail: CellDetail | None) -> Markup:
    """JSON that is safe inside a script element.

    Broadcasts repeat the lines of patches, so a diff is a list of places in one table of lines. Nothing is
    compressed: whoever searches the page for a private value before sharing it must be able to find it.
    """
    lines: dict[str, int] = {}
    rounds = [found.model_dump(exclude_defaults=True) for found in (detail.rounds if detail else ())]
    for client in (client for found in rounds for client in found.get("clients", ())):
        for name in DIFFS:
            client[name] = [lines.setdefault(line, len(lines)) for line in client.get(name, "").splitlines()]
    audit = record.audit
    data = {
        "id": record.cell.id,
        "seed": record.cell.seed,
        "error": "" if record.complete else f"Incomplete. {record.error}",
        "notes": record.notes,
        "clients": [client.model_dump() for client in record.clients],
        "trials": [
            trial.model_dump(exclude={"usage"}, exclude_defaults=True) | {"outcome": trial.outcome}
            for trial in record.trials
        ],
        "audited": audit is not None,
        "unsent": [corpus.name for corpus in audit.corpora if not corpus.sent] if audit else [],
        "leaks": [leak.model_dump() for leak in audit.leaks] if audit else [],
        "flows": [flow.model_dump() for flow in audit.flows] if audit else [],
        "rounds": rounds,
        "lines": list(lines),
    }
    return Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))
