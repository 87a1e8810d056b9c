"""The evolution agent: a bounded loop of reading, planning and validation over one workspace."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, WithJsonSchema, create_model

from fedskill.common import prompts
from fedskill.config.setting import ServerSpec
from fedskill.llm import Model, Rejected, ask
from fedskill.protocol import skillfile
from fedskill.protocol.merging import Merge, ServerState
from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import Library
from fedskill.server import memory, reward_weighted
from fedskill.server.procedure import procedure
from fedskill.server.workspace import Edit, Workspace


class MergePlan(BaseModel):
    decisions: list[Edit]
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

    def prompt(room: int) -> str:
        return prompts.render(
            "server/prompts/workspace.md",
            state=state,
            target=target,
            notes=notes,
            matrix=[entry for entry in state.matrix if entry.client in shown],
            workspace=workspace,
            descriptions=skillfile.descriptions,
            room=room,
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
        except ValueError as error:
            raise Rejected(f"Nothing was changed: {error}\nSend the whole plan again, mended.") from error
        return Evolved(
            library, Merge(decisions=decisions), memory.within(plan.memory, memory.CLIENT_LINES) or notes
        )

    system = prompts.render(
        "server/prompts/merge.md",
        procedure=procedure(spec, "evolve-library"),
        max_skills=spec.max_skills,
        lines=memory.CLIENT_LINES,
    )
    answer = ask(
        model, system, prompt, _form(workspace), accept, turns=spec.max_turns, limit=memory.PROMPT_CHARACTERS
    )
    if answer.value:
        return answer.value
    uploads = [source.upload for source in workspace.proposals if source.upload]
    library, decisions = reward_weighted.merge(workspace.library, uploads)
    why = f"no valid plan in {answer.turns} turns" if answer.turns else "the prompt did not fit the model"
    return Evolved(library, Merge(decisions=decisions, fallback=why), notes)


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
