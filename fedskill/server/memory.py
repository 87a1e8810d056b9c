"""The shared memory: a capability matrix and findings, updated by one model call per sync."""

from collections.abc import Sequence
from typing import Annotated, get_args

from pydantic import BaseModel, WithJsonSchema, create_model

from fedskill.common import prompts
from fedskill.config.setting import ServerSpec
from fedskill.llm import Model, Rejected, ask
from fedskill.llm.structured import fitted
from fedskill.protocol import skillfile
from fedskill.protocol.merging import Capability, Coverage, ServerState
from fedskill.protocol.messages import Upload
from fedskill.server import brief, comparing
from fedskill.server.procedure import procedure

SHARED_LINES = 100
CLIENT_LINES = 80
LINE_CHARACTERS = 300
KINDS_PER_CLIENT = 8
PROMPT_CHARACTERS = 48_000
"""Bounds a server prompt, however many clients there are. Later turns may add as much again."""


class Entry(BaseModel):
    kind: str
    client: str
    state: Coverage
    evidence: str = ""


class SharedMemory(BaseModel):
    matrix: list[Entry]
    findings: str = ""


def update(
    spec: ServerSpec, state: ServerState, uploads: Sequence[Upload], model: Model
) -> ServerState | None:
    """The state with its memory updated, or `None` if the model gave nothing usable."""

    values = {
        "state": state,
        "matrix": state.matrix,
        "uploads": [(one, comparing.diff(state.libraries[one.client.id], one.patch)) for one in uploads],
        "skills": {client: skillfile.descriptions(library) for client, library in state.libraries.items()},
    }

    def prompt(room: int) -> str:
        return fitted(lambda share: prompts.render("server/prompts/round.md", share=share, **values), room)

    def accept(memory: SharedMemory) -> ServerState:
        if strangers := sorted({entry.client for entry in memory.matrix} - state.clients.keys()):
            raise Rejected(f"There is no client {strangers[0]}. Send the whole object again.")
        fresh = [Capability(**entry.model_dump()) for entry in memory.matrix]
        findings = within(memory.findings, SHARED_LINES) or state.findings
        return state.model_copy(update={"matrix": _revised(state.matrix, fresh), "findings": findings})

    form = _form(state, uploads, model)
    system = prompts.render(
        "server/prompts/memory.md", procedure=procedure(spec, "update-memory"), lines=SHARED_LINES
    )
    return ask(model, system, prompt, form, accept, limit=PROMPT_CHARACTERS).value


def within(notes: str, lines: int) -> str:
    """The last lines of a memory that has outgrown its limit.

    No line is cut: half of a private value would be recognised by no mask.
    """
    kept = notes.strip().splitlines()[-lines:]
    while sum(map(len, kept)) > lines * LINE_CHARACTERS:
        kept.pop(0)
    return "\n".join(kept)


def _revised(old: Sequence[Capability], fresh: Sequence[Capability]) -> tuple[Capability, ...]:
    by_client: dict[str, dict[str, Capability]] = {}
    for entry in [*old, *fresh]:
        kinds = by_client.setdefault(entry.client, {})
        kinds.pop(entry.kind, None)
        kinds[entry.kind] = entry
    return tuple(entry for kinds in by_client.values() for entry in list(kinds.values())[-KINDS_PER_CLIENT:])


def _form(state: ServerState, uploads: Sequence[Upload], model: Model) -> type[SharedMemory]:
    if brief.is_needed(model):
        fields: dict[str, object] = {
            "kind": brief.PHRASE,
            "client": {"enum": list(state.clients)},
            "state": {"enum": [*get_args(Coverage)]},
        }
        matrix = Annotated[list[Entry], brief.listing(fields, len(uploads))]
        findings = Annotated[str, WithJsonSchema(brief.PHRASE)]
        return create_model(
            "SharedMemory", __base__=SharedMemory, matrix=(matrix, ...), findings=(findings, "")
        )
    client = Annotated[str, WithJsonSchema({"enum": list(state.clients)})]
    entry = create_model("Entry", __base__=Entry, client=(client, ...))
    return create_model("SharedMemory", __base__=SharedMemory, matrix=(list[entry], ...))
