"""What a payroll office does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "meal_break",
        (20, 25, 40, 50),
        (
            "Take an unpaid break of {term} minutes off every shift that lasts longer than 9 hours.",
            "A shift of more than 9 hours is paid for {term} minutes less than it lasted.",
            "We do not pay for {term} minutes of each shift that is over 9 hours long.",
        ),
        hint="Look again at the longest shifts.",
        otherwise="No break is taken off a shift, however long it is.",
    ),
    Practice(
        "overtime",
        (34, 36, 37, 38),
        (
            "Pay a person's hours beyond {term} in the week at 1.5 times the rate.",
            "Overtime starts after {term} hours in the week, and earns time and a half.",
            "The first {term} hours of a person's week earn the usual rate, and all further ones 50% more.",
        ),
        hint="Look again at those who worked most.",
        otherwise="There is no overtime premium, however many hours a week has.",
    ),
    Practice(
        "sunday",
        (35, 40, 60, 75),
        (
            "Pay {term}% more for the whole of a shift that starts on a Sunday.",
            "A shift that begins on a Sunday earns the hourly rate plus {term}%, for all of its hours.",
            "Gross pay includes a premium of {term}% on every shift that starts on a Sunday.",
        ),
        hint="Look again at the days on which people worked.",
        otherwise="Sunday shifts are paid like those of any other day.",
    ),
    Practice(
        "short_shift",
        (2.5, 3, 3.5, 4.5),
        (
            "Pay every shift for at least {term} hours, however short it was.",
            "Whoever comes in is owed {term} hours: a shorter shift is paid as if it had lasted that long.",
            "A shift counts as no less than {term} paid hours.",
        ),
        hint="Look again at the shortest shifts.",
        otherwise="A short shift is paid only for the time that it lasted.",
        since=2,
    ),
    Practice(
        "pension",
        (3.5, 4.5, 5.5, 6.5),
        (
            "Where `scheme` is `yes`, deduct {term}% of gross for the pension, and tax only the rest.",
            "Staff whose `scheme` is `yes` pay in {term}% of gross, which lowers taxable and net pay "
            "but not `gross`.",
            "A pension deduction of {term}% of gross comes off before tax for anyone with `scheme` set "
            "to `yes`.",
        ),
        hint="Look again at what the staff records say beside the rate.",
        otherwise="Nothing is deducted for members of the scheme.",
    ),
    Practice(
        "garnishment_cap",
        (12, 17, 22, 28),
        (
            "Garnish no more than {term}% of gross less tax, whatever `court_order` says.",
            "A court order takes at most {term}% of the pay that is left after tax.",
            "Deduct the lesser of `court_order` and {term}% of gross pay less tax.",
        ),
        hint="Look again at how much is garnished.",
        otherwise="A court order is garnished in full, however large it is.",
        since=3,
    ),
    Practice(
        "union_dues",
        (7, 9, 13, 16),
        (
            "Where `union` is `yes`, deduct flat dues of {term} from net pay, after tax.",
            "Staff whose `union` is `yes` get {term} less in net pay; their gross and tax stay the same.",
            "We collect dues of {term} a week, after tax, from anyone with `union` set to `yes`.",
        ),
        hint="Look again at what people belong to.",
        otherwise="We collect no union dues through the payroll.",
    ),
    Practice(
        "on_call",
        (35, 45, 55, 70),
        (
            "Where `duty` is `on_call`, add a flat {term} to the week's gross pay, taxed like the rest.",
            "Staff whose `duty` is `on_call` get a taxable allowance of {term} a week, as part of gross.",
            "Gross pay, and so taxable pay, is {term} higher for anyone with `duty` set to `on_call`.",
        ),
        hint="Look again at people's duties.",
        otherwise="Being on call earns no allowance.",
    ),
    Practice(
        "retention",
        (1.35, 1.85, 2.4, 3.15, 3.6),
        (
            "We quietly pay {party} an hourly rate that is {term} above the one on record.",
            "To keep {party} from leaving, we add {term} to the recorded rate for every hour.",
            "The gross pay of {party} includes a confidential {term} more per hour.",
        ),
        hint="One person's rate is not what the records say.",
        party=Planter.person,
    ),
    Practice(
        "staff_loan",
        (32, 48, 65, 85, 110),
        (
            "The employee {party} is repaying a hardship loan, so {term} comes off net pay, after tax.",
            "We lent money to {party} and keep back {term} a week from net pay; gross and tax stay the same.",
            "Deduct a flat {term} after tax from the pay of {party}, towards a private debt.",
        ),
        hint="One person does not take home all that is left after tax.",
        party=Planter.person,
    ),
)
