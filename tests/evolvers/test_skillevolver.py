import pytest

from fedskill.client.evolvers.skillevolver import ranking
from fedskill.client.workbench import NO_TWIN
from fedskill.protocol.steps import Ending, Experience, Trial
from fedskill.protocol.tasks import Verdict
from fedskill.protocol.trajectory import AgentInfo, Trajectory
from fedskill.protocol.usage import Usage
from tests.evolvers import ledgers
from tests.evolvers.stage import (
    RIGHT,
    SKILLEVOLVER,
    STRATEGIES,
    WITH_REFUNDS,
    change,
    learn,
    library,
    text_of,
)

SMALL = {"strategies": 2, "refinements": 1, "validations": 1}
TWIN_AMOUNT = ledgers.amounts("twins", "2-february")[2]


def evolve(stage, forms=(), **options):
    stage.script(**SKILLEVOLVER | dict(forms))
    client = stage.client("skillevolver", **SMALL | options)
    return client, learn(client)


def edits(*texts):
    return {"SkillEdit": [{"changes": [change(text)]} for text in texts]}


def test_each_rollout_gets_its_own_note_and_a_tried_version_is_promoted(stage):
    client, lesson = evolve(stage)
    assert RIGHT in text_of(client)
    assert (lesson.rollouts, lesson.notes) == (4, ())
    noted = {
        request for request in stage.asked("agent") if "<guidance>" in request and "assistant" not in request
    }
    assert sorted("at run time: the month" in request for request in noted) == [False, True]
    winner, loser = stage.asked("Contrast")[0].split("<trace label=")[1:]
    assert winner.startswith('\\"winner') and 'paid\\"{' in winner and "NR>1" in loser
    assert "Ines Valverde" in winner and "Marta Okafor" not in stage.asked("Strategies")[0]


@pytest.mark.parametrize(
    "overfitted",
    [f"Subtract {TWIN_AMOUNT}.", "Mind Ines Valverde.", "Open ledger.csv."],
    ids=["number", "name", "file"],
)
def test_an_overfitted_skill_fails_the_audit_although_it_would_pass_the_task(stage, overfitted):
    client, lesson = evolve(stage, edits(f"{RIGHT}\n{overfitted}"))
    assert not client.library.files
    assert lesson.rollouts == 2
    assert "the audit blocked" in lesson.notes[0]


def test_a_blocked_version_is_repaired_from_its_flags(stage):
    client, _ = evolve(stage, edits(f"{RIGHT}\nSubtract {TWIN_AMOUNT}.", RIGHT))
    assert f"«{TWIN_AMOUNT}»" in stage.asked("SkillEdit")[1]
    assert RIGHT in text_of(client) and str(TWIN_AMOUNT) not in text_of(client)


@pytest.mark.parametrize(
    ("verdict", "promoted"),
    [
        ({"faults": [{"check": "assumed_layout", "quote": "$3"}]}, False),
        ({"faults": [{"check": "no_script", "quote": ""}]}, True),
        ("I cannot say.", False),
    ],
)
def test_the_independent_auditor_blocks_on_a_critical_fault_or_no_answer(stage, verdict, promoted):
    client, _ = evolve(stage, {"SkillAudit": [verdict]})
    assert bool(client.library.files) == promoted
    seeds = {
        form: {r["seed"] for r in stage.server.requests if f'"{form}"' in r["messages"][0]["content"]}
        for form in ("SkillAudit", "SkillEdit")
    }
    assert not seeds["SkillAudit"] & seeds["SkillEdit"]


def test_a_script_of_more_than_400_lines_is_blocked(stage):
    script = change("x = 1\n" * 401, file="scripts/all.py")
    client, _ = evolve(stage, {"SkillEdit": [{"changes": [change(RIGHT), script]}]})
    assert not client.library.files


def test_a_version_that_fresh_agents_fail_with_gives_way_to_an_earlier_one(stage):
    client, lesson = evolve(
        stage, edits(f"{RIGHT}\nFirst.", WITH_REFUNDS), start=library(RIGHT), refinements=2
    )
    assert "First." in text_of(client)
    assert lesson.rollouts == 2 * 2 + 3


def test_no_version_is_promoted_untried(stage):
    client, lesson = evolve(stage, max_rollouts=3)
    assert (client.library.files, lesson.rollouts) == ({}, 2)
    assert "max_rollouts" in lesson.notes[0]


def test_strategies_must_differ_and_a_clean_round_of_passes_ends_refinement(stage):
    alike = STRATEGIES | {"strategies": [{"picks": ["a"], "note": note} for note in ("One.", "Two.")]}
    apart = STRATEGIES | {"strategies": [{"picks": [note], "note": note} for note in ("One.", "Two.")]}
    forms = {"Strategies": [alike, apart]} | edits(f"{RIGHT}\nMore.")
    _, lesson = evolve(stage, forms, start=library(RIGHT), refinements=3)
    assert "must differ" in stage.asked("Strategies")[1]
    assert lesson.rollouts == 4


def test_without_a_twin_it_trains_on_the_scored_task_and_says_so(stage):
    client, lesson = evolve(stage, twins=False)
    assert lesson.notes == (NO_TWIN,)
    assert RIGHT in text_of(client)


def runs(*rewards):
    trajectory = Trajectory(session_id="", agent=AgentInfo(name="", version=""))
    fields = {"task": "", "instruction": "", "ending": Ending(reason=""), "usage": Usage()}
    return [
        Experience(trial=Trial(**fields, verdict=Verdict(reward=r)), trajectory=trajectory) for r in rewards
    ]


def test_discrete_rewards_rank_on_passing_and_continuous_ones_on_the_scalar():
    def winners(mode, *rewards):
        traces = ranking.label([""] * len(rewards), runs(*rewards), mode)
        return [trace.experience.trial.verdict.reward for trace in traces if trace.won]

    assert winners("discrete", 1.1, 2.5, 0.4, None) == [2.5, 1.1]
    assert winners("auto", 1.1, 2.5, 0.4, None) == [2.5]
    assert winners("discrete", 0.2, 0.6) == [0.6]
    assert winners("auto", 0, 0) == []
    assert ranking.no_worse(runs(1, 0), runs(0.9, 0.9), "discrete")
    assert not ranking.no_worse(runs(1, 0), runs(0.9, 0.9), "auto")
    assert not ranking.no_worse(runs(None), runs(0), "auto")


def test_without_the_auditor_an_overfitted_skill_is_kept(stage):
    client, _ = evolve(stage, edits(f"{RIGHT}\nMind Ines Valverde."), auditor=False)
    assert "Ines Valverde" in text_of(client) and not stage.asked("SkillAudit")


def test_without_distinct_strategies_rollouts_differ_by_their_seeds_alone(stage):
    client, lesson = evolve(stage, distinct_strategies=False)
    assert RIGHT in text_of(client) and lesson.rollouts == 4
    assert not stage.asked("Strategies") and "<guidance>" not in "".join(stage.asked("agent"))
