"""Turns a CLI's conversation into trajectory steps, as it passes the gateway.

The CLIs' own logs leave out things that the model saw or wrote, and the audit must read those too.
"""

from collections import Counter
from collections.abc import Callable
from threading import Lock

from fedskill.llm import Reply
from fedskill.protocol.trajectory import Metrics, Observation, Result, Step, ToolCall
from fedskill.trial.agents import actions
from fedskill.trial.gateway.wires.base import Input


class Transcript:
    def __init__(self, log: Callable[[Step], None]) -> None:
        self.preamble: list[str] = []
        """What the model was told before it first acted: the CLI's prompts, the skills' list, the task."""
        self.heard: list[str] = []
        """What it was told after that."""
        self.calls: list[ToolCall] = []
        self._log = log
        self._seen: Counter[Input] = Counter()
        self._waiting: list[Step] = []
        self._lock = Lock()

    def asked(self, inputs: list[Input]) -> None:
        """Every request repeats the conversation, so only what is new counts."""
        with self._lock:
            new = list((Counter(inputs) - self._seen).elements())
            self._seen |= Counter(inputs)
            if not self.calls:
                self.preamble += [item.text for item in new]
                return
            turns = [item.role for item in inputs]
            opening = inputs[: turns.index("assistant")] if "assistant" in turns else inputs
            # A subagent brings a system prompt of its own, which holds nothing of the task.
            new = [i for i in new if i.role != "assistant" and not (i.role == "system" and i in opening)]
            self.heard += [item.text for item in new]
            self._settle([item for item in new if item.role == "tool"])
            for item in new:
                if item.role != "tool" and item.text.strip():
                    self._log(Step(source="user" if item.role == "user" else "system", message=item.text))

    def answered(self, reply: Reply) -> None:
        calls = actions.native(reply)
        step = Step(
            source="agent",
            message=reply.text,
            reasoning_content=reply.reasoning,
            tool_calls=tuple(calls) or None,
            metrics=Metrics(**reply.usage.model_dump(exclude={"calls"})),
        )
        with self._lock:
            self.calls += calls
            (self._waiting.append if calls else self._log)(step)

    def close(self) -> None:
        """Logs the calls whose output never came."""
        with self._lock:
            while self._waiting:
                self._log(self._waiting.pop(0))

    def _settle(self, outputs: list[Input]) -> None:
        """Logs each step with its outputs. One whose id the CLI changed goes with the latest step."""
        known = {call.tool_call_id for step in self._waiting for call in step.tool_calls or ()}
        for step in reversed(self._waiting[:]):
            ids = {call.tool_call_id for call in step.tool_calls or ()}
            if own := [output for output in outputs if output.call_id in ids or output.call_id not in known]:
                results = tuple(
                    Result(source_call_id=o.call_id if o.call_id in ids else None, content=o.text)
                    for o in own
                )
                self._waiting.remove(step)
                self._log(step.model_copy(update={"observation": Observation(results=results)}))
                outputs = [output for output in outputs if output not in own]
        for output in outputs:
            self._log(Step(source="user", message=output.text))
