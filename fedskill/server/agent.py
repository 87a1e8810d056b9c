"""The evolution agent: a bounded loop of reading, planning and validation over one workspace."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, WithJsonSchema, create_model
from pydantic.json_schema import SkipJsonSchema

from fedskill.common import prompts
from fedskill.config.setting import ServerSpec
from fedskill.llm import Model, Rejected, ask
from fedskill.llm.structured import fitted
from fedskill.protocol import skillfile
from fedskill.protocol.merging import Decision, Merge, ServerState
from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import Library, Patch, skill_of
from fedskill.server import brief, comparing, memory, reward_weighted
from fedskill.server.passages import Passage
from fedskill.server.procedure import procedure
from fedskill.server.workspace import OWN, Edit, Workspace


class MergePlan(BaseModel):
    decisions: list[Edit]
    gives_up: list[str] = []
    read: list[str] = []
    memory: str = ""


@dataclass(frozen=True)
class Evolved:
    library: Library
    merge: Merge
    memory: str = ""


def evolve_library(
    spec: ServerSpec, state: ServerState, target: Profile | None, workspace: Workspace, model: Model
) -> Evolved:
    """`target` is `None` for a library that all clients share."""
    notes = state.memories.get(target.id, "") if target else ""
    shown = {source.client for source in workspace.sources.values()} | {target and target.id}

    values = {
        "state": state,
        "target": target,
        "notes": notes,
        "matrix": [entry for entry in state.matrix if entry.client in shown],
        "workspace": workspace,
        "descriptions": skillfile.descriptions,
        "problems": {source.name: source.problems for source in workspace.sources.values()},
        "diffs": {s.name: comparing.diff(s.base, s.upload.patch) for s in workspace.proposals if s.upload},
        "remarks": comparing.remarks(workspace),
    }

    def prompt(room: int) -> str:
        return fitted(
            lambda share: prompts.render("server/prompts/workspace.md", share=share, **values), room
        )

    def accept(plan: MergePlan) -> Evolved:
        try:
            if plan.read and not plan.decisions:
                files = {
                    f"{ref.partition(':')[0]}:{p}": text
                    for ref in plan.read
                    for p, text in workspace.read(ref).items()
                }
                raise Rejected(prompts.render("server/prompts/files.md", files=files))
            library, decisions = workspace.carry_out(plan.decisions)
            _validate(library, spec.max_skills)
            decisions += _given_up(workspace.lost(library, plan.decisions), plan.gives_up)
        except ValueError as error:
            raise Rejected(f"Nothing was changed: {error}\nSend the whole plan again, mended.") from error
        return Evolved(
            library, Merge(decisions=decisions), memory.within(plan.memory, memory.CLIENT_LINES) or notes
        )

    if brief.is_needed(model):
        custom = spec.procedures.get("evolve-library") and procedure(spec, "evolve-library")
        system = prompts.render("server/prompts/choose.md", procedure=custom)
        form = _choices(workspace)
    else:
        system = prompts.render(
            "server/prompts/merge.md",
            procedure=procedure(spec, "evolve-library"),
            max_skills=spec.max_skills,
            lines=memory.CLIENT_LINES,
        )
        form = _form(workspace)
    answer = ask(model, system, prompt, form, accept, turns=spec.max_turns, limit=memory.PROMPT_CHARACTERS)
    if answer.value:
        return answer.value
    library, decisions = _without_a_model(workspace)
    why = f"no valid plan in {answer.turns} turns" if answer.turns else "the prompt did not fit the model"
    return Evolved(library, Merge(decisions=decisions, fallback=why), notes)


def _without_a_model(workspace: Workspace) -> tuple[Library, tuple[Decision, ...]]:
    """The reward-weighted merge, in which no peer may touch a skill that the target has."""
    own = [source.upload for source in workspace.own if source.upload]
    held = {name for source in (workspace.sources[OWN], *workspace.own) for name in source.library.skills}
    uploads = []
    for upload in (source.upload for source in workspace.proposals if source.upload):
        is_free = workspace.target is None or upload in own
        changes = tuple(c for c in upload.patch.changes if is_free or skill_of(c.path) not in held)
        uploads.append(upload.model_copy(update={"patch": Patch(changes=changes)}))
    return reward_weighted.merge(workspace.library, uploads)


def _given_up(lost: Sequence[Passage], declared: Sequence[str]) -> tuple[Decision, ...]:
    """Raises ValueError unless the plan named each passage that it loses, or that passage's file."""
    named = [" ".join(one.split()).removeprefix(f"{OWN}:").removeprefix("- ") for one in declared]

    def is_named(passage: Passage) -> bool:
        return any(
            one in (passage.path, passage.key) or (len(one) >= 12 and one in passage.key) for one in named
        )

    if silent := [passage for passage in lost if not is_named(passage)]:
        raise ValueError(prompts.render("server/prompts/lost.md", lost=silent))
    return tuple(
        Decision(action="drop", path=p.path, source="", reason=f"given up or reworded: {_quoted(p)}")
        for p in lost
    )


def _quoted(passage: Passage) -> str:
    return "the file's old text" if passage.kind == "file" else passage.text


def _validate(library: Library, max_skills: int) -> None:
    problems = [problem for name in library.skills for problem in skillfile.problems(library, name)]
    if len(library.skills) > max_skills:
        problems.append(
            f"{len(library.skills)} skills are more than {max_skills}: merge near-twins or remove some"
        )
    if problems:
        raise ValueError("\n".join(problems))


def _form(workspace: Workspace) -> type[MergePlan]:
    """The plan's schema lists what exists, so that a server that enforces it allows no other source."""
    reference = Annotated[str, WithJsonSchema({"enum": [*workspace.references(), ""]})]
    edit = create_model("Edit", __base__=Edit, source=(reference, ""))
    return create_model("MergePlan", __base__=MergePlan, decisions=(list[edit], ...))


def _choices(workspace: Workspace) -> type[MergePlan]:
    """A plan that only absorbs or drops, among the proposals that the target could take with no loss."""

    def is_harmless(name: str) -> bool:
        edits = [Edit(source=name, action="absorb", reason="")]
        return not workspace.lost(workspace.carry_out(edits)[0], edits)

    names = [
        source.name for source in workspace.proposals if not source.problems and is_harmless(source.name)
    ]
    choice = {
        "source": {"enum": names or [""]},
        "action": {"enum": ["absorb", "drop"]},
        "reason": brief.PHRASE,
    }
    decisions = Annotated[list[Edit], brief.listing(choice, len(names))]
    return create_model(
        "MergePlan",
        __base__=MergePlan,
        decisions=(decisions, ...),
        gives_up=(SkipJsonSchema[list[str]], []),
        read=(SkipJsonSchema[list[str]], []),
        memory=(SkipJsonSchema[str], ""),
    )
