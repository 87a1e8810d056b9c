"""Asks a model for a JSON object, and tells it what was wrong until the object is usable."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from fedskill.common.base import clip
from fedskill.errors import ContextOverflow
from fedskill.llm.messages import Message, safe
from fedskill.llm.model import Model
from fedskill.llm.reading import apart

Form = TypeVar("Form", bound=BaseModel)
Value = TypeVar("Value")

_SMALLEST_ROOM = 1500


class Rejected(Exception):
    """Raised by `accept`. Its message goes back to the model as the next turn."""


@dataclass(frozen=True)
class Answer(Generic[Value]):
    value: Value | None
    """`None` if no reply was usable."""
    turns: int
    truncated: bool
    """Some reply hit the output limit."""


def ask(
    model: Model,
    system: str,
    prompt: Callable[[int], str],
    form: type[Form],
    accept: Callable[[Form], Value],
    *,
    turns: int = 2,
    temperature: float = 0.2,
    limit: int | None = None,
) -> Answer[Value]:
    """`prompt` is told how many characters it may use: up to `limit`, and fewer after an overflow."""
    schema = _schema(form)
    system = f"{system}\n\nReply with one JSON object and nothing else. Its schema:\n{json.dumps(schema)}"
    room, used, truncated = min(model.room // 2, limit or model.room), 0, False
    text = prompt(room)
    exchange: list[Message] = []
    while used < turns and room >= _SMALLEST_ROOM:
        opening = [{"role": "system", "content": system}, {"role": "user", "content": clip(text, room)}]
        replies = [
            {**message, "content": clip(message["content"], room // len(exchange))} for message in exchange
        ]
        try:
            reply = model.complete([*opening, *replies], json_schema=schema, temperature=temperature)
        except ContextOverflow:
            room = min(room, len(text)) // 2
            text = prompt(room)
            continue
        used, truncated = used + 1, truncated or reply.truncated
        try:
            if reply.truncated:
                raise Rejected("Your reply was cut off at the output limit. Send a much shorter one.")
            return Answer(accept(parse(reply.text, form)), used, truncated)
        except Rejected as rejection:
            said = clip(reply.text, 400) if reply.truncated else reply.text or "(nothing)"
            exchange += [{"role": "assistant", "content": said}, {"role": "user", "content": str(rejection)}]
    return Answer(None, used, truncated)


def fitted(render: Callable[[int], str], room: int) -> str:
    """The fullest prompt that fits. `render` is told how long any one of its texts may be."""
    if len(whole := render(room)) <= room:
        return whole
    return render(max(bisect_right(range(room), room, key=lambda share: len(render(share))) - 1, 0))


def parse(text: str, form: type[Form]) -> Form:
    """The JSON object in a reply, whatever thoughts, fences or pleasantries stand around it."""
    text = apart(text)[1]
    if not (start := re.search(r'\{\s*"', text)):
        raise Rejected("Your reply holds no JSON object. Send only the object.")
    try:
        found, _ = json.JSONDecoder(strict=False).raw_decode(text, start.start())
        return form.model_validate_json(json.dumps(safe(found)))
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:8])
        raise Rejected(f"Your object does not fit the schema ({faults}). Send it whole again.") from error
    except (ValueError, RecursionError) as error:
        raise Rejected(f"Your reply is not valid JSON ({error}). Send it whole again.") from error


def _schema(form: type[BaseModel]) -> dict[str, Any]:
    """Terse, and with every field required, so that a server that enforces it has the model fill them all."""

    def terse(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        kept = {word: terse(part) for word, part in node.items() if word not in ("title", "default")}
        for word in ("properties", "$defs"):
            if word in node:
                kept[word] = {name: terse(part) for name, part in node[word].items()}
        return kept | ({"required": list(node["properties"])} if "properties" in node else {})

    return {"title": form.__name__, **terse(form.model_json_schema())}
