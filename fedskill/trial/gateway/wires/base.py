"""What the gateway must know of a protocol."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

from fedskill.config.rosters import ModelSpec
from fedskill.errors import BadInput
from fedskill.llm import Reply

Json = dict[str, Any]


class Input(NamedTuple):
    """A text in a request. `call_id` is set for a tool's output."""

    role: str
    text: str
    call_id: str | None = None


class Wire(ABC):
    path: str
    """After the base URL."""
    limits: tuple[str, ...]
    """The fields that cap a reply's tokens. The first is set where a request has none."""
    base_field = "api_base"
    maker = ("openai", "https://api.openai.com/v1", "OPENAI_API_KEY")
    """The litellm provider, URL and key variable of a model that has no base URL."""

    def url(self, spec: ModelSpec) -> str:
        """Raises `BadInput` where the roster does not say where this model speaks this protocol."""
        if self._is_makers(spec):
            return self.maker[1] + self.path
        base = getattr(spec, self.base_field)
        if base is None or spec.simulated:
            raise BadInput(
                f"{spec.model} needs `{self.base_field}` in the roster: a URL that serves {self.path}"
            )
        return str(base).rstrip("/") + self.path

    def key(self, spec: ModelSpec) -> str | None:
        """The maker's usual variable is never sent to another's server."""
        if self._is_makers(spec) and not spec.api_key_env:
            return os.environ.get(self.maker[2], "").strip() or None
        return spec.key()

    def credentials(self, spec: ModelSpec) -> dict[str, str]:
        return {"authorization": f"Bearer {self.key(spec) or 'none'}"}

    def outgoing(self, request: Json, spec: ModelSpec) -> Json:
        """The request, held to the roster's model and limits, whatever it asked for."""
        fixed = request | spec.extra_body | {"model": spec.provider_model}
        for name in [name for name in self.limits if name in request] or self.limits[:1]:
            asked = request.get(name)
            within = isinstance(asked, int) and 0 < asked < spec.reply_tokens
            fixed[name] = asked if within else spec.reply_tokens
        return fixed if spec.temperature is None else fixed | {"temperature": spec.temperature}

    def incoming(self, event: Json) -> Json:
        """An event of the provider's, in the form that CLIs can read."""
        return event

    @abstractmethod
    def inputs(self, request: Json) -> Iterator[Input]:
        """The conversation's texts, in order. Of the model's own turns, only that they took place."""

    @abstractmethod
    def reply(self, events: list[Json], spec: ModelSpec) -> Reply | None:
        """From a stream's events, or a whole response as one event. `None` if it was cut short."""

    def _is_makers(self, spec: ModelSpec) -> bool:
        return not (spec.api_base or spec.anthropic_base) and spec.provider == self.maker[0]


def texts(content: str | list[Json] | None) -> list[str]:
    """All three protocols give content as a string, or as parts of which some have `text`."""
    if isinstance(content, str):
        return [content]
    return [part["text"] for part in content or () if isinstance(part.get("text"), str)]
