"""The built-in agent: a model, a shell, and skills that it opens on demand."""

import time

from fedskill.common import prompts
from fedskill.common.base import clip
from fedskill.config.rosters import ModelSpec
from fedskill.errors import ContextOverflow
from fedskill.llm import Message, Reply, limits
from fedskill.protocol import skillfile
from fedskill.protocol.skills import MANIFEST
from fedskill.protocol.steps import Ending
from fedskill.protocol.trajectory import Metrics, Observation, Result, Step, ToolCall
from fedskill.trial.agents import actions
from fedskill.trial.agents.base import Job
from fedskill.trial.sandboxes.base import SKILLS, Mount

COMMAND_SECONDS = 300
SHOWN_CHARACTERS = 16_000
MAX_REPEATS = 3
SMALLEST_CONTEXT = 2048
"""Tokens for the prompt, a task and one command with its output."""


class Builtin:
    """Uses native tool calls where the model has them."""

    tools: tuple[str, ...] = ("bash", "open_skill")

    def model_problem(self, spec: ModelSpec) -> str | None:
        return limits.context_problem(spec, "the built-in agent", SMALLEST_CONTEXT)

    def attempt(self, job: Job) -> Ending:
        loop = _Loop(job, self.tools if job.model.has_tools else ())
        reason = loop.run()
        return Ending(
            reason=reason, skills_listed=tuple(loop.listed), skills_opened=tuple(sorted(loop.opened))
        )


class ShellOnly(Builtin):
    """Has no tool for skills, and reads them as files."""

    tools = ("bash",)


class Fenced(Builtin):
    """One fenced shell block per turn, whatever the model can do."""

    tools = ()


class _Loop:
    def __init__(self, job: Job, tools: tuple[str, ...]) -> None:
        self.job, self.tools = job, tools
        self.box = job.start([Mount(job.skills, SKILLS)])
        self.deadline = time.monotonic() + job.timeout
        self.listed = skillfile.descriptions(job.library)
        self.opened: set[str] = set()
        self.messages: list[Message] = []

    def run(self) -> str:
        self._say(
            "system", prompts.render("trial/agents/prompts/system.md", tools=self.tools, skills=self.listed)
        )
        self._say("user", self.job.instruction)
        wishes: list[object] = []
        for turn in range(self.job.model.models.roster.max_turns):
            try:
                reply = self._whole_reply(turn)
            except ContextOverflow:
                if turn:
                    return "context overflow"
                self.job.model.forget(MAX_REPEATS)
                raise limits.no_room(self.job.model.spec) from None
            if reply is None:
                return "stuck"
            calls = self._act(reply, turn)
            wishes.append([call.arguments for call in calls])
            if time.monotonic() >= self.deadline:
                return "timeout"
            if wishes[-MAX_REPEATS:].count(wishes[-1]) == MAX_REPEATS:
                return "stuck"
            if not calls and turn == 0:
                self._say("user", "Nothing ran. Only a command can read the files and write the result.")
            elif not calls:
                return "finished"
        return "turn limit"

    def _whole_reply(self, turn: int) -> Reply | None:
        """One that the output limit cut off runs nothing, and costs no turn. `None` if no limit would do."""
        model = self.job.model
        cut: list[Reply] = []
        for asked in range(1, MAX_REPEATS + 1):  # noqa: B007 - read after the loop
            try:
                reply = model.complete(self.messages, tools=[*map(actions.tool, self.tools)] or None)
            except ContextOverflow:
                if cut and (cut[-1].usage.completion_tokens or 0) >= model.spec.reply_tokens:
                    break  # It is the cut reply that filled the context.
                raise
            self.deadline += reply.waited
            if not reply.truncated:
                return reply
            cut.append(reply)
            self._act(reply.model_copy(update={"calls": ()}), turn)
            self._say("user", "Your reply was cut off, so nothing ran. Send a shorter one.")
        if all(limits.is_endless(reply, model.spec) for reply in cut):
            return None
        model.forget(asked)
        raise limits.cut_replies(model.spec)

    def _say(self, role: str, text: str) -> None:
        self.messages.append({"role": role, "content": text})
        self.job.log(Step.model_validate({"source": role, "message": text}))

    def _act(self, reply: Reply, turn: int) -> list[ToolCall]:
        if self.tools:
            calls = actions.native(reply)
        else:
            reply = reply.model_copy(update={"calls": ()})
            calls = [] if reply.truncated else actions.fenced(reply, f"call_{turn}")
        results = [Result(source_call_id=call.tool_call_id, content=self._execute(call)) for call in calls]
        self.job.log(
            Step(
                source="agent",
                message=reply.text,
                reasoning_content=reply.reasoning,
                tool_calls=tuple(calls) or None,
                observation=Observation(results=tuple(results)) if results else None,
                metrics=Metrics(**reply.usage.model_dump(exclude={"calls"})),
            )
        )
        self.messages.append(reply.as_message())
        for result in results:
            role = {"role": "tool", "tool_call_id": result.source_call_id} if self.tools else {"role": "user"}
            self.messages.append({**role, "content": clip(result.content, SHOWN_CHARACTERS)})
        return calls

    def _execute(self, call: ToolCall) -> str:
        if call.function_name not in (self.tools or ("bash",)):
            return f"There is no tool {call.function_name}. Use {' or '.join(self.tools)}."
        wanted = actions.ARGUMENT[call.function_name]
        if not isinstance(argument := call.arguments.get(wanted), str):
            return f"The arguments must be a JSON object with the text `{wanted}`."
        return self._shell(argument) if call.function_name == "bash" else self._open(argument)

    def _open(self, name: str) -> str:
        if name not in self.listed:
            return f"There is no skill {name}."
        self.opened.add(name)
        files = self.job.library.skill(name)
        text = files.pop(f"{name}/{MANIFEST}")
        return "\n".join([text, *(f"This skill also has $SKILLS/{path}" for path in files)])

    def _shell(self, command: str) -> str:
        seconds = min(COMMAND_SECONDS, self.deadline - time.monotonic())
        if seconds <= 0:
            return "[not run: time is up]"
        output = self.box.run(
            command, timeout=seconds, env={"SKILLS": self.box.path(SKILLS)}, user=self.job.user
        )
        self.opened |= {
            name
            for name in self.listed
            if self.job.library.files[f"{name}/{MANIFEST}"].strip()[:200] in output.text
            or (f"/{name}/" in command and output.exit_code == 0)
        }
        if output.timed_out or output.flooded:
            return f"{output.text}\n[ended: too much {'time' if output.timed_out else 'output'}]"
        return f"{output.text}\n[exit code {output.exit_code}]".lstrip("\n")
