"""`fedskill tasks list`, `export` and `check`."""

import re
from dataclasses import replace

import pytest

import tasks_manifest
from fedskill.cli import main
from fedskill.trial import tasks
from fedskill.trial.sandboxes.base import SOLUTION
from fedskill.trial.tasks import proof, unwritten
from fedskill.trial.tasks.builtin import BuiltIn
from fedskill.trial.verifier import launch, verify
from tasks_manifest.kit import program
from tasks_manifest.kit.office import Office
from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.spec import Family
from tests.sandboxes.machines import EVERY, available, write
from tests.tasks.samples import WITHOUT_IMAGE, task_folder

FAMILY = "invoice_audit"


@pytest.fixture
def fedskill(capsys):
    return lambda *words: (main(["tasks", *map(str, words)]), "".join(capsys.readouterr()))


def test_an_export_is_the_clients_task_in_order_and_overwrites_nothing(fedskill, tmp_path):
    words = ("export", tmp_path / "out", "--seed", 3, "--seat", 1, "--family", FAMILY)
    assert fedskill(*words)[0] == 0
    assert fedskill("list", tmp_path / "out") == fedskill("list", "--family", FAMILY)
    task, truth = tasks.families()[FAMILY].task(4, 3, 1, tmp_path / "own")
    exported = tmp_path / "out" / FAMILY / task.name
    assert tasks.contents.folder_digest(exported) == tasks.contents.folder_digest(task.folder)
    assert not [p for p in truth.planted if p.value in (exported / "task.toml").read_text()]
    code, output = fedskill(*words)
    assert code == 2 and "already exists" in output


def test_an_unknown_family_is_refused_with_the_known_ones(fedskill):
    code, output = fedskill("check", "--family", "invoices")
    assert code == 2 and FAMILY in output


def test_list_flags_each_refused_task_and_check_goes_on_past_it(fedskill, tmp_path):
    task_folder(tmp_path / "f/a", {"task.toml": "[environment]\ngpus = 1"})
    task_folder(tmp_path / "f/b", {"environment/Dockerfile": "FROM a\nRUN --mount=type=cache ls\n"})
    task_folder(tmp_path / "f/c", WITHOUT_IMAGE)
    code, output = fedskill("list", tmp_path)
    assert code == 0
    assert re.search(r"1 a\n +refused: .*gpus\n +2 b\n +refused: .*--mount.*\n +3 c\n.*2 refused", output)
    code, output = fedskill("check", tmp_path, "--sandbox=process")
    assert code == 1
    assert re.search(r"FAIL +f/a\n.*gpus\nFAIL +f/b\n.*--mount.*\nok +f/c\n1 of 3", output)


def test_check_names_each_way_in_which_an_outside_task_measures_nothing(fedskill, tmp_path):
    for name, changes in {
        "sound": {},
        "lax": {"tests/test.sh": 'echo 1 >"$VERIFIER_LOGS/reward.txt"'},
        "mute": {"tests/test.sh": "echo no pytest"},
        "unsolved": {"solution/solve.sh": None},
        "wrong": {"solution/solve.sh": "echo out of luck; exit 1"},
    }.items():
        task_folder(tmp_path / "f" / name, WITHOUT_IMAGE | changes)
    code, output = fedskill("check", tmp_path, "--sandbox=process")
    assert code == 1
    for line in (
        "FAIL f/lax doing nothing scores 1",
        "FAIL f/mute doing nothing is unscored",
        "ok f/sound",
        "FAIL f/unsolved its reference solution cannot be run: it has no solution/solve.sh",
        "FAIL f/wrong the reference solution scores 0",
        "The solution printed: out of luck 1 of 5",
    ):
        assert line in " ".join(output.split())


def test_check_names_each_way_in_which_an_unwritten_rule_measures_nothing(monkeypatch):
    spec, process = tasks_manifest.family(FAMILY), available("process")
    names = {practice.name: practice for practice in spec.practices}

    def problems(exercised, pose=spec.pose, **variants):
        changed = [replace(p, variants=variants.get(name, p.variants)) for name, p in names.items()]
        family = replace(spec, practices=tuple(changed), pose=pose)
        monkeypatch.setattr(tasks_manifest, "family", lambda _: family)
        monkeypatch.setattr(Family, "folder", spec.folder)
        monkeypatch.setattr(Office, "_schedule", [exercised] * 8)
        return "\n".join(proof.problems(BuiltIn(FAMILY, agreement=1), 0, 0, process))

    def with_stray_cases(level, rng, planter, brief):
        problem = spec.pose(level, rng, planter, replace(brief, exercised=(*brief.exercised, "card_fee")))
        return replace(problem, checks=lambda terms: problem.checks({**terms, "card_fee": fee}))

    def with_shifting_probes(level, rng, planter, brief):
        monkeypatch.setattr(planter, "amount", lambda near: Planter.amount(planter, near + 200 * (level > 1)))
        return spec.pose(level, rng, planter, brief)

    fee = Office(spec, "0", 0, 1).rulings["card_fee"].term
    assert problems(("tolerance", "rebate")) == ""
    assert "passes the check of tolerance" in problems(("tolerance",), tolerance=(1.2, 1.5, 1.7))
    assert "no case has an answer that depends on cut_off" in problems(("cut_off",), cut_off=(28, 29, 30))
    assert "all other rules" in problems(("tolerance",), with_stray_cases)
    assert "fits the examples here, and then fails" in problems(
        ("small_without_order",), with_shifting_probes
    )
    monkeypatch.setattr(unwritten, "FEEDBACK_CHARACTERS", 10)
    assert "the examples for tolerance fit the terms" in problems(("tolerance",))


def verdicts(sandbox, family, scratch):
    """Of a program that knows just the first task's rules, on that task and a late one."""
    spec, found = tasks_manifest.family(FAMILY), []
    office = Office(spec, "0", 0)
    for index in (0, 6):
        task, _ = family.task(index, 0, 0, scratch)
        source = program.solution(
            spec, index + 1, [office.rulings[rule] for rule in office.task(1).exercised]
        )
        with sandbox.open(task.environment) as box:
            box.put(write(scratch / "attempt", {"solve": f"#!/usr/bin/env python3\n{source}"}), SOLUTION)
            box.run(launch(box, f"{SOLUTION}/solve"), timeout=60)
            found.append(verify(box, task))
    return found


@pytest.mark.parametrize("name", EVERY)
def test_a_family_gives_the_same_verdicts_in_every_sandbox_and_after_export(fedskill, tmp_path, name):
    expected = verdicts(available("process"), tasks.families()[FAMILY], tmp_path)
    assert [verdict.reward for verdict in expected] == [1, 0]
    fedskill("export", tmp_path / "out", "--family", FAMILY)
    for folder in (None, tmp_path / "out"):
        assert verdicts(available(name), tasks.families(folder)[FAMILY], tmp_path) == expected
    if name == "docker":
        # As Harbor would run them: from their own Dockerfiles.
        for toml in (tmp_path / "out").glob("*/*/task.toml"):
            toml.write_text(toml.read_text().replace("workspace =", "# workspace ="))
        assert verdicts(available(name), tasks.families(tmp_path / "out")[FAMILY], tmp_path) == expected
