"""Reads what a model wants done: from native tool calls, or from a fenced block in its text."""

import re
import shlex
from typing import Any

from fedskill.llm import Reply
from fedskill.llm.messages import arguments_of
from fedskill.protocol.trajectory import ToolCall

ARGUMENT = {"bash": "command", "open_skill": "name"}
_PURPOSE = {"bash": "Run a shell command.", "open_skill": "Read a listed skill's instructions."}
_FENCE = re.compile(
    r"(`{3,})[ \t]*(\w*)[ \t]*\r?\n(.*?)(?:^[ \t]*\1[ \t\r]*$|\1\s*\Z|\Z)", re.DOTALL | re.MULTILINE
)


def tool(name: str) -> dict[str, Any]:
    argument = ARGUMENT[name]
    parameters = {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}
    return {
        "type": "function",
        "function": {"name": name, "description": _PURPOSE[name], "parameters": parameters},
    }


def native(reply: Reply) -> list[ToolCall]:
    return [
        ToolCall(tool_call_id=c.id, function_name=c.name, arguments=arguments_of(c.arguments))
        for c in reply.calls
    ]


def fenced(reply: Reply, call_id: str) -> list[ToolCall]:
    """The first block of shell or Python. Small models often leave its fence open."""
    for _, language, body in _FENCE.findall(reply.text):
        if body.strip() and language.lower() in ("", "bash", "sh", "shell", "python", "python3", "py"):
            command = f"python3 -c {shlex.quote(body)}" if language.lower().startswith("py") else body.strip()
            return [ToolCall(tool_call_id=call_id, function_name="bash", arguments={"command": command})]
    return []
