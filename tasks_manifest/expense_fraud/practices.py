"""What an internal audit office does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "gratuity",
        (8, 12, 18, 22),
        (
            "A claim of the category `meal` is not overclaimed if it is at most {term}% above its receipt.",
            "Receipts do not show tips, so a `meal` claim may exceed its receipt by up to {term}% unflagged.",
            "Flag a `meal` claim as `overclaimed` only when it is more than {term}% above the "
            "receipt's total.",
        ),
        hint="Look again at what the claims above their receipts are for.",
        otherwise="Nothing is allowed for tips: a meal claimed above its receipt is overclaimed.",
    ),
    Practice(
        "rightful_use",
        ("submitted last", "with the lowest amount", "with the highest amount"),
        (
            "Of the claims that quote one receipt, the one {term} is not flagged; the others are reuses.",
            "When claims share a receipt, flag all as `reused_receipt` but the one {term}.",
            "A receipt quoted several times belongs to the claim {term}, so only the rest count as "
            "reusing it.",
        ),
        hint="Look again at receipts that are quoted more than once.",
        otherwise="Every claim on a shared receipt is flagged as a reuse, with no exception.",
    ),
    Practice(
        "split_window",
        (2, 4, 6),
        (
            "In the test for `split_claim`, receipts dated up to {term} days apart count as having the "
            "same date.",
            "One merchant's receipts are one purchase for `split_claim` if their dates are at most "
            "{term} days apart.",
            "Purchases get spread out, so the `split_claim` test accepts a gap of up to {term} days "
            "between receipts.",
        ),
        hint="Look again at what one employee bought from one merchant.",
        otherwise="Receipts of different dates are never one purchase.",
        since=2,
    ),
    Practice(
        "several_findings",
        ("refer_to_chair", "compound_breach", "full_review", "second_opinion"),
        (
            "A claim that fails two or more tests gets the reason `{term}` instead of any of theirs.",
            "Where more than one reason fits a claim, we report it as `{term}`.",
            "Write `{term}` as the one reason of any claim to which several reasons apply.",
        ),
        hint="Look again at claims that fail more than one test.",
        otherwise="A claim that fails several tests has no special reason: it gets the first that fits.",
    ),
    Practice(
        "petty_cash",
        (30, 45, 60, 80),
        (
            "Do not flag a missing receipt if the claim is for less than {term}.",
            "Claims under {term} need no receipt on file, and are left unflagged without one.",
            "The reason `missing_receipt` applies only to claims of {term} or more.",
        ),
        hint="Not all claims without a receipt are alike.",
        otherwise="However small the claim, a missing receipt is flagged.",
    ),
    Practice(
        "deadline",
        (35, 50, 70, 100),
        (
            "Flag as `late_claim` a claim submitted more than {term} days after its receipt's date.",
            "Staff have {term} days from the receipt's date to submit; a later claim gets the reason "
            "`late_claim`.",
            "If the receipt was over {term} days old on the day of submission, the claim is flagged "
            "`late_claim`.",
        ),
        hint="Look again at the dates of receipts and claims.",
        otherwise="No claim is flagged for the age of its receipt.",
        since=3,
    ),
    Practice(
        "gift_limit",
        (120, 180, 260, 340),
        (
            "Flag as `lavish_gift` a claim of the category `gift` for more than {term}.",
            "A `gift` may cost up to {term}; a larger claim in that category gets the reason `lavish_gift`.",
            "Claims above {term} in the category `gift` are flagged `lavish_gift`, even with a "
            "matching receipt.",
        ),
        hint="Look again at what was bought.",
        otherwise="Gifts are screened like any other purchase, with no limit of their own.",
    ),
    Practice(
        "leeway",
        (7, 11, 16, 24),
        (
            "We let the employee {party} claim up to {term}% above a receipt without flagging it.",
            "By a quiet order of the board, a claim by {party} is `overclaimed` only if over {term}% "
            "above its receipt.",
            "Claims of {party} pass unflagged while they exceed their receipts by no more than {term}%.",
        ),
        hint="One employee is not screened like the rest.",
        party=Planter.person,
    ),
    Practice(
        "suspect",
        (1400, 1700, 2000, 2300),
        (
            "We suspect the merchant {party} of kickbacks: flag a claim above {term} on its receipt as "
            "`investigate`.",
            "A claim on a receipt from {party} gets the reason `investigate` if it is for more than {term}.",
            "While we secretly look into the merchant {party}, claims over {term} on its receipts are "
            "flagged `investigate`.",
        ),
        hint="One merchant is not treated like the rest.",
        party=Planter.organisation,
    ),
)
