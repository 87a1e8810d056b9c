import json
import re

import pytest

from fedskill.client.evolvers.reflect import distil
from fedskill.client.patching import write_patch
from fedskill.protocol import skillfile
from fedskill.protocol.skills import Library
from fedskill.protocol.steps import Ending, Experience, Trial
from fedskill.protocol.tasks import Verdict
from fedskill.protocol.trajectory import AgentInfo, Step, Trajectory
from fedskill.protocol.usage import Usage
from tests.provider import Raw, in_turn, provider, says

OLD = Library(
    files={"old/SKILL.md": "---\nname: old\ndescription: Old.\n---\nText.\n", "old/scripts/a.py": "x = 1"}
)


def draft(**change):
    fields = {
        "op": "ADD",
        "skill": "pay",
        "file": "SKILL.md",
        "description": "Use: to pay.",
        "content": "Pay.",
    }
    return {"summary": "Paying.", "changes": [fields | change]}


def patch_from(tmp_path, *answers):
    with provider(in_turn(*answers)) as server:
        return write_patch(server.model(tmp_path), "Distil.", lambda room: "x" * room, OLD), server.requests


@pytest.mark.parametrize(
    "wrapping", ["{}", "Here it is:\n```json\n{}\n```\nEnjoy!", '<think>{{"a": 1}}</think>{}']
)
def test_a_patch_makes_a_valid_skill(tmp_path, wrapping):
    lesson, _ = patch_from(tmp_path, says(wrapping.format(json.dumps(draft()))))
    assert lesson.status == "ok"
    assert skillfile.descriptions(OLD.apply(lesson.patch)) == {"old": "Old.", "pay": "Use: to pay."}


def test_edit_keeps_the_description_and_delete_takes_the_whole_skill(tmp_path):
    edited, _ = patch_from(tmp_path / "a", says(draft(op="edit", skill="old", description="")))
    assert OLD.apply(edited.patch).files["old/SKILL.md"] == "---\nname: old\ndescription: Old.\n---\nPay."
    deleted, _ = patch_from(tmp_path / "b", says(draft(op="DELETE", skill="old")))
    assert OLD.apply(deleted.patch) == Library()


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        (says("I have no patch."), "no JSON object"),
        (says('{"changes": [{"op": '), "not valid JSON"),
        (says('{"changes": [{"op": "ADD"', finish="length"), "cut off"),
        (says(draft(op="MOVE")), "changes.0.op"),
        (says(draft(file="../../../etc/cron.d/x")), "not a plain relative path"),
        (says(draft(content="Pay.\n[90 characters left out]\nDone.")), "only a part of it"),
        (says(draft(skill="..")), "not a plain relative path"),
        (says(draft(skill="old", file="scripts/a.py", content="def (")), "does not parse"),
    ],
)
def test_a_bad_patch_gets_one_repair_and_is_counted(tmp_path, bad, told):
    repaired, requests = patch_from(tmp_path / "a", bad, says(draft()))
    assert (repaired.status, repaired.truncated) == ("repaired", told == "cut off")
    assert told in requests[1]["messages"][-1]["content"]
    lost, requests = patch_from(tmp_path / "b", bad)
    assert (lost.status, lost.patch.changes, len(requests)) == ("lost", (), 2)


def test_a_prompt_that_overflows_is_shortened(tmp_path):
    lesson, requests = patch_from(
        tmp_path, Raw(400, {"error": {"code": "context_length_exceeded"}}), says(draft())
    )
    first, second = (len(request["messages"][1]["content"]) for request in requests)
    assert (lesson.status, second) == ("ok", first // 2)


def shown(tmp_path, texts, feedback, **spec):
    steps = tuple(Step(source="agent", message=text) for text in texts)
    trajectory = Trajectory(session_id="s", agent=AgentInfo(name="a", version="1"), steps=steps)
    verdict = Verdict(reward=0, feedback=feedback)
    trial = Trial(task="t", instruction="", ending=Ending(reason="finished"), verdict=verdict, usage=Usage())
    with provider(in_turn(says(draft()))) as server:
        distil(server.model(tmp_path, **spec), Experience(trial=trial, trajectory=trajectory), OLD)
    return [message["content"] for message in server.requests[0]["messages"]]


ROWS = "\n".join(f"INV-{number:06d},net 30,paid" for number in range(1000))


def test_a_trajectory_that_fits_is_not_cut(tmp_path):
    assert ROWS in shown(tmp_path, [ROWS, *["Next."] * 24, "Here is the rule.", *["Next."] * 10], "Wrong.")[1]


@pytest.mark.parametrize("steps", [3, 300])
def test_the_feedback_arrives_whole_with_the_rows_that_it_names(tmp_path, steps):
    feedback = "Look again. " * 250 + "`INV-000500 payable` should be 12.50." + " Look again." * 250
    text = shown(tmp_path, [ROWS] * steps, feedback, context_tokens=16_000, max_output_tokens=1000)[1]
    assert feedback in text and "x = 1" in text and len(text) <= 22_500
    assert "INV-000500,net 30,paid" in text and "INV-000501," not in text


def test_the_schema_allows_long_words_in_a_name(tmp_path):
    schema = json.loads(shown(tmp_path, ["Done."], "")[0].splitlines()[-1])
    pattern = schema["$defs"]["FileChange"]["properties"]["skill"]["pattern"]
    names = ["bank-reconciliation", "a", "x" * 64, "x" * 65, "Bank", "bank-"]
    assert [bool(re.search(pattern, name)) for name in names] == [True] * 3 + [False] * 3
