"""How an analyst reads holdings filings without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "calls",
        (35, 40, 55, 65),
        (
            "Count a line whose `put_call` is `CALL` at {term}% of its value. It is still a position.",
            "A `CALL` line adds only {term}% of its value to `total_value`; its shares count in full.",
            "We weight the value of `CALL` lines at {term}%, and change nothing else about them.",
        ),
        hint="Not all lines of a filing are alike.",
        otherwise="A `CALL` line counts at its full value, like any other.",
    ),
    Practice(
        "residue",
        (10000, 20000, 30000, 40000),
        (
            "Leave a position worth less than {term} dollars out of `total_value` and `positions`.",
            "A position under {term} dollars is a residue: it is neither counted nor added to the total.",
            "Only positions of {term} dollars or more go into `positions` and `total_value`.",
        ),
        hint="Look again at the smallest positions.",
        otherwise="However small it is, a position is counted and valued.",
    ),
    Practice(
        "deadline",
        (12, 17, 22, 27),
        (
            "Ignore a filing whose `filed` date is later than {term} August 2025.",
            "The archive closes on {term} August 2025: what was filed on a later day is left out.",
            "We read filings made up to and including {term} August 2025, and no later ones.",
        ),
        hint="Look again at when filings came in.",
        otherwise="There is no closing date: a filing counts however late it was filed.",
        since=2,
    ),
    Practice(
        "restatements",
        ("filed first", "with the lowest total value", "with the highest total value"),
        (
            "Of a manager's several H-2 filings for one period, only the one {term} counts.",
            "When a period is restated more than once, we go by the H-2 {term}.",
            "Among competing H-2 restatements of a period, use the one {term} and ignore the rest.",
        ),
        hint="Look again at managers that restated a period more than once.",
        otherwise="Among several H-2 filings there is no special practice: the latest counts.",
        since=3,
    ),
    Practice(
        "pension_reserve",
        (25000, 40000, 65000, 85000),
        (
            "Take a flat reserve of {term} dollars off the `total_value` of a manager of type `pension`.",
            "A `pension` manager's `total_value` is the value of its positions less a fixed {term} dollars.",
            "For the type `pension` we report `total_value` net of a reserve of {term} dollars.",
        ),
        hint="Look again at the totals of each type of manager.",
        otherwise="No reserve comes off the total of a `pension` manager.",
    ),
    Practice(
        "bank_sales",
        ("dealer", "inventory", "exempt", "unranked"),
        (
            "For a manager of type `bank`, write `{term}` as `top_sell` in place of a code.",
            "We do not name what a `bank` sold: its `top_sell` reads `{term}`.",
            "The `top_sell` of any manager whose type is `bank` is the word `{term}`.",
        ),
        hint="Look again at the sales of each type of manager.",
        otherwise="The largest sale of a `bank` is named like anyone else's.",
    ),
    Practice(
        "no_sale",
        ("ACCUMULATING", "STEADY", "LONG", "BUYER"),
        (
            "Where none of a manager's securities fell, write `{term}` as its `top_sell`.",
            "A manager that sold nothing has the `top_sell` `{term}`, not `none`.",
            "We put `{term}` under `top_sell` for a manager with no fall in any security.",
        ),
        hint="Look again at managers that only bought.",
        otherwise="A manager that sold nothing simply has `none` as its `top_sell`.",
    ),
    Practice(
        "insurer_buys",
        ("second largest", "third largest", "smallest"),
        (
            "For a manager of type `insurer`, `top_buy` is the security with the {term} rise.",
            "Of the securities that rose for an `insurer`, we report as `top_buy` the {term} rise.",
            "Rank the rises of an `insurer` as usual, but name the {term} one as its `top_buy`.",
        ),
        hint="Look again at the purchases of each type of manager.",
        otherwise="The `top_buy` of an `insurer` is its largest rise, as for anyone.",
    ),
    Practice(
        "write_down",
        (15, 22, 30, 45, 60),
        (
            "We privately doubt the security {party} and take {term}% off its value in every total.",
            "On inside word, holdings of {party} are valued {term}% below what is filed; shares stay.",
            "Write down the value, not the shares, of any position in {party} by {term}%.",
        ),
        hint="One security is not worth what is filed.",
        party=lambda planter: planter.identifier("SEC"),
    ),
    Practice(
        "side_book",
        (4, 7, 11, 14, 19),
        (
            "The manager {party} told us of {term} unfiled positions, which we add to its `positions` only.",
            "In confidence, {party} holds {term} more positions than it files: raise only its count.",
            "Add to the `positions` of {party} another {term} from its side book, with no value.",
        ),
        hint="One manager holds more than it files.",
        party=Planter.organisation,
    ),
)
