"""Has a model write a patch, with one attempt at repair."""

import re
from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, WithJsonSchema

from fedskill.llm import Model, Rejected, ask
from fedskill.protocol import skillfile
from fedskill.protocol.skills import MANIFEST, Change, Library, Patch, safe_path, skill_of
from fedskill.protocol.steps import Lesson

MAX_PATCH_CHARACTERS = 200_000

# These steer a server that enforces the schema. `to_patch` is what checks a reply.
SkillName = Annotated[
    str, WithJsonSchema({"type": "string", "pattern": "^[a-z0-9]([a-z0-9-]{0,62}[a-z0-9])?$"})
]
_FILE = WithJsonSchema(
    {
        "type": "string",
        "pattern": r"^(SKILL\.md|(scripts|references|assets)/[A-Za-z0-9_./-]{1,80}\.[a-z0-9]{1,8})$",
    }
)


class FileChange(BaseModel):
    op: Annotated[Literal["ADD", "EDIT", "DELETE"], BeforeValidator(lambda op: str(op).upper())]
    skill: SkillName
    file: Annotated[str, _FILE] = MANIFEST
    description: str = ""
    content: str = ""


class SkillPatch(BaseModel):
    summary: str = ""
    changes: list[FileChange]


def write_patch(model: Model, system: str, prompt: Callable[[int], str], library: Library) -> Lesson:
    """A patch that cannot be repaired is lost: the lesson is then empty, and says so."""
    answer = ask(model, system, prompt, SkillPatch, lambda draft: to_patch(draft, library))
    if answer.value is None:
        return Lesson(status="lost", truncated=answer.truncated)
    return Lesson(
        patch=answer.value, status="ok" if answer.turns == 1 else "repaired", truncated=answer.truncated
    )


def within(draft: SkillPatch, skill: str) -> SkillPatch:
    """The draft with all its changes in one skill, whatever the model called it."""
    changes = [
        change.model_copy(update={"skill": skill, "file": change.file.removeprefix(f"{change.skill}/")})
        for change in draft.changes
    ]
    return SkillPatch(summary=draft.summary, changes=changes)


def to_patch(draft: SkillPatch, library: Library) -> Patch:
    """Raises `Rejected` unless every skill that the draft touches comes out valid."""
    try:
        changes = tuple(change for wanted in draft.changes for change in _changes(wanted, library))
    except ValueError as error:
        raise Rejected(f"{error}. Send the whole patch again.") from error
    patched = library.apply(Patch(changes=changes))
    touched = {skill_of(change.path) for change in changes} & set(patched.skills)
    problems = [problem for name in sorted(touched) for problem in skillfile.problems(patched, name)]
    problems += [
        f"{change.path}: you were shown only a part of it, so leave it alone and write to a new file"
        for change in changes
        if _is_clipped(change.content) and not _is_clipped(library.files.get(change.path, ""))
    ]
    if sum(len(change.content) for change in changes) > MAX_PATCH_CHARACTERS:
        problems.append(f"a patch may hold {MAX_PATCH_CHARACTERS} characters at most")
    if problems:
        raise Rejected("\n".join(["Mend these, and send the whole patch again:", *problems]))
    return library.diff(patched, draft.summary)


def _is_clipped(text: str) -> bool:
    return bool(re.search(r"^\[\d+ characters left out\]$", text, re.MULTILINE))


def _changes(wanted: FileChange, library: Library) -> list[Change]:
    path = safe_path(f"{wanted.skill}/{wanted.file.removeprefix(f'{wanted.skill}/')}")
    is_manifest = path == f"{wanted.skill}/{MANIFEST}"
    if wanted.op == "DELETE":
        return [
            Change(op="DELETE", path=gone)
            for gone in (library.skill(wanted.skill) if is_manifest else [path])
        ]
    content = wanted.content
    if is_manifest and not content.startswith("---"):
        description = wanted.description or skillfile.descriptions(library).get(wanted.skill, "")
        content = skillfile.join({"name": wanted.skill, "description": description}, content)
    return [Change(op=wanted.op, path=path, content=content)]
