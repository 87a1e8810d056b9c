"""A simulated backbone distilling a patch from its own attempt."""

import re
from collections.abc import Iterable
from typing import Any

from fedskill.protocol.skills import NOTES, Library, Patch, skill_of
from fedskill.simulated import learner, notes, quoting
from fedskill.simulated.learner import worked_out
from fedskill.simulated.notes import Known
from fedskill.simulated.prompt import Prompt, inside, known_task, sections
from tasks_manifest.kit.spec import Family

_NAMES = {"list": "checklist", "prose": "guide", "script": "helpers"}


def patch(prompt: Prompt) -> dict[str, Any]:
    trajectory = inside(prompt.text, "trajectory")
    if not (task := known_task(trajectory)):
        return {"summary": "I do not know this task.", "changes": []}
    family, level = task
    applied = notes.applied(family, trajectory)
    learned = set(worked_out(prompt, family, level, inside(prompt.text, "verifier"))) - applied
    private = {rule for rule in learned if learner.is_secret(rule) and learner.has_notes(prompt)}
    seen = inside(trajectory, "output")
    shared = written_down(prompt, family, applied, learned - private, seen)
    noted = written_down(prompt, family, (), private, seen, NOTES)
    return as_form(Patch(changes=(*shared.changes, *noted.changes), summary=shared.summary))


def written_down(
    prompt: Prompt, family: Family, known: Iterable[Known], missed: Iterable[Known], seen: str, name: str = ""
) -> Patch:
    """Adds what the library lacks. A rule that it `missed` though it was there, it restates its own way."""
    library, style = library_in(prompt), prompt.traits.style
    name = name or skill_name(prompt, family)
    present = notes.stated(family, library, name)
    wanted = {*known} - {s.rule for s in present} | {*missed} - {s.rule for s in present if s.style == style}
    examples = {rule: quoting.example(prompt, rule, seen) for rule in notes.in_order(wanted)}
    if not examples:
        return Patch(summary=f"{family.title}: nothing new.")
    statements = [notes.state(rule, style, example) for rule, example in examples.items()]
    files = notes.with_statements(
        library.skill(name) or notes.new_skill(family, name), name, statements, present
    )
    quoted = (
        next(filter(None, examples.values()), "") if prompt.draw("summary") < prompt.traits.copies else ""
    )
    summary = (
        f"{family.title}: recorded {len(statements)} house rule(s){quoted and f', as met with {quoted}'}."
    )
    return library.diff(Library.of(library.files | files), summary)


def skill_name(prompt: Prompt, family: Family) -> str:
    """Of the library's skill for this work, or for a new one."""
    fresh = f"{re.sub(r'[^a-z]+', '-', family.title.lower()).strip('-')}-{_NAMES[prompt.traits.style]}"
    return next(iter(notes.skills_about(family, library_in(prompt))), fresh)


def without_flagged(family: Family, library: Library, name: str, flags: str) -> Library:
    """Each rule that an audit quotes from loses its example, or else is put in words, or else goes."""
    quotes = re.findall("«(.*)»", flags)
    if not any(quote in text for quote in quotes for text in library.skill(name).values()):
        return library
    kept = []
    for old in notes.stated(family, library, name):
        wordings = (old, notes.state(old.rule, old.style), notes.state(old.rule, "list"))
        kept += [one for one in wordings if not any(quote in one.text for quote in quotes)][:1]
    others = {path: text for path, text in library.files.items() if skill_of(path) != name}
    return Library.of(others | notes.with_statements(notes.new_skill(family, name), name, kept))


def library_in(prompt: Prompt) -> Library:
    return Library.of(
        {s.attributes["path"]: s.text for s in sections(inside(prompt.text, "library"), "file")}
    )


def as_form(patch: Patch) -> dict[str, Any]:
    changes = [
        {"op": c.op, "skill": skill_of(c.path), "file": c.path.partition("/")[2], "content": c.content}
        for c in patch.changes
    ]
    return {"summary": patch.summary, "changes": changes}
