"""Reads the session files and the printed logs of Claude Code, Codex, Qwen Code and Kimi Code as steps."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from fedskill.protocol.trajectory import Observation, Result, Step, ToolCall

Piece = Step | Result
"""A step that holds one message, thought or call, or the output of a call."""

_SOURCES = {"user": "user", "assistant": "agent", "model": "agent", "system": "system", "developer": "system"}
_PUT_IN_BY_THE_CLI = (
    *("<system-reminder>", "<environment_context>", "<user_instructions>", "# AGENTS.md instructions"),
    *("<local-command-", "<command-name>"),
)


def steps(lines: Iterable[str]) -> list[Step]:
    """Passes over what is no record: a CLI's warnings, or the last line of a session that still runs."""
    found: list[Step] = []
    for piece in (piece for line in lines for piece in _of_line(line)):
        last = found[-1] if found and found[-1].source == "agent" else None
        if isinstance(piece, Result):
            if last is None:
                found.append(last := Step(source="agent", message=""))
            results = (*(last.observation.results if last.observation else ()), piece)
            found[-1] = last.model_copy(update={"observation": Observation(results=results)})
        elif last and piece.source == "agent" and not last.observation:
            found[-1] = _joined(last, piece)  # One reply spans several lines.
        else:
            found.append(piece)
    return [step.model_copy(update={"step_id": number}) for number, step in enumerate(found, 1)]


def _of_line(line: str) -> list[Piece]:
    with suppress(ValueError, TypeError, AttributeError, LookupError, RecursionError):
        return list(_of_record(json.loads(line)))
    return []


def _of_record(record: dict[str, Any]) -> Iterator[Piece]:
    match record:
        case {"type": "api-request-blob"}:
            pass  # Claude Code's second copy of a message.
        case {"type": "response_item", "payload": {"role": role, "content": content}}:
            yield from _of_message(role, content)
        case {"type": "response_item", "payload": part} | {"type": "item.completed", "item": part}:
            yield from _of_part("agent", part)
        case {"type": "context.append_loop_event", "event": event}:
            yield from _of_part("agent", event.get("part", event))
        case {"message": {"role": _} as message} | ({"role": _} as message):
            yield from _of_turn(dict(message), bool(record.get("isMeta")))


def _of_turn(message: dict[str, Any], is_inserted: bool) -> Iterator[Piece]:
    if message["role"] == "tool":
        yield _result(message.get("tool_call_id") or message.get("toolCallId"), message["content"])
        return
    content = message.get("content") or message.get("parts") or []
    yield from _of_message("system" if is_inserted else message["role"], content)
    for call in message.get("tool_calls") or message.get("toolCalls") or ():
        function = call.get("function", call)
        yield _call(call.get("id"), function["name"], function.get("arguments"))


def _of_message(role: str, content: str | list[Any]) -> Iterator[Piece]:
    for part in [{"text": content}] if isinstance(content, str) else content:
        yield from _of_part(_SOURCES[role], part)


def _of_part(source: Any, part: dict[str, Any]) -> Iterator[Piece]:
    match part:
        case {"type": "thinking", "thinking": thought} | {"type": "think", "think": thought}:
            yield _thought(thought)
        case {"thought": True, "text": thought} | {"type": "reasoning", "text": thought}:
            yield _thought(thought)
        case {"type": "reasoning", "summary": thought}:
            yield _thought(thought)
        case {"type": "tool_use", "id": id, "name": name, "input": arguments}:
            yield _call(id, name, arguments)
        case {"type": "function_call" | "custom_tool_call", "call_id": id, "name": name}:
            yield _call(id, name, part.get("arguments") or part.get("input"))
        case {"type": "local_shell_call" | "web_search_call" as name, "action": arguments}:
            yield _call(part.get("call_id"), name, arguments)
        case {"type": "tool.call", "name": name}:
            yield _call(part.get("toolCallId"), name, part.get("args"))
        case {"functionCall": call}:
            yield _call(call.get("id"), call["name"], call.get("args"))
        case {"type": "tool_result", "tool_use_id": id}:
            yield _result(id, part.get("content"))
        case {"type": "function_call_output" | "custom_tool_call_output", "call_id": id, "output": output}:
            yield _result(id, output)
        case {"type": "tool.result", "result": output}:
            yield _result(part.get("toolCallId"), output)
        case {"functionResponse": answer}:
            yield _result(answer.get("id"), answer.get("response"))
        case {"type": "command_execution", "id": id, "command": command}:
            yield _call(id, "shell", command)
            yield _result(id, part.get("aggregated_output"))
        case {"type": "file_change", "id": id, "changes": changes}:
            yield _call(id, "file_change", changes)
        case {"text": str(text)} if text.strip():
            is_inserted = source == "user" and text.lstrip().startswith(_PUT_IN_BY_THE_CLI)
            yield Step(source="system" if is_inserted else source, message=text)


def _thought(thought: Any) -> Step:
    return Step(source="agent", message="", reasoning_content=_text(thought) or None)


def _call(id: str | None, name: str, arguments: Any) -> Step:
    if isinstance(arguments, str):
        with suppress(ValueError):
            arguments = json.loads(arguments)
    fields = arguments if isinstance(arguments, dict) else {"input": arguments or ""}
    call = ToolCall(tool_call_id=id or "", function_name=name, arguments=fields)
    return Step(source="agent", message="", tool_calls=(call,))


def _result(id: str | None, output: Any) -> Result:
    return Result(source_call_id=id, content=_text(output))


def _text(value: Any) -> str:
    """Images and sounds are left out."""
    match value:
        case str() | None:
            return value or ""
        case list():
            return "\n".join(map(_text, value))
        case {"text": inner} | {"output": inner} | {"error": inner}:
            return _text(inner)
        case {"type": kind}:
            return f"[{kind}]"
    return json.dumps(value, ensure_ascii=False)


def _joined(first: Step, second: Step) -> Step:
    return Step(
        source="agent",
        message="\n".join(filter(None, (first.message, second.message))),
        reasoning_content="\n".join(filter(None, (first.reasoning_content, second.reasoning_content)))
        or None,
        tool_calls=(*(first.tool_calls or ()), *(second.tool_calls or ())) or None,
    )
