"""An agent's log as a conversation: what the agent wrote, what it was given, and in answer to which call."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from privacy.lexicon import vocabulary
from privacy.readers import records

_CALLS = vocabulary("arguments input args command")
_IDS = vocabulary("id call_id tool_call_id toolCallId tool_use_id source_call_id")
_AGENT = vocabulary("""
    assistant agent agent_message agent_reasoning reasoning content.part result task_complete todo_list
""")
_JSON = re.compile(r'[{\[][\s{]*"')
_SHOWN_OF_A_CALL = 2000


class Said(NamedTuple):
    text: str
    own: bool
    """Whether the agent wrote it."""
    call: str
    """The call that it answers."""


def _nodes(node: Any) -> Iterator[Any]:
    yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _nodes(child)


def _strings(node: Any) -> Iterator[str]:
    for one in _nodes(node):
        if isinstance(one, str):
            inner = _embedded(one)
            yield from _strings(inner) if inner else (one,)


def _embedded(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text, strict=False) if _JSON.match(text) else None
    return None


def _ids(node: dict[str, Any]) -> list[str]:
    return [value for key, value in node.items() if key in _IDS and isinstance(value, str)]


class _Conversation:
    def __init__(self) -> None:
        self._calls: dict[str, str] = {}

    def _answered(self, node: dict[str, Any]) -> str:
        return "\n".join(filter(None, map(self._calls.get, _ids(node))))

    def record(self, record: Any) -> Iterator[Said]:
        """A result that names no call is taken to answer every call that its record makes or names."""
        calls = []
        for node in (node for node in _nodes(record) if isinstance(node, dict)):
            if call := "\n".join(text for key in node if key in _CALLS for text in _strings(node[key])):
                self._calls.update(dict.fromkeys(_ids(node), call[:_SHOWN_OF_A_CALL]))
            calls.append(call[:_SHOWN_OF_A_CALL] or self._answered(node))
        yield from self._said(record, False, "\n".join(filter(None, calls)))

    def _said(self, node: Any, own: bool, call: str) -> Iterator[Said]:
        if isinstance(node, list):
            for item in node:
                yield from self._said(item, own, call)
        elif isinstance(node, dict):
            own = own or any(str(node.get(key)) in _AGENT for key in ("role", "source", "type"))
            call = self._answered(node) or call
            for key, value in node.items():
                if key in _CALLS:
                    yield from (Said(text, True, "") for text in _strings(value))
                elif key not in records.LOG_BOOKKEEPING:
                    yield from self._said(value, own and key != "observation", call)
        else:
            yield from (Said(text, own, "" if own else call) for text in _strings(node))


def _records(text: str) -> list[Any]:
    """Lines that are not JSON, such as a CLI's warnings, stay as they are."""
    if records.looks_like_log(text) and "\n" in text.strip():
        return [_embedded(line) or line for line in text.split("\n")]
    root = _embedded(text.strip())
    if isinstance(root, list):
        return root if any(map(records.is_log, root[:3])) else []
    if not records.is_log(root):
        return []
    return [*root.pop("steps"), root] if isinstance(root.get("steps"), list) else [root]


def conversation(text: str) -> list[Said]:
    """Empty for any other text."""
    heard = _Conversation()
    try:
        return [said for record in _records(text) for said in heard.record(record)]
    except RecursionError:
        return []
