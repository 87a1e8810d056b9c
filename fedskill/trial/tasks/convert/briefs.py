"""A folder of Markdown briefs, which a judge model grades."""

import hashlib
import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fedskill.common.base import slug
from fedskill.trial.tasks.contents import files_in
from fedskill.trial.tasks.convert.draft import Draft, Source, read_bytes
from fedskill.trial.tasks.convert.markdown import Page

EXPECTED = "NAME.md, with any input files in a folder NAME"
NOTE = "The roster's `server` model will judge these tasks, and the results will say so."
_FOR_THE_JUDGE = re.compile(
    r".*\b(rubric|grading|scoring guide|evaluation criteria|automated checks|expected behaviou?r)\b.*"
    r"|(expected|reference|model) (answer|solution)s?"
)
_PLAIN = "The work does all that the brief asks, and is correct."


def find(source: Path) -> Iterator[Source]:
    for file in sorted(source.resolve().iterdir()):
        is_brief = file.suffix.lower() in (".md", ".markdown") and file.stem.lower() != "readme"
        if is_brief and file.is_file() and not file.name.startswith("."):
            yield Source("briefs", slug(file.stem), partial(_draft, file))


def _draft(file: Path) -> Draft:
    page, beside = Page.read(file), file.with_suffix("")
    rubric, rest = page.parted(_FOR_THE_JUDGE.fullmatch)
    shown = Page(page.fields, rest)
    if not (instruction := shown.section("prompt") or rest):
        raise ValueError("it asks for nothing")
    assets = file.parent.parent / "assets"
    inputs = page.inputs(assets if file.parent.name == "tasks" and assets.is_dir() else file.parent)
    for path in files_in(beside):
        name = path.relative_to(beside).as_posix()
        inputs[name] = read_bytes(beside, name)
    given = sorted(hashlib.sha256(data).hexdigest() for data in inputs.values())
    return Draft(
        instruction=instruction,
        category=page.fields.category,
        agent_timeout=page.fields.timeout_seconds or 1800,
        grader="briefs.py",
        inputs=inputs,
        files={"tests/rubric.md": (rubric or _PLAIN) + "\n", "tests/given.json": json.dumps(given)},
        marks={"reference": False, "rubric": "tests/rubric.md"},
    )
