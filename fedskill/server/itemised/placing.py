"""Lifts a lesson out of its author's library, and writes it into another's."""

import re
from collections.abc import Mapping

from fedskill.common.base import digest
from fedskill.protocol import skillfile
from fedskill.protocol.skills import MANIFEST, Change, Library, Patch, skill_of
from fedskill.server.itemised.ledger import Form
from fedskill.server.passages import Passage, Wording, passages

FROM_PEERS = "From peers (our own rules come first)"
RESTORED = "Also learnt here"


def form_of(passage: Passage, library: Library, text: str = "") -> Form:
    """`text` is a model's wording, where the passage cannot stand as it is."""
    skill, _, path = passage.path.partition("/")
    heading = (
        "" if text or passage.heading == RESTORED else passage.heading.removeprefix(FROM_PEERS).lstrip(": ")
    )
    if text:
        text = "- " + " ".join(text.split()).removeprefix("- ")
    else:
        text = f"- Use `{path}` where it fits the task." if passage.kind == "file" else passage.alone
    inner = {path.partition("/")[2]: body for path, body in library.skill(skill).items()}
    # The passages of a reference file are lessons themselves, but a file that a lesson names must be there.
    files = {path: body for path, body in inner.items() if path != MANIFEST and _naming(path).search(text)}
    description = skillfile.descriptions(Library(files=library.skill(skill)))[skill]
    return Form(text=text, skill=skill, description=description, heading=heading, files=files)


def akin(one: Form, other: Form) -> bool:
    """Whether two lessons are about one kind of work."""
    return _kinship(one, other.skill, other.description) >= 0.3


def place(library: Library, form: Form, title: str, max_skills: int) -> tuple[Library, list[Passage]]:
    """The library with the lesson in the skill that it belongs to, and the passages that this adds.

    Nothing that the library holds is changed. If the skill would not be valid, nothing is added.
    """
    listed = skillfile.descriptions(library)
    skill = max(listed, key=lambda name: _kinship(form, name, listed[name]), default=form.skill)
    if skill in listed and _kinship(form, skill, listed[skill]) < 0.3 and len(listed) < max_skills:
        skill = form.skill
    manifest, text = f"{skill}/{MANIFEST}", form.text
    written = {}
    for path, body in form.files.items():
        if library.files.get(f"{skill}/{path}", body) != body:
            taken, path = path, re.sub(r"(\.\w+)?$", rf"_{digest(body)[:6]}\1", path, count=1)
            text = _naming(taken).sub(path.replace("\\", ""), text)
        written[f"{skill}/{path}"] = body
    old = library.files.get(manifest) or skillfile.join({"name": skill, "description": form.description}, "")
    written[manifest] = _under(old, f"## {title}: {form.heading}" if form.heading else f"## {title}", text)
    grown = library.apply(
        Patch(changes=tuple(Change(op="ADD", path=p, content=t) for p, t in written.items()))
    )
    if skillfile.problems(grown, skill) or not library.files.keys() <= grown.files.keys():
        return library, []
    before = {passage.key for passage in passages(library.files)}
    return grown, [passage for passage in passages(grown.skill(skill)) if passage.key not in before]


def tidied(files: Mapping[str, str], touched: set[str]) -> Library:
    """Without the headings, the reference files and the skills that the loss of passages has left empty."""
    titles = "|".join(map(re.escape, (FROM_PEERS, RESTORED)))
    empty = re.compile(rf"^## (?:{titles}).*\s*(?=^## |\Z)", re.MULTILINE)
    left = {path: empty.sub("", text) if path in touched else text for path, text in files.items()}
    left = {path: text for path, text in left.items() if path not in touched or text.strip()}
    manifests = {path for path in touched if path == f"{skill_of(path)}/{MANIFEST}"}
    bare = {skill_of(path) for path in manifests if not skillfile.split(left[path])[1].strip()}
    return Library.of({path: text for path, text in left.items() if skill_of(path) not in bare})


def _under(document: str, heading: str, block: str) -> str:
    """At the end of a heading's section, which is made if there is none."""
    if not (found := re.search(rf"^{re.escape(heading)}\r?$", document, re.MULTILINE)):
        return f"{document.rstrip()}\n\n{heading}\n\n{block}\n"
    section = [p for p in passages({MANIFEST: document}) if p.start > found.end()]
    end = found.end()
    for passage in section:
        if re.search(r"^#", document[end : passage.start], re.MULTILINE):
            break
        end = passage.start + len(passage.text)
    rest = document[end:].lstrip("\r\n")
    return f"{document[:end]}\n\n{block}\n" + (rest and f"\n{rest}")


def _naming(path: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-]){re.escape(path)}(?![\w-])")


def _kinship(form: Form, skill: str, description: str) -> float:
    if form.skill == skill:
        return 2
    one, other = (
        {word[:5] for word in Wording.of(text).words if len(word) > 3}
        - {"when", "with", "asked", "from", "into", "skill"}
        for text in (f"{form.skill} {form.description}", f"{skill} {description}")
    )
    return len(one & other) / max(min(len(one), len(other)), 1)
