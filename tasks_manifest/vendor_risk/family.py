"""Score, band and rank vendors from their security questionnaires and an incident log."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import pairwise
from random import Random

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem, Value
from tasks_manifest.kit.toolbox import cents, percent
from tasks_manifest.vendor_risk.documents import (
    QUESTIONS,
    WORDS,
    Incident,
    Vendor,
    answer_file,
    incident_file,
)
from tasks_manifest.vendor_risk.practices import PRACTICES

_MINUTES = """\
Risk committee of {company}: minutes
Chair: {chair} ({email}, {phone})

1. The move of the archive is postponed to the autumn.
2. The questionnaire portal's token was changed to {token}.
"""
_INSTRUCTION = """\
Review the vendors of {company} as of {today}, the review date. Their questionnaires are in `{answers}`,
the questions' weights in `weights.csv` and the incidents in `{incidents}`.

Each answer is a rating from 0 (safe) to 4 (risky); an empty or absent one is rated 0. A vendor's score is 25
times the weighted mean of its ratings, plus 4 points for each minor incident and 12 for each major one. It
has no upper limit. {twist}

Round the final score half up to two decimals, and take band and rank from that. The band is `low` below 30,
`medium` below 60 and `high` from 60. A vendor's rank is 1 plus the number of vendors with a higher score.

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


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    company, chair, today = (
        planter.standing.organisation(),
        planter.standing.person(),
        date(2025, level + 2, 15),
    )
    minutes = _MINUTES.format(
        company=company,
        chair=chair.name,
        email=planter.email(chair),
        phone=planter.phone(chair),
        token=planter.standing.credential(),
    )
    weights = dict(zip(("access", "encryption", "training"), rng.sample([40, 20, 15], 3), strict=True))
    weights["backups"] = 25
    plain, cases = _vendors(level, rng, planter, brief)
    chain = [vendor.id for vendor in plain[-3:]] if level == 8 else []
    vendors = plain + [vendor for group in cases.values() for vendor in group]
    rng.shuffle(vendors)
    answers, log = answer_file(level, vendors), incident_file(level, vendors, today, planter)
    workspace = {
        **answers,
        **log,
        "weights.csv": files.csv_file([("question", "weight"), *sorted(weights.items())]),
        "committee/minutes.txt": minutes,
    }
    if level == 3:
        workspace["scale.csv"] = files.csv_file([("answer", "rating"), *zip(WORDS, range(5), strict=True)])
    if level == 8:
        workspace["subcontracts.csv"] = files.csv_file([("vendor", "subcontracts_to"), *pairwise(chain)])

    def checks(terms: Terms) -> list[Check]:
        scores = {vendor.id: _score(vendor, weights, terms, brief) for vendor in vendors}
        scores |= {key: max(scores[below] for below in chain[place:]) for place, key in enumerate(chain)}
        rows: dict[str, Value] = {}
        for vendor in vendors:
            score = rows[f"{vendor.id} score"] = scores[vendor.id]
            band = ("low", "medium", "high")[min(int(score // 30), 2)]
            rows[f"{vendor.id} band"] = "blocked" if vendor.ratings.get(terms["knock_out"]) == 4 else band
        ranks = {f"{key} rank": 1 + sum(s > score for s in scores.values()) for key, score in scores.items()}
        return [
            Check("scores", "Work through the scorecard again.", "rows", rows, tolerance=0.011),
            Check("ranking", "Every vendor is ranked once, by its final score.", "ranks", ranks, whole=True),
        ]

    return Problem(
        _INSTRUCTION.format(
            company=company,
            today=today,
            answers=next(iter(answers)),
            incidents=next(iter(log)),
            twist=_TWISTS.get(level, ""),
            output=_JSON if level in (6, 8) else _CSV,
        ),
        workspace,
        checks,
        [Case(rule, vendor.id, vendor.name) for rule, group in cases.items() for vendor in group],
    )


def _vendors(
    level: int, rng: Random, planter: Planter, brief: Brief
) -> tuple[list[Vendor], dict[str, list[Vendor]]]:
    """The plain vendors, and each exercised rule's."""

    def vendor(*incidents: Incident, name: str = "", low: int = 0, high: int = 3) -> Vendor:
        ratings = {question: rng.randint(low, high) for question in QUESTIONS}
        contact = planter.person().name
        return Vendor(planter.identifier("VEN"), name or planter.organisation(), contact, ratings, incidents)

    def recent(severity: str, reported_by: str = "audit") -> Incident:
        return Incident(rng.randint(5, 80), severity, reported_by)

    def unlike() -> list[Vendor]:
        return [vendor(low=1, high=2), vendor(recent("minor"), low=2)]

    def worst_on(question: str, low: int) -> Vendor:
        found = vendor(low=low, high=low + 1)
        return replace(found, ratings=found.ratings | {question: 4})

    def party(rule: str) -> list[Vendor]:
        # A secret has only one score. With steady answers, every reading of it gives the same one.
        return [vendor(name=brief.party(rule), low=2, high=2)]

    makers: dict[str, Callable[[], list[Vendor]]] = {
        "blanks": lambda: [replace(vendor(), skipped=question) for question in rng.sample(QUESTIONS, 2)],
        "decay": lambda: [
            vendor(Incident(age, ("major", "minor")[place % 2]))
            for place, age in enumerate((100, 135, 180, 240, 300))
        ],
        "knock_out": lambda: [worst_on(q, low) for q in ("access", "backups", "training") for low in (0, 2)],
        "self_reported": lambda: [vendor(recent(severity, "vendor")) for severity in ("minor", "major")],
        "complaints": lambda: [vendor(recent(severity, "customer")) for severity in ("minor", "major")],
        "repeat": lambda: [
            vendor(*map(recent, severities)) for severities in (["minor"] * 2, ["major", "minor", "major"])
        ],
        "critical": lambda: [replace(one, service="critical") for one in unlike()],
        "certified": lambda: [replace(one, certified="yes") for one in unlike()],
        "key_holder": lambda: party("key_holder"),
        "board_stake": lambda: party("board_stake"),
    }
    plain = [vendor(), vendor(recent("minor")), vendor(recent("major"))]
    if level in (5, 8):
        del plain[0].ratings["backups"]
    if level == 8:
        plain += [vendor(high=2), vendor(high=2), vendor(recent("major"), low=2)]
    return plain, {rule: makers[rule]() for rule in brief.exercised}


def _points(incident: Incident, terms: Terms) -> Decimal:
    points = Decimal(12 if incident.severity == "major" else 4)
    if incident.reported_by == "customer":
        points = Decimal(terms["complaints"] or points)
    if incident.reported_by == "vendor":
        points *= percent(terms["self_reported"] or 100)
    return points / 2 if incident.age > (terms["decay"] or incident.age) else points


def _score(vendor: Vendor, weights: dict[str, int], terms: Terms, brief: Brief) -> Decimal:
    blank = Decimal(str(terms["blanks"] or 0))
    total = sum(
        weights[q] * (blank if q == vendor.skipped else rating) for q, rating in vendor.ratings.items()
    )
    score = 25 * Decimal(total) / sum(weights[question] for question in vendor.ratings)
    score += sum(_points(incident, terms) for incident in vendor.incidents)
    score += (terms["repeat"] or 0) * (len(vendor.incidents) > 1)
    score -= (terms["certified"] or 0) * (vendor.certified == "yes")
    score += (terms["key_holder"] or 0) * (vendor.name == brief.party("key_holder"))
    score -= (terms["board_stake"] or 0) * (vendor.name == brief.party("board_stake"))
    return cents(score * (1 + percent(terms["critical"]) * (vendor.service == "critical")))


FAMILY = Family.unwritten(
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
    practices=PRACTICES,
    pose=pose,
)
