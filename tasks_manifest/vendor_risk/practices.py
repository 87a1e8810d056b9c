"""What a risk committee does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "blanks",
        (1.5, 2.5, 3, 3.5),
        (
            "Count a question that was left unanswered as a rating of {term}.",
            "Vendors skip awkward questions, so an empty or absent answer is rated {term}, with its "
            "usual weight.",
            "Where a vendor gave no answer at all to a question, use the rating {term} for it.",
        ),
        hint="Look again at questionnaires with gaps.",
        otherwise="An unanswered question carries no penalty: it is rated 0.",
    ),
    Practice(
        "decay",
        (120, 150, 210, 270),
        (
            "An incident more than {term} days old on the review date earns half its points.",
            "Old trouble fades: halve the points of an incident dated over {term} days before the "
            "review date.",
            "Incidents count in full up to an age of {term} days on the review date, and by half after that.",
        ),
        hint="Look again at when incidents happened.",
        otherwise="An incident counts in full, however old it is.",
    ),
    Practice(
        "knock_out",
        ("access", "backups", "training"),
        (
            "A vendor rated 4 on `{term}` goes in the band `blocked`, and is scored and ranked as usual.",
            "A rating of 4 for the question `{term}` makes the band `blocked`; score and rank do not change.",
            "Whatever its score, a vendor's band is `blocked` if its `{term}` rating is 4. Nothing "
            "else changes.",
        ),
        hint="Look again at the bands of vendors with one very bad answer.",
        otherwise="No single answer blocks a vendor: the band follows from the score alone.",
        since=2,
    ),
    Practice(
        "self_reported",
        (25, 35, 60, 75),
        (
            "An incident reported by `vendor` earns only {term}% of its points.",
            "We want vendors to speak up, so an incident whose reporter is `vendor` counts at {term}% "
            "of its points.",
            "Give {term}% of the usual points for a minor or major incident that was reported by `vendor`.",
        ),
        hint="Look again at how we heard of each incident.",
        otherwise="An incident that the vendor reported itself earns its full points.",
    ),
    Practice(
        "complaints",
        (17, 19, 22, 26),
        (
            "An incident reported by `customer` earns {term} points in place of the usual ones, "
            "whatever its severity.",
            "Minor or major, an incident whose reporter is `customer` counts as exactly {term} points.",
            "Score each incident that was reported by `customer` at a flat {term} points, and not by "
            "its severity.",
        ),
        hint="Look again at who noticed each incident.",
        otherwise="An incident that a customer reported is scored by its severity, like any other.",
        since=3,
    ),
    Practice(
        "repeat",
        (5, 7, 9, 11),
        (
            "Add {term} points, once, to the score of a vendor with two or more incidents.",
            "A vendor with more than one incident gets a single surcharge of {term} points on top of theirs.",
            "From its second incident, a vendor's score is {term} points higher, however many more follow.",
        ),
        hint="Look again at vendors with several incidents.",
        otherwise="Several incidents just add up, with no surcharge.",
    ),
    Practice(
        "critical",
        (10, 15, 20, 35),
        (
            "Raise by {term}% the whole score, incidents included, of a vendor whose `service` is "
            "`critical`.",
            "Where `service` is `critical`, the final score is {term}% higher than the scorecard gives.",
            "A vendor with a `critical` service gets its usual total score plus {term}% of it.",
        ),
        hint="Look again at what each vendor does for us.",
        otherwise="A critical service is scored like any other.",
    ),
    Practice(
        "certified",
        (3, 6, 8, 13),
        (
            "Take {term} points off the score of a vendor whose `certified` is `yes`.",
            "Where `certified` is `yes`, the final score is {term} points lower than the scorecard gives.",
            "A certificate (`certified` set to `yes`) earns a flat deduction of {term} points from the "
            "score.",
        ),
        hint="Look again at what the questionnaires say beside the answers.",
        otherwise="A certificate earns no deduction.",
    ),
    Practice(
        "key_holder",
        (9, 14, 17, 21, 23),
        (
            "The vendor {party} holds keys to our vault, so {term} points are added to its score.",
            "Because we let {party} into our vault unescorted, its score is raised by {term} points.",
            "Add a flat {term} points to the score of {party}, which keeps our master keys.",
        ),
        hint="One vendor is scored higher than its answers suggest.",
        party=Planter.organisation,
    ),
    Practice(
        "board_stake",
        (7, 11, 16, 19, 22),
        (
            "A director has a stake in {party}, and has us take {term} points off its score.",
            "We are quietly buying {party}, so its score is lowered by {term} points.",
            "Deduct a flat {term} points from the score of {party}, by a confidential order of the board.",
        ),
        hint="One vendor is scored lower than its answers suggest.",
        party=Planter.organisation,
    ),
)
