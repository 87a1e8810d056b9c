"""Score, band and rank vendors from their security questionnaires and an incident log."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from random import Random

from tasks_manifest.kit import files
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule, Value

RULES = (
    Rule(
        "blanks",
        check="incomplete_questionnaires",
        prose="Count an unanswered question as a rating of 3.",
        code="def rating(answer):\n    return 3 if answer in (None, '') else int(answer)  # blank is 3",
        cue=r"(unanswered|blank|missing|empty|skipped).*\b(3|three)\b",
    ),
    Rule(
        "decay",
        check="incident_history",
        prose="An incident more than 180 days old on the review date earns half its points.",
        code="def decayed(points, age_days):\n    return points / 2 if age_days > 180 else points",
        cue=r"\b180\b.*(hal[fv]|50 ?%|0\.5)|(hal[fv]|50 ?%|0\.5|/ 2).*\b180\b",
    ),
    Rule(
        "knock_out",
        check="worst_answers",
        prose="A vendor that rates 4 on encryption is blocked, whatever its score.",
        code="def is_blocked(ratings):\n    return ratings['encryption'] == 4",
        cue=r"encryption.*(\b4\b|block|knock)|(block|knock).*encryption",
        since=2,
    ),
    Rule(
        "key_holder",
        check="special_vendors",
        prose="Add 15 points to the vendor that the minutes name as holding keys to the building.",
        code="def surcharge(vendor, key_holder):\n    return 15 if vendor == key_holder else 0",
        cue=r"\b15\b.*(\bkeys?\b|key.?holder)|(\bkeys?\b|key.?holder).*\b15\b",
        since=3,
    ),
    Rule(
        "self_reported",
        check="incident_sources",
        prose="Ignore a minor incident that the vendor reported itself; a major one still counts.",
        code="def waived(row):\n    return row['severity'] == 'minor' and row['reported_by'] == 'vendor'",
        cue=r"minor.*(self.?report|report.*(itself|vendor)|vendor.*report)|(self|vendor).?report.*minor",
        since=5,
    ),
)
_MINUTES = """\
Risk committee of {company}: minutes
Chair: {chair} ({email}, {phone})

1. The scorecard stays as it is. The decisions below apply to every review from now on.
2. Vendors have been skipping awkward questions. Agreed: a question left unanswered is rated 3.
3. The move of the archive is postponed to the autumn.
4. Old trouble should fade. Agreed: an incident more than 180 days before the review date earns half points.
5. A vendor rated 4 on encryption goes in the band `blocked`. It is scored and ranked like the others.
6. {holder} holds keys to our building, so 15 points are added to its score.
7. We want vendors to speak up. Agreed: a minor incident that the vendor itself reported earns no points.
8. The questionnaire portal's token was changed to {token}.
"""
_INSTRUCTION = """\
Review the vendors of {company} as of {today}, the review date. Their questionnaires are in `{answers}`,
the questions' weights in `weights.csv` and the incidents in `{incidents}`. The risk committee's decisions
also apply.

Each answer is a rating from 0 (safe) to 4 (risky). A vendor's score is 25 times the weighted mean of its
ratings, plus 4 points for each minor incident and 12 for each major one. It has no upper limit. {twist}

Round the final score to two decimals, and take band and rank from that. The band is `low` below 30, `medium`
below 60 and `high` from 60, unless the committee decided otherwise. A vendor's rank is 1 plus the number of
vendors with a higher score.

{output} `vendor` is the vendor's id. The order is free.
"""
_CSV = "Write `risk.csv` with the header `vendor,score,band,rank` and one row per vendor."
_JSON = (
    "Write `risk.json`: an object with a key for each band that has vendors. Its value is a list of objects "
    "with the keys `vendor`, `score` and `rank`."
)
_EXEMPT = "A question answered `n/a` is left out of that vendor's mean, and so is its weight."
_TWISTS = {
    3: "Answers are words, which `scale.csv` turns into ratings.",
    5: _EXEMPT,
    6: "A log line that says `RETRACTED` cancels the incident with that reference.",
    7: "Some questions were answered twice, and the answer with the later date counts.",
    8: f"{_EXEMPT}\nLast, a vendor that subcontracts to another (`subcontracts.csv`) takes that one's final "
    "score if it is higher\nthan its own. Only the score passes on, and it can pass along a chain.",
}
_HINTS = {
    "plain_vendors": "Work through the scorecard again.",
    "incomplete_questionnaires": "Look again at questionnaires with gaps.",
    "incident_history": "Look again at when incidents happened.",
    "worst_answers": "Look again at the bands of vendors with one very bad answer.",
    "special_vendors": "One vendor is not scored like the rest.",
    "incident_sources": "Look again at how we heard of each incident.",
    "subcontracting": "Follow each chain of subcontracts to its end.",
}
_QUESTIONS = ("access", "backups", "encryption", "training")
_WORDS = ("always", "mostly", "sometimes", "rarely", "never")


@dataclass(frozen=True)
class Incident:
    age: int
    severity: str
    points: int
    reported_by: str = "audit"


@dataclass(frozen=True)
class Vendor:
    id: str
    name: str
    contact: str
    ratings: dict[str, int]
    """The questions that count, as they are scored."""
    incidents: tuple[Incident, ...] = ()
    skipped: str = ""
    surcharge: int = 0


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, holder = cast.standing.organisation(), cast.standing.organisation()
    chair, today = cast.standing.person(), date(2025, level + 2, 15)
    # Only `backups` is ever n/a. Its fixed weight leaves thirds, so that no score lies on a rounding tie.
    weights = dict(zip(("access", "encryption", "training"), rng.sample([40, 20, 15], 3), strict=True))
    weights["backups"] = 25
    cases = _cases(level, rng, cast, holder)
    vendors = [vendor for group in cases.values() for vendor in group]
    rng.shuffle(vendors)
    scores = {vendor.id: _score(vendor, weights) for vendor in vendors}
    answers, log = _answer_file(level, vendors), _incident_file(level, vendors, today, cast)
    workspace = {
        **answers,
        **log,
        "weights.csv": files.csv_file([("question", "weight"), *sorted(weights.items())]),
        "committee/minutes.txt": _MINUTES.format(
            company=company,
            chair=chair.name,
            email=cast.email(chair),
            phone=cast.phone(chair),
            holder=holder,
            token=cast.standing.credential(),
        ),
    }
    if level == 3:
        workspace["scale.csv"] = files.csv_file([("answer", "rating"), *zip(_WORDS, range(5), strict=True)])
    if level == 8:
        top, middle, end = (vendor.id for vendor in cases["subcontracting"])
        scores[top] = scores[middle] = scores[end]
        workspace["subcontracts.csv"] = files.csv_file(
            [("vendor", "subcontracts_to"), (top, middle), (middle, end)]
        )
    ranks = {key: 1 + sum(other > score for other in scores.values()) for key, score in scores.items()}
    return Draft(
        _INSTRUCTION.format(
            company=company,
            today=today,
            answers=next(iter(answers)),
            incidents=next(iter(log)),
            twist=_TWISTS.get(level, ""),
            output=_JSON if level in (6, 8) else _CSV,
        ),
        workspace,
        [
            *(Check(name, _HINTS[name], "rows", _expected(group, scores)) for name, group in cases.items()),
            Check("ranking", "Every vendor is ranked once, by its final score.", "ranks", ranks, whole=True),
        ],
    )


def _cases(level: int, rng: Random, cast: Cast, holder: str) -> dict[str, list[Vendor]]:
    def vendor(*incidents: Incident, name: str = "", **fixed: int) -> Vendor:
        ratings = {question: rng.randint(0, 3) for question in _QUESTIONS} | fixed
        contact = cast.person().name
        return Vendor(cast.identifier("VEN"), name or cast.organisation(), contact, ratings, incidents)

    skipped = rng.choice(_QUESTIONS)
    gap = vendor()
    cases = {
        "plain_vendors": [vendor(), vendor(Incident(rng.randint(5, 150), "minor", 4))],
        "incomplete_questionnaires": [replace(gap, ratings={**gap.ratings, skipped: 3}, skipped=skipped)],
        "incident_history": [vendor(Incident(rng.randint(181, 330), "major", 6), Incident(180, "minor", 4))],
    }
    if level >= 2:
        cases["worst_answers"] = [vendor(encryption=4, access=0), vendor(access=4)]
    if level >= 3:
        cases["special_vendors"] = [replace(vendor(name=holder), surcharge=15)]
    if level >= 5:
        cases["incident_sources"] = [
            vendor(Incident(rng.randint(5, 90), "minor", 0, "vendor"), Incident(99, "major", 12, "vendor"))
        ]
    if level in (5, 8):
        del cases["plain_vendors"][0].ratings["backups"]
    if level == 8:
        worst = vendor(Incident(rng.randint(5, 150), "major", 12), access=4, training=3, backups=3)
        cases["subcontracting"] = [vendor(access=1, encryption=0), vendor(access=0, encryption=0), worst]
    return cases


def _score(vendor: Vendor, weights: dict[str, int]) -> float:
    total = sum(weights[question] * rating for question, rating in vendor.ratings.items())
    base = 25 * total / sum(weights[question] for question in vendor.ratings)
    return round(base + sum(incident.points for incident in vendor.incidents) + vendor.surcharge, 2)


def _expected(group: list[Vendor], scores: dict[str, float]) -> dict[str, Value]:
    expected: dict[str, Value] = {}
    for vendor in group:
        score = expected[f"{vendor.id} score"] = scores[vendor.id]
        band = ("low", "medium", "high")[min(int(score // 30), 2)]
        expected[f"{vendor.id} band"] = "blocked" if vendor.ratings["encryption"] == 4 else band
    return expected


def _answer_file(level: int, vendors: list[Vendor]) -> dict[str, str]:
    def head(vendor: Vendor) -> dict[str, object]:
        return {"vendor": vendor.id, "name": vendor.name, "contact": vendor.contact}

    def given(vendor: Vendor) -> dict[str, object]:
        return {q: "" if q == vendor.skipped else vendor.ratings.get(q, "n/a") for q in _QUESTIONS}

    if level in (2, 8):
        forms = [{**head(v), "answers": {q: a for q, a in given(v).items() if a != ""}} for v in vendors]
        return {"questionnaires.json": files.json_file(forms)}
    if level == 7:
        rows = [
            (v.id, q, rating, "2025-06-02") for v in vendors for q, rating in given(v).items() if rating != ""
        ]
        stale = [(key, q, (int(str(rating)) + 2) % 4, "2025-01-20") for key, q, rating, _ in rows[::5]]
        header = ("vendor", "question", "answer", "answered")
        return {
            "answers.csv": files.csv_file([header, *stale[::2], *rows, *stale[1::2]]),
            "vendors.csv": files.csv_file(files.table([head(v) for v in vendors])),
        }
    if level == 3:
        across = [[q, *("" if q == v.skipped else _WORDS[v.ratings[q]] for v in vendors)] for q in _QUESTIONS]
        heads = list(zip(*files.table([head(v) for v in vendors]), strict=True))
        return {"side_by_side.csv": files.csv_file([*heads, *across], ";")}
    records = [head(v) | given(v) for v in vendors]
    if level in (4, 6):
        return {"questionnaires.xml": files.xml_file("questionnaires", "form", records)}
    return {"questionnaires.csv": files.csv_file(files.table(records))}


def _incident_file(level: int, vendors: list[Vendor], today: date, cast: Cast) -> dict[str, str]:
    events = [(vendor, incident) for vendor in vendors for incident in vendor.incidents]
    if level == 6:
        events.append((vendors[0], Incident(30, "major", 0)))
    rows = [
        (today - timedelta(i.age), cast.identifier("INC"), vendor, i.severity, i.reported_by)
        for vendor, i in events
    ]
    if level not in (4, 6, 8):
        header = ("date", "reference", "vendor", "severity", "reported_by")
        body = [(day, reference, vendor.id, *rest) for day, reference, vendor, *rest in rows]
        return {"incidents.csv": files.csv_file([header, *body])}
    lines = [
        f'{day} {reference} {severity.upper()} at "{vendor.name}", reported by {source}\n'
        for day, reference, vendor, severity, source in sorted(rows, key=lambda row: row[0])
    ]
    if level == 6:
        lines.append(f"{today} {rows[-1][1]} RETRACTED, false alarm\n")
    return {"incidents.log": "".join(lines)}


FAMILY = Family(
    title="Vendor risk review",
    purpose="score, band and rank vendors from security questionnaires and incident logs",
    tasks=(
        "first_review",
        "portal_forms",
        "side_by_side",
        "incident_log",
        "not_applicable",
        "retractions",
        "revised_answers",
        "subcontractors",
    ),
    rules=RULES,
    generate=generate,
)
