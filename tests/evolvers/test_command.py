import json

import pytest

from fedskill.cli import main
from fedskill.client.folders import read_library
from fedskill.errors import BadInput
from fedskill.evolving.installing import HOMES
from tests.evolvers.stage import COEVOSKILLS, RIGHT, change, library
from tests.sandboxes.machines import write

SKILL = "---\nname: totals\ndescription: Adds up.\n---\nAdd.\n"


@pytest.fixture
def evolve(stage, monkeypatch, capsys):
    monkeypatch.chdir(stage.folder)
    monkeypatch.setenv("HOME", str(stage.folder / "home"))
    for _, variable in HOMES.values():
        monkeypatch.delenv(variable, raising=False)

    def run(*words):
        model = ["--model=openai/stand-in", f"--api-base={stage.server.url}", "--sandbox=process"]
        code = main(["evolve", *model, *words])
        return code, "".join(capsys.readouterr())

    return run


def patch(text):
    return [{"changes": [change(text)]}]


def trial_folder(folder, task="2-february", reward=0, **result):
    call = {"tool_call_id": "1", "function_name": "bash", "arguments": {"command": "cat ledger.csv"}}
    seen = [{"type": "text", "text": "customer,amount\nMarta Okafor,42220"}, {"type": "image", "source": {}}]
    steps = [
        {"step_id": 1, "source": "user", "message": "Add up the ledger.", "timestamp": "2026-01-01T00:00:00"},
        {
            "source": "agent",
            "message": "",
            "tool_calls": [call],
            "observation": {"results": [{"content": seen}]},
        },
    ]
    result |= {"task_name": task, "agent_info": {}, "verifier_result": {"rewards": {"reward": reward}}}
    files = {
        "agent/trajectory.json": "\ufeff" + json.dumps({"schema_version": "ATIF-v1.8", "steps": steps}),
        "result.json": json.dumps(result),
        "verifier/test-stdout.txt": "Refunds were counted.",
    }
    return write(folder, files)


def test_skills_are_learned_from_tasks_and_installed_for_each_agent(stage, evolve):
    stage.script(SkillPatch=patch(RIGHT))
    code, output = evolve("--tasks=tasks", "--rounds=2", *(f"--install={agent}" for agent in HOMES))
    assert code == 0, output
    assert "1/2: reward 0" in output and "2/2: reward 1" in output
    homes = [".claude", ".agents", ".qwen", ".kimi-code", ".openclaw", ".hermes"]
    for folder in [stage.folder, *(stage.folder / "home" / home for home in homes)]:
        assert read_library(folder / "skills") == library(RIGHT)


def test_nothing_is_overwritten_unasked_and_what_is_replaced_is_kept(stage, evolve):
    stage.script(SkillPatch=patch(RIGHT))
    mine = write(stage.folder / "home/.qwen/skills/totals", {"SKILL.md": SKILL, ".notes": "Mine."})
    words = ("--tasks=tasks", "--rounds=1", "--install=claude", "--install=qwen")
    code, output = evolve(*words)
    assert code == 2 and "--overwrite" in output
    assert (mine / "SKILL.md").read_text() == SKILL and not (stage.folder / "home/.claude").exists()
    stage.server.requests.clear()
    assert evolve(*words, "--overwrite")[0] == 0
    assert read_library(mine) == library(RIGHT) and not stage.server.requests
    assert [path.read_text() for path in (stage.folder / "reports").rglob(".notes")] == ["Mine."]
    assert evolve(*words)[0] == 0


def test_a_skill_that_leaks_is_not_installed_until_it_is_redacted(stage, evolve):
    stage.script(SkillPatch=patch("Ask Marta Okafor about refunds."))
    trial_folder(stage.folder / "job/a__1")
    code, output = evolve("--trajectories=job", "--install=claude")
    assert code == 1 and "SKILL.md:5: person" in output and "Okafor" not in output
    assert not (stage.folder / "home").exists()
    assert "Refunds were counted." in stage.asked("SkillPatch")[0]
    assert evolve("--trajectories=job", "--install=claude", "--redact", "--overwrite")[0] == 0
    assert "Ask [PERSON] about" in (stage.folder / "home/.claude/skills/totals/SKILL.md").read_text()


def test_a_skill_that_redaction_renames_does_not_stay_behind(stage, evolve):
    stage.script(SkillPatch=[{"changes": [change(RIGHT) | {"skill": "pay-marta-okafor"}]}])
    trial_folder(stage.folder / "job/a__1")
    assert evolve("--trajectories=job")[0] == 1
    code, output = evolve("--trajectories=job", "--redact")
    assert code == 2 and "add --overwrite" in output
    assert evolve("--trajectories=job", "--redact", "--overwrite")[0] == 0
    assert [path.name for path in (stage.folder / "skills").iterdir()] == ["pay-person1"]


def test_a_trajectory_stands_for_the_first_attempt_at_its_task(stage, evolve):
    stage.script(**COEVOSKILLS)
    trial_folder(stage.folder / "job/a__1")
    code, output = evolve("--trajectories=job", "--evolver=coevoskills")
    assert code == 2 and "give them with --tasks" in output
    stage.server.requests.clear()
    code, output = evolve("--trajectories=job", "--evolver=coevoskills", "--tasks=tasks")
    assert code == 0 and "1/1: reward 0, 1 rollout(s), 1 file(s) changed" in output
    assert sum("total amount" in request for request in stage.asked("agent")) == 2


def test_unusable_trajectories_are_named_and_the_others_are_used(stage, evolve):
    stage.script(SkillPatch=patch(RIGHT))
    trial_folder(stage.folder / "job/a__1", exception_info={"exception_type": "RateLimitError"})
    write(stage.folder / "job/b__1", {"agent/trajectory.json": "{"})
    (trial_folder(stage.folder / "job/c__1") / "result.json").unlink()
    code, output = evolve("--trajectories=job")
    assert code == 2 and "a__1/agent/trajectory.json: its trial is unscored" in output
    assert "b__1/agent/trajectory.json: Invalid JSON" in output and "1/1: reward unknown" in output
    assert read_library(stage.folder / "skills") == library(RIGHT)


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ([], "give --tasks"),
        (["--trajectories=nowhere"], "does not exist"),
        (["--trajectories=tasks"], "holds no trajectory.json"),
        (["--trajectories=job", "--tasks=tasks"], "0 of the chosen tasks are named 'other'"),
        (["--tasks=tasks", "--public=nowhere"], "does not exist"),
        (["--tasks=tasks", "--out=tasks/1-january/task.toml"], "not a folder"),
    ],
)
def test_bad_input_is_refused_before_any_model_is_called(stage, evolve, words, told):
    trial_folder(stage.folder / "job/a__1", task="other")
    code, output = evolve(*words)
    assert (code, stage.server.requests) == (2, []) and told in output


def test_skill_folders_as_people_save_them_read_like_clean_ones(tmp_path):
    files = {
        "totals/skill.md": "\ufeff" + SKILL.replace("\n", "\r\n"),
        "totals/.DS_Store": b"\xff",
        "totals/__pycache__/a.pyc": b"\xff",
        ".git/HEAD": "x",
        "README.md": "Mine.",
    }
    write(tmp_path, files)
    assert (
        read_library(tmp_path).files == read_library(tmp_path / "totals").files == {"totals/SKILL.md": SKILL}
    )


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({}, "holds no skill"),
        ({"group/totals/SKILL.md": SKILL}, "group has no SKILL.md"),
        ({"a/SKILL.md": "# No front matter"}, "SKILL.md: it does not start with front matter"),
        ({"a/SKILL.md": "---\nname: a\n---\nText."}, "no `description`"),
        ({"a/SKILL.md": SKILL, "a/logo.png": b"\x89PNG"}, "logo.png is not UTF-8 text"),
        ({"a/SKILL.md": SKILL, "a/big.txt": "x" * 10_000_000}, "larger than"),
    ],
    ids=range(6),
)
def test_skill_folders_that_no_agent_could_use_are_refused(tmp_path, files, told):
    with pytest.raises(BadInput, match=told):
        read_library(write(tmp_path, files))
