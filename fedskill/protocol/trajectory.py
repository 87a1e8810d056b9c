"""An agent's run, in Harbor's Agent Trajectory Interchange Format (ATIF)."""

import re
from collections.abc import Iterator
from typing import Literal

from fedskill.common.base import Frozen, SafeFields, SafeText, clip, fair_share

_IDENTIFIER = re.compile(r"(?<![\w.@-])(?=[\w.@-]*[\d@])\w[\w.@-]{2,}\w")
_LEAST_PER_STEP = 1500
_MARKUP = 100
"""What tags and the marks of a cut add to one text, at most."""


class ToolCall(Frozen):
    tool_call_id: SafeText
    function_name: SafeText
    arguments: SafeFields


class Result(Frozen):
    source_call_id: SafeText | None = None
    content: SafeText


class Observation(Frozen):
    results: tuple[Result, ...]


class Metrics(Frozen):
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    completion_tokens: int | None = None
    cost_usd: float | None = None


class Step(Frozen):
    step_id: int = 0
    """Set when it joins a trajectory."""
    source: Literal["system", "user", "agent"]
    message: SafeText
    reasoning_content: SafeText | None = None
    tool_calls: tuple[ToolCall, ...] | None = None
    observation: Observation | None = None
    metrics: Metrics | None = None

    def parts(self) -> Iterator[tuple[str, str]]:
        """Each of its texts, with a label."""
        yield "thought", self.reasoning_content or ""
        yield self.source, self.message
        for call in self.tool_calls or ():
            yield "call", "\n".join([call.function_name, *map(str, call.arguments.values())])
        for result in self.observation.results if self.observation else ():
            yield "output", result.content


class AgentInfo(Frozen):
    name: str
    version: str
    model_name: str | None = None


class Trajectory(Frozen):
    schema_version: str = "ATIF-v1.6"
    session_id: str
    agent: AgentInfo
    steps: tuple[Step, ...] = ()

    def plus(self, step: Step) -> "Trajectory":
        numbered = step.model_copy(update={"step_id": len(self.steps) + 1})
        return self.model_copy(update={"steps": (*self.steps, numbered)})

    def text(self) -> str:
        """All of it, as the auditor reads it."""
        return "\n".join(_render(step, None) for step in self.steps)

    def shortened(self, steps: int = 20, characters: int = 3000) -> str:
        """Its first and last steps, without the system prompt, each text cut to `characters`."""
        lines = [_render(step, characters) for step in self.steps if step.source != "system"]
        if (extra := len(lines) - steps) > 0:
            lines[steps // 2 : steps // 2 + extra] = [f"[{extra} steps left out]"]
        return "\n".join(lines)

    def within(self, room: int, about: str = "") -> str:
        """All but the system prompt, cut only if it exceeds `room`.

        A text that is cut keeps its lines on the records that `about` names.
        """
        steps = [step for step in self.steps if step.source != "system"]
        most = max(room // _LEAST_PER_STEP, 2)
        gap = max(len(steps) - most, 0)
        kept = [*steps[: most // 2], *steps[most // 2 + gap :]]
        texts = [text for step in kept for _, text in step.parts() if text]
        share = fair_share(texts, max(room - _MARKUP * len(texts), 0))
        names = set(_IDENTIFIER.findall(about))
        lines = [
            "\n".join(
                f"<{tag}>\n{_excerpt(text, share, names)}\n</{tag}>" for tag, text in step.parts() if text
            )
            for step in kept
        ]
        lines[most // 2 : most // 2] = [f"[{gap} steps left out]"] * bool(gap)
        return "\n".join(lines)


def _excerpt(text: str, limit: int, names: set[str]) -> str:
    if len(text) <= limit:
        return text
    named = [line for line in text.splitlines() if not names.isdisjoint(_IDENTIFIER.findall(line))]
    rescued = clip("\n".join(named), limit // 2)
    return f"{clip(text, limit - len(rescued))}\n[from it:]\n{rescued}" if named else clip(text, limit)


def _render(step: Step, characters: int | None) -> str:
    return "\n".join(f"<{tag}>\n{clip(text, characters)}\n</{tag}>" for tag, text in step.parts() if text)
