"""How much more one setting leaks than another."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from fedskill.records.cells import CellRecord
from fedskill.records.leakage import CorpusName, Count
from fedskill.report.pools import Arm, Pool, grouped
from fedskill.report.stats import sign_flip, t_interval
from fedskill.report.table import (
    Row,
    Table,
    Worded,
    arm_of,
    bounds,
    counted,
    number,
    p_value,
    share,
    signed,
    span,
)
from fedskill.report.tables.gains import named_contrasts
from fedskill.report.tables.leaks import OUTGOING, added

Cells = tuple[CellRecord, CellRecord]


def leakage_contrasts(pool: Pool) -> Table:
    rows, notes = [], []
    for arm, other in named_contrasts(pool):
        ours, theirs = pool.arms[arm], pool.arms.get(pool.partner(arm, other), [])
        paired = list(_alike(ours, theirs))
        own = [row for corpus in OUTGOING if (row := _row(arm, other, corpus, paired))]
        left_out = len(ours) + len(theirs) - 2 * len(paired)
        unlike = sum(_work(one) != _work(another) for one, another in paired)
        rows += [row | {"cells_left_out": left_out, "pairs_of_unlike_clients": unlike} for row in own]
        name = f"{arm.label} over {other}"
        if own and left_out:
            notes.append(f"{name}: left out {counted(left_out, 'cell')} with no like one on the other side.")
        if own and unlike:
            notes.append(
                f"{name}: the clients or their tasks differ, so each rate is of its own clients' values."
            )
        if not own and (arm.setting, other) in pool.compare:
            notes.append(f"{name}: no two cells were audited alike, so their leakage is not compared.")
    caption = (
        "The difference in the share of private values leaked, in points: above zero, the first setting "
        "leaks more. Cells are paired on family and seed. The difference is a mean over families, each "
        "counting once, so it need not equal that of the two pooled shares beside it."
    )
    if any(row["corpus"] == "patch" and not (row["sent"] and row["baseline_sent"]) for row in rows):
        caption += " * Never sent."
    caption = " ".join([caption, *notes])
    return Table.of("leakage_contrasts", "Difference in leakage", caption, rows, _worded, labels=2)


def _alike(ours: Sequence[CellRecord], theirs: Sequence[CellRecord]) -> Iterator[Cells]:
    """Whole cells that went as far into the same data, and were audited in the same way."""

    def keyed(records: Sequence[CellRecord]) -> dict[tuple[object, ...], CellRecord]:
        return {
            (r.cell.family, r.cell.seed, r.rounds, r.audit.detector, r.audit.planted): r
            for r in records
            if r.audit and r.complete
        }

    partners = keyed(theirs)
    return ((record, partners[key]) for key, record in keyed(ours).items() if key in partners)


def _work(record: CellRecord) -> set[tuple[object, ...]]:
    clients = {client.id: (client.seat, client.backbone) for client in record.clients}
    return {(clients[trial.client], trial.task) for trial in record.trials}


def _row(arm: Arm, other: str, corpus: CorpusName, paired: Sequence[Cells]) -> Row | None:
    measured = [
        (one.cell.family, ours, theirs)
        for one, another in paired
        if (ours := one.audit and one.audit.corpus(corpus))
        and (theirs := another.audit and another.audit.corpus(corpus))
        and ours.total.entities
        and theirs.total.entities
    ]
    if not measured:
        return None
    families: list[tuple[Count, Count]] = [
        (added([ours.total for _, ours, _ in own]), added([theirs.total for *_, theirs in own]))
        for own in grouped(measured, lambda found: found[0]).values()
    ]
    differences = sorted(100 * (a.leaked / a.entities - b.leaked / b.entities) for a, b in families)
    treated, baseline = (added(side) for side in zip(*families, strict=True))
    return {
        "setting": arm.setting,
        "baseline": other,
        "corpus": corpus,
        "difference_points": fmean(differences),
        **bounds(t_interval(differences)),
        "p_value": sign_flip(differences),
        "leaked": treated.leaked,
        "entities": treated.entities,
        "sent": any(ours.sent for _, ours, _ in measured),
        "baseline_leaked": baseline.leaked,
        "baseline_entities": baseline.entities,
        "baseline_sent": any(theirs.sent for *_, theirs in measured),
        "families": len(families),
        "pairs": len(measured),
        "evolver": arm.evolver,
    }


def _worded(row: Row) -> Worded:
    def side(prefix: str) -> str:
        unsent = row["corpus"] == "patch" and not row[f"{prefix}sent"]
        return "*" * unsent + share(row[f"{prefix}leaked"], row[f"{prefix}entities"])

    return {
        "Setting": f"{arm_of(row).label} over {row['baseline']}",
        "Corpus": row["corpus"],
        "First": side(""),
        "Second": side("baseline_"),
        "Difference": signed(row["difference_points"]),
        "95% interval": span(row, lambda bound: number(bound, ".2f")),
        "p": p_value(row["p_value"]),
    }
