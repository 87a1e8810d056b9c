"""The independent audit: what can be counted is counted, and a fresh model context judges the rest."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from fedskill.client.evolvers.consulting import Question
from fedskill.client.evolvers.literals import Flag, Literals, is_script
from fedskill.client.evolvers.skillevolver.author import Brief
from fedskill.client.evolvers.skillevolver.ranking import Trace
from fedskill.client.workbench import Workbench
from fedskill.llm import Model, Rejected
from fedskill.protocol.skills import Library

LONG_SCRIPT, TOO_LONG_SCRIPT = 200, 400
_ADVISORY = ("unsupported", "no_script")


class Fault(BaseModel):
    check: Literal[
        "instance_wording",
        "instance_literal",
        "unsupported",
        "assumed_layout",
        "no_script",
        "stored_variable",
        "buried_script",
        "bypassed_script",
    ]
    quote: str


class SkillAudit(BaseModel):
    faults: list[Fault]


def audit(
    bench: Workbench,
    auditor: Model,
    brief: Brief,
    draft: Library,
    traces: Sequence[Trace],
    literals: Literals,
) -> list[Flag]:
    """An audit that could not be finished blocks."""
    files = draft.skill(brief.skill)
    counted = [*literals.flags(files), *_long_scripts(files)]
    if any(flag.critical for flag in counted):
        return counted

    def accept(form: SkillAudit) -> list[Flag]:
        text = " ".join("\n".join(files.values()).split())
        for fault in form.faults:
            if " ".join(fault.quote.split()) not in text:
                raise Rejected(f"The skill does not hold the words {fault.quote!r}. Quote it exactly.")
        return [Flag(brief.skill, f.check, f.quote, critical=f.check not in _ADVISORY) for f in form.faults]

    judged = Question("skillevolver", "audit").put(
        bench, auditor, SkillAudit, accept, brief=brief, library=Library.of(files), traces=traces
    )
    return [*counted, *([Flag(brief.skill, "the audit was not finished")] if judged is None else judged)]


def _long_scripts(files: Mapping[str, str]) -> Iterator[Flag]:
    for path, text in files.items():
        if is_script(path) and (lines := len(text.splitlines())) > LONG_SCRIPT:
            yield Flag(path, f"{lines} lines is too long for one purpose", critical=lines > TOO_LONG_SCRIPT)
