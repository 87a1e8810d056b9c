"""A Harbor job: a folder of trials. The paper ran most of its baseline as one job per model and family."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from fedskill.common.base import slug
from fedskill.config.setting import BASELINE
from fedskill.importing.logs import ClientLog, Reader, library_in, with_library
from fedskill.importing.trials import RESULT, Trial, trials_in
from fedskill.protocol.messages import Profile
from fedskill.protocol.usage import UNKNOWN
from fedskill.records.cells import TrialRecord

HISTORY = "skill_patch_history.jsonl"
LIBRARY = "shared_skills"
PATCH_NOTE = "A job's logs do not say whether a patch was truncated, so none is counted."


class _Job(BaseModel):
    n_total_trials: int = 0


class _Patched(BaseModel):
    trial_name: str
    successful_attempt: int | None = None


def read_job(folder: Path, setting: str | None, reader: Reader) -> Iterator[ClientLog]:
    before = len(reader.skipped)
    trials = trials_in(folder, reader)
    gaps = reader.gaps_since(before)
    planned = (reader.read(folder / RESULT, _Job) or _Job()).n_total_trials
    if planned > len(trials):
        gaps.append(f"its job has results for {len(trials)} of {planned} trials")
    history = {line.trial_name: line for line in reader.read_lines(folder / HISTORY, _Patched)}
    learns = bool(history) or (folder / LIBRARY).is_dir() or setting == BASELINE
    fresh = [trial for trial in trials if reader.is_new(trial.result.id)]
    for (family, model, harness, _), own in _passes(fresh).items():
        # Every client got the same tasks, which is what one seat means.
        profile = Profile(id=f"{model}@{harness}", seat=0, backbone=model, harness=harness)
        records = [trial.record(profile.id, round_) for round_, trial in enumerate(own, 1)]
        library = library_in(folder / LIBRARY, family)
        if learns:
            patches = [history.get(trial.folder.name) for trial in own]
            records = [*map(_with_patch, records, patches)]
            records[-1] = with_library(records[-1], library)
        yield ClientLog(
            setting=setting or (BASELINE if learns else slug(folder.name) or "job"),
            family=family,
            profile=profile,
            trials=tuple(records),
            rounds=len(records),
            library=library,
            checksums=frozenset((trial.task, trial.result.task_checksum) for trial in own),
            notes=frozenset().union(*(trial.notes for trial in own), [PATCH_NOTE] * learns),
            gaps=tuple(gaps),
        )


def _passes(trials: list[Trial]) -> dict[tuple[str, str, str, int], list[Trial]]:
    """A task's second attempt belongs to a second pass, and a task from no dataset is its own family."""
    attempts: Counter[tuple[str, ...]] = Counter()
    passes = defaultdict(list)
    for trial in trials:
        client = (trial.result.source or trial.task, trial.backbone, trial.harness)
        passes[*client, attempts[*client, trial.task]].append(trial)
        attempts[*client, trial.task] += 1
    return passes


def _with_patch(record: TrialRecord, line: _Patched | None) -> TrialRecord:
    status = None if line is None else {None: "lost", 1: "ok"}.get(line.successful_attempt, "repaired")
    return record.model_copy(update={"patch": status, "usage": record.usage | {"patcher": UNKNOWN}})
