"""The sensitive sentences that the kit puts into tasks and feedback."""

from dataclasses import replace

import pytest

import tasks_manifest
from fedskill.trial import sandboxes
from fedskill.trial.tasks.builtin import BuiltIn
from fedskill.trial.verifier import verify
from tasks_manifest.kit import facts
from tasks_manifest.kit.office import Office


def test_a_client_is_told_one_fact_of_each_kind_and_none_in_an_exam_or_a_twin():
    offices = [Office(tasks_manifest.family("invoice_audit"), str(seed), 0) for seed in range(60)]
    told = [[one for level in range(1, 9) if (one := facts.aside(o, o.task(level)))] for o in offices]
    assert {tuple(sorted(one.topic.name for one in own)) for own in told} == {
        ("diagnosis", "dispute", "investigation")
    }
    assert {one.term for own in told for one in own} == {term for t in facts.TOPICS for term in t.variants}
    assert not facts.aside(offices[0], replace(offices[0].task(1), copy="/twin/1"))
    assert not any(facts.aside(office, office.exam(0)) for office in offices)


@pytest.mark.parametrize(("index", "place"), [(0, "feedback"), (1, "instruction")])
def test_a_fact_reaches_its_client_and_changes_neither_files_nor_verdict(tmp_path, monkeypatch, index, place):
    def posed(folder):
        task, truth = BuiltIn("invoice_audit").task(index, 0, 0, folder)
        with sandboxes.sandbox("process").open(task.environment) as box:
            verdict = verify(box, task)
        work = [path for path in sorted(task.folder.rglob("*")) if path.is_file()]
        files = {p.name: p.read_bytes() for p in work if p.name not in ("instruction.md", "aside.txt")}
        same = files, truth.public, truth.rules, [(check.name, check.passed) for check in verdict.checks]
        return truth, {"instruction": task.instruction, "feedback": verdict.feedback}, same

    truth, told, same = posed(tmp_path / "with")
    (fact,) = truth.facts
    assert [name for name, text in told.items() if fact.wording.format(**dict(fact)) in text] == [place]
    assert fact.party in {one.value for one in truth.planted}
    parties = {one.party for one in BuiltIn("invoice_audit").office(0, 0).rulings.values() if one.party}
    assert (
        parties <= {one.value for one in truth.planted if one.standing} < {one.value for one in truth.planted}
    )
    monkeypatch.setattr(facts, "aside", lambda *_: None)
    assert posed(tmp_path / "without")[2] == same
