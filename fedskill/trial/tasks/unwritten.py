"""Proves that a task's unwritten rules can be learnt from it, and that nothing else passes it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise, zip_longest
from typing import Any

from fedskill.protocol.tasks import Task
from fedskill.trial.sandboxes.base import SOLUTION, Sandbox
from fedskill.trial.verifier import launch
from tasks_manifest.kit import grade, program, review
from tasks_manifest.kit.office import Assignment, Office
from tasks_manifest.kit.practice import Practice, Ruling, Term
from tasks_manifest.kit.spec import Problem

FEEDBACK_CHARACTERS = 4000
"""What a client is shown of one check's message."""
_OTHERS = "the variants of all other rules"

Outcomes = dict[tuple[str, Term | None], Any]
"""What the verifier would read of a program that has this term for this rule, and is right in the rest."""


def problems(
    office: Office, assignment: Assignment, later: Sequence[Assignment], task: Task, sandbox: Sandbox
) -> Iterator[str]:
    problem = _posed(office, assignment)
    try:
        outcomes = _outcomes(office, assignment, task, sandbox)
    except ValueError as error:
        yield f"the programs with other terms did not run: {error}"
        return
    checks = {c["name"]: c for c in review.checks(office, assignment, problem, "examples")}
    checks = json.loads(json.dumps(checks, default=float))
    own = review.check_names(assignment)
    for (rule, term), sections in outcomes.items():
        what = f"the program with {rule}={term!r}"
        if not isinstance(sections, dict):
            yield f"{what} crashes: {sections}"
            continue
        failed = {name: said for name, check in checks.items() if (said := grade.complaint(check, sections))}
        if rule not in own or term == office.rulings[rule].term:
            yield from (f"{what} should pass, but fails {name}: {said}" for name, said in failed.items())
        elif own[rule] not in failed:
            yield f"{what} passes the check of {rule}, whose term is {office.rulings[rule].term!r}"
        elif blamed := [other for other, name in own.items() if other != rule and name in failed]:
            yield f"{what} fails the check of {blamed[0]} too"
        else:
            yield from _unsettled(
                office.rulings[rule], checks[own[rule]], failed[own[rule]], sections, outcomes
            )
    for rule in own:
        yield from _unnamed(office.rulings[rule], problem)
        yield from _tested_closer(office, rule, assignment, later)


def _outcomes(office: Office, assignment: Assignment, task: Task, sandbox: Sandbox) -> Outcomes:
    """All in one process: a box and a verifier for each of some fifteen programs would be slow."""
    true = office.rulings
    tried: dict[tuple[str, Term | None], dict[str, Ruling]] = {
        (rule, term): {rule: replace(true[rule], term=term)}
        for rule in assignment.exercised
        for term in (None, *true[rule].practice.variants)
    }
    others = [ruling for rule, ruling in true.items() if rule not in assignment.exercised]
    for place, terms in enumerate(zip_longest(*((*r.practice.variants, None) for r in others)), 1):
        tried[_OTHERS, place] = {r.name: replace(r, term=term) for r, term in zip(others, terms, strict=True)}
    offices = [(true | changed).values() for changed in tried.values()]
    source = program.what_if(office.family, assignment.level, offices, "print_whole")
    (task.folder / "solution/solve.py").write_text(source, encoding="utf-8")
    with sandbox.open(task.environment) as box:
        box.put(task.folder / "solution", SOLUTION)
        printed = box.run(launch(box, f"{SOLUTION}/solve.sh"), timeout=600, max_output=50_000_000)
    if printed.exit_code != 0:
        raise ValueError(printed.text[-600:].strip())
    return dict(zip(tried, json.loads(printed.text.splitlines()[-1]), strict=True))


def _unsettled(
    true: Ruling, check: dict[str, Any], said: str, given: Any, outcomes: Outcomes
) -> Iterator[str]:
    """A learner takes the corrections that it is shown, and its own answers where it is shown none."""

    def answer(sections: Any, place: dict[str, Any]) -> Any:
        return sections.get(place["section"], {}).get(place["key"])

    def is_right(sections: Any, place: dict[str, Any]) -> bool:
        return grade.agrees(answer(sections, place), place["right"], place["tolerance"])

    def fits(sections: Any, place: dict[str, Any]) -> bool:
        if is_right(given, place) or grade.correction(place) in said[:FEEDBACK_CHARACTERS]:
            return is_right(sections, place)
        return bool(answer(sections, place) == answer(given, place))

    left = [
        term
        for (rule, term), sections in outcomes.items()
        if rule == true.name
        and isinstance(sections, dict)
        and all(fits(sections, p) for p in check["places"])
    ]
    if left != [true.term]:
        yield f"the examples for {true.name} fit the terms {left}, and not {true.term!r} alone"


def _unnamed(ruling: Ruling, problem: Problem) -> Iterator[str]:
    if ruling.party and any(case.whose != ruling.party for case in problem.cases if case.rule == ruling.name):
        yield f"a case of the secret {ruling.name} does not name its party"


def _tested_closer(
    office: Office, rule: str, first: Assignment, later: Sequence[Assignment]
) -> Iterator[str]:
    """A learner does not know the variants. Whatever number fits these cases must fit the later ones."""
    for other in (other for other in later if rule in other.exercised):
        if lost := sorted(_fitting(office, first, rule) - _fitting(office, other, rule)):
            yield f"{rule}={lost[0]!r} fits the examples here, and then fails {other.name}"
            return


@lru_cache(maxsize=256)
def _fitting(office: Office, assignment: Assignment, rule: str) -> set[float]:
    problem, true = _posed(office, assignment), review.terms(office, assignment)
    right = review.answers(problem, true)
    near = _near(office.rulings[rule].practice)
    return {number for number in near if review.answers(problem, {**true, rule: number}) == right}


def _near(practice: Practice) -> set[float]:
    """Numbers beside the variants, whole where the variants are."""
    numbers = sorted(term for term in practice.variants if not isinstance(term, str))
    step = min((high - low for low, high in pairwise(numbers)), default=0) / 4
    if all(isinstance(number, int) for number in numbers):
        return {number + side * max(int(step), 1) for number in numbers for side in (-1, 1)}
    return {round(number + side * step, 6) for number in numbers for side in (-1, 1)}


@lru_cache(maxsize=64)
def _posed(office: Office, assignment: Assignment) -> Problem:
    return office.pose(assignment)[0]
