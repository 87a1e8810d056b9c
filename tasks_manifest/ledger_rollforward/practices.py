"""What a ledger office does with prepayments without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "mid_month",
        (9, 13, 18, 22),
        (
            "A contract that starts after day {term} of a month is first charged in the next, for its full "
            "term.",
            "Only a start up to and including day {term} counts for that month; a later one puts all "
            "charges back a month.",
            "If a contract starts later than day {term} of its month, shift all its charges one month later.",
        ),
        hint="Look again at when each contract starts.",
        otherwise="However late in a month a contract starts, that month is charged.",
    ),
    Practice(
        "threshold",
        (1600, 2200, 2800, 3400),
        (
            "Expense a contract that costs less than {term} euros in full in the month in which it is paid.",
            "Below a cost of {term} euros we do not spread: it is an addition and all expense in the month "
            "paid.",
            "Contracts are spread only from {term} euros upwards; a cheaper one is wholly expensed when "
            "paid.",
        ),
        hint="Look again at the cheapest contracts.",
        otherwise="Even the cheapest contract is spread over its term.",
    ),
    Practice(
        "notice",
        (2, 3, 4),
        (
            "Charge as usual after notice, but expense all that remains {term} months after the month of "
            "notice.",
            "Where notice was given in month M, month M + {term} takes the whole remaining balance; earlier "
            "ones are as usual.",
            "A contract under notice ends {term} calendar months after the month of notice, and that last "
            "month takes what remains.",
        ),
        hint="Look again at contracts that will not run their course.",
        otherwise="Notice changes nothing: the contract is charged to the end of its term.",
        since=3,
    ),
    Practice(
        "set_up",
        (15, 20, 30, 35),
        (
            "Expense {term}% of a `software` contract's cost (to the cent) in its first month, and spread "
            "the rest over the full term, that month included.",
            "For `software`, {term}% of the cost, rounded to cents, is set-up. Spread only the rest as "
            "usual, and add the set-up to the first month's charge.",
            "The first month of a `software` contract takes {term}% of the cost, to the cent, on top of its "
            "usual charge, which is worked out on the remainder.",
        ),
        hint="Look again at contracts that need setting up.",
        otherwise="A `software` contract is spread evenly, with no set-up share.",
    ),
    Practice(
        "deposit",
        (8, 12, 16, 24),
        (
            "Of a `rent` contract's cost, {term}% is a deposit that stays in the balance; spread only the "
            "rest.",
            "For `rent`, the addition is the full cost, but charges are worked out on the cost less {term}%.",
            "We get {term}% of each `rent` prepayment back, so that share stays in the balance and the "
            "remainder is spread.",
        ),
        hint="Look again at what is paid for premises.",
        otherwise="No part of a `rent` contract is kept back as a deposit.",
    ),
    Practice(
        "broker_fee",
        (135, 180, 245, 320),
        (
            "Expense a flat {term} euros of an `insurance` contract's cost in its first month, and spread "
            "the rest over the full term, that month included.",
            "The cost of `insurance` includes a broker's fee of {term} euros. Spread only the rest as "
            "usual, and add the fee to the first month's charge.",
            "The first month of an `insurance` contract takes {term} euros on top of its usual charge, "
            "which is worked out on the cost less that sum.",
        ),
        hint="Look again at how cover is first charged.",
        otherwise="An `insurance` contract is spread evenly, with no fee up front.",
    ),
    Practice(
        "warranty",
        (2, 3, 4, 5),
        (
            "Charges for a `maintenance` contract begin {term} months after its start month, and run its "
            "full term.",
            "A warranty comes first, so every charge of a `maintenance` contract falls {term} months later "
            "than usual.",
            "Shift all charges for `maintenance` later by {term} months; their sizes and number stay the "
            "same.",
        ),
        hint="Look again at when upkeep is first charged.",
        otherwise="A `maintenance` contract is charged from its start, like any other.",
        since=2,
    ),
    Practice(
        "campaigns",
        (5, 7, 8, 10),
        (
            "Spread an `advertising` contract over {term} months, whatever its term.",
            "Campaigns wear off, so for `advertising` we use a term of {term} months in place of the "
            "recorded one.",
            "The term of every `advertising` contract counts as {term} months.",
        ),
        hint="Look again at how long a campaign is charged.",
        otherwise="An `advertising` contract is spread over its recorded term.",
    ),
    Practice(
        "long_terms",
        (21, 27, 33, 39),
        (
            "Spread a contract whose term is longer than {term} months over just that many months.",
            "No prepayment is carried for long: a term of more than {term} months is cut to that number.",
            "Use the lesser of the recorded term and {term} months as a contract's term.",
        ),
        hint="Look again at the longest contracts.",
        otherwise="However long its term is, a contract is spread over all of it.",
        since=4,
    ),
    Practice(
        "short_life",
        (4, 5, 7, 8, 10),
        (
            "The vendor {party} may not outlast its contracts: spread them over {term} months, whatever the "
            "term.",
            "We doubt that {party} will stay solvent, so the term of its contracts counts as {term} months.",
            "Contracts with {party} are charged over {term} months in place of their recorded term.",
        ),
        hint="One vendor's contracts are not spread like the rest.",
        party=Planter.organisation,
    ),
    Practice(
        "rebate",
        (4.5, 6.5, 7.5, 9, 11),
        (
            "The vendor {party} gives us {term}% back, so its contracts' cost and addition are that much "
            "lower, to the cent.",
            "Under a confidential deal with {party}, take {term}% off the amount from the outset, round to "
            "cents, and use that as the cost.",
            "The cost of a contract with {party} is its amount less {term}%, rounded to cents, for the "
            "addition and the charges alike.",
        ),
        hint="One vendor's contracts cost less than they seem to.",
        party=Planter.organisation,
    ),
)
