"""Lessons from the logs of agent CLIs."""

import pytest

from fedskill.evolving.trajectories import read_experiences
from tests.evolvers.stage import change
from tests.exchange import logs
from tests.exchange.teams import MAIN, SKILL, manifest, tree
from tests.provider import in_turn, provider, says


@pytest.mark.parametrize("name", logs.LOGS)
def test_each_log_gives_the_same_conversation_with_an_unknown_outcome(tmp_path, name):
    logs.write(tmp_path, name)
    (tmp_path / "session_index.jsonl").write_text('{"id": 1}')
    [experience], skipped = read_experiences([tmp_path])
    *asked, working, done = (step for step in experience.trajectory.steps if step.source != "system")
    assert [step.message for step in asked] == [logs.ASK] * (not name.startswith("printed"))
    assert working.reasoning_content == (None if "kimi-code" in name else logs.THOUGHT)
    assert (working.message, done.message) == (logs.SAID, logs.DONE)
    assert [list(call.arguments.values()) for call in working.tool_calls] == [["cat ledger.csv"]]
    assert [(one.source_call_id, one.content) for one in working.observation.results] == [("1", logs.SEEN)]
    assert experience.trial.verdict.reward is None and not skipped


def test_a_named_file_that_is_no_log_is_told_of(tmp_path):
    (path := tmp_path / "notes.jsonl").write_bytes(b"\xff\x00{}")
    found, [skipped] = read_experiences([path])
    assert not found and "notes.jsonl: no step of an agent" in skipped


def lesson(*changes):
    return says({"summary": "Learnt from Ingrid Vasquez.", "changes": changes})


def model(server):
    return "--model=openai/stand-in", f"--api-base={server.url}"


def test_evolve_learns_from_a_session_log(world):
    with provider(in_turn(lesson(change("Look first.")))) as server:
        told = world.run("evolve", "--trajectories", logs.write(world.folder), *model(server))
    assert "reward unknown" in told and "Look first." in (world.folder / "skills" / MAIN).read_text()
    assert "cat ledger.csv" in str(server.requests[-1])


def test_a_lesson_is_paid_for_once_cleaned_and_reaches_the_others(world):
    north, south = (
        world.north.write("private-notes/SKILL.md", manifest("private-notes", "Hush.\n")),
        world.south,
    )
    logs.write(sessions := world.folder / "sessions")
    changes = [
        change("Ask Ingrid Vasquez first.", skill) for skill in ("pay-ingrid-vasquez", "private-notes")
    ]
    with provider(in_turn(lesson(*changes))) as server:
        words = ("--skills", north.skills, "--private", north.private, "--sessions", sessions, *model(server))
        before = tree(north.skills)
        shown = north.run("share", *words, code=2)
        assert "+Ask [PERSON] first." in shown and "Vasquez" not in shown and tree(north.skills) == before
        north.run("share", *words, "--yes")
        assert "0 of 1 session(s) are new" in north.run("share", "--sessions")
        [request] = map(str, server.requests)
        assert "outcome is unknown" in request and "Hush" not in request
        logs.write(sessions, "sessions/a/agents/main/wire.jsonl").write_text(
            logs.write(sessions).read_text("utf-8-sig").replace("Add up", "Sort")
        )
        assert "Nothing to share" in north.run("share") and len(server.requests) == 1
        assert "1 of 2 session(s) are new" in north.run("share", "--sessions", "--yes")
    world.merge()
    south.pull()
    assert "vasquez" not in (world.text() + str(tree(north.skills))).lower()
    assert tree(north.skills) == before | tree(south.skills) and "pay-person1/SKILL.md" in tree(south.skills)
    assert not list((world.folder / "XDG_CACHE_HOME").rglob("*.jsonl"))


def test_a_lost_lesson_is_asked_for_again(world):
    north, session = world.north.write(MAIN, SKILL), logs.write(world.folder)
    with provider(in_turn(says("No."), says("No!"), lesson(change("Look first.", "dates")))) as server:
        assert "no usable patch" in north.share("--sessions", session, *model(server))
        assert "+Look first." in north.share("--sessions")
