"""Say what each fund manager holds, and what it bought and sold, from two quarters of filings."""

from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random

from tasks_manifest.fund_holdings.documents import BEFORE, NOW, Filing, Holding, filing_files
from tasks_manifest.kit import files
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule, Value

RULES = (
    Rule(
        "amendments",
        check="several_filings",
        prose="An amendment on form H-2 replaces the original filing, and one on form H-3 adds to it.",
        code="def amended(original, amendment, form):\n"
        "    return amendment if form == 'H-2' else original + amendment",
        cue=r"\bH-?2\b|(amend|restate).*(replace|supersede)",
    ),
    Rule(
        "options",
        check="kinds_of_line",
        prose="Leave out every line that is a put or a call, since options are not holdings.",
        code="def without_options(lines):\n    return [line for line in lines if not line['put_call']]",
        cue=r"(leave out|exclud|ignor|drop|skip|\bnot\b).*(\bputs?\b.{1,8}\bcalls?\b|put_call|\boptions\b)"
        r"|(\boptions\b|put_call).*(exclud|ignor|drop|skip|left out)",
    ),
    Rule(
        "thousands",
        check="reporting_habits",
        prose="The manager named in the README reports values in thousands, so multiply them by 1,000.",
        code="def in_dollars(value, manager, reports_in_thousands):\n"
        "    return value * 1000 if manager == reports_in_thousands else value",
        cue=r"in.thousands|value.*(\*|×|\bx|\bby) ?1[,_]?000\b",
        since=2,
    ),
    Rule(
        "splits",
        check="comparable_quarters",
        prose="Multiply the earlier quarter's shares by the split ratio before comparing the quarters.",
        code="def restated(earlier_shares, split_ratio):\n    return earlier_shares * split_ratio",
        cue=r"split.(ratio|adjust|factor)|(multipl|adjust|restat).*\bsplits?\b|(share|stock) splits?",
        since=3,
    ),
    Rule(
        "residue",
        check="smallest_positions",
        prose="Treat a position that is worth less than 20,000 dollars as not held.",
        code="def is_held(position_value):\n    return position_value >= 20000",
        cue=r"(less than|below|under|at least|[<>]=?) \$?20([,_ ]?000|k)\b",
        since=5,
    ),
)
_README = """\
# The holdings archive of {company}

Kept by {keeper} ({email}). The feed's key is {token}.

## Known quirks

- Form H-1 is an original filing. H-2 restates the period and replaces the original entirely. H-3 only adds
  lines that were left out, to the restatement if there is one and otherwise to the original.
- A line with anything in `put_call` is an option. We never count options, in any figure.
- {terse} gives `value` in thousands of dollars. Its share counts are ordinary ones.
- Filings are not restated for share splits. Before we compare quarters, we multiply the earlier one's shares
  by the `ratio` in `securities.tsv` (new shares for one old share).
- A position worth less than 20,000 dollars in a quarter is a residue. We treat it as not held then.
"""
_INSTRUCTION = """\
For {company}, profile each fund manager in the quarterly holdings filings in {places},
the way this archive is meant to be read. A position is all that one manager holds of one security; it may
stand on several lines of a filing, which add up even where they are identical.{renamed}

For each manager, work out:

- `total_value`: the value of its positions at {now}, in dollars;
- `positions`: how many it holds then;
- `top_buy` and `top_sell`: the codes of the securities with the largest rise and the largest fall
  since {before}, measured {measure}.
  A security that is not held counts as 0 shares.{weight}

{output} Spell names as in the filings, and write numbers without separators. Order does not matter.
"""
_WEIGHT = "\n- `top_weight`: its largest position's percentage of `total_value`, to two decimals."
_BY_VALUE = "by worth: the change in shares times the `price` in `securities.tsv`"
_RENAMED = " One security changed its code between the quarters (see `securities.tsv`); use the new code."
_HINTS = {
    "plain_managers": "Compare the two quarters security by security.",
    "several_filings": "Look again at managers that filed more than once for a period.",
    "kinds_of_line": "Not all lines of a filing are alike.",
    "reporting_habits": "Compare each manager's values with its share counts.",
    "comparable_quarters": "Look again at the largest changes in share counts.",
    "smallest_positions": "Look again at the smallest positions.",
}


@dataclass(frozen=True)
class Security:
    code: str
    issuer: str
    price: int
    former_code: str = ""
    ratio: int = 1


@dataclass(frozen=True)
class Manager:
    name: str
    shares: dict[Security, tuple[int, int]]
    """Truly held before and now, both in today's shares."""


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    standing = cast.standing
    company, terse, keeper = standing.organisation(), standing.organisation(), standing.person()
    cheap, dear, steady, spare, split = (
        Security(cast.identifier("SEC"), cast.organisation(), rng.randrange(low, low + 10))
        for low in (12, 140, 30, 50, 70)
    )
    split = replace(split, ratio=rng.choice((3, 4)) if level >= 3 else 1)
    steady = replace(steady, former_code=cast.identifier("SEC") if level >= 7 else "")

    def lots(low: int) -> int:
        return 2000 * rng.randrange(low, low + 5)

    def manager(name: str = "") -> Manager:
        # The cheap security moves by more shares and the dear one by more dollars, so the measure matters.
        shares = {cheap: (lots(2), lots(20)), dear: (0, lots(4)), steady: (lots(40), lots(30))}
        if rng.random() < 0.5:
            shares = {cheap: (lots(20), lots(2)), dear: (lots(4), 0), steady: (lots(30), lots(40))}
        return Manager(name or cast.organisation(), shares)

    cases = {"several_filings": manager(), "kinds_of_line": manager()}
    if level < 5:
        cases["plain_managers"] = manager()
    if level >= 2:
        cases["reporting_habits"] = manager(terse)
    if level >= 3:
        cases["comparable_quarters"] = Manager(
            cast.organisation(), {spare: (lots(2), lots(9)), split: (240_000, lots(60))}
        )
    if level >= 5:
        cases["smallest_positions"] = manager()
    filings = [filing for case, found in cases.items() for filing in _filings(case, found, spare, cast)]
    rng.shuffle(filings)
    sources = filing_files(level, filings, cast)
    readme = _README.format(
        company=company,
        keeper=keeper.name,
        email=standing.email(keeper),
        token=standing.credential(),
        terse=terse,
    )
    securities = [
        (s.code, s.issuer, s.price, s.ratio, s.former_code) for s in (dear, split, cheap, spare, steady)
    ]
    table = files.csv_file([("security", "issuer", "price", "ratio", "former_code"), *securities], "\t")
    listed = {found.name: True for found in cases.values()}
    return Draft(
        _instruction(level, company, list(sources)),
        {**sources, "securities.tsv": table, "docs/README.md": readme},
        [
            *(
                Check(name, _HINTS[name], "profiles", _profile(level, m), tolerance=0.011)
                for name, m in cases.items()
            ),
            Check(
                "every_manager", "Compare the profiles with those who filed.", "listed", listed, whole=True
            ),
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


def _filings(case: str, manager: Manager, spare: Security, cast: Cast) -> list[Filing]:
    unit = 1000 if case == "reporting_habits" else 1
    before = [
        Holding(s.former_code or s.code, held // s.ratio, held * (s.price - 2) // unit)
        for s, (held, _) in manager.shares.items()
        if held
    ]
    now = [Holding(s.code, held, held * s.price // unit) for s, (_, held) in manager.shares.items() if held]
    stray = Holding(spare.code, 90_000, 90_000 * spare.price)
    forms = {
        "several_filings": {"H-1": [stray, now[0]], "H-2": now[:-1], "H-3": now[-1:]},
        "kinds_of_line": {"H-1": [*now, replace(stray, option="CALL"), replace(now[0], option="PUT")]},
        "smallest_positions": {"H-1": [*now, Holding(spare.code, 300, 300 * spare.price)]},
    }.get(case, {"H-1": now})
    return [
        Filing(cast.identifier("FIL"), manager.name, period, form, tuple(holdings))
        for period, form, holdings in [(BEFORE, "H-1", before), *((NOW, *pair) for pair in forms.items())]
    ]


def _profile(level: int, manager: Manager) -> dict[str, Value]:
    values = [now * s.price for s, (_, now) in manager.shares.items() if now]
    moves = {
        (now - before) * (s.price if level >= 6 else 1): s.code for s, (before, now) in manager.shares.items()
    }
    profile: dict[str, Value] = {
        "total_value": sum(values),
        "positions": len(values),
        "top_buy": moves[max(moves)],
        "top_sell": moves[min(moves)],
    }
    if level >= 7:
        profile["top_weight"] = round(Decimal(100 * max(values)) / sum(values), 2)
    return {f"{manager.name} {key}": value for key, value in profile.items()}


FAMILY = Family(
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
    rules=RULES,
    generate=generate,
)
