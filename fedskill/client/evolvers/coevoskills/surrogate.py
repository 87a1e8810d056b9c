"""The surrogate verifier writes its own checks. It sees neither the skill nor the real tests."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from types import CodeType

from pydantic import BaseModel, TypeAdapter, ValidationError

from fedskill.client.evolvers.coevoskills.audit import compiled
from fedskill.client.evolvers.coevoskills.generator import Brief, Draft
from fedskill.client.evolvers.consulting import Question
from fedskill.client.scratch import Scratch
from fedskill.client.workbench import Workbench
from fedskill.common.base import clip
from fedskill.llm import Rejected
from privacy import Document

SECONDS = 900
_INPUTS = '"${TMPDIR:-/tmp}/inputs"'
# Plain Python, since a task's image need not have pytest. Whatever a check raises, a skip too, fails it.
_RUNNER = """\
import json, sys
results, scope = dict(), dict(__name__="checks")
exec(compile(json.loads({source!r}), "checks.py", "exec"), scope)
for name in {names!r}:
    try:
        scope[name]()
        results[name] = None
    except BaseException as error:
        results[name] = type(error).__name__ + ": " + str(error)[:1000]
print("\\n" + json.dumps(results))
"""


class SurrogateSuite(BaseModel):
    python: str


class Diagnosis(BaseModel):
    causes: list[str]


@dataclass
class Surrogate:
    bench: Workbench
    brief: Brief
    suite: str = ""
    locked: bool = False
    written: int = 0
    fault: str = ""
    """Why the last suite was unlocked."""

    def unlock(self, fault: str = "They all passed on outputs of a skill that then failed the task.") -> None:
        self.locked, self.fault = False, fault

    def check(self, draft: Draft) -> list[str] | None:
        """What is wrong with the draft's outputs, or `None` if there is no suite to judge them by."""
        with self.bench.scratch(self.brief.task, draft.library) as scratch:
            scratch.run(f"cp -R . {_INPUTS}")
            if (ran := scratch.run(draft.command, SECONDS)).exit_code != 0:
                return [f"Your command failed:\n{clip(ran.text, 2000)}"]
            before = {document.name: document.text for document in self.brief.inputs}
            outputs = [document for document in scratch.files() if before.get(document.name) != document.text]
            if not (self.locked or self._write(outputs)):
                return None
            failures = self._run(scratch)
        return [*failures, *self._diagnose(failures, outputs)] if failures and self.locked else failures

    def _write(self, outputs: Sequence[Document]) -> bool:
        def accept(form: SurrogateSuite) -> str:
            _checks_in(form.python)
            return form.python

        self.written += 1
        model = self.bench.fresh(f"surrogate {self.written}")
        values = {"brief": self.brief, "outputs": outputs, "earlier": self.suite, "fault": self.fault}
        question = Question("coevoskills", "suite", temperature=0.3)
        if suite := question.put(self.bench, model, SurrogateSuite, accept, **values):
            self.suite, self.locked = suite, True
        return self.locked

    def _run(self, scratch: Scratch) -> list[str]:
        names = _checks_in(self.suite)
        program = _RUNNER.format(source=json.dumps(self.suite), names=names)
        # -I keeps modules that the generator left behind off the import path.
        output = scratch.run(f"INPUTS={_INPUTS} python3 -I -X utf8 - <<'CHECKS'\n{program}CHECKS", SECONDS)
        try:
            results = TypeAdapter(dict[str, str | None]).validate_json(
                output.text.strip().rpartition("\n")[2]
            )
        except ValidationError:
            results = {}
        if output.exit_code != 0 or list(results) != names:
            # The generator cannot mend a suite that does not run, so it does not stay locked.
            self.unlock(f"They did not run to their end:\n{clip(output.text, 1000)}")
            return [f"The checks could not be run on your outputs:\n{clip(output.text, 1000)}"]
        return [f"{name} failed. {why}" for name, why in results.items() if why]

    def _diagnose(self, failures: Sequence[str], outputs: Sequence[Document]) -> list[str]:
        model = self.bench.fresh(f"surrogate {self.written}")
        found = Question("coevoskills", "diagnose", temperature=0.3).put(
            self.bench,
            model,
            Diagnosis,
            lambda form: form,
            brief=self.brief,
            outputs=outputs,
            failures=failures,
        )
        return found.causes if found else []


def _checks_in(source: str) -> list[str]:
    try:
        module = compiled(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Rejected(f"Your Python does not parse: {error}") from error
    functions = (part.co_name for part in module.co_consts if isinstance(part, CodeType))
    if not (names := [name for name in dict.fromkeys(functions) if name.startswith("test_")]):
        raise Rejected("Define at least one top-level function whose name starts with test_.")
    return names
