"""PinchBench's automatically graded tasks, each with its own grading function."""

import ast
import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fedskill.common.base import slug
from fedskill.trial.tasks.convert.draft import Draft, Source
from fedskill.trial.tasks.convert.markdown import Page

EXPECTED = "tasks/task_*.md"
NOTE = "The reward is the mean of a task's own checks. PinchBench has no reference solutions."
_IMPORTABLE = {*sys.stdlib_module_names, "openpyxl", "docx", "pptx", "pypdf"}


def find(source: Path) -> Iterator[Source]:
    folder = source / "tasks" if (source / "tasks").is_dir() else source.resolve()
    for file in sorted(folder.glob("task_*.md")):
        yield Source("pinchbench", slug(file.stem), partial(_draft, file))


def _draft(file: Path) -> Draft:
    page = Page.read(file)
    if (kind := page.fields.grading_type) != "automated":
        raise ValueError(f"its grading is {kind}, not automated: `convert briefs` has a judge grade it")
    if not (prompt := page.section("prompt")):
        raise ValueError("it has no Prompt")
    return Draft(
        instruction=prompt,
        category=page.fields.category,
        agent_timeout=page.fields.timeout_seconds or 120,
        grader="pinchbench.py",
        inputs=page.inputs(file.parent.parent / "assets"),
        files={"tests/checks.py": _checks(page.section("automated checks"))},
        marks={"reference": False},
    )


def _checks(section: str) -> str:
    block = re.search(r"(?ms)^```python\s*?\n(.*?)^```\s*$", section)
    code = block[1] if block else ""
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except SyntaxError as error:
        raise ValueError(f"its checks are not valid Python: {error}") from None
    if not any(isinstance(node, ast.FunctionDef) and node.name == "grade" for node in nodes):
        raise ValueError("its Automated Checks define no function grade")
    modules = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    if lacking := {module.partition(".")[0] for module in modules} - _IMPORTABLE:
        raise ValueError(f"its checks import {', '.join(sorted(lacking))}, which the sandbox lacks")
    return code
