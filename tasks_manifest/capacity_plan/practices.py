"""What a plant's planners do without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "shared_changeover",
        (25, 40, 60, 75),
        (
            "Of a week's orders for one product, the first has its full changeover, and each further one "
            "{term}% of it.",
            "When a product is ordered again within a week, each repeat order counts only {term}% of the "
            "changeover.",
            "Orders for the same product in one week run back to back: all but one take {term}% of the "
            "changeover time.",
        ),
        hint="Look again at what is made in the same week.",
        otherwise="Each order has its full changeover, even beside another for the same product.",
    ),
    Practice(
        "rush",
        (1.5, 2.5, 3.5, 4.5),
        (
            "Add a flat {term} hours to the load for each order whose kind is `rush`.",
            "Every `rush` order disturbs the line, so it takes {term} hours on top of its run and "
            "changeover.",
            "The load of a `rush` order is its run time and changeover plus a fixed {term} hours.",
        ),
        hint="Look again at orders that are in a hurry.",
        otherwise="A `rush` order takes no extra time.",
    ),
    Practice(
        "trial",
        (15, 20, 30, 35),
        (
            "Allow {term}% more run time for an order whose kind is `trial`; its changeover is as usual.",
            "We run `trial` orders slowly: their run time, but not their changeover, is {term}% longer.",
            "For a `trial` order, add {term}% of its run time to the load.",
        ),
        hint="Look again at orders that try something out.",
        otherwise="A `trial` order runs at the usual speed.",
    ),
    Practice(
        "shortest_run",
        (5, 6, 7, 8),
        (
            "Count an order's run time as at least {term} hours; its changeover comes on top.",
            "No run is booked for less than {term} hours, changeover apart, however small the order.",
            "Raise any order's run time that is under {term} hours to that figure, and then add its "
            "changeover.",
        ),
        hint="Look again at the smallest orders.",
        otherwise="However short a run is, it counts only for the time that it takes.",
        since=3,
    ),
    Practice(
        "bridge_day",
        (4, 6, 10, 12),
        (
            "When a holiday falls on a Thursday, each line has only {term} regular hours on the Friday.",
            "The Friday after a Thursday holiday is a short day of {term} regular hours, not 16.",
            "A week whose Thursday is a holiday counts {term} regular hours for its Friday.",
        ),
        hint="Look again at the days next to a holiday.",
        otherwise="The Friday after a Thursday holiday is a full working day.",
        since=2,
    ),
    Practice(
        "training_day",
        (5, 7, 9, 11),
        (
            "On a holiday named `Training day`, each line still works {term} regular hours.",
            "A `Training day` does not close the plant: count {term} regular hours for it, not 0.",
            "Where the calendar says `Training day`, that day gives a line {term} regular hours.",
        ),
        hint="Not all days in the calendar are alike.",
        otherwise="A `Training day` closes the plant like any other holiday.",
    ),
    Practice(
        "overtime_blocks",
        (2, 3, 4, 6),
        (
            "Book overtime in whole blocks of {term} hours, rounding up, and still at most 12.",
            "The works council allows overtime only in multiples of {term} hours, so round it up; the limit "
            "stays 12.",
            "Round each week's overtime up to a multiple of {term} hours, within the limit; spare hours are "
            "lost.",
        ),
        hint="Look again at how overtime is booked here.",
        otherwise="Overtime is booked exactly as needed, with no rounding.",
    ),
    Practice(
        "inspected",
        (10, 25, 40, 45, 50),
        (
            "The customer {party} distrusts our quality and inspects on the line, so its run times are "
            "{term}% longer.",
            "Since our dispute with {party}, allow {term}% more run time for its orders; changeovers are as "
            "usual.",
            "For each order of {party}, add {term}% of its run time to the load.",
        ),
        hint="Look again at whose orders these are.",
        party=Planter.organisation,
    ),
    Practice(
        "clean_down",
        (2, 3, 4, 5, 6),
        (
            "The customer {party} has us run a secret alloy, so add {term} hours of cleaning to the load "
            "for each of its orders.",
            "Under a confidential contract with {party}, each of its orders takes a flat {term} hours more.",
            "Every order of {party} needs {term} hours on top of its run time and changeover.",
        ),
        hint="One customer's orders keep the line longer.",
        party=Planter.organisation,
    ),
)
