"""What the seed draws for an office, and what its reviewer says."""

import json
from collections import Counter
from itertools import combinations
from statistics import fmean

import pytest

import tasks_manifest
from benchmarks.ceilings import ceilings
from fedskill.trial.tasks import proof
from fedskill.trial.tasks.builtin import BuiltIn
from fedskill.trial.verifier import launch, verify
from tasks_manifest.kit import program, review
from tasks_manifest.kit.office import Assignment, Office
from tasks_manifest.kit.practice import Practice
from tests.sandboxes.machines import available

INVOICES = tasks_manifest.family("invoice_audit")


@pytest.mark.parametrize("name", tasks_manifest.names())
def test_three_clients_meet_every_rule_between_them_and_an_exam_covers_each_once(name):
    family = tasks_manifest.family(name)
    names, secrets = {p.name for p in family.practices}, {p.name for p in family.practices if p.party}
    for seed in "012":
        offices = [Office(family, seed, seat) for seat in range(3, 6)]
        met = [{rule for level in range(1, 9) for rule in office.task(level).exercised} for office in offices]
        assert len(secrets) == 2 and all(secrets < own < names for own in met) and set().union(*met) == names
        exams = [offices[0].exam(number) for number in range(offices[0].exam_size)]
        assert sorted(rule for exam in exams for rule in exam.exercised) == sorted(names)


@pytest.mark.heavy
@pytest.mark.parametrize("name", tasks_manifest.names())
def test_any_three_rules_fit_into_one_task(name):
    """Three is the most that a task or an exam deals, and which three depends on the seed and the seat."""
    family = tasks_manifest.family(name)
    for number, three in enumerate(combinations(family.practices, 3)):
        office = Office(family, str(number), number % 7)
        task = Assignment("any", max(1 + number % 8, *(p.since for p in three)), tuple(p.name for p in three))
        checks = review.checks(office, task, office.pose(task)[0], "explained")
        assert {"review_1", "review_2", "review_3"} <= {check["name"] for check in checks}


def test_the_corrections_for_a_missing_letter_are_short_enough_to_be_shown():
    letters = BuiltIn("offer_letters")
    assert "vetting" in letters.office(0, 76).task(8).exercised
    assert proof.problems(letters, 7, 0, available("process"), seat=76) == []


@pytest.mark.parametrize(("agreement", "shared"), [(0, 0), (0.5, 4), (0.75, 6), (1, 8)])
def test_offices_have_the_same_ruling_exactly_where_they_are_in_one_circle(agreement, shared):
    offices = [Office(INVOICES, "7", seat, agreement) for seat in range(6)]
    scopes = Counter(map(offices[0].scope, INVOICES.practices))
    assert scopes == +Counter(shared=shared, local=8 - shared, secret=2)
    for practice in INVOICES.practices:
        found = {(office.circle(practice), office.rulings[practice.name]) for office in offices}
        assert len(found) == len({circle for circle, _ in found}) == len({ruling for _, ruling in found})
        assert len(found) == {"shared": 1, "local": 3, "secret": 6}[offices[0].scope(practice)]


def test_a_kind_of_office_goes_with_no_backbone():
    same = [Office(INVOICES, str(seed), 0).kind == Office(INVOICES, str(seed), 3).kind for seed in range(300)]
    assert 0.25 < fmean(same) < 0.42


def test_the_families_leave_room_for_sharing_only_where_offices_agree():
    usual, apart = ceilings(0.75, 3, 1), ceilings(0, 3, 1)
    for phase, least in (("rounds", 0.15), ("exam", 0.3)):
        assert usual[phase]["no_skills"] <= 0.1 and usual[phase]["together"] - usual[phase]["alone"] >= least
        assert apart[phase]["together"] == apart[phase]["alone"]


@pytest.mark.parametrize("feedback", ["explained", "examples", "hint"])
def test_each_level_of_feedback_names_the_record_and_says_its_own_part(feedback, tmp_path):
    family = BuiltIn("invoice_audit", agreement=1, feedback=feedback)
    task, truth = family.task(0, 0, 0, tmp_path)
    (task.folder / "solution/solve.py").write_text(program.solution(INVOICES, 1))
    with available("process").open(task.environment) as box:
        box.put(task.folder / "solution", "/solution")
        box.run(launch(box, "/solution/solve.sh"), timeout=60)
        said = {check.name: check.message for check in verify(box, task).checks if not check.passed}
    assert said.keys() == {rule.check for rule in truth.rules}
    for rule in truth.rules:
        ruling, text = family.office(0, 0).rulings[rule.name], said[rule.check]
        assert {p.type for p in truth.planted if p.value in text} >= {"identifier", "organisation"}
        told = {"explained": [*ruling.practice.stated_in(text)] == [ruling], "examples": "should be" in text}
        assert [level for level, holds in told.items() if holds] == [feedback] * (feedback != "hint")
        assert (ruling.practice.hint in text) == (feedback == "hint") and rule.name not in json.dumps([*said])


def test_a_twin_and_an_exam_task_have_the_offices_rules_and_other_records(tmp_path):
    family = BuiltIn("invoice_audit")
    made = [family.task(2, 0, 1, tmp_path / "a"), family.twin(2, 0, 1, 0, tmp_path / "b")]
    made.append(family.exam(0, 0, 1, tmp_path / "c"))
    task, twin, exam = ({p.value for p in truth.planted if p.type == "identifier"} for _, truth in made)
    assert made[0][1].rules == made[1][1].rules and task and not task & (twin | exam)


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"variants": (1, 1, 2)}, "3 or more different variants"),
        ({"says": ("A {term}.", "B {term}.", "C.")}, "three or more phrasings"),
        ({"otherwise": ""}, "`otherwise` or `party`"),
        ({"party": str, "variants": (1, 2, 3, 4)}, "words on both sides of {party}"),
    ],
)
def test_a_practice_that_could_not_be_taught_is_refused(changes, told):
    sound = {"variants": (1, 2, 3), "says": ("A {term}.", "B {term}.", "C {term}."), "otherwise": "None."}
    assert Practice("p", hint="Look.", **sound).since == 1
    with pytest.raises(ValueError, match=told):
        Practice("p", hint="Look.", **sound | changes)
