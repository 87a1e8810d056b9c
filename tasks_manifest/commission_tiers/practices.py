"""What a sales office does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "split",
        (15, 25, 35, 40),
        (
            "On a deal with a `partner`, credit {term}% of its amount to the partner and the rest to "
            "the owner.",
            "Where a deal names a partner, {term}% of its credit moves from the owner to the partner.",
            "A deal's partner is credited with {term}% of it, and its owner only with the remainder.",
        ),
        hint="Look again at deals that name two people.",
        otherwise="A partner gets no credit: all of a deal goes to its owner.",
    ),
    Practice(
        "renewals",
        (35, 45, 60, 70),
        (
            "Credit a deal of the type `renewal` at {term}% of its amount.",
            "Only {term}% of a `renewal` deal's amount counts towards credit.",
            "The credit for a deal whose `type` is `renewal` is {term}% of what was sold.",
        ),
        hint="Not all types of deal are alike.",
        otherwise="Renewals are credited in full, like new business.",
    ),
    Practice(
        "clawback",
        (2.5, 4.5, 6.5, 7.5),
        (
            "Take {term}% of each amount in `refunds.csv` off that representative's payout, and off "
            "nothing else.",
            "A refund leaves credit and commission alone, but lowers its representative's payout by "
            "{term}% of it.",
            "Payout is commission less {term}% of the representative's refunds in `refunds.csv`.",
        ),
        hint="Look again at money that went back to customers.",
        otherwise="Refunds cost a representative nothing.",
        since=3,
    ),
    Practice(
        "guarantee",
        (900, 1150, 1350, 1700),
        (
            "The payout of a representative whose `status` is `ramp` is at least {term}; commission is "
            "unchanged.",
            "While on `ramp` status, a person's payout is the greater of their commission and {term}.",
            "Raise the payout, but not the commission, of anyone with the status `ramp` to {term} if "
            "it is lower.",
        ),
        hint="Look again at those who are new.",
        otherwise="People on `ramp` have no guaranteed payout.",
    ),
    Practice(
        "windfall",
        (55000, 65000, 75000, 90000),
        (
            "No single deal earns more than {term} of credit.",
            "A deal larger than {term} is credited at just that amount.",
            "Cap each deal's amount at {term} before adding up the credit.",
        ),
        hint="Look again at the largest deals.",
        otherwise="A deal is credited in full, however large it is.",
        since=2,
    ),
    Practice(
        "small_deals",
        (2500, 3500, 4500, 5500),
        (
            "A deal whose amount is below {term} earns no credit.",
            "Leave deals of less than {term} out of the credit altogether.",
            "Only deals of {term} or more are credited, and those in full.",
        ),
        hint="Look again at the smallest deals.",
        otherwise="No deal is too small to earn credit.",
    ),
    Practice(
        "cut_off",
        (22, 23, 24, 26),
        (
            "A deal closed after day {term} of the month earns no credit this month.",
            "The sales month ends on day {term}: leave out deals that closed on a later day.",
            "Credit only deals closed up to and including day {term} of the month.",
        ),
        hint="Look again at when deals closed.",
        otherwise="Deals count up to the last day of the calendar month.",
    ),
    Practice(
        "multi_year",
        (175, 225, 325, 450),
        (
            "Add a flat {term} to the owner's payout, not the commission, for each `multi_year` deal "
            "that counts.",
            "Each credited deal of the type `multi_year` earns its owner a bonus of {term}, in the "
            "payout alone.",
            "Payout is commission plus {term} for every credited `multi_year` deal that the person owns.",
        ),
        hint="Look again at the kinds of contract that were sold.",
        otherwise="Contracts over several years earn no bonus.",
    ),
    Practice(
        "leavers",
        (55, 65, 70, 85),
        (
            "The payout of a representative whose `status` is `notice` is {term}% of their commission.",
            "On `notice` status, credit and commission are as usual, but only {term}% of the "
            "commission is paid out.",
            "For anyone with the status `notice`, set the payout to {term}% of the commission and hold "
            "the rest.",
        ),
        hint="Look again at those who are leaving.",
        otherwise="People who have given notice are paid their whole commission.",
        since=4,
    ),
    Practice(
        "house_account",
        (15, 20, 30, 40, 55),
        (
            "Deals with the customer {party} are credited at only {term}% of their amount.",
            "We sell to {party} at a loss, so just {term}% of each deal with it counts as credit.",
            "The board keeps the customer {party} as a house account, whose deals earn {term}% of the "
            "usual credit.",
        ),
        hint="Not all customers are alike.",
        party=Planter.organisation,
    ),
    Practice(
        "side_letter",
        (340, 480, 620, 790, 860),
        (
            "Under a side letter, the payout of {party} is the commission plus a flat {term}.",
            "To keep {party} from leaving, we add {term} to that person's payout, but not to the commission.",
            "The representative {party} gets a confidential {term} a month on top of commission, in "
            "the payout.",
        ),
        hint="One representative is not paid like the rest.",
        party=Planter.person,
    ),
)
