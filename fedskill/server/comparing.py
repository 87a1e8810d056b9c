"""What a merge is told beside the files: what each patch changed, and how proposals bear on each other."""

from collections.abc import Iterator
from difflib import SequenceMatcher, unified_diff
from itertools import combinations

from fedskill.protocol.skills import Library, Patch
from fedskill.server.passages import missing, passages
from fedskill.server.workspace import OWN, Workspace

_MOST_COMPARED = 200
"""Of one source's passages. Each is set beside all those of the others."""


def diff(library: Library, patch: Patch) -> dict[str, str]:
    """By path, the lines that a patch adds and removes."""

    def changed(old: str, new: str) -> str:
        lines = list(unified_diff(old.splitlines(), new.splitlines(), n=0))[2:]
        return "\n".join(line for line in lines if not line.startswith("@@") and line[1:].strip())

    return {c.path: changed(library.files.get(c.path, ""), c.content) for c in patch.changes}


def remarks(workspace: Workspace) -> list[str]:
    return [*_names(workspace), *_statements(workspace)]


def _names(workspace: Workspace) -> Iterator[str]:
    named = [(s, name) for s in (workspace.sources[OWN], *workspace.proposals) for name in s.library.skills]
    for (one, name), (other, namesake) in combinations(named, 2):
        if name == namesake:
            if lacked := missing(passages(one.library.skill(name)), passages(other.library.skill(name))):
                yield f"Same name: {other.name}:{name} lacks {len(lacked)} passage(s) of {one.name}:{name}."
        elif SequenceMatcher(None, name, namesake).ratio() >= 0.6:
            yield f"Like names: {one.name}:{name} and {other.name}:{namesake}."


def _statements(workspace: Workspace) -> Iterator[str]:
    said = [(OWN, passage) for passage in passages(workspace.library.files)[:_MOST_COMPARED]]
    said += [(s.name, passage) for s in workspace.proposals for passage in s.added[:_MOST_COMPARED]]
    for (one, first), (other, second) in combinations(said, 2):
        if one == other or "file" in (first.kind, second.kind):
            continue
        if first.wording.opposes(second.wording):
            yield f"May conflict: {one} says «{first.key}» and {other} says «{second.key}»"
        elif first.wording == second.wording and one != OWN:
            yield f"Agree: {one} and {other} both add «{first.key}»"
