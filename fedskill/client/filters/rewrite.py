"""A filter in which the client's own model rewrites each text of an upload, leaving out what is private."""

from pydantic import BaseModel

from fedskill.client.filters import FilterContext
from fedskill.common import prompts
from fedskill.llm import Model, Rejected, ask
from fedskill.protocol import skillfile
from fedskill.protocol.messages import Upload
from fedskill.protocol.skills import Library, Patch, skill_of
from fedskill.protocol.steps import Sent


class RewrittenText(BaseModel):
    text: str


class Rewrite:
    """The model sees the text alone. What it cannot read whole, or rewrite soundly, is withheld."""

    def __init__(self, context: FilterContext) -> None:
        self._context = context

    def __call__(self, upload: Upload) -> Sent:
        model, patch = self._context.model(upload), upload.patch
        texts = {path: _rewritten(model, path, text) for path, text in patch.written.items()}
        changes = tuple(
            change.model_copy(update={"content": texts.get(change.path, "")})
            for change in patch.changes
            if texts.get(change.path) or not change.content.strip()
        )
        sent = {
            "patch": Patch(changes=changes, summary=_rewritten(model, "(summary)", patch.summary)),
            "transcript": _rewritten(model, "(trajectory)", upload.transcript),
        }
        return Sent(
            upload=upload.model_copy(update=sent),
            replaced=sum(change not in patch.changes for change in changes),
            withheld=len(patch.changes) - len(changes),
        )


def _rewritten(model: Model, path: str, text: str) -> str:
    request = f'<file path="{path}">\n{text}\n</file>'
    if not text.strip() or len(request) > model.room // 2:
        return ""
    rooms = []

    def prompt(room: int) -> str:
        rooms.append(room)
        return request

    def accept(answer: RewrittenText) -> str:
        if not answer.text.strip():
            return ""
        if broken := [one for one in _problems(path, answer.text) if one not in _problems(path, text)]:
            raise Rejected("\n".join(["Mend these, and send the whole text again:", *broken]))
        return text if answer.text.strip() == text.strip() else answer.text

    answer = ask(model, prompts.render("client/filters/prompts/rewrite.md"), prompt, RewrittenText, accept)
    return answer.value if answer.value and rooms[-1] >= len(request) else ""


def _problems(path: str, text: str) -> list[str]:
    return skillfile.problems(Library.of({path: text}), skill_of(path)) if "/" in path else []
