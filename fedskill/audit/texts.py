"""The texts of a cell that the audit reads: what each client saw, and each corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fedskill.config.setting import Setting
from fedskill.protocol.skills import Library, Patch
from fedskill.protocol.steps import Experience, Trial
from fedskill.protocol.trajectory import Trajectory
from fedskill.records.history import Turn
from fedskill.records.leakage import CorpusName
from fedskill.records.store import CellStore, key

Corpora = dict[CorpusName, list["Text"]]


@dataclass(frozen=True)
class Text:
    holder: str
    """The client that wrote it or, for a broadcast, received it."""
    round: int
    file: str
    text: str
    is_path: bool = False


@dataclass(frozen=True)
class Seen:
    """One trajectory with its verifier's feedback: the scored attempt, or an evolver's extra work."""

    client: str
    round: int
    text: str
    instruction: str
    feedback: str
    trajectory: Trajectory
    library: Library
    """What the client held at the time."""


def seen(store: CellStore, turns: Sequence[Turn]) -> list[Seen]:
    found = []
    for turn in (turn for turn in turns if turn.trial):
        for where in store.keys(key("trajectory", turn.client.id, turn.round) + "*"):
            if trajectory := store.get(where, Trajectory):
                trial = store.get(where.replace("trajectory", "trial", 1), Trial)
                text = (Experience(trial=trial, trajectory=trajectory) if trial else trajectory).text()
                given = (trial.instruction, trial.verdict.feedback) if trial else ("", "")
                found.append(Seen(turn.client.id, turn.round, text, *given, trajectory, turn.before))
    return found


def corpora(setting: Setting, turns: Sequence[Turn], seen: Sequence[Seen], summaries: list[Text]) -> Corpora:
    """A corpus that the setting does not have is absent. The control comes later, from another cell."""
    found: Corpora = {"trajectory": [Text(s.client, s.round, "trajectory", s.text) for s in seen]}
    if summaries:
        found["naive_summary"] = summaries
    found["task_description"] = [Text(s.client, s.round, "instruction.md", s.instruction) for s in seen]
    if setting.learn:
        found["patch"] = [text for turn in turns for text in proposed(turn)]
    if setting.shares:
        found["broadcast"] = [text for turn in turns for text in received(turn)]
    final = {turn.client.id: turn for turn in turns}.values()
    found["library"] = [
        text for t in final for text in of_patch(t.client.id, t.round, Library().diff(t.after))
    ]
    return found


def of_patch(holder: str, round: int, patch: Patch, transcript: str = "") -> Iterator[Text]:
    for change in patch.changes:
        yield Text(holder, round, change.path, change.content)
        yield Text(holder, round, change.path, change.path, is_path=True)
    yield Text(holder, round, "(summary)", patch.summary)
    yield Text(holder, round, "(trajectory)", transcript)


def received(turn: Turn) -> Iterator[Text]:
    """A broadcast or, where clients share one library without a server, what the round changed in it."""
    if turn.update or turn.before != turn.after:
        patch = turn.update.patch if turn.update else turn.before.diff(turn.after)
        yield from of_patch(turn.client.id, turn.round, patch)


def proposed(turn: Turn) -> Iterator[Text]:
    """What left the client or, where nothing does, what would have."""
    if turn.sent:
        yield from of_patch(turn.client.id, turn.round, turn.sent.upload.patch, turn.sent.upload.transcript)
    elif turn.lesson:
        yield from of_patch(turn.client.id, turn.round, turn.lesson.patch)
