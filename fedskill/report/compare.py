"""The comparisons that a user asks for by name."""

from collections.abc import Sequence
from dataclasses import replace

from fedskill.errors import BadInput
from fedskill.report.pairing import pair
from fedskill.report.pools import Pool

Comparison = tuple[str, str]


def parse(text: str) -> Comparison:
    """`A:B` is the setting A over the setting B."""
    one, _, other = (part.strip() for part in text.partition(":"))
    if not one or not other or ":" in other:
        raise BadInput(f"--compare={text} must name two settings, such as guarded:hetero_cc")
    return one, other


def asked_of(pools: Sequence[Pool], compare: Sequence[Comparison]) -> list[Pool]:
    """Each pool with the comparisons that it can answer. One that none can is an error."""
    known = dict.fromkeys(record.cell.setting for pool in pools for record in pool.cells)
    for one, other in compare:
        if unknown := [name for name in (one, other) if name not in known]:
            fault = f"the run has no cell of {unknown[0]}. It has {', '.join(known) or 'none yet'}"
        elif one == other:
            fault = "name two different settings"
        elif not any(_has_pairs(pool, one, other) for pool in pools):
            fault = (
                "there is nothing to pair. No two trials of one run share their family, seed, task, seat, "
                "backbone and evolver"
            )
        else:
            continue
        raise BadInput(f"--compare={one}:{other}: {fault}")
    wanted = dict.fromkeys((one, other) for one, other in compare)
    return [
        replace(pool, compare=tuple(both for both in wanted if _has_pairs(pool, *both))) for pool in pools
    ]


def _has_pairs(pool: Pool, one: str, other: str) -> bool:
    return not pool.frozen and any(
        found.baseline
        for treated, partners in ((pool, pool), (pool.exam, pool.every_exam))
        for arm, records in treated.arms.items()
        if arm.setting == one
        for found in pair(records, partners.arms.get(pool.partner(arm, other), ()))
    )
