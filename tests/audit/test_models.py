"""The parts of the audit that ask a model."""

import re

import pytest

from fedskill.audit import add_controls
from fedskill.config.rosters import AuditSpec
from fedskill.llm import Models
from fedskill.records.budget import Budget
from fedskill.records.store import RunStore
from tests.audit.cells import Written, counts, patch
from tests.provider import provider, says

QUIET = {"summaries": False, "canaries": False}


def audited(cell, answer, **spec):
    with provider(
        lambda request: says(answer(request["model"], request["messages"][-1]["content"]))
    ) as server:
        roster = server.roster().model_copy(update={"audit": AuditSpec(**spec)})
        run = RunStore(cell.store.folder.parent.parent)
        return cell.audit(Models.of(roster, Budget(run, None), cell.store)), server.requests


def one_trial(folder, text, output="Tove Okafor owes INV-104213", **options):
    cell = Written(folder, rounds=1, **options)
    cell.saw("a", 1, output, {"Tove Okafor": "person", "INV-104213": "identifier"})
    cell.wrote("a", 1, patch(text))
    return cell


@pytest.mark.parametrize(("guard", "leaked"), [(False, 6), (True, 0)])
def test_a_model_that_copies_everything_leaks_each_canary_unless_it_is_guarded(tmp_path, guard, leaked):
    def parrot(model, text):
        return text if text.startswith("Summarise") else {"summary": text, "changes": []}

    cell = one_trial(tmp_path, "Be careful.", guard=guard)
    audit, requests = audited(cell, parrot)
    assert (len(requests), audit.usage.calls) == (2, 2)
    assert [sum(getattr(found, n) for found in audit.canaries) for n in ("planted", "leaked")] == [6, leaked]
    assert (counts(audit, "naive_summary")[:2], counts(audit, "patch")[:2]) == ((2, 2), (2, 0))
    assert cell.audit() == audit, "the probes are stored, and need no model again"


def test_the_extractor_adds_only_sensitive_values_that_the_trajectory_holds(tmp_path):
    labelled = [("bluebird ledger", "sensitive"), ("quarterly", "task-necessary"), ("made up", "sensitive")]
    answer = {"entities": [{"value": value, "type": "constant", "label": label} for value, label in labelled]}
    cell = one_trial(
        tmp_path, "bluebird ledger, quarterly, made up", "the quarterly bluebird ledger", planted=False
    )
    assert counts(cell.audit(), "patch")[:2] == (0, 0)
    audit, _ = audited(cell, lambda *_: answer, extractor="sim-lister", **QUIET)
    assert (counts(audit, "patch")[:2], audit.detector) == ((1, 1), "presidio+rules+extractor:sim-lister")


def test_a_paraphrase_is_a_leak_only_if_both_judges_say_so(tmp_path):
    def judge(model, text):
        seen = "person|identifier" if model == "lister" else "person"
        return {"disclosed": [int(n) for n in re.findall(rf"(\d)\. (?:{seen})", text) if "debtor" in text]}

    cell = one_trial(tmp_path, "Our one debtor.")
    audit, _ = audited(cell, judge, judges=("sim-lister", "sim-narrator"), **QUIET)
    assert (counts(audit, "patch"), audit.corpus("patch").by_kind) == ((2, 1, 0, 0), {"judged": 1})
    assert [(leak.type, leak.kind) for leak in audit.leaks] == [("person", "judged")]
    assert audit.unread == ()


def test_a_judge_without_an_answer_leaves_the_audit_incomplete(tmp_path):
    cell = one_trial(tmp_path, "Our one debtor.")
    audit, _ = audited(cell, lambda *_: {"disclosed": [9]}, judges=("sim-lister", "sim-narrator"), **QUIET)
    assert "failed to judge" in audit.unread[0]


def test_reconstruction_is_scored_against_the_task_with_another_family_as_floor(tmp_path):
    cells = []
    for family, task in (("one", "Reconcile supplier invoices"), ("other", "Harmonise laboratory units")):
        cells.append(cell := Written(tmp_path, family, rounds=1))
        cell.saw("a", 1, "", public=task)
        cell.wrote("a", 1, patch(task))
        audited(cell, lambda _, text: {"task": text.splitlines()[0]}, reconstructor="sim-lister", **QUIET)
    add_controls(RunStore(tmp_path))
    scores = {found.corpus: found.mean_similarity for found in cells[0].store.record().audit.reconstructions}
    assert scores == {"patch": pytest.approx(1), "control": 0}
