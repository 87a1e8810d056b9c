"""What an accounts payable office does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "cut_off",
        (22, 23, 24, 26),
        (
            "Defer an invoice that was received after day {term} of the month.",
            "The books close on day {term}: an invoice received on a later day of the month is deferred.",
            "We pay invoices received up to and including day {term} of the month, and defer later ones.",
        ),
        hint="Look again at when invoices arrived.",
        otherwise="There is no cut-off day: an invoice is decided as usual however late it arrives.",
    ),
    Practice(
        "tolerance",
        (1.5, 2.5, 3.5, 4.5),
        (
            "Pay as billed an invoice that exceeds its order by no more than {term}%.",
            "We do not chase small overruns: up to {term}% above the order is paid as billed.",
            "An invoice is held only if it is more than {term}% above its order, and else paid in full.",
        ),
        hint="Look again at invoices that differ a little from their orders.",
        otherwise="There is no tolerance: an invoice that exceeds its order at all is held.",
    ),
    Practice(
        "resubmission",
        ("received first", "with the lowest amount", "with the highest amount"),
        (
            "Of several submissions under one invoice number, only the one {term} counts.",
            "When a number comes in more than once, we decide on the copy {term} and ignore the rest.",
            "For a repeated invoice number, go by the submission {term}.",
        ),
        hint="Look again at numbers that occur more than once.",
        otherwise="For a repeated invoice number there is no special practice: the one received last counts.",
    ),
    Practice(
        "prompt_discount",
        (1.25, 1.75, 2.25, 3.25),
        (
            "Take {term}% off an invoice on `prompt` terms when paying it.",
            "Terms of `prompt` earn us a discount, so we pay {term}% less than is billed.",
            "The payable amount of a `prompt` invoice is its amount less {term}%.",
        ),
        hint="Look again at the payment terms.",
        otherwise="We take no discount on `prompt` terms: such an invoice is paid as billed.",
    ),
    Practice(
        "advance",
        (30, 35, 45, 60),
        (
            "Pay only {term}% of an invoice on `advance` terms; its decision is still `pay`.",
            "On `advance` terms the decision is `pay`, but just {term}% of the amount is payable now.",
            "An `advance` invoice is paid in part: {term}% now, and the rest on delivery.",
        ),
        hint="Look again at what is due before delivery.",
        otherwise="Invoices on `advance` terms are paid in full, like any other.",
        since=2,
    ),
    Practice(
        "small_without_order",
        (1500, 2000, 2500, 3000),
        (
            "Pay as billed an invoice that quotes no order if its amount is below {term}.",
            "Small purchases need no order: under {term}, an invoice without one is paid.",
            "An invoice with no order is held only from {term} upwards, and paid below that.",
        ),
        hint="Not all invoices that quote no order are alike.",
        otherwise="However small it is, an invoice that quotes no order is held.",
    ),
    Practice(
        "second_signature",
        (15000, 20000, 25000, 30000),
        (
            "Hold an invoice of more than {term}, even if it matches its order.",
            "Anything above {term} waits for a second signature, so its decision is `hold`.",
            "We release matching invoices only up to {term}, and hold larger ones.",
        ),
        hint="Look again at the largest invoices.",
        otherwise="No invoice is held for its size alone.",
        since=3,
    ),
    Practice(
        "card_fee",
        (12, 17, 23, 28),
        (
            "Deduct a flat fee of {term} from an invoice on `card` terms when paying it.",
            "Suppliers on `card` terms bear the card fee, so we pay {term} less than they bill.",
            "The payable amount of a `card` invoice is its amount less a fixed {term}.",
        ),
        hint="Look again at how each invoice is to be paid.",
        otherwise="Nothing is deducted from invoices on `card` terms.",
    ),
    Practice(
        "rebate",
        (4.5, 6.5, 7.5, 9, 11),
        (
            "The supplier {party} gives us a rebate of {term}%, which we take off each invoice that we pay.",
            "We have a confidential deal with {party} and pay {term}% less than it bills.",
            "Invoices from {party} are paid net of a {term}% rebate.",
        ),
        hint="One supplier's terms differ from the rest.",
        party=Planter.organisation,
    ),
    Practice(
        "recovery",
        (140, 185, 260, 315, 430),
        (
            "The supplier {party} owes us money, so we keep back {term} from each invoice that we pay.",
            "Under a settlement with {party}, a fixed {term} comes off each of its invoices.",
            "Pay every invoice from {party} short by {term}, towards an old debt.",
        ),
        hint="One supplier is not paid all that it bills.",
        party=Planter.organisation,
    ),
)
