"""The baseline that judges nothing: every client gets all that any has written, and nothing is removed."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from fedskill.llm import Model
from fedskill.protocol import skillfile
from fedskill.protocol.merging import Decision, Evolution, Merge, ServerState
from fedskill.protocol.messages import Upload
from fedskill.protocol.skills import Change, Library, Patch
from fedskill.server.reward_weighted import common_library, for_everyone


class Union:
    def evolve(self, state: ServerState, uploads: Sequence[Upload], model: Model) -> Evolution:
        library, decisions = common_library(state), []
        for upload in uploads:
            for path, text in upload.patch.written.items():
                change = _added(library, path, text, upload.client.seat)
                library = library.apply(Patch(changes=(change,)))
                decisions.append(
                    Decision(
                        action="absorb",
                        path=change.path,
                        source=upload.client.id,
                        source_round=upload.round,
                        reward=upload.reward,
                        reason="everything is handed on",
                    )
                )
        return for_everyone(state, library, Merge(decisions=tuple(decisions)))


def _added(library: Library, path: str, new: str, seat: int) -> Change:
    """Two versions of prose are interleaved. That would break a script, so those lie side by side."""
    if (old := library.files.get(path)) is None:
        return Change(op="ADD", path=path, content=new)
    if path.endswith(".md"):
        body = _body(old)
        return Change(op="EDIT", path=path, content=old.removesuffix(body) + _both(body, _body(new)))
    if not {*old.splitlines()} <= {*new.splitlines()}:
        path = str(PurePosixPath(path).with_stem(f"{PurePosixPath(path).stem}_c{seat}"))
    return Change(op="EDIT", path=path, content=new)


def _body(text: str) -> str:
    try:
        return skillfile.split(text)[1]
    except ValueError:
        return text


def _both(old: str, new: str) -> str:
    kept, offered, lines = old.splitlines(), new.splitlines(), []
    for tag, start, end, first, last in SequenceMatcher(None, kept, offered, autojunk=False).get_opcodes():
        lines += kept[start:end]
        if tag != "equal" and not {*offered[first:last]} <= {*kept}:
            lines += offered[first:last]
    return "".join(f"{line}\n" for line in lines)
