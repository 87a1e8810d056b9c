"""What is made of a CLI's conversation, and what is said where a CLI cannot run."""

import json

import pytest

from fedskill.config.rosters import ModelSpec
from fedskill.errors import BadInput
from fedskill.llm import Call, Reply
from fedskill.protocol import skillfile
from fedskill.protocol.skills import Library
from fedskill.trial import agents
from fedskill.trial.agents.cli import skills
from fedskill.trial.agents.cli.transcript import Transcript
from fedskill.trial.gateway.wires.base import Input

OPENING = [Input("system", "Skills:\n- pay: Pays.\n- pay-more: Pays more."), Input("user", "The task.")]
ACTED = Input("assistant", "")
LIBRARY = Library(
    files={
        f"{name}/SKILL.md": f"---\nname: {name}\ndescription: D.\n---\nHow to {name}, at length.\n"
        for name in ("pay", "pay-more", "unlisted")
    }
)


def calling(id, name="Bash", **arguments):
    return Reply(text=id, calls=(Call(id=id, name=name, arguments=json.dumps(arguments)),))


def transcribed(*exchanges):
    """Each is a request's inputs, or a reply."""
    steps = []
    transcript = Transcript(steps.append)
    for exchange in exchanges:
        (transcript.answered if isinstance(exchange, Reply) else transcript.asked)(exchange)
    transcript.close()
    return transcript, [[text for tag, text in step.parts() if text and tag != "call"] for step in steps]


def test_each_output_is_logged_once_and_whole():
    long = Input("tool", "x" * 500_000, "a")
    second = [*OPENING, ACTED, long, Input("user", "A skill's text.")]
    third = [*second, ACTED, long]
    _, steps = transcribed(OPENING, calling("a"), second, second, calling("a"), third, calling("last"))
    assert steps == [["a", long.text], ["A skill's text."], ["a", long.text], ["last"]]


def test_a_subagents_work_is_logged_without_its_system_prompt():
    inner = [Input("system", "You are a subagent."), Input("user", "A part.")]
    _, steps = transcribed(
        *(OPENING, calling("outer")),
        *(inner, calling("inner"), [*inner, ACTED, Input("tool", "Data.", "inner")], Reply(text="Found.")),
        [*OPENING, ACTED, Input("tool", "Its report.", "outer")],
    )
    assert steps == [["A part."], ["inner", "Data."], ["Found."], ["outer", "Its report."]]


def test_an_output_is_kept_though_the_cli_changed_its_id():
    _, steps = transcribed(
        OPENING, calling("f.Bash:0"), [*OPENING, ACTED, Input("tool", "Data.", "f_Bash_0")]
    )
    assert steps == [["f.Bash:0", "Data."]]


@pytest.mark.parametrize(
    ("reply", "output", "opened"),
    [
        (calling("a", "Skill", skill="pay"), "Loaded.", ("pay",)),
        (calling("a", "Skill", skill="unlisted"), "There is no such skill.", ()),
        (calling("a", command='python3 "$SKILLS"/pay-more/scripts/run.py'), "Ran.", ("pay-more",)),
        (calling("a", "Read", path="/runtime/skills/unlisted/SKILL.md"), "1\t---", ("unlisted",)),
        (calling("a", command="cat $(find / -name SKILL.md | head -1)"), "How to pay, at length.", ("pay",)),
        (calling("a", command="ls -R $SKILLS /app/pay/data"), "pay/SKILL.md pay-more/SKILL.md", ()),
    ],
)
def test_which_skills_were_listed_and_opened(reply, output, opened):
    transcript, _ = transcribed(OPENING, reply, [*OPENING, ACTED, Input("tool", output, "a")])
    listed = skills.listed(LIBRARY, transcript, agents.agent("claude-code").listing)
    assert listed == ("pay", "pay-more")
    assert skills.opened(LIBRARY, transcript, listed) == opened


@pytest.mark.parametrize(
    ("front", "told"),
    [
        ("---\nname: a\ndescription: One.\ndescription: Two.\n---\n", "each key once"),
        ("---\nname: a\ndescription: 1e3\n---\n", "`description`"),
        ("--- \nname: a\ndescription: One.\n---\n", "Qwen Code"),
        ("---\nname: a\ndescription: One.\nmetadata: none\n---\n", "Codex"),
        ("---\nname: a\ndescription: " + "[" * 5000 + "\n---\n", "not valid YAML"),
    ],
    ids=["repeated", "number", "spaces", "metadata", "deep"],
)
def test_a_skill_that_one_cli_would_drop_is_not_fit_to_send(front, told):
    (problem,) = skillfile.problems(Library(files={"a/SKILL.md": f"{front}Steps.\n--- \nMore.\n"}), "a")
    assert told in problem


def executable(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.mark.parametrize(
    ("node", "told"),
    [
        (None, "Node.js 22.19 or newer on PATH, which has none"),
        ("v20.20.2", "which has v20.20.2"),
        ("v22.19.0", "npm install -g @moonshot-ai/kimi-code@2.1.0"),
    ],
)
def test_what_to_install_is_said_and_a_namesake_is_not_taken(tmp_path, monkeypatch, node, told):
    namesake = tmp_path / "node_modules/kimi-code"
    executable(namesake / "kimi", "")
    executable(tmp_path / "bin/ldd", "")
    (namesake / "package.json").write_text('{"name": "kimi-code", "version": "1.0.0"}')
    if node:
        executable(tmp_path / "bin/node", f"echo {node}")
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{namesake}")
    with pytest.raises(BadInput, match=told):
        agents.require("kimi-code")


@pytest.mark.parametrize(
    ("harness", "spec", "told"),
    [
        ("claude-code", {"model": "openai/m", "api_base": "http://127.0.0.1:1/v1"}, "needs `anthropic_base`"),
        ("fedskill.trial.agents.cli.codex:Codex", {"model": "ollama/m"}, "needs `api_base`"),
        ("qwen-code", {"model": "simulated/lister"}, "needs a real model"),
    ],
)
def test_a_model_that_a_cli_cannot_reach_is_refused_beforehand(harness, spec, told):
    with pytest.raises(BadInput, match=told):
        agents.require(harness, ModelSpec(**spec))
