"""A user's own CLI, named by import path. It misbehaves in the ways that its task says."""

import os
import shutil

import pytest

from fedskill.errors import Outage
from fedskill.trial.agents.cli import GATEWAY, Cli, Launch, watch
from fedskill.trial.gateway.wires.chat import Chat
from tests.clis.driving import attempt
from tests.clis.streams import Turn, stream, streaming
from tests.provider import in_turn
from tests.support import need

pytestmark = pytest.mark.heavy

PROGRAM = """#!/usr/bin/env node
const body = JSON.stringify({ messages: [{ role: "user", content: "Hello" }], stream: true });
const url = process.env.URL + "/chat/completions";
const ask = () => fetch(url, { method: "POST", body }).then((r) => r.text());
const pause = (seconds) => new Promise((wake) => setTimeout(wake, seconds * 1000));
const done = () => console.log('{"done": true}');
eval(`(async () => { ${process.argv[2]} })()`);
"""


class Mine(Cli):
    program, package, version = "mine", "my-agent", "1.0.0"
    wire = Chat()

    def launch(self, instruction, spec):
        return Launch(arguments=[instruction], env={"URL": GATEWAY})

    def outcome(self, record):
        return record.get("done")


@pytest.fixture
def mine(tmp_path, monkeypatch):
    need(shutil.which("node"), "Node.js is not installed")
    package = tmp_path / "node_modules/my-agent"
    package.mkdir(parents=True)
    (package / "package.json").write_text('{"name": "my-agent", "version": "1.0.0"}')
    (package / "mine").write_text(PROGRAM)
    monkeypatch.setenv("PATH", f"{package}:{os.environ['PATH']}")
    monkeypatch.setattr(watch, "LINGER_SECONDS", 0.2)

    def run(script, hang=0, **changes):
        with streaming(in_turn(stream("chat", Turn("Hi."), hang=hang))) as server:
            return attempt(tmp_path, server, f"{__name__}:Mine", instruction=script, **changes).trial

    return run


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("await ask()", "finished"),
        ("await ask(); done(); await pause(9999)", "finished"),
        ("await ask(); process.exit(3)", "agent error"),
    ],
)
def test_a_scored_ending(mine, script, reason):
    trial = mine(script)
    assert (trial.ending.reason, trial.verdict.reward, trial.usage.calls) == (reason, 0, 1)


@pytest.mark.parametrize(
    ("script", "changes", "told"),
    [
        ("console.error('No licence.'); process.exit(1)", {}, "never called its model"),
        ("await pause(9999)", {"agent_timeout": 1}, "never called its model"),
        ("for (;;) await ask()", {}, "did not accept 12 answers"),
        ("await ask(); ask(); await pause(0.5); process.exit(1)", {"hang": 2}, "waited for the provider"),
    ],
)
def test_a_cli_that_does_not_work_is_no_zero(mine, tmp_path, script, changes, told):
    with pytest.raises(Outage, match=told):
        mine(script, **changes)
    last_words = (tmp_path / "cell/private/trajectory/c0/r001.json").read_text().rpartition('"system"')[2]
    assert ("No licence." in last_words) == ("licence" in script)
