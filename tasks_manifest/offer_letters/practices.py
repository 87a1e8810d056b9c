"""What a personnel office does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "pro_rata",
        (36, 37.5, 38, 39),
        (
            "For a candidate whose `hours` are below 40, state the salary times `hours` divided by {term}.",
            "Part-time pay rests on a {term}-hour week: under 40 `hours`, scale the salary by `hours` over "
            "that.",
            "Anyone on fewer than 40 `hours` is offered `hours`/{term} of the salary on record.",
        ),
        hint="Look again at how long each candidate will work.",
        otherwise="A part-timer's letter states the salary on record, unscaled.",
    ),
    Practice(
        "weekend",
        ("the Thursday before", "the Friday before", "the Tuesday after", "the Wednesday after"),
        (
            "Move a reply deadline that falls on a Saturday or Sunday to {term}.",
            "Nobody reads replies at the weekend, so a `reply_by` date on one becomes {term}.",
            "Where `reply_by` would be a Saturday or a Sunday, the letter gives {term} instead.",
        ),
        hint="Look at the deadlines in a calendar.",
        otherwise="A reply deadline stays where it falls, even on a weekend.",
        since=2,
    ),
    Practice(
        "urgent",
        (2, 3, 7, 8),
        (
            "For a candidate whose `track` is `urgent`, `reply_by` is {term} calendar days after `offered`.",
            "On the `urgent` track we ask for a reply within {term} calendar days of `offered`, not 10.",
            "The reply deadline of an `urgent` hire is `offered` plus {term} calendar days.",
        ),
        hint="Not all candidates have equally long to reply.",
        otherwise="Candidates on the `urgent` track have the usual 10 days to reply.",
    ),
    Practice(
        "vetting",
        ("referred", "lapsed", "partial"),
        (
            "Write no letter for a candidate whose `vetting` is `{term}`; any other status gets one.",
            "Only a `vetting` status of `{term}` stops an offer: that candidate gets no letter.",
            "Everyone gets a letter except those with `{term}` in the `vetting` field.",
        ),
        hint="Look again at who gets a letter.",
        otherwise="The state of a candidate's vetting never holds back a letter.",
        since=3,
    ),
    Practice(
        "trainee_title",
        ("Associate", "Apprentice", "Graduate", "Assistant"),
        (
            "For a candidate whose `track` is `trainee`, put `{term}` and a space before the role, in bold "
            "too.",
            "On the `trainee` track the role's value starts with the extra word `{term}`, formatted like "
            "the rest.",
            "A `trainee` is offered the post of `{term} <role>`, all of it in the role's formatting.",
        ),
        hint="Look again at what each post is called.",
        otherwise="A trainee's role is written just as it is recorded.",
    ),
    Practice(
        "shift_allowance",
        (1450, 1850, 2350, 2750),
        (
            "Add a flat {term} euros to the salary stated for a candidate whose `track` is `shift`.",
            "On the `shift` track, the letter's salary is that on record plus an allowance of {term} euros.",
            "Staff on the `shift` track get {term} euros a year more, which we include in the salary figure.",
        ),
        hint="Look again at what kind of work each candidate will do.",
        otherwise="No allowance is added to the salary on the `shift` track.",
    ),
    Practice(
        "senior_probation",
        (100000, 110000, 120000, 130000),
        (
            "State 9 months of probation where the salary on record is above {term}.",
            "Anyone whose recorded salary exceeds {term} gets 9 months of probation, whatever the record "
            "says.",
            "The recorded probation holds for salaries up to {term}; above that the letter says 9 months.",
        ),
        hint="Look again at the best-paid posts.",
        otherwise="A high salary does not lengthen the probation.",
    ),
    Practice(
        "partner_agency",
        (2, 4, 5, 7, 8),
        (
            "Candidates whose agency is {party} get {term} months of probation, whatever the record says.",
            "Under our confidential contract with {party}, its candidates' probation is {term} months.",
            "For anyone sent by the agency {party}, state a probation of {term} months.",
        ),
        hint="Look again at how each candidate came to us.",
        party=Planter.organisation,
    ),
    Practice(
        "agency_fee",
        (2.5, 3.5, 4.5, 6, 7.5),
        (
            "Candidates whose agency is {party} are offered {term}% less than the salary on record.",
            "We quietly recover the fee of {party} by stating its candidates' salaries {term}% lower.",
            "For anyone sent by the agency {party}, take {term}% off the recorded salary.",
        ),
        hint="One agency's candidates are not offered what the rest are.",
        party=Planter.organisation,
    ),
)
