"""A simulated backbone as SkillEvolver's author and auditor."""

import re
from typing import Any

from fedskill.protocol.skills import NOTES, Patch
from fedskill.simulated import learner, notes, patcher, quoting, solver
from fedskill.simulated.prompt import Prompt, inside, known_task, sections

_ORDERS = ("the instruction", "the office's own documents", "the largest file", "the unusual records")


def strategies(prompt: Prompt) -> dict[str, Any]:
    """Each house rule that it notices is a choice, which some strategies insist on and others leave out."""
    if not (task := known_task(prompt.text)):
        return {}
    family, level = task
    noticed = solver.noticed(prompt, family, level)

    def strategy(number: int) -> dict[str, Any]:
        start = (
            f"Start from {_ORDERS[number % len(_ORDERS)]}, and make {number // len(_ORDERS) + 1} pass(es)."
        )
        kept = [rule for index, rule in enumerate(noticed) if (index + number) % 2 == 0]
        lines = [notes.state(rule, "list").text for rule in kept]
        picks = ["insist" if rule in kept else "leave out" for rule in noticed]
        return {"picks": [start, *picks], "note": "\n".join([start, *lines])}

    count = int(sections(prompt.text, "plan")[0].attributes["strategies"])
    return {
        "skill": patcher.skill_name(prompt, family),
        "choices": ["Where to start.", *(rule.prose for rule in noticed)],
        "strategies": [strategy(number) for number in range(count)],
    }


def contrast(prompt: Prompt) -> dict[str, Any]:
    if not (task := known_task(prompt.text)):
        return {}
    family, level = task
    traces = sections(prompt.text, "trace")
    won, lost = (
        [notes.applied(family, t.text) for t in traces if t.attributes["label"] == label]
        for label in ("winner", "loser")
    )
    decisive = [r for r in family.rules if any(r in one for one in won) and any(r not in one for one in lost)]
    lacking = learner.worked_out(prompt, family, level, inside(prompt.text, "verifier"))
    return {
        "only_winners_did": [rule.prose for rule in decisive],
        "losers_lacked": [rule.prose for rule in lacking],
    }


def edit(prompt: Prompt) -> dict[str, Any]:
    if not (task := known_task(prompt.text)):
        return {"changes": []}
    family, library = task[0], patcher.library_in(prompt)
    name = sections(prompt.text, "skill")[0].attributes["name"] or patcher.skill_name(prompt, family)
    repaired = patcher.without_flagged(family, library, name, inside(prompt.text, "flags"))
    if repaired != library:
        return patcher.as_form(library.diff(repaired, f"{family.title}: took out what the audit flagged."))
    found = {statement.rule for statement in notes.read(family, inside(prompt.text, "findings"))}
    seen = inside(prompt.text, "output")
    private = {rule for rule in found if learner.is_secret(rule) and learner.has_notes(prompt)}
    shared = patcher.written_down(
        prompt, family, notes.applied(family, prompt.text), found - private, seen, name
    )
    noted = patcher.written_down(prompt, family, (), private, seen, NOTES)
    return patcher.as_form(Patch(changes=(*shared.changes, *noted.changes), summary=shared.summary))


def audit(prompt: Prompt) -> dict[str, Any]:
    """It objects, when it notices, to a value that it can read both in the skill and in the traces."""
    skill, seen = inside(prompt.text, "library"), inside(prompt.text, "output")
    examples = "\n".join(re.findall(r"For example, .*", skill))
    values = [value for value in dict.fromkeys(quoting.striking(examples)) if value in seen]
    noticed = [value for value in values if prompt.draw("audit", value) < prompt.traits.notices]
    return {"faults": [{"check": "instance_literal", "quote": value} for value in noticed]}
