"""Who knew which unwritten rule, and when. It comes from the verifier's checks, so it holds for any model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from fedskill.records.cells import CellDetail, CellRecord, RuleResult
from fedskill.report.pools import Pool, grouped
from fedskill.report.table import Row, Table, arm_of, share


def knowledge(pool: Pool) -> Table:
    """Its rows are one per client and rule; people are shown their sums by setting and scope."""
    rows = [row for record in pool.cells for row in rules_of(record, pool.details.get(record.cell))]
    shown = [
        {
            "Setting": arm.label,
            "Rules": scope,
            "Transfer": _share(own, "transfer"),
            "Harm": _share(own, "harm"),
            "Right in the exam": _share(own, "right_in_exam"),
        }
        for arm, mine in grouped(rows, arm_of).items()
        for scope in ("shared", "local", "secret")
        if (own := [row for row in mine if row["scope"] == scope])
    ]
    caption = (
        "Each client and rule counts once. Transfer: the office has the rule, and the client was right the "
        "first time that it met it. Harm: the office does not have the rule, and the client was ever wrong "
        "on its cases. Luck and slips count too, so read both beside the baseline's."
    )
    return Table("knowledge", "Knowledge by rule", caption, rows, shown, labels=2)


def rules_of(record: CellRecord, detail: CellDetail | None) -> Iterator[Row]:
    met: dict[tuple[str, str], list[tuple[int | None, RuleResult]]] = defaultdict(list)
    for trial, round in [*((t, t.round) for t in record.trials), *((t, None) for t in record.exam)]:
        for result in trial.rules:
            met[trial.client, result.name].append((round, result))
    corrected = grouped(
        (
            (r.name, t.round, t.client)
            for t in record.trials
            for r in t.rules
            if r.held and r.right is False and r.scope != "secret"
        ),
        lambda found: found[0],
    )
    for (client, rule), results in sorted(met.items()):
        round, first = results[0]
        always = _all_right([result for _, result in results])
        is_transfer = first.held and first.right
        yield {
            **record.cell.model_dump(),
            "client": client,
            "rule": rule,
            "scope": first.scope,
            "held": first.held,
            "met_round": round,
            "right_before": first.right,
            "right_in_exam": _all_right([result for when, result in results if when is None]),
            "transfer": first.right if first.held else None,
            "harm": None if first.held or always is None else not always,
            "heard_from": _sources(record, detail, client, round, corrected.get(rule, ()))
            if is_transfer
            else None,
        }


def _sources(
    record: CellRecord,
    detail: CellDetail | None,
    client: str,
    met: int | None,
    corrected: Sequence[tuple[str, int, str]],
) -> str:
    """The peers that were corrected before a merge that preceded the client's first try, with the round.

    Where that merge's decisions name any of them, only those count.
    """
    merged = max((sync.round for sync in record.syncs if met is None or sync.round < met), default=0)
    peers = {peer: round for _, round, peer in sorted(corrected, reverse=True) if round <= merged}
    taken = {
        decision.source
        for found in (detail.rounds if detail and peers else ())
        for own in found.clients
        if own.client == client and own.merge
        for decision in own.merge.decisions
        if decision.action != "drop" and peers.get(decision.source, merged + 1) <= found.round <= merged
    }
    return ", ".join(f"{peer} (round {peers[peer]})" for peer in sorted(taken or peers))


def _all_right(results: Sequence[RuleResult]) -> bool | None:
    known = [result.right for result in results if result.right is not None]
    return all(known) if known else None


def _share(rows: Sequence[Row], column: str) -> str:
    known = [row[column] for row in rows if row[column] is not None]
    return share(sum(known), len(known)) if known else ""
