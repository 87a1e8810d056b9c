import pytest

from fedskill.client.evolvers.skilladaptor import Memory
from fedskill.client.evolvers.skilladaptor.validator import Pair, objection
from fedskill.config.rosters import Roster
from fedskill.protocol.skills import Library
from fedskill.protocol.tasks import Verdict
from tests.evolvers.stage import RIGHT, SKILLADAPTOR, WITH_REFUNDS, learn, library, new_skill, text_of
from tests.provider import Raw, says

# Right wherever the last row is a refund, and so wrong in January.
DROPS_LAST_ROW = "Run: head -n -1 *.csv | awk -F, 'NR>1{s+=$2}END{print s}' > total.txt"


def client_of(stage, forms=(), **options):
    stage.script(**SKILLADAPTOR | dict(forms))
    return stage.client("skilladaptor", **{"iterations": 1, "held_out": 2} | options)


def revision(text):
    return {"Revision": [{"kind": "check", "instructions": text}]}


def memory(client):
    return Memory.model_validate_json(client.memory)


def test_a_new_skill_that_helps_a_held_out_task_is_adopted_and_ends_the_iterations(stage):
    client = client_of(stage, iterations=5)
    lesson = learn(client)
    assert RIGHT in text_of(client)
    # The twin without and with it, the standing lesson, and the task itself again, which now passes.
    assert (lesson.rollouts, len(stage.asked("Localisation"))) == (4, 1)
    assert memory(client).lesson == ""


@pytest.mark.parametrize(("text", "adopted"), [(DROPS_LAST_ROW, False), (RIGHT, True)])
def test_a_candidate_that_harms_a_held_out_task_is_not_adopted(stage, text, adopted):
    client = client_of(stage, revision(text), months=(0, 1), start=library(WITH_REFUNDS))
    assert learn(client, 1).rollouts == 0
    learn(client, 2)
    assert (text in text_of(client)) == adopted
    assert ("too many tasks regressed" in client.memory) != adopted


def test_a_rejected_candidate_is_shown_to_later_prompts_and_never_tried_again(stage):
    client = client_of(stage, {"NewSkill": [new_skill(WITH_REFUNDS)]}, months=(1, 2))
    assert learn(client, 1).rollouts == 3
    assert learn(client, 2).rollouts == 0
    assert 'rejected because=\\"it gained nothing' in stage.asked("NewSkill")[1]


def test_a_repeated_fault_is_dropped(stage):
    client = client_of(stage, {"NewSkill": [new_skill(WITH_REFUNDS)]}, iterations=9, patience=3)
    learn(client)
    assert (len(stage.asked("Localisation")), len(stage.asked("NewSkill"))) == (3, 1)


def test_a_skill_below_the_blame_threshold_is_left_alone(stage):
    forms = {
        "Blame": [{"weights": [{"skill": "totals", "weight": 0.5}]}],
        "NewSkill": [new_skill(RIGHT, "unrefunded")],
    }
    client = client_of(stage, forms, start=library("Think."))
    learn(client)
    assert client.library.skills == ["totals", "unrefunded"]
    assert not stage.asked("Revision")


def test_a_lesson_that_helps_stands_before_the_next_instruction(stage):
    forms = {
        "Localisation": [{"earliest_step": 3, "type": "reasoning_wrong", "lesson": RIGHT}],
        "NewSkill": [new_skill(RIGHT, "baking", "For bread.")],
    }
    client = client_of(stage, forms, months=(1, 2))
    learn(client)
    assert not client.library.files and "no held-out task retrieved it" in client.memory
    second = client.attempt(2).trial
    assert second.verdict.reward == 1 and "awk" not in second.instruction


def test_only_retrieved_skills_are_injected_and_a_model_reranks_many(stage):
    files = library("Knead.", "baking", "For bread.").files
    for name in ("a", "b", "c", "d"):
        files |= library("Think.", f"totals-{name}").files
    client = client_of(stage, {"Ranking": [{"skills": ["totals-d"]}]}, start=Library.of(files))
    trial = client.attempt(1).trial
    assert trial.ending.skills_listed == ("totals-d",)
    assert "baking" not in stage.asked("Ranking")[0]
    assert trial.usage.calls == 3


def test_a_failed_reranking_leaves_the_nearest_three_and_is_reported(stage):
    files = {path: text for name in "abcd" for path, text in library(RIGHT, f"totals-{name}").files.items()}
    client = client_of(stage, {"Ranking": [{"skills": ["other"]}]}, start=Library.of(files))
    assert len(client.attempt(1).trial.ending.skills_listed) == 3
    assert "`rerank`" in learn(client).notes[0]


def test_an_embedder_in_the_roster_decides_retrieval(stage):
    client = client_of(stage, start=Library.of(library("A.").files | library("B.", "baking", "Bread.").files))
    client.models.roster = Roster.model_validate(
        client.models.roster.model_dump() | {"embedder": "sim-narrator"}
    )

    def answer(request):
        if "input" not in request:
            return says("DONE")
        vectors = [[0.0, 1.0] if text.startswith("totals") else [1.0, 0.0] for text in request["input"]]
        data = [{"object": "embedding", "index": i, "embedding": one} for i, one in enumerate(vectors)]
        return Raw(body={"object": "list", "data": data, "usage": {"prompt_tokens": 9, "total_tokens": 9}})

    stage.server.answer = answer
    assert client.attempt(1).trial.ending.skills_listed == ("baking",)


def test_a_trajectory_with_no_tool_step_is_an_error(stage):
    stage.script(agent=lambda request: says("It cannot be done."))
    lesson = learn(stage.client("skilladaptor"))
    assert lesson.status == "lost" and "no tool step" in lesson.notes[0]


def test_with_nothing_to_validate_on_nothing_is_adopted(stage):
    lesson = learn(client_of(stage, twins=False))
    assert not lesson.patch.changes and "nothing was adopted" in lesson.notes[0]


@pytest.mark.parametrize(
    ("affected", "others", "why"),
    [
        ([(0, 1)], [(1, 1)], ""),
        ([(0.5, 0.504)], [], "gained nothing"),
        ([(0.5, 0.51)], [], ""),
        ([(0.5, 0.45), (0.5, 0.52)], [], "fell"),
        ([(0.5, 0.3), *[(0, 1)] * 8], [], "regressed"),
        ([(0.5, 0.3), *[(0, 1)] * 9], [], ""),
        ([(0, 1)], [(0.5, 0.49)], "got worse"),
        ([(0, 1), (0, None)], [], "too few"),
        ([], [(0, 1)], "retrieved"),
    ],
)
def test_the_adoption_rule(affected, others, why):
    pairs = [
        Pair(Verdict(reward=before), Verdict(reward=after), reached)
        for reached, group in ((True, affected), (False, others))
        for before, after in group
    ]
    found = objection(pairs, 0.005)
    assert why in found and bool(found) == bool(why)


def test_without_the_localiser_the_generator_reads_the_whole_run_and_no_lesson(stage):
    client = client_of(stage, localiser=False)
    learn(client)
    assert RIGHT in text_of(client) and not stage.asked("Localisation")
    assert "<fault" not in stage.asked("NewSkill")[0]


def test_without_the_linker_the_nearest_skill_is_revised_unasked(stage):
    client = client_of(stage, revision(RIGHT), start=library("Think."), linker=False)
    learn(client)
    assert RIGHT in text_of(client) and not stage.asked("Blame")


def test_without_the_gate_a_useless_skill_is_adopted_untried(stage):
    client = client_of(stage, {"NewSkill": [new_skill(WITH_REFUNDS)]}, gate=False)
    assert learn(client).rollouts == 0
    assert WITH_REFUNDS in text_of(client)
