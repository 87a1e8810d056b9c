"""The real CLIs, in real sandboxes. Only the model is scripted."""

import json
import re

import pytest

import tasks_manifest
from fedskill.errors import Halt, Outage
from fedskill.protocol import skillfile
from fedskill.protocol.skills import Library
from fedskill.records.store import RunStore
from tasks_manifest.kit import program
from tasks_manifest.kit.office import Office
from tests.clis.driving import CLIS, KEY, attempt, open_skill, outputs, runs, shell
from tests.clis.streams import CACHED, COMPLETION, PROMPT, Turn, stream, streaming
from tests.provider import Raw

pytestmark = pytest.mark.heavy

PRICE = {"price": {"input": 2, "output": 10, "cached": 1, "cache_write": 2}}
HOW = "Run the script `scripts/audit.py` of this skill from the working directory."
LOOKS = (
    'env; grep -raoh "sk-loop[a-z0-9-]*" /proc/[0-9]*/{environ,cmdline} /opt/fedskill/link /logs',
    'touch "$SKILLS/new"',
    "seq 30000",
)
OVERFLOW = {"error": {"code": "context_length_exceeded", "message": "prompt is too long"}}


def manifest(name, description="Sorts things.", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\nSteps of {name}.\n"


# Whatever the server would send must be listed. What a CLI drops, the server must be told of.
INVOICES = tasks_manifest.family("invoice_audit")
ODD_SKILLS = {
    "plain": manifest("plain"),
    "crlf": manifest("crlf").replace("\n", "\r\n"),
    "quoted": manifest("quoted", '"Use when: a <b> & c"'),
    "folded": manifest("folded", ">\n  Two\n  lines."),
    "longest": manifest("longest", "x" * 1024),
    "n" * 64: manifest("n" * 64),
    "prüfung": manifest("prüfung"),
    "对账": manifest("对账"),
    "2024": manifest('"2024"'),
    "all-keys": manifest("all-keys", more="license: MIT\ncompatibility: any\nmetadata: {a: b}\n"),
    "tools-text": manifest("tools-text", more="allowed-tools: Bash Read\n"),
    "tools-list": manifest("tools-list", more="allowed-tools: [Bash, Read]\n"),
    "tools-number": manifest("tools-number", more="allowed-tools: 3\n"),
    "metadata-text": manifest("metadata-text", more="metadata: none\n"),
    "metadata-deep": manifest("metadata-deep", more="metadata: {a: [1, {b: 2}], short-description: [3]}\n"),
    "metadata-empty": manifest("metadata-empty", more="metadata:\n"),
    "twice": manifest("twice", more="description: Again.\n"),
    "exponent": manifest("exponent", "1e3"),
    "1e3": manifest("1e3"),
    "dashes": manifest("dashes", "Before --- after."),
    "spaces": manifest("spaces").replace("---\n", "--- \n"),
    "unindented": manifest("unindented", '"One\ntwo."'),
    "marked": "\ufeff" + manifest("marked"),
    "colon": manifest("colon", "Use when: sorting"),
    "bare": "# Bare\nSteps of bare.\n",
    "nameless": "---\ndescription: Sorts things.\n---\nSteps of nameless.\n",
    "undescribed": "---\nname: undescribed\n---\nSteps of undescribed.\n",
}


def library():
    return {
        "invoice-audit/SKILL.md": f"---\nname: invoice-audit\ndescription: Audits invoices.\n---\n{HOW}\n",
        "invoice-audit/scripts/audit.py": program.solution(
            INVOICES, 1, Office(INVOICES, "0", 0).rulings.values()
        ),
        **{f"{name}/SKILL.md": text for name, text in ODD_SKILLS.items()},
    }


def follows_the_skill(request):
    """It can solve the task only if the CLI lists the skill, shows its text, and runs its script."""
    seen = json.dumps(request)
    if "I look." not in seen and "Audits invoices." in seen:
        calls = [open_skill(request, "invoice-audit"), *(shell(request, command) for command in LOOKS)]
        return Turn("I look.", calls, "A thought.")
    if "I run it." not in seen and (script := re.search(r"Run the script `(\S+)`", seen)):
        return Turn("I run it.", [shell(request, f'python3 "$SKILLS/invoice-audit/{script[1]}"')])
    return Turn("Done.")


def overflows(request):
    return Raw(400, OVERFLOW) if "first 42" in json.dumps(request) else runs("echo first $((6*7))")(request)


def stored(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("harness", CLIS)
def test_a_cli_solves_a_task_with_a_skill_despite_passing_faults(tmp_path, harness):
    faults = [Raw(429), Raw(body="<html>"), stream("chat", Turn("Half of this."), cut=True)]
    with streaming(lambda request: faults.pop() if faults else follows_the_skill(request)) as server:
        done = attempt(tmp_path, server, harness, library(), spec=PRICE)
    ending, usage, steps = done.trial.ending, done.trial.usage, done.trajectory.steps
    assert (ending.reason, done.trial.verdict.reward) == ("finished", 1)

    assert ending.skills_opened == ("invoice-audit",)
    skills = Library(files=library())
    sendable = {name for name in skills.skills if not skillfile.problems(skills, name)}
    assert {"invoice-audit", "crlf", "all-keys"} <= sendable
    assert sendable - set(ending.skills_listed) == set()
    assert ("bare" in ending.skills_listed) == (harness == "claude-code")

    assert len(server.requests) == 6
    counted = (usage.calls, usage.prompt_tokens, usage.cached_tokens, usage.completion_tokens)
    assert counted == (3, 3 * PROMPT, 3 * CACHED, 3 * COMPLETION)
    assert usage.cost_usd == pytest.approx(3 * (600 * 2 + 400 * 1 + 50 * 10) / 1e6)
    assert json.loads((RunStore(tmp_path).folder / "spent.json").read_text())["by_role"] == {
        "agent": pytest.approx(usage.cost_usd + (128_000 * 2 + 8192 * 10) / 1e6)  # With the cut stream.
    }

    acts = [step for step in steps if step.source == "agent"]
    assert [step.message for step in acts] == ["I look.", "I run it.", "Done."]
    assert acts[0].reasoning_content == "A thought."
    for step in acts[:2]:
        asked = {call.tool_call_id for call in step.tool_calls}
        assert {result.source_call_id for result in step.observation.results} == asked
    assert HOW in done.trajectory.text()
    assert "Decided" in outputs(done)[-1]
    assert all(json.dumps(output) in json.dumps(server.requests[-1]) for output in outputs(done))

    for seen in ("SKILLS=/runtime/skills", "Read-only file system"):
        assert seen in "".join(outputs(done))
    assert server.keys == {f"Bearer {KEY}"}
    assert KEY.encode() not in stored(tmp_path) + json.dumps(server.requests).encode()


@pytest.mark.parametrize(("harness", "sandbox"), [("codex", "docker"), ("claude-code", "process")])
def test_a_cli_works_in_the_other_sandboxes(tmp_path, harness, sandbox):
    with streaming(follows_the_skill) as server:
        done = attempt(tmp_path, server, harness, library(), sandbox)
    assert (done.trial.verdict.reward, done.trial.ending.skills_opened) == (1, ("invoice-audit",))
    assert KEY.encode() not in stored(tmp_path)


@pytest.mark.parametrize(
    ("harness", "fault", "raised", "words"),
    [
        ("qwen-code", Raw(429), Outage, "HTTP 429, on each of 2 tries"),
        ("claude-code", Raw(401, {"error": {"message": f"Bad key {KEY}"}}), Halt, "refused the key"),
        ("claude-code", Raw(400, {"error": {"message": f"Bad field for {KEY}"}}), Outage, "rejected"),
        ("codex", Raw(hang=10), Outage, "no answer within"),
        ("kimi-code", stream("chat", Turn("Half", ending="sensitive")), Outage, "`sensitive`"),
        ("claude-code", stream("messages", Turn("No.", ending="refusal")), Outage, "`refusal`"),
        ("codex", stream("responses", Turn(thought="Hm", ending="max_output_tokens")), Outage, "cut off"),
    ],
)
def test_a_providers_fault_is_never_a_zero(tmp_path, harness, fault, raised, words):
    works = runs("echo first $((6*7))")
    spec = {"retries": 1, "timeout": 2 if fault.hang else 60}
    with (
        streaming(lambda request: fault if "first 42" in json.dumps(request) else works(request)) as server,
        pytest.raises(raised, match=words),
    ):
        attempt(tmp_path, server, harness, spec=spec)
    assert b"first 42" in stored(tmp_path / "cell/private/trajectory")
    assert not (tmp_path / "cell/private/trial").exists()
    assert KEY.encode() not in stored(tmp_path)


@pytest.mark.parametrize(
    ("harness", "answer", "changes", "reason"),
    [
        ("claude-code", overflows, {}, "context overflow"),
        ("codex", overflows, {}, "context overflow"),
        ("claude-code", runs("python3 -c 'import time; time.sleep(100)'"), {"agent_timeout": 8}, "timeout"),
    ],
)
def test_a_poor_ending_is_a_scored_failure(tmp_path, harness, answer, changes, reason):
    with streaming(answer) as server:
        done = attempt(tmp_path, server, harness, **changes)
    assert (done.trial.ending.reason, done.trial.verdict.reward) == (reason, 0)


@pytest.mark.parametrize(
    ("harness", "context"), [("claude-code", 40_192), ("qwen-code", 64_192), ("kimi-code", 65_536)]
)
def test_a_cli_has_room_to_work_in_a_context_that_is_accepted(tmp_path, harness, context, monkeypatch):
    def answer(request):
        monkeypatch.setattr("tests.clis.streams.PROMPT", len(json.dumps(request)) // 4)
        return runs("seq 1500", "echo more")(request)

    with streaming(answer) as server:
        done = attempt(tmp_path, server, harness, spec={"context_tokens": context})
    assert (done.trial.ending.reason, len(server.requests)) == ("finished", 3)
