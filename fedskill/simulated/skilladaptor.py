"""A simulated backbone as SkillAdaptor's localiser, linker, reviser, generator and reranker."""

import re
from typing import Any

from fedskill.protocol import skillfile
from fedskill.protocol.skills import MANIFEST
from fedskill.simulated import learner, notes, patcher, quoting
from fedskill.simulated.notes import Known
from fedskill.simulated.prompt import Prompt, family_about, inside, known_task, sections
from tasks_manifest.kit.spec import Family

_VAGUE = "Read the office's documents more closely."


def localise(prompt: Prompt) -> dict[str, Any]:
    """It blames the program that it wrote last, and then its look at the files."""
    if not (task := known_task(prompt.text)):
        return {}
    numbers = [int(step.attributes["number"]) for step in sections(prompt.text, "step")]
    verifier = sections(prompt.text, "verifier")[0]
    rules = learner.worked_out(prompt, *task, verifier.text)
    return {
        "earliest_step": numbers[-1],
        "candidate_steps": numbers[-2:],
        "type": "skill_wrong" if verifier.attributes["skills_opened"] else "skill_missing",
        "lesson": " ".join(rule.prose for rule in rules) or _VAGUE,
    }


def blame(prompt: Prompt) -> dict[str, Any]:
    listed = skillfile.descriptions(patcher.library_in(prompt))
    return {
        "weights": [{"skill": name, "weight": 0.9 * _fits(prompt, about)} for name, about in listed.items()]
    }


def revise(prompt: Prompt) -> dict[str, Any]:
    if not (task := known_task(prompt.text)):
        return {}
    family, library, style = task[0], patcher.library_in(prompt), prompt.traits.style
    name = library.skills[0]
    present = notes.stated(family, library, name)
    wanted: set[Known] = {*notes.applied(family, prompt.text)}
    wanted -= {s.rule for s in present}
    wanted |= _taught(prompt, family) - {s.rule for s in present if s.style == style}
    added = [notes.state(r, style, _example(prompt, r)).text for r in notes.in_order(wanted)]
    body = skillfile.split(library.files[f"{name}/{MANIFEST}"])[1]
    return {"kind": "check", "instructions": "\n\n".join([body.rstrip(), *added]) + "\n" if added else body}


def generate(prompt: Prompt) -> dict[str, Any]:
    if not (task := known_task(prompt.text)):
        return {}
    family = task[0]
    taught = _taught(prompt, family)
    wanted = taught | notes.applied(family, prompt.text)
    rules = sorted(notes.in_order(wanted), key=lambda rule: rule not in taught)
    name = patcher.skill_name(prompt, family)
    while name in inside(prompt.text, "taken").split():
        name += "-2"
    steps = [notes.state(rule, "prose", _example(prompt, rule)).text for rule in rules[:5]]
    return {
        "name": name,
        "description": family.description,
        "steps": steps or [inside(prompt.text, "fault") or _VAGUE],
    }


def rank(prompt: Prompt) -> dict[str, Any]:
    listed = re.findall(r"^- (\S+): (.*)$", inside(prompt.text, "skills"), re.MULTILINE)
    return {"skills": [name for name, about in listed if _fits(prompt, about)]}


def _fits(prompt: Prompt, description: str) -> bool:
    task = known_task(prompt.text)
    return task is not None and family_about(description) is task[0]


def _taught(prompt: Prompt, family: Family) -> set[Known]:
    """With no lesson from the localiser, it reads the feedback as the localiser would have."""
    if not (fault := inside(prompt.text, "fault")) and (task := known_task(prompt.text)):
        return set(learner.worked_out(prompt, *task, inside(prompt.text, "verifier")))
    return {statement.rule for statement in notes.read(family, fault) if statement.rule.prose in fault}


def _example(prompt: Prompt, rule: Known) -> str:
    return quoting.example(
        prompt, rule, f"{inside(prompt.text, 'output')}\n{inside(prompt.text, 'verifier')}"
    )
