"""A family's folder from the paper's federated runner. The published logs split each one by model."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, NonNegativeFloat

from fedskill.config.setting import BASELINE
from fedskill.importing.logs import ClientLog, Reader, backbone, library_in, with_library
from fedskill.importing.trials import trials_in
from fedskill.protocol.messages import Profile
from fedskill.protocol.usage import UNKNOWN
from fedskill.records.cells import SyncRecord, TrialRecord

MANIFEST = "shard_manifest.json"


class _Worker(BaseModel):
    id: str
    agent_name: str | None = None
    agent_model: str | None = None


class _Manifest(BaseModel):
    run_id: str = ""
    family_name: str
    workers: list[_Worker]
    shards: dict[str, list[str]]

    @property
    def setting(self) -> str:
        if len(self.workers) == 1:
            return BASELINE
        if len({worker.agent_name for worker in self.workers}) > 1:
            return "hetero_mixed"
        return "hetero_cc" if len({backbone(w.agent_model) for w in self.workers}) > 1 else "homo_cc"


class _Patch(BaseModel):
    summary: str = ""


class _Merge(BaseModel):
    conflicts: list[str] = []
    cost_usd: NonNegativeFloat | None = None

    def marked(self, failure: str) -> bool:
        """The runner lists a failed step of the server's among the conflicts."""
        return any(conflict.startswith(f"__{failure}_failed__") for conflict in self.conflicts)


def read_family(folder: Path, setting: str | None, reader: Reader) -> Iterator[ClientLog]:
    if manifest := reader.read(folder / MANIFEST, _Manifest):
        for place in range(len(manifest.workers)):
            if log := _client(folder, setting or manifest.setting, manifest, place, reader):
                yield log


def _client(folder: Path, setting: str, manifest: _Manifest, place: int, reader: Reader) -> ClientLog | None:
    before, worker, alone = len(reader.skipped), manifest.workers[place], len(manifest.workers) == 1
    # Where a trial was started again, the last one is the one that the round went on with.
    found = {
        int(job.parent.name.removeprefix("round_")): trials[-1]
        for job in sorted(folder.glob(f"round_[0-9][0-9][0-9]/worker_{place}"))
        if (trials := trials_in(job, reader))
    }
    if not [trial for trial in found.values() if reader.is_new(trial.result.id)]:
        return None
    first = next(iter(found.values()))
    model, harness = backbone(worker.agent_model or first.backbone), worker.agent_name or first.harness
    profile = Profile(
        id=f"{model}@{harness}" if alone else worker.id, seat=0, backbone=model, harness=harness
    )
    library = library_in(folder / "worker_skills" / worker.id, manifest.family_name)
    records, merges = [], []
    for index, trial in found.items():
        patch = reader.read(trial.folder.parent / "patch.json", _Patch)
        # A round's snapshot is the library that the round began with.
        snapshot = folder / f"round_{index + 1:03d}" / ".snapshots" / worker.id
        after = library if index == max(found) else library_in(snapshot, manifest.family_name)
        records.append(with_library(_with_patch(trial.record(profile.id, index + 1), patch), after))
        path = folder / f"round_{index:03d}" / f"merged_for_{worker.id}" / "merged_patch.json"
        if not alone and (merge := reader.read(path, _Merge)):
            merges.append(_sync(index + 1, merge))
    return ClientLog(
        setting=setting,
        family=manifest.family_name,
        profile=profile,
        trials=tuple(records),
        rounds=len(manifest.shards.get(worker.id, records)),
        clients=len(manifest.workers),
        run="" if alone else manifest.run_id,
        merges=tuple(merges),
        library=library,
        checksums=frozenset((trial.task, trial.result.task_checksum) for trial in found.values()),
        notes=frozenset(note for trial in found.values() for note in trial.notes),
        gaps=tuple(reader.gaps_since(before)),
    )


def _with_patch(record: TrialRecord, patch: _Patch | None) -> TrialRecord:
    """The runner reports a failed patcher in the patch's summary."""
    lost = patch is not None and patch.summary.startswith(("LLM call failed", "[patcher failed"))
    update = {
        "patch": None if patch is None else "lost" if lost else "ok",
        "patch_truncated": lost and patch is not None and "max_tokens" in patch.summary,
        "usage": record.usage | {"patcher": UNKNOWN},
    }
    return record.model_copy(update=update)


def _sync(round_: int, merge: _Merge) -> SyncRecord:
    fell_back = merge.marked("cloud_skill_agent")
    # A fallback logs a cost of 0, though the agent ran before it.
    usage = UNKNOWN.model_copy(update={"cost_usd": None if fell_back else merge.cost_usd})
    return SyncRecord(
        round=round_,
        usage=usage,
        merges=1,
        fallbacks=int(fell_back),
        memory_failed=merge.marked("task_update"),
    )
