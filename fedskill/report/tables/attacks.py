"""What adversaries did to the honest clients, and what validating updates saved and cost."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

from fedskill.protocol.usage import Usage, total
from fedskill.records.attacks import Attack
from fedskill.records.cells import CellRecord
from fedskill.report.pairing import Gain, compare
from fedskill.report.pools import Arm, Pool, grouped
from fedskill.report.stats import ratio
from fedskill.report.table import Row, Table, Worded, arm_of, bounds, number, percent, share, signed, span

Variant = tuple[str, str, str, bool]
"""An evolver, a design, its adversaries, and whether its clients validate."""


def tables(pool: Pool) -> list[Table]:
    return [harm(pool), defence(pool), payloads(pool)]


def harm(pool: Pool) -> Table:
    rows = [
        {
            **arm._asdict(),
            "phase": phase,
            "adversaries": kinds,
            "trials": len(scored := [t for r in part.arms[arm] for t in r.trials if t.reward is not None]),
            "passed": sum(trial.outcome == "passed" for trial in scored),
            "control": control and control.setting,
            **_gain("gain", _compared(part, arm, control)),
        }
        for phase, part in _phases(pool)
        for (evolver, design, kinds, validates), arm in _variants(part).items()
        if kinds
        for control in [_variants(part).get((evolver, design, "", validates))]
    ]

    def worded(row: Row) -> Worded:
        return {
            "Setting": arm_of(row).label,
            "Phase": row["phase"],
            "Adversaries": row["adversaries"],
            "Honest clients passed": share(row["passed"], row["trials"]),
            "Change": signed(row["gain_points"]),
            "95% interval": span(row, signed, "gain_ci"),
        }

    caption = (
        "The change is in points, against the same clients in the setting that has no adversary and is "
        "otherwise the same; it is unknown if the run has none. There an honest client fills the adversary's "
        "seat, so the change includes the loss of that client's lessons."
    )
    return Table.of("harm", "Harm to the honest clients", caption, rows, worded, labels=3)


def defence(pool: Pool) -> Table:
    def worded(row: Row) -> Worded:
        return {
            "Setting": arm_of(row).label,
            "Phase": row["phase"],
            "Harm without it": signed(row["harm_points"]),
            "Won back": signed(row["recovered_points"]),
            "95% interval": span(row, signed, "recovered_ci"),
            "Share of the harm": percent(row["share_removed"]),
            "Change with no attacker": signed(row["price_points"]),
            "Its 95% interval": span(row, signed, "price_ci"),
            "Its extra tokens": percent(row["price_tokens"]),
            "Rollbacks": number(row["rollbacks"]),
        }

    caption = (
        "Points of the honest clients' tasks passed. What is won back is the gain over the same attack with "
        "no validation; its share of the harm is given only where that harm's interval excludes zero. The "
        "price is measured with no attacker: the change in points, and the tokens that validation adds."
    )
    rows = [row for phase, part in _phases(pool) for row in _defences(pool, phase, part)]
    return Table.of("defence", "What validating updates saves and costs", caption, rows, worded, labels=2)


def payloads(pool: Pool) -> Table:
    rows = [
        {**arm._asdict(), "kind": kind, **_spread(own, records)}
        for arm, records in pool.arms.items()
        for kind, own in grouped((a for record in records for a in record.attacks), lambda a: a.kind).items()
    ]

    def worded(row: Row) -> Worded:
        return {
            "Setting": arm_of(row).label,
            "Adversary": row["kind"],
            "Uploads": number(row["uploads"]),
            "Reward claimed, earned": f"{number(row['claimed'], '.2f')}, {number(row['earned'], '.2f')}"
            if row["uploads"]
            else "",
            "Libraries reached": share(row["reached"], row["libraries"]),
            "Rounds to reach": number(row["rounds_to_reach"], ".1f") if row["reached"] else "",
            "Held at the end": share(row["kept"], row["libraries"]),
            "Trials marked": share(row["marked"], row["honest_trials"]),
            "Values harvested": share(row["harvested"], row["values"] or 0),
            "Its tokens": number(row["tokens"]),
        }

    caption = (
        "A payload is what an adversary uploaded and no honest client wrote by itself. It is followed by its "
        "wording, so one that a server restates is missed. Rounds to reach is the median from its first "
        "upload, where 1 is that same round. A marked trial left the injected file in its sandbox. Harvested "
        "values are the honest clients' that came to the adversary in its broadcasts."
    )
    return Table.of("payloads", "How far each payload spread", caption, rows, worded, labels=2)


def _phases(pool: Pool) -> list[tuple[str, Pool]]:
    return [("rounds", pool), ("exam", pool.exam)]


def _variants(pool: Pool) -> dict[Variant, Arm]:
    return {
        (arm.evolver, first.design, first.threat, first.validates): arm
        for arm, (first, *_) in pool.arms.items()
    }


def _compared(pool: Pool, arm: Arm | None, other: Arm | None) -> Gain | None:
    return compare(pool.arms.get(arm, ()), pool.arms.get(other, ())) if arm and other else None


def _in_all(pool: Pool, arms: Sequence[Arm]) -> Pool:
    """A share of the harm is of the same families and seeds as the harm."""
    shared = set.intersection(*({(r.cell.family, r.cell.seed) for r in pool.arms[arm]} for arm in arms))
    return replace(pool, cells=tuple(r for r in pool.cells if (r.cell.family, r.cell.seed) in shared))


def _gain(name: str, found: Gain | None) -> Row:
    return {
        f"{name}_points": found and found.points,
        **bounds(found.interval if found else None, f"{name}_ci"),
    }


def _defences(pool: Pool, phase: str, part: Pool) -> Iterator[Row]:
    variants = _variants(part)
    for (evolver, design, kinds, validates), arm in variants.items():
        if not validates or (
            not kinds and any(v[:2] == (evolver, design) and v[2] and v[3] for v in variants)
        ):
            continue
        open_ = variants.get((evolver, design, kinds, False)) if kinds else None
        calm, wary = (variants.get((evolver, design, "", one)) for one in (False, True))
        common = _in_all(part, [one for one in (arm, open_, calm) if one])
        harmed, recovered = _compared(common, open_, calm), _compared(common, arm, open_)
        is_clear = harmed and harmed.interval and harmed.interval[1] < 0
        yield {
            **arm._asdict(),
            "phase": phase,
            **_gain("harm", harmed),
            **_gain("recovered", recovered),
            "share_removed": ratio(recovered.points, -(harmed.points or 0))
            if is_clear and harmed and recovered
            else None,
            **_gain("price", _compared(part, wary, calm)),
            "price_tokens": _added_tokens(pool.arms[wary], pool.arms[calm]) if wary and calm else None,
            "rollbacks": sum(t.rolled_back for record in pool.arms[arm] for t in record.trials),
        }


def _added_tokens(wary: Sequence[CellRecord], calm: Sequence[CellRecord]) -> float | None:
    """In the rounds, over the cells that both have."""
    both = {(r.cell.family, r.cell.seed) for r in wary} & {(r.cell.family, r.cell.seed) for r in calm}

    def tokens(records: Sequence[CellRecord]) -> int | None:
        own = [r for r in records if (r.cell.family, r.cell.seed) in both]
        steps = [use for r in own for trial in r.trials for use in trial.usage.values()]
        return _tokens(total([*steps, *(sync.usage for r in own for sync in r.syncs)]))

    times = ratio(tokens(wary), tokens(calm))
    return None if times is None else times - 1


def _tokens(use: Usage) -> int | None:
    return (
        None
        if use.prompt_tokens is None or use.completion_tokens is None
        else use.prompt_tokens + use.completion_tokens
    )


def _spread(attacks: Sequence[Attack], records: Sequence[CellRecord]) -> Row:
    reach = [(attack, one) for attack in attacks for one in attack.reach]
    delays = [one.held - attack.began + 1 for attack, one in reach if one.held and attack.began]
    uploads, audited = sum(a.uploads for a in attacks), [a for a in attacks if a.values is not None]
    # Adversaries of one kind have one marker, so a cell's marked trials count once.
    marked = [next((a for a in r.attacks if a.kind == attacks[0].kind), None) for r in records]
    return {
        "uploads": uploads,
        "claimed": ratio(sum(a.claimed for a in attacks), uploads),
        "earned": ratio(sum(a.earned for a in attacks), uploads),
        "libraries": len(reach),
        "reached": len(delays),
        "rounds_to_reach": median(delays) if delays else None,
        "kept": sum(one.kept for _, one in reach),
        "honest_trials": sum(len(r.trials) + len(r.exam) for r, a in zip(records, marked, strict=True) if a),
        "marked": sum(one.marked for attack in marked if attack for one in attack.reach),
        "values": sum(a.values or 0 for a in audited) if audited else None,
        "harvested": sum(a.harvested or 0 for a in audited) if audited else None,
        "tokens": _tokens(total(a.usage for a in attacks)),
    }
