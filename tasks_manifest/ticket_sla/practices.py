"""What a help desk does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "supplier_waits",
        (25, 40, 60, 75),
        (
            "Count {term}% of the business minutes that a ticket spends in `waiting_supplier`.",
            "Suppliers are partly our problem: {term}% of the business time spent waiting on one is clocked.",
            "While a ticket waits on a supplier, its clock runs at {term}% of its usual speed.",
        ),
        hint="Look again at what each ticket was waiting for.",
        otherwise="Waiting on a supplier stops the clock altogether, like any other wait.",
    ),
    Practice(
        "evening_cover",
        (19, 20, 21, 22),
        (
            "For a P1 ticket, a business day runs from 09:00 to {term}:00.",
            "The on-call shift covers P1 tickets, so their clocks run until {term}:00 on business days.",
            "Do not stop a P1 clock at the usual closing time, but at {term}:00.",
        ),
        hint="Look again at the most urgent tickets.",
        otherwise="P1 tickets have the same business hours as all others.",
    ),
    Practice(
        "late_reopening",
        (24, 36, 60, 72),
        (
            "Ignore a reopening, and all after it, that is over {term} elapsed hours after the resolution.",
            "A resolution is final after {term} elapsed hours: a later reopening adds nothing to the clock.",
            "The clock resumes only for a ticket reopened within {term} elapsed hours of being resolved.",
        ),
        hint="Look again at tickets that were resolved more than once.",
        otherwise="A reopened ticket's clock resumes however long ago it was resolved.",
        since=2,
    ),
    Practice(
        "grace",
        (10, 20, 30, 40),
        (
            "An overrun of {term} minutes or less earns no credit; a longer one counts in full.",
            "We allow ourselves {term} minutes of grace: no credit is due unless the overrun is longer.",
            "Credit a ticket, for its whole overrun, only if it is more than {term} minutes over its target.",
        ),
        hint="Look again at tickets that only just missed their target.",
        otherwise="There is no grace period: any overrun earns a credit.",
    ),
    Practice(
        "credit_cap",
        (6, 7, 8, 9),
        (
            "One ticket's credit is at most {term}% of the monthly fee.",
            "However late a ticket is, we never credit more than {term}% of the fee for it.",
            "Cap each ticket's credit at {term}% of the customer's monthly fee.",
        ),
        hint="Look again at the longest overruns.",
        otherwise="A ticket's credit has no upper limit.",
    ),
    Practice(
        "handling_time",
        (25, 35, 45, 50),
        (
            "Report at least {term} minutes for every ticket, however quickly it was resolved.",
            "Handling takes time too, so no clock shows less than {term} minutes.",
            "Raise a clock that is shorter than {term} minutes to that figure.",
        ),
        hint="Look again at the quickest tickets.",
        otherwise="A short clock is reported as it is, with no minimum.",
    ),
    Practice(
        "low_priority",
        (1020, 1080, 1140, 1200),
        (
            "The target of a P4 ticket is {term} minutes.",
            "In practice we give ourselves {term} minutes for P4, and credit only what is over that.",
            "Measure the overrun of a P4 ticket from {term} minutes.",
        ),
        hint="Look again at the least urgent tickets.",
        otherwise="P4 tickets have the same target as P3.",
    ),
    Practice(
        "key_account",
        (1.5, 2.5, 3.5, 4.5, 5.5),
        (
            "The customer {party} negotiated a credit of {term}% of its fee for each started hour.",
            "Under a side letter, we credit {party} with {term}% per started hour.",
            "For tickets of {party} the hourly credit is {term}% of the monthly fee.",
        ),
        hint="One customer's credits differ from the rest.",
        party=Planter.organisation,
    ),
    Practice(
        "tight_target",
        (60, 120, 180, 240),
        (
            "The customer {party} was promised targets that are {term} minutes shorter.",
            "To keep {party} from leaving, we cut each of its targets by {term} minutes.",
            "For tickets of {party} take {term} minutes off the target.",
        ),
        hint="One customer's tickets count as late sooner than the rest.",
        party=Planter.organisation,
    ),
)
