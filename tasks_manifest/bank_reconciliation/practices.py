"""What a cash office does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "window",
        (4, 6, 8, 10),
        (
            "A bank line dated more than {term} calendar days after an entry does not clear it: the entry "
            "is outstanding, and the line is an adjustment.",
            "We match only within {term} calendar days of the entry, inclusive. A later line is an "
            "adjustment, and the entry stays outstanding.",
            "If the bank's date is over {term} calendar days later than ours, treat the line and the entry "
            "as unrelated items.",
        ),
        hint="Look again at the dates of items that seem to agree.",
        otherwise="A bank line clears its entry however many days later it comes.",
    ),
    Practice(
        "foreign_fee",
        (15, 25, 35, 45),
        (
            "A `foreign` line that is up to {term} short of its party's entry clears it; the shortfall is a "
            "negative adjustment under the line's id.",
            "Banks abroad keep a fee: clear an entry whose `foreign` line is at most {term} less, and "
            "adjust by line minus entry under the line's id.",
            "A shortfall of no more than {term} on a `foreign` line still clears the entry, and only the "
            "shortfall, negative, is that line's adjustment.",
        ),
        hint="Look again at items whose amounts nearly agree.",
        otherwise="A `foreign` line that is short by any amount clears nothing.",
    ),
    Practice(
        "stale_cheques",
        (45, 65, 105, 125),
        (
            "An uncleared `cheque` more than {term} days old on the closing date is not outstanding, but a "
            "positive adjustment under its voucher.",
            "We write back a `cheque` still uncashed over {term} days by the closing date: its amount, made "
            "positive, goes under its voucher in `adjustments` alone.",
            "An uncleared `cheque` is outstanding up to an age of {term} days on the closing date. An older "
            "one is instead added back as an adjustment under its voucher.",
        ),
        hint="Look again at the oldest entries.",
        otherwise="An uncashed cheque stays outstanding however old it is.",
        since=3,
    ),
    Practice(
        "equal_entries",
        ("latest date", "highest voucher number", "lowest voucher number"),
        (
            "Where one bank line fits several entries, it clears the one with the {term}; the rest are "
            "outstanding.",
            "Of several entries with the same party and amount, we clear the one with the {term} first.",
            "When entries compete for a single bank line, the {term} wins, and the others stay outstanding.",
        ),
        hint="Look again at entries that are alike.",
        otherwise="Of entries that fit one line, the earliest is cleared, with no other preference.",
        since=2,
    ),
    Practice(
        "card_commission",
        (1.25, 1.75, 2.25, 3.25),
        (
            "An uncleared `card` entry is outstanding less {term}%; that commission is a negative "
            "adjustment under its voucher.",
            "We accrue {term}% commission on a `card` receipt that the bank has yet to show: adjust its "
            "voucher by minus that, and list only the rest as outstanding.",
            "For an outstanding `card` receipt, move {term}% of its amount out of `outstanding`, and enter "
            "it as a negative adjustment under the voucher.",
        ),
        hint="Look again at how outstanding receipts were paid.",
        otherwise="A `card` receipt is outstanding in full, with no commission.",
    ),
    Practice(
        "wire_charge",
        (12, 17, 23, 28),
        (
            "An uncleared `wire` payment bears a charge of {term}: subtract it from the outstanding amount, "
            "and enter it as a negative adjustment under the voucher.",
            "We accrue a flat {term} on each outstanding `wire` payment, so it is that much more negative, "
            "and its voucher has an adjustment of minus that sum.",
            "For a `wire` payment that the bank has yet to show, add minus {term} both to its outstanding "
            "amount and to `adjustments`, under its voucher.",
        ),
        hint="Look again at how outstanding payments were sent.",
        otherwise="A `wire` payment is outstanding as booked, with no charge.",
    ),
    Practice(
        "interest_tax",
        (18, 22, 27, 33),
        (
            "The adjustment for a bank line of type `interest` is its amount less {term}% tax.",
            "We book `interest` lines net: take {term}% off the line's amount, and report only the rest as "
            "its adjustment.",
            "Tax of {term}% is due on an `interest` line, so its one adjustment is that much smaller than "
            "the line.",
        ),
        hint="Look again at what the bank itself has paid us.",
        otherwise="An `interest` line is an adjustment in full, with no tax taken off.",
    ),
    Practice(
        "large_cash",
        (3000, 4000, 6000, 7000),
        (
            "A `cash` line of more than {term} that clears no entry is left out of the report altogether.",
            "Unexplained `cash` lines above {term} go to an inquiry, and are not adjustments.",
            "A `cash` line with no entry is an adjustment only up to {term}; a larger one is not reported.",
        ),
        hint="Look again at money that nobody expected.",
        otherwise="A `cash` line with no entry is an adjustment however large it is.",
    ),
    Practice(
        "doubtful",
        (15, 30, 35, 45, 60),
        (
            "We doubt that {party} can pay: its uncleared receipts are outstanding less {term}%, and that "
            "part is a negative adjustment under the voucher.",
            "Of each outstanding receipt from {party} we write off {term}%, as a negative adjustment under "
            "its voucher; only the rest is outstanding.",
            "For an uncleared receipt from {party}, move {term}% out of `outstanding`, and enter it as a "
            "negative adjustment under the voucher.",
        ),
        hint="One customer's money is not all expected to come.",
        party=Planter.organisation,
    ),
    Practice(
        "settlement",
        (140, 185, 260, 315, 430),
        (
            "Under a settlement with {party}, each uncleared payment to it is outstanding {term} nearer to "
            "zero, and that sum is a positive adjustment under the voucher.",
            "The supplier {party} owes us damages: add {term} to the negative amount of each outstanding "
            "payment to it, and as an adjustment under the voucher.",
            "From each outstanding payment to {party} we keep back {term}, a positive adjustment under its "
            "voucher; only the rest is outstanding.",
        ),
        hint="One supplier will not get all that is booked.",
        party=Planter.organisation,
    ),
)
