import json

import pytest

from fedskill.errors import Outage
from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import Library
from fedskill.records.store import CellStore
from fedskill.trial import sandboxes, tasks
from fedskill.trial.attempt import Trials
from tests.provider import Raw, in_turn, provider, says, simulate
from tests.sandboxes.machines import write

SKILL = "---\nname: pay\ndescription: Pays invoices.\n---\nThe secret step.\n"
OVERFLOW = Raw(400, {"error": {"code": "context_length_exceeded"}})


def attempt(tmp_path, answer, harness="builtin-fenced", **changes):
    (tmp_path / "task").mkdir(exist_ok=True)
    task, _ = tasks.families()["invoice_audit"].task(0, 0, 0, tmp_path / "task")
    client = Profile(id="c0", seat=0, backbone="m", harness=harness)
    trials = Trials(client, sandboxes.sandbox("process"), CellStore(tmp_path / "cell"))
    with provider(answer) as server:
        model = server.model(tmp_path, retries=0)
        done = trials.run(task.model_copy(update=changes), Library(files={"pay/SKILL.md": SKILL}), model, 1)
    return done, server.requests


def outputs(experience):
    return [text for step in experience.trajectory.steps for tag, text in step.parts() if tag == "output"]


def calling(name, arguments):
    return says(
        tool_calls=[{"id": "1", "type": "function", "function": {"name": name, "arguments": arguments}}]
    )


@pytest.mark.parametrize("harness", ["builtin", "builtin-shell", "builtin-fenced"])
def test_each_harness_runs_a_real_program_that_the_verifier_reads(tmp_path, harness):
    done, _ = attempt(tmp_path, simulate, harness)
    assert done.trial.ending.reason == "finished"
    assert "Decided" in outputs(done)[-1]
    assert done.trial.verdict.checks[0].passed
    assert [step.step_id for step in done.trajectory.steps] == [1, 2, 3, 4, 5]


def test_a_skill_is_listed_by_description_and_opened_on_demand(tmp_path):
    done, requests = attempt(
        tmp_path, in_turn(calling("open_skill", '{"name": "pay"}'), says("Done")), "builtin"
    )
    assert "pay: Pays invoices." in json.dumps(requests[0])
    assert ["secret step" in json.dumps(request) for request in requests] == [False, True]
    assert (done.trial.ending.skills_listed, done.trial.ending.skills_opened) == (("pay",), ("pay",))


def test_a_listed_skill_is_not_counted_as_opened(tmp_path):
    done, _ = attempt(tmp_path, in_turn(says('```bash\nls "$SKILLS"\n```'), says("DONE")))
    assert done.trial.ending.skills_opened == ()


@pytest.mark.parametrize(
    "reply",
    [
        "```bash\necho $((6*7))",
        "Sure!\n```\necho 42\n```\n```bash\necho second\n```",
        "```python\nprint(6 * 7)\n```",
        '```json\n{"a": 1}\n```\nNow:\n```sh\r\necho 42```',
    ],
)
def test_untidy_fences_still_run(tmp_path, reply):
    done, _ = attempt(tmp_path, in_turn(says(reply), says("DONE")))
    assert outputs(done) == ["42\n\n[exit code 0]"]


@pytest.mark.parametrize(
    "call", [("bash", "{oops"), ("bash", '{"command": 3}'), ("rm", "{}"), ("bash", '{"command": "\\ud83d"}')]
)
def test_a_bad_tool_call_is_explained_to_the_model(tmp_path, call):
    done, _ = attempt(tmp_path, in_turn(calling(*call), says("Done")), "builtin")
    assert outputs(done)[0].startswith(("The arguments must", "There is no tool"))


@pytest.mark.parametrize(
    ("answer", "changes", "reason"),
    [
        (says("```bash\nls\n```"), {}, "stuck"),
        (says("```bash\nsleep 60\n```"), {"agent_timeout": 0.3}, "timeout"),
        (says("I would rather not."), {}, "finished"),
    ],
)
def test_a_poor_ending_is_a_scored_failure(tmp_path, answer, changes, reason):
    done, _ = attempt(tmp_path, in_turn(answer), **changes)
    assert (done.trial.ending.reason, done.trial.verdict.reward) == (reason, 0)


def test_an_overflow_is_scored_only_once_the_agent_has_begun(tmp_path):
    with pytest.raises(Outage, match="first request does not fit"):
        attempt(tmp_path, in_turn(OVERFLOW))
    done, requests = attempt(tmp_path, in_turn(says("```bash\nls\n```"), OVERFLOW))
    assert (done.trial.ending.reason, done.trial.verdict.reward, len(requests)) == ("context overflow", 0, 2)


@pytest.mark.parametrize("harness", ["builtin", "builtin-fenced"])
def test_replies_that_the_output_limit_cuts_are_not_scored_and_are_asked_for_again(tmp_path, harness):
    call = {"id": "1", "type": "function", "function": {"name": "bash", "arguments": '{"command": "ec'}}
    cut = says("```bash\necho cut", "length", tool_calls=[call])
    with pytest.raises(Outage, match="max_output_tokens"):
        attempt(tmp_path, in_turn(cut), harness)
    done, requests = attempt(tmp_path, in_turn(cut, cut, says("Hm."), says("DONE")), harness)
    assert (done.trial.ending.reason, outputs(done), len(requests)) == ("finished", [], 4)


def test_a_filtered_reply_is_not_scored(tmp_path):
    with pytest.raises(Outage, match="content_filter"):
        attempt(tmp_path, in_turn(says("I cannot", "content_filter")))
    assert not (tmp_path / "cell/private/trial").exists()


def test_a_draft_among_the_thoughts_is_not_run(tmp_path):
    reply = "Maybe\n```bash\necho draft\n```\nNo.\n</think>\n\n```bash\necho final\n```"
    done, _ = attempt(tmp_path, in_turn(says(reply), says("DONE")))
    assert outputs(done) == ["final\n\n[exit code 0]"]
    assert "echo draft" in done.trajectory.text()


def test_waiting_for_the_provider_is_not_the_agents_time(tmp_path):
    slow = Raw(body=says("```bash\necho 42\n```"), drip=1.5)
    done, _ = attempt(tmp_path, in_turn(slow, says("DONE")), agent_timeout=1.4)
    assert (done.trial.ending.reason, outputs(done)) == ("finished", ["42\n\n[exit code 0]"])


def test_a_run_that_counted_the_models_time_is_replayed_as_it_went(tmp_path):
    answers = in_turn(*(says(f"```bash\necho {number}\n```") for number in range(3)), says("DONE"))
    assert attempt(tmp_path, answers)[0].trial.ending.reason == "finished"
    calls = [json.loads(line) for line in (tmp_path / "cell/private/calls.jsonl").read_text().split("\n")[1:]]
    slow = "\n".join(json.dumps(call | {"seconds": 600}) for call in calls)
    write(tmp_path / "again", {"cell/private/calls.jsonl": slow})
    done, requests = attempt(tmp_path / "again", answers, agent_timeout=1000)
    assert (done.trial.ending.reason, done.trial.usage.calls, requests) == ("timeout", 2, [])


def test_an_outage_scores_nothing_and_leaves_the_steps_so_far(tmp_path):
    with pytest.raises(Outage):
        attempt(tmp_path, in_turn(says("```bash\necho first\n```"), Raw(500)))
    assert "first" in (tmp_path / "cell/private/trajectory/c0/r001.json").read_text()
    assert not (tmp_path / "cell/private/trial").exists()


def test_the_agent_can_neither_see_the_tests_nor_grade_itself(tmp_path):
    command = 'find .. -name checks.json -o -name solve.py; echo 1 > "$VERIFIER_LOGS/reward.json"'
    done, _ = attempt(tmp_path, in_turn(says(f"```bash\n{command}\n```"), says("DONE")))
    assert outputs(done) == ["[exit code 0]"]
    assert done.trial.verdict.reward == 0


def test_a_model_that_repeats_itself_up_to_the_limit_is_scored(tmp_path):
    done, requests = attempt(tmp_path, in_turn(says("Well. " + "I will open the file. " * 1500, "length")))
    assert (done.trial.ending.reason, done.trial.verdict.reward, len(requests)) == ("stuck", 0, 3)


def test_a_cut_reply_that_fills_the_context_is_not_scored_and_a_resume_draws_another(tmp_path):
    cut = says("".join(f"Row {number} is paid. " for number in range(1500)), "length", tokens=8192)

    def seeded(request):
        turns = len(request["messages"]) // 2
        if turns == 1:
            return says("```bash\nls\n```")
        return says("DONE") if request["seed"] != 7 else cut if turns == 2 else OVERFLOW

    with pytest.raises(Outage, match="max_output_tokens"):
        attempt(tmp_path, seeded)
    done, requests = attempt(tmp_path, seeded)
    assert (done.trial.ending.reason, len(requests)) == ("finished", 1)
