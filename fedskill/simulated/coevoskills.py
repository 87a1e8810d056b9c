"""A simulated backbone as CoEvoSkills' generator and surrogate verifier."""

import re
from typing import Any

from fedskill.protocol.skills import MANIFEST, Library
from fedskill.simulated import notes, patcher, solver
from fedskill.simulated.prompt import Prompt, inside, known_task, sections
from tasks_manifest.kit import program

# For each rule that it knows, it solves the task with and without it, and looks for the difference.
_SUITE = """\
import contextlib, functools, io, os, shutil, tempfile

VIEWER = {viewer!r}
WITH_ALL = {whole!r}

@functools.cache
def lines(solution=None):
    here, shown = os.getcwd(), io.StringIO()
    with tempfile.TemporaryDirectory() as folder:
        try:
            if solution:
                os.chdir(shutil.copytree(os.environ["INPUTS"], folder + "/copy"))
                with contextlib.redirect_stdout(io.StringIO()):
                    exec(solution, dict(__name__="solution"))
            with contextlib.redirect_stdout(shown):
                exec(VIEWER, dict(__name__="viewer"))
        finally:
            os.chdir(here)
    return set(shown.getvalue().splitlines())

def obeyed(without):
    symptoms, marks = lines(without) - lines(WITH_ALL), lines(WITH_ALL) - lines(without)
    return not symptoms & lines() if symptoms else not marks or marks & lines()

def test_outputs_exist():
    wanted = {{line for line in lines(WITH_ALL) if line.startswith("==> ")}}
    assert wanted <= lines(), "An output file is missing."
"""


def generate(prompt: Prompt) -> dict[str, Any]:
    if not (task := known_task(prompt.text)):
        return {}
    family, level = task
    library, feedback = patcher.library_in(prompt), sections(prompt.text, "feedback")[0]
    name = feedback.attributes["skill"] or "evo-" + patcher.skill_name(prompt, family).removeprefix("evo-")
    draft, summary = patcher.without_flagged(family, library, name, feedback.text), ""
    if draft == library:
        attempt = feedback.attributes["attempt"]
        noticed = solver.noticed(prompt, family, level)
        told = [s.rule for s in notes.read(family, feedback.text)]
        told = [rule for rule in told if prompt.draw("learn", rule.name, attempt) < prompt.traits.learns]
        patch = patcher.written_down(
            prompt, family, [*noticed, *told], [], inside(prompt.text, "inputs"), name
        )
        draft, summary = library.apply(patch), patch.summary if patch.changes else ""
    files = draft.skill(name) or notes.new_skill(family, name)
    usage = f'Try them with `python3 -i "$SKILLS/{name}/{notes.SCRIPT}"`.'
    if f"{name}/{notes.SCRIPT}" in files and usage not in files[f"{name}/{MANIFEST}"]:
        files[f"{name}/{MANIFEST}"] += f"\n{usage}\n"
    draft = Library.of(draft.files | files)
    rules = [statement.rule for statement in notes.stated(family, draft, name)]
    command = solver.as_command(program.solution(family, level, rules))
    return patcher.as_form(library.diff(draft, summary)) | {"command": command}


def suite(prompt: Prompt) -> dict[str, Any]:
    """It checks only the rules that it notices in the task, or that its earlier checks had."""
    if not (task := known_task(prompt.text)):
        return {}
    family, level = task
    earlier = re.findall(r"# Checks (\w+)", inside(prompt.text, "earlier"))
    known = [r for r in family.rules_at(level) if r.name in earlier or solver.notices(prompt, family, r)]
    names = {rule.name for rule in known}
    checks = [
        f"def test_{rule.name}():\n"
        f"    assert obeyed({program.solution(family, level, names - {rule.name})!r}), {rule.prose!r}\n"
        for rule in known
    ]
    head = _SUITE.format(viewer=program.viewer(), whole=program.solution(family, level, names))
    return {"python": "\n".join([*(f"# Checks {rule.name}" for rule in known), head, *checks])}


def diagnose(prompt: Prompt) -> dict[str, Any]:
    return {"causes": re.findall(r"AssertionError: (.*)", inside(prompt.text, "failures"))}
