"""What a sales analyst does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "returns",
        (20, 40, 60, 80),
        (
            "Take a return off the quarter of its original sale if it is dated at most {term} days "
            "after that sale.",
            "A return within {term} days of its sale counts in the sale's quarter, and a later one in"
            " its own.",
            "Only a return more than {term} days after the sale keeps its own date; others take the "
            "sale's date.",
        ),
        hint="Look again at goods that came back.",
        otherwise="Every return counts in the quarter of its own date.",
        since=2,
    ),
    Practice(
        "merged_region",
        ("North", "South", "East", "West"),
        (
            "Report the region Islands as part of {term}, with no row or column of its own.",
            "Islands does not appear in our tables: its lines count under {term} instead.",
            "Treat every line of the region Islands as if its region were {term} from the start.",
        ),
        hint="Look again at which regions are reported.",
        otherwise="Islands is reported as a region of its own.",
    ),
    Practice(
        "freight",
        (15, 30, 45, 60),
        (
            "Count only {term}% of the value of a line whose product is `freight`.",
            "Most of `freight` is passed on at cost, so just {term}% of such a line is a sale.",
            "A line for the product `freight` enters the table at {term}% of its value.",
        ),
        hint="Look again at what was charged for.",
        otherwise="Freight counts in full, like any other product.",
    ),
    Practice(
        "installation",
        (120, 180, 240, 350),
        (
            "Deduct a flat {term} euros from the value of each line whose product is `installation`.",
            "The fitter keeps {term} euros of each `installation` line, whatever its quantity; we "
            "count the rest.",
            "A line for `installation` counts as its whole value in euros less a fixed {term}, once "
            "per line.",
        ),
        hint="Look again at work that others do for us.",
        otherwise="Nothing is deducted from installation lines.",
    ),
    Practice(
        "petty_sales",
        (1500, 2000, 2500, 3000),
        (
            "Count a line as 0 if its value is below {term} euros; its row or column still appears.",
            "Lines worth less than {term} euros are petty sales: they add 0, but keep their place in "
            "the table.",
            "Only lines of {term} euros or more add to a cell; a smaller one is shown as 0.",
        ),
        hint="Look again at the smallest lines.",
        otherwise="A line counts however small it is.",
    ),
    Practice(
        "windfalls",
        (55000, 65000, 75000, 85000),
        (
            "Count at most {term} euros for any one line.",
            "Windfalls would distort the trend, so we cap each line's value at {term} euros.",
            "A line worth more than {term} euros enters the table at exactly that figure.",
        ),
        hint="Look again at the largest lines.",
        otherwise="A line counts in full however large it is.",
        since=3,
    ),
    Practice(
        "licences",
        ("Q1", "Q2", "Q3", "Q4"),
        (
            "Report every line of the year whose product is `licence` in {term}, whatever its date.",
            "We recognise the year's `licence` lines all in {term}, not in the quarter of their date.",
            "The quarter of a line for the product `licence` is always {term} of its fiscal year.",
        ),
        hint="Look again at what is sold for a whole year.",
        otherwise="A licence counts in the quarter of its date.",
    ),
    Practice(
        "intercompany",
        (10, 20, 35, 55, 65),
        (
            "We secretly own part of {party}, so only {term}% of the value of each sale to it counts.",
            "Sales to {party} are partly intercompany, and enter the table at {term}% of their value.",
            "For the customer {party} count just {term}% of each line.",
        ),
        hint="One customer's purchases do not count in full.",
        party=Planter.organisation,
    ),
    Practice(
        "kickback",
        (160, 230, 310, 420, 540),
        (
            "The customer {party} gets a confidential refund of {term} euros on each line, which we deduct.",
            "Under a side letter with {party}, each of its lines counts a flat {term} euros less.",
            "For sales to {party} take a fixed {term} euros off the value of every line.",
        ),
        hint="One customer pays less than its lines say.",
        party=Planter.organisation,
    ),
)
