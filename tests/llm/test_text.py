"""Whatever a model writes can be stored, run and sent back."""

import json
import re
from random import Random

import pytest

from fedskill.common.base import Frozen
from fedskill.llm.structured import parse
from fedskill.protocol.trajectory import Trajectory
from tests.client.test_agent import attempt
from tests.clis.streams import Turn, stream
from tests.clis.test_gateway import each_protocol, gateway
from tests.provider import in_turn, says

BITS = ["\ud83d", "\udcca", "\udce9", "\0", "\x1b", "\u2028", "\uffff", "é", "📊", "\\ud83d", "\\u0000", " a"]
ARGUMENTS = ['{"command": ' + "[" * depth + "]" * depth + "}" for depth in (300, 5000)]
ARGUMENTS += ['{"command": NaN}', '{"command": ' + "9" * 5000 + "}", "", "null"]


def odd(draws):
    return "".join(draws.choices(BITS, k=draws.randint(1, 6)))


def unsafe(value):
    return re.findall(r"[\ud800-\udfff]|(?<!\\)\\u0000", json.dumps(value, ensure_ascii=False))


@pytest.mark.parametrize("harness", ["builtin", "builtin-fenced"])
def test_no_reply_stops_an_attempt_or_its_resume(tmp_path, harness):
    draws = Random(0)

    def reply(number):
        written = [f'{{"command": "echo {odd(draws)}"}}', f'{{"{odd(draws)}": 1}}', ARGUMENTS[number % 6]]
        calls = [
            {"id": odd(draws), "type": "function", "function": {"name": name, "arguments": arguments}}
            for name, arguments in zip(["bash", odd(draws), "bash"], written, strict=True)
        ]
        return says(
            f"```bash\necho {number} {odd(draws)}\n```", reasoning_content=odd(draws), tool_calls=calls
        )

    done, requests = attempt(tmp_path, in_turn(*map(reply, range(12)), says("DONE")), harness)
    assert (done.trial.ending.reason, len(requests)) == ("finished", 13)
    assert Trajectory.model_validate_json(done.trajectory.model_dump_json()) == done.trajectory
    assert unsafe([message for message in requests[-1]["messages"] if message["role"] == "assistant"]) == []
    again, requests = attempt(tmp_path, in_turn(says("Other")), harness)
    assert (again.trajectory, requests) == (done.trajectory, [])


@each_protocol
def test_no_half_character_passes_the_gateway(tmp_path, protocol):
    draws = Random(0)
    turns = [Turn(odd(draws), [(odd(draws), {"a": odd(draws)})], odd(draws)) for _ in range(10)]
    with gateway(tmp_path, in_turn(*(stream(protocol, turn) for turn in turns)), protocol) as g:
        for _ in turns:
            field = "input" if protocol == "responses" else "messages"
            request = json.dumps({field: [{"role": "user", "content": odd(draws)}], "stream": True})
            told = g.cli.post(f"http://gateway{g.wire.path}", content=request).text
            assert unsafe([json.loads(data) for data in re.findall(r"^data: (\{.*)", told, re.M)]) == []
    assert sum(step.source == "agent" for step in g.steps) == len(turns)
    assert unsafe([g.server.requests, [json.loads(step.model_dump_json()) for step in g.steps]]) == []


class Note(Frozen):
    text: str


def test_escapes_in_a_json_answer_are_made_safe_and_whole_characters_are_kept():
    assert parse(r'{"text": "\ud83d\udcca \udce9 \u0000 é"}', Note).text == "📊 \ufffd \ufffd é"
