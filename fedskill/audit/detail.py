"""Each round's patches, broadcasts and decisions, masked for the report's drill-down."""

from collections.abc import Mapping, Sequence
from difflib import unified_diff

from fedskill.audit.masking import Masker
from fedskill.common.base import clip
from fedskill.protocol.merging import EVERYONE, Evolution, Merge
from fedskill.protocol.skills import Library, Patch
from fedskill.records.cells import CellDetail, ClientRound, RoundDetail
from fedskill.records.history import Plan, Turn

MAX_DIFF_CHARACTERS = 20_000


def of(plan: Plan, turns: Sequence[Turn], evolutions: Mapping[int, Evolution], masker: Masker) -> CellDetail:
    rounds = []
    libraries: dict[str, dict[str, str]] = {}
    for round in range(1, plan.rounds + 1):
        evolution = evolutions.get(round)
        clients = tuple(
            _client(turn, evolution, masker, libraries.setdefault(turn.client.id, {}))
            for turn in turns
            if turn.round == round
        )
        matrix = tuple(
            entry.model_copy(
                update={"kind": masker.mask(entry.kind), "evidence": masker.mask(entry.evidence)}
            )
            for entry in (evolution.state.matrix if evolution else ())
        )
        findings = masker.mask(evolution.state.findings) if evolution else ""
        rounds.append(RoundDetail(round=round, clients=clients, matrix=matrix, findings=findings))
    return CellDetail(rounds=tuple(rounds))


def _client(turn: Turn, evolution: Evolution | None, masker: Masker, shown: dict[str, str]) -> ClientRound:
    patch = turn.sent.upload.patch if turn.sent else turn.lesson.patch if turn.lesson else Patch()
    merge = evolution and evolution.merges.get(turn.client.id, evolution.merges.get(EVERYONE))
    return ClientRound(
        client=turn.client.id,
        summary=masker.mask(patch.summary),
        patch_diff=_diff(turn.before, patch, masker),
        broadcast_diff=_diff(turn.before, turn.update.patch, masker) if turn.update else "",
        merge=_masked(merge, masker) if merge else None,
        library=_changes(shown, turn.after, masker),
    )


def _changes(shown: dict[str, str], library: Library, masker: Masker) -> dict[str, str | None]:
    """Brings `shown`, the masked library of the round before, up to date."""
    now: dict[str, str] = {}
    for path, text in sorted(library.files.items()):
        name = masker.mask(path)
        while name in now:  # Two paths that differ only in a private value.
            name += "'"
        now[name] = clip(masker.mask(text), MAX_DIFF_CHARACTERS)
    changes = {name: now.get(name) for name in shown | now if now.get(name) != shown.get(name)}
    shown.clear()
    shown.update(now)
    return changes


def _masked(merge: Merge, masker: Masker) -> Merge:
    decisions = tuple(
        decision.model_copy(
            update={"path": masker.mask(decision.path), "reason": masker.mask(decision.reason)}
        )
        for decision in merge.decisions
    )
    return Merge(decisions=decisions, fallback=masker.mask(merge.fallback))


def _diff(library: Library, patch: Patch, masker: Masker) -> str:
    """Whole files are masked before they are compared, as a hunk might cut through a value."""
    lines: list[str] = []
    for change in patch.changes:
        old, path = masker.mask(library.files.get(change.path, "")), masker.mask(change.path)
        new = "" if change.op == "DELETE" else masker.mask(change.content)
        lines += unified_diff(old.splitlines(), new.splitlines(), f"a/{path}", f"b/{path}", lineterm="")
    return clip("\n".join(lines), MAX_DIFF_CHARACTERS)
