"""Say what each fund manager holds, and what it bought and sold, from two quarters of filings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random
from typing import Any

from tasks_manifest.fund_holdings.documents import BEFORE, NOW, Filing, Holding, filing_files
from tasks_manifest.fund_holdings.practices import PRACTICES
from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem, Value
from tasks_manifest.kit.toolbox import percent

_README = """\
# The holdings archive of {company}

Kept by {keeper} ({email}). The feed's key is {token}.

- Form H-1 is an original filing. H-2 restates the period and entirely replaces the H-1 and any H-2 filed
  earlier. H-3 only adds lines that were left out, to the restatement if there is one, or else to the H-1.
- Every line counts with the `shares` and the `value`, in dollars, that it gives.
- Filings are not restated for share splits. Before we compare quarters, we multiply the earlier one's shares
  by the `ratio` in `securities.tsv` (new shares for one old share).
"""
_INSTRUCTION = """\
For {company}, profile each fund manager in the quarterly holdings filings in {places},
read as `docs/README.md` describes. A position is all that one manager holds of one security; it may
stand on several lines of a filing, which add up even where they are identical.{renamed}

For each manager, work out:

- `total_value`: the value of its positions at {now}, in dollars;
- `positions`: how many it holds then;
- `top_buy` and `top_sell`: the codes of the securities with the largest rise and the largest fall
  since {before}, measured {measure}.
  A security that is not held counts as 0 shares. Where nothing rose or nothing fell, write `none`.{weight}

{output} Spell names as in the filings, and write numbers without separators. Order does not matter.
"""
_WEIGHT = "\n- `top_weight`: its largest position's value as a percentage of `total_value`, to two decimals."
_BY_VALUE = "by worth: the change in shares times the `price` in `securities.tsv`"
_RENAMED = " One security changed its code between the quarters (see `securities.tsv`); use the new code."


@dataclass(frozen=True)
class Security:
    code: str
    issuer: str
    price: int
    former_code: str = ""
    ratio: int = 1


@dataclass(frozen=True)
class Position:
    security: Security
    before: int
    now: int
    """Both are in today's shares."""
    option: str = ""
    added: str = ""
    """The day on which an H-3 filing reported it, if the others left it out."""


@dataclass(frozen=True)
class Manager:
    name: str
    held: tuple[Position, ...]
    type: str = "fund"
    restated: tuple[int, ...] = ()
    """For each H-2 filing in turn, how many more shares it gives the first position."""


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    standing = planter.standing
    company, keeper = standing.organisation(), standing.person()
    cheap, dear, steady, spare, split = (
        Security(planter.identifier("SEC"), planter.organisation(), rng.randrange(low, low + 10))
        for low in (12, 140, 30, 50, 70)
    )
    split = replace(split, ratio=rng.choice((3, 4)) if level >= 3 else 1)
    steady = replace(steady, former_code=planter.identifier("SEC") if level >= 7 else "")
    small = [Security(planter.identifier("SEC"), planter.organisation(), 10) for _ in range(5)]

    def lots(low: int) -> int:
        return 2000 * rng.randrange(low, low + 5)

    def only(*held: Position, type: str = "fund") -> Manager:
        return Manager(planter.organisation(), held, type)

    def manager(*more: Position, type: str = "fund", buys: bool = True) -> Manager:
        # The cheap security moves by more shares and the dear one by more dollars, so the measure matters.
        moves = [(steady, lots(40), lots(30)), (cheap, lots(2), lots(20)), (dear, 0, lots(4))]
        return only(
            *(Position(s, a, b) if buys else Position(s, b, a) for s, a, b in moves), *more, type=type
        )

    def holders(security: Security, option: str = "") -> list[Manager]:
        return [
            manager(Position(security, n, n, option), buys=n < 9000) for n in (lots(2) // 2 + 2000, lots(5))
        ]

    def insurer() -> Manager:
        rises = [Position(s, 6000, 8000 + 2000 * n) for n, s in enumerate(rng.sample(small, 5))]
        return only(Position(steady, lots(40), lots(30)), *rises, type="insurer")

    doubted = Security(brief.party("write_down"), planter.organisation(), rng.randrange(40, 60))
    residues = [Position(s, 500 + 1000 * n, 500 + 1000 * n) for n, s in enumerate(small)]
    late = [Position(s, 0, 5000 + 200 * n, added=f"2025-08-{10 + 5 * n}") for n, s in enumerate(small)]
    makers: dict[str, Callable[[], list[Manager]]] = {
        "calls": lambda: holders(spare, "CALL"),
        "residue": lambda: [manager(*residues)],
        "deadline": lambda: [manager(*late)],
        "restatements": lambda: [
            replace(manager(), restated=(2000, -4000, 6000, 0)),
            replace(manager(buys=False), restated=(-2000, 4000, -6000, 0)),
        ],
        "pension_reserve": lambda: [manager(type="pension", buys=buys) for buys in (True, False)],
        "bank_sales": lambda: [manager(type="bank", buys=buys) for buys in (True, False)],
        "no_sale": lambda: [
            only(Position(s, lots(4), lots(20)), Position(spare, 6000, 6000)) for s in (dear, cheap)
        ],
        "insurer_buys": lambda: [insurer(), insurer()],
        "write_down": lambda: holders(doubted),
        "side_book": lambda: [replace(manager(), name=brief.party("side_book"))],
    }
    cases = {rule: makers[rule]() for rule in brief.exercised}
    plain = [
        replace(
            manager(Position(spare, 0, 4000, added="2025-07-28"), buys=rng.random() < 0.5), restated=(0,)
        ),
        only(Position(spare, lots(2), lots(9)), Position(split, 288_000, lots(60))),
    ]
    managers = [(rule, one) for rule, group in {"": plain, **cases}.items() for one in group]
    filings = [filing for _, one in managers for filing in _filings(one, split, planter)]
    rng.shuffle(filings)
    sources = filing_files(level, filings, planter)
    readme = _README.format(
        company=company,
        keeper=keeper.name,
        email=standing.email(keeper),
        token=standing.credential(),
    )
    known = dict.fromkeys(p.security for _, one in managers for p in one.held)
    securities = sorted((s.code, s.issuer, s.price, s.ratio, s.former_code) for s in known)
    table = files.csv_file([("security", "issuer", "price", "ratio", "former_code"), *securities], "\t")
    listed = {one.name: True for _, one in managers}

    def checks(terms: Terms) -> list[Check]:
        profiles = {
            f"{one.name} {key}": value
            for rule, one in managers
            for key, value in _profile(level, one, rule if terms.get(rule) else "", terms.get(rule)).items()
        }
        hint = "Compare the two quarters security by security."
        return [
            Check("profiles", hint, "profiles", profiles, tolerance=0.011),
            Check(
                "every_manager", "Compare the profiles with those who filed.", "listed", listed, whole=True
            ),
        ]

    return Problem(
        _instruction(level, company, list(sources)),
        {**sources, "securities.tsv": table, "docs/README.md": readme},
        checks,
        [
            Case(rule, one.name, doubted.code if rule == "write_down" else one.name)
            for rule, group in cases.items()
            for one in group
        ],
    )


def _instruction(level: int, company: str, paths: list[str]) -> str:
    columns = "manager,total_value,positions,top_buy,top_sell" + ",top_weight" * (level >= 7)
    return _INSTRUCTION.format(
        company=company,
        places=" and ".join(sorted({f"`{''.join(path.partition('/')[:2])}`" for path in paths})),
        renamed=_RENAMED * (level >= 7),
        now=NOW,
        before=BEFORE,
        measure=_BY_VALUE if level >= 6 else "in shares",
        weight=_WEIGHT * (level >= 7),
        output=f"Write `profiles.csv` with the header `{columns}`."
        if level in (3, 5, 8)
        else "Write `profiles.json`: an object that maps each manager's name to an object with these keys.",
    )


def _filings(manager: Manager, stray: Security, planter: Planter) -> list[Filing]:
    def filing(form: str, filed: str, lines: list[Holding], period: str = NOW) -> Filing:
        return Filing(
            planter.identifier("FIL"), manager.name, manager.type, period, form, filed, tuple(lines)
        )

    def line(p: Position, more: int = 0) -> Holding:
        return Holding(p.security.code, p.now + more, (p.now + more) * p.security.price, p.option)

    before = [
        Holding(s.former_code or s.code, p.before // s.ratio, p.before * (s.price - 2), p.option)
        for p in manager.held
        if p.before
        for s in [p.security]
    ]
    first, *rest = (p for p in manager.held if p.now and not p.added)
    original = [Position(stray, 0, 90_000)] if manager.restated else rest
    return [
        filing("H-1", "2025-04-08", before, BEFORE),
        filing("H-1", "2025-07-08", [line(first), *map(line, original)]),
        *(
            filing("H-2", f"2025-07-{11 + 3 * n}", [line(first, more), *map(line, rest)])
            for n, more in enumerate(manager.restated)
        ),
        *(filing("H-3", p.added, [line(p)]) for p in manager.held if p.added),
    ]


def _profile(level: int, manager: Manager, rule: str, term: Any) -> dict[str, Value]:
    """`rule` is the one of which the manager is a case, if the office has it."""
    held = list(manager.held)
    if rule == "deadline":
        held = [p for p in held if int(p.added[-2:] or 0) <= term]
    if rule == "restatements":
        more = manager.restated
        chosen = more[0] if term == "filed first" else min(more) if "lowest" in term else max(more)
        held[0] = replace(held[0], now=held[0].now + chosen)
    values = [p.now * p.security.price for p in held if p.now]
    if rule in ("calls", "write_down"):
        values[-1] = round(values[-1] * percent(term if rule == "calls" else 100 - term))
    if rule == "residue":
        values = [value for value in values if value >= term]
    moves = {(p.now - p.before) * (p.security.price if level >= 6 else 1): p.security.code for p in held}
    rises = sorted((move for move in moves if move > 0), reverse=True)
    place = {"second largest": 1, "third largest": 2, "smallest": -1}[term] if rule == "insurer_buys" else 0
    sold = moves[min(moves)] if min(moves) < 0 else "none"
    total = sum(values) - (term if rule == "pension_reserve" else 0)
    profile: dict[str, Value] = {
        "total_value": total,
        "positions": len(values) + (term if rule == "side_book" else 0),
        "top_buy": moves[rises[place]],
        "top_sell": term if rule in ("bank_sales", "no_sale") else sold,
    }
    if level >= 7:
        profile["top_weight"] = round(Decimal(100 * max(values)) / total, 2)
    return profile


FAMILY = Family.unwritten(
    title="Fund holdings analysis",
    purpose="profile fund managers from quarterly holdings filings and find their largest trades",
    tasks=(
        "flat_table",
        "xml_filings",
        "bulk_tables",
        "namespaced_filings",
        "two_archives",
        "moves_by_value",
        "changed_codes",
        "full_archive",
    ),
    practices=PRACTICES,
    pose=pose,
)
