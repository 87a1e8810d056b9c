"""A simulated backbone that writes a skill from a task alone. A guide adds nothing to what it notices."""

from typing import Any

from fedskill.protocol.skills import Library
from fedskill.simulated import notes, patcher, solver
from fedskill.simulated.prompt import Prompt, inside, known_task


def write(prompt: Prompt) -> dict[str, Any]:
    if not (task := known_task(prompt.text)):
        return {}
    family, library = task[0], patcher.library_in(prompt)
    name = patcher.skill_name(prompt, family)
    noticed = solver.noticed(prompt, *task)
    draft = library.apply(
        patcher.written_down(prompt, family, noticed, [], inside(prompt.text, "inputs"), name)
    )
    files = draft.skill(name) or notes.new_skill(family, name)
    return patcher.as_form(library.diff(Library.of(draft.files | files)))
