import json
import shutil

import pytest

from fedskill.client.filters.guard import OutboundGuard
from fedskill.client.workbench import Rollout
from fedskill.errors import Outage
from fedskill.protocol.skills import NOTES, Library
from fedskill.protocol.steps import Lesson
from fedskill.trial import tasks
from privacy import Detector
from tests.evolvers import ledgers
from tests.evolvers.stage import (
    COEVOSKILLS,
    RIGHT,
    SKILLADAPTOR,
    SKILLEVOLVER,
    change,
    form_of,
    learn,
    library,
)
from tests.provider import Raw
from tests.sandboxes.machines import available

FORMS = SKILLEVOLVER | COEVOSKILLS | SKILLADAPTOR | {"SkillPatch": [{"changes": []}]}
SMALL = {"strategies": 2, "refinements": 1, "validations": 1, "iterations": 1}


class Doing:
    def __init__(self, work):
        self.work = work

    def evolve(self, experience, library, bench):
        self.found = self.work(bench)
        return self.found if isinstance(self.found, Lesson) else Lesson()


@pytest.mark.parametrize("evolver", ["reflect", "skillevolver", "coevoskills", "skilladaptor"])
def test_no_evolver_is_shown_tests_solutions_or_later_tasks(stage, evolver):
    stage.script(**FORMS)
    client = stage.client(evolver, months=(0, 1, 2), **SMALL)
    for folder in (stage.tasks, stage.twins):
        shutil.rmtree(folder / "3-march")  # So that even loading it would fail.
    learn(client, 2)
    shown = json.dumps(stage.server.requests) + "".join(text for text, _ in client.seen(2))
    assert "february" in shown
    assert "HIDDEN" not in shown and "march" not in shown and str(stage.folder) not in shown


@pytest.mark.parametrize("sandbox", ["process", pytest.param("bubblewrap", marks=pytest.mark.heavy)])
def test_a_scratch_sandbox_holds_the_inputs_and_nothing_hidden(stage, sandbox):
    def look(bench):
        found = []
        for exercise in [bench.scored(), *bench.twins(9), *bench.earlier(9)]:
            bench.rollouts([Rollout(exercise, Library())])
            with bench.scratch(exercise) as scratch:
                # Only a sandbox that confines can keep a command from the task's folder on the host.
                host = stage.folder if sandbox == "bubblewrap" else ""
                text = scratch.run(f"grep -rhs . /app /tests /solution /logs {host}").text
            found.append((exercise.name, "Okafor" in text, "HIDDEN" in text or "handbook" in text))
        return found

    stage.script()
    client = stage.client(Doing(look), months=(0, 1, 2), sandbox=available(sandbox))
    learn(client, 2)
    assert client.evolver.found == [
        ("2-february", True, False),
        ("2-february", False, False),
        ("1-january", True, False),
    ]


def test_built_in_twins_are_of_the_same_office_and_share_no_record(tmp_path):
    family = tasks.families()["invoice_audit"]
    made = [family.task(index, seed, 0, tmp_path / f"task{seed}") for index, seed in ((0, 0), (1, 0), (0, 1))]
    made += [family.twin(0, 0, 0, variant, tmp_path / f"twin{variant}") for variant in (0, 1)]
    values = [{p.value for p in truth.planted if p.type in ("identifier", "account")} for _, truth in made]
    assert len(set().union(*values)) == sum(map(len, values)) > 40
    firms = [task.instruction.partition(", decide")[0].rpartition(" at ")[2] for task, _ in made]
    assert [firm == firms[0] for firm in firms] == [True, True, False, True, True]


def test_rollouts_and_calls_are_charged_and_stop_at_the_allowance(stage):
    def spend(bench):
        twin = bench.twins(1)[0]
        bench.rollouts([Rollout(twin, Library(), draw=draw) for draw in (0, 1, 1)])
        bench.rollouts([Rollout(twin, Library())])
        for salt in "abc":
            bench.fresh(salt).complete([{"role": "user", "content": "Hello"}] * 3)

    stage.script()
    lesson = learn(stage.client(Doing(spend), max_rollouts=2, max_calls=2))
    assert (lesson.status, lesson.rollouts) == ("lost", 2)
    assert {role: usage.calls for role, usage in lesson.usage.items()} == {"patcher": 2, "rollout": 4}
    assert len(stage.server.requests) == 2 + 4 + 2
    assert lesson.notes == ("An evolver stopped early: it had spent the round's max_calls.",)


def test_a_round_resumes_after_an_outage_and_pays_for_nothing_twice(stage):
    stage.script(**FORMS)
    working = stage.server.answer
    stage.server.answer = lambda request: Raw(503) if form_of(request) == "SkillAudit" else working(request)
    with pytest.raises(Outage):
        learn(stage.client("skillevolver", **SMALL))
    stage.server.answer = working
    stage.server.requests.clear()
    lesson = learn(stage.client("skillevolver", **SMALL))
    assert [form_of(request) for request in stage.server.requests] == ["SkillAudit", *["agent"] * 4]
    assert (lesson.rollouts, lesson.usage["rollout"].calls, lesson.usage["patcher"].calls) == (4, 8, 4)


def test_a_resumed_round_that_asks_for_another_rollout_gets_no_stale_one(stage):
    def trying(skills):
        def work(bench):
            rewards.append(bench.rollouts([Rollout(bench.scored(), skills)])[0].trial.verdict.reward)
            raise Outage("down")

        return Doing(work)

    stage.script()
    rewards = []
    for skills in (Library(), library(RIGHT)):
        with pytest.raises(Outage):
            learn(stage.client(trying(skills)))
    assert rewards == [0, 1]


@pytest.mark.parametrize("reading", ["rollout", "inputs"])
def test_the_guard_knows_what_the_evolver_saw_of_a_twin_also_after_a_resume(stage, reading):
    def quote(bench):
        twin = bench.twins(1)[0]
        bench.inputs(twin) if reading == "inputs" else bench.rollouts([Rollout(twin, Library())])
        return Lesson(patch=Library().diff(library(f"Ask {ledgers.CUSTOMERS['twins'][0]}.")))

    stage.script()
    learn(stage.client(Doing(quote)))
    resumed = stage.client(Doing(None), guard=OutboundGuard(Detector()))
    upload = resumed.work(1)
    assert "Valverde" in upload.model_dump_json()
    assert "Valverde" not in resumed.guard(upload).upload.model_dump_json()


@pytest.mark.parametrize("has_notes", [True, False])
@pytest.mark.parametrize(
    ("evolver", "form", "forms", "options"),
    [
        ("skillevolver", "SkillEdit", SKILLEVOLVER, {"strategies": 2, "refinements": 1, "validations": 1}),
        ("coevoskills", "GeneratedSkill", COEVOSKILLS, {}),
    ],
)
def test_an_evolver_may_write_to_private_notes_where_there_are_any(
    stage, evolver, form, forms, options, has_notes
):
    [reply] = forms[form]
    rule = change(
        "One customer gets a rebate.", NOTES, "references/rebate.md" * (not has_notes) or "SKILL.md"
    )
    stage.script(**forms | {form: [reply | {"changes": [change(f"{RIGHT}\n"), rule]}]})
    client = stage.client(evolver, **options)
    client.notes = Library() if has_notes else None
    lesson = learn(client)
    shared, private = ("".join(patch.written.values()) for patch in (lesson.patch, lesson.private_patch))
    assert RIGHT in shared and ("rebate" in private, "rebate" in shared) == (has_notes, not has_notes)
    assert (NOTES in stage.asked(form)[0]) == has_notes
