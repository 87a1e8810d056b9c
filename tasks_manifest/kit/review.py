"""Turns a problem and an office's rulings into what the verifier checks, and what it says of a mistake."""

from collections.abc import Sequence
from random import Random
from typing import Any, Literal

from tasks_manifest.kit.office import Assignment, Office
from tasks_manifest.kit.practice import Terms
from tasks_manifest.kit.spec import Problem, Value

Feedback = Literal["explained", "examples", "hint"]
Key = tuple[str, str]
"""A section of the observed output, and a key in it."""
Answers = dict[Key, tuple[Value, float]]
"""Each place's right value, with its tolerance."""

PLAIN_ANSWERS = 4
"""How many right answers a check of the stated work gives, unless the feedback is only a hint."""


def check_names(assignment: Assignment) -> dict[str, str]:
    """Of each exercised rule's check. A rule's own name would give it away."""
    return {rule: f"review_{number}" for number, rule in enumerate(assignment.exercised, 1)}


def terms(office: Office, assignment: Assignment) -> Terms:
    return {name: r.term if name in assignment.exercised else None for name, r in office.rulings.items()}


def answers(problem: Problem, terms: Terms) -> Answers:
    return {
        (check.section, key): (value, check.tolerance)
        for check in problem.checks(terms)
        for key, value in check.expected.items()
        if value is not None
    }


def checks(
    office: Office, assignment: Assignment, problem: Problem, feedback: Feedback
) -> list[dict[str, Any]]:
    """For `grade.py`: one check for each exercised rule, and the family's own for all other places."""
    true = terms(office, assignment)
    right = answers(problem, true)
    moved = {rule: _moved(office, problem, true, rule) for rule in assignment.exercised}
    found = []
    for rule, name in check_names(assignment).items():
        # A place that two rules move, such as a total, says nothing of either.
        own = moved[rule].keys() - {key for other in moved if other != rule for key in moved[other]}
        places = [
            _place(key, right[key][0] if key in right else None, moved[rule][key]) | {"whose": whose}
            for key in sorted(own)
            if (whose := _whose(problem, rule, key[1])) is not None
        ]
        if not places:
            raise ValueError(f"{assignment.name}: no case has an answer that depends on {rule} alone")
        ruling, draw = office.rulings[rule], Random(f"{office.seed}/{office.seat}/{assignment.name}/{rule}")
        remark = {"explained": ruling.worded(draw.randrange(60)), "hint": ruling.practice.hint}.get(
            feedback, ""
        )
        found.append(_check(name, remark, places, {}, len(places) if feedback == "examples" else 0))
    claimed = {(place["section"], place["key"]) for check in found for place in check["places"]}
    shown = PLAIN_ANSWERS if office.family.practices and feedback != "hint" else 0
    for check in problem.checks(true):
        keys = [key for key in check.expected if (check.section, key) not in claimed]
        places = [_place((check.section, key), check.expected[key], check.tolerance) for key in keys]
        allowed = [*keys, *sorted(key for section, key in claimed if section == check.section)]
        if places or check.whole:
            found.append(
                _check(check.name, check.hint, places, {check.section: allowed} if check.whole else {}, shown)
            )
    return found


def _moved(office: Office, problem: Problem, true: Terms, rule: str) -> dict[Key, float]:
    """The places whose right value depends on a rule's term, whether the other rules are known or not."""
    moved: dict[Key, float] = {}
    for others in (true, dict.fromkeys(true)):
        plain = answers(problem, {**others, rule: None})
        for variant in office.rulings[rule].practice.variants:
            changed = answers(problem, {**others, rule: variant}).items() ^ plain.items()
            moved |= {key: tolerance for key, (_, tolerance) in changed}
    return moved


def _whose(problem: Problem, rule: str, key: str) -> str | None:
    return next((c.whose for c in problem.cases if c.rule == rule and f" {c.record} " in f" {key} "), None)


def _place(key: Key, right: Value, tolerance: float) -> dict[str, Any]:
    return {"section": key[0], "key": key[1], "right": right, "tolerance": tolerance}


def _check(
    name: str, remark: str, places: Sequence[dict[str, Any]], whole: dict[str, list[str]], answers: int
) -> dict[str, Any]:
    return {"name": name, "remark": remark, "places": places, "whole": whole, "answers": answers}
