"""Logs in the paper's two layouts and in Harbor's, small enough to count by eye."""

import json
import uuid

from fedskill.importing.run import import_logs
from tests.report.runs import REWARDS

CC = "claude-code"


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), "utf-8")
    return path


def trial(job, task, reward, *, family="Sales-&-Tax", model="glm-5", cli=CC, minute=0, **fields):
    """The path of its result."""
    folder = job / f"{task.rpartition('/')[2]}__{minute}"
    result = {
        "id": str(uuid.uuid5(uuid.NAMESPACE_URL, str(folder))),
        "task_name": task,
        "task_id": {"path": f"/tasks/{family}/{task}"},
        "source": family,
        "task_checksum": task,
        "config": {"agent": {"model_name": model}},
        "agent_info": {"name": cli, "model_info": None},
        "agent_result": {"n_input_tokens": 100, "n_cache_tokens": 40, "n_output_tokens": 10},
        "verifier_result": None if reward is None else {"rewards": {"reward": reward}},
        "exception_info": None,
        "started_at": f"2026-04-27T18:{minute:02d}:00Z",
    }
    return put(folder / "result.json", result | fields)


def job(folder, marks, *, learns=False, **fields):
    """One trial per mark. The tasks' names sort against the order in which they ran."""
    paths = [trial(folder, task(n), REWARDS[mark], minute=n, **fields) for n, mark in enumerate(marks)]
    put(folder / "result.json", {"n_total_trials": len(marks)})
    if learns:
        lines = (json.dumps({"trial_name": path.parent.name, "successful_attempt": 1}) for path in paths)
        put(folder / "skill_patch_history.jsonl", "\n".join(lines) + "\n")
    return paths


def task(place):
    return f"task-{9 - place}"


def federation(folder, workers, *, family="Sales-&-Tax", only=None, run="run-1"):
    """`workers` is a list of (model, CLI, marks). The paper publishes `only` one in a folder."""
    manifest = {
        "run_id": run,
        "family_name": family,
        "workers": [{"id": f"u{n}", "agent_name": w[1], "agent_model": w[0]} for n, w in enumerate(workers)],
        "shards": {f"u{n}": [task(r) for r in range(len(w[2]))] for n, w in enumerate(workers)},
    }
    put(folder / "shard_manifest.json", manifest)
    for n, (model, cli, marks) in enumerate(workers):
        for r, mark in enumerate(marks if only in (None, n) else ""):
            round_ = folder / f"round_{r:03d}"
            own = round_ / f"worker_{n}"
            trial(own, task(r), REWARDS[mark], family=family, model=model, cli=cli, minute=r)
            put(own / "patch.json", {"summary": "Added a step."})
            put(round_ / "round_summary.json", {"round_idx": r})
            put(round_ / f"merged_for_u{n}" / "merged_patch.json", {"conflicts": [], "cost_usd": 0.25})


def imported(logs, **options):
    """The cells by id, and what was skipped."""
    records, skipped = import_logs(logs, logs.with_name("run"), **options)
    return {record.cell.id: record for record in records}, skipped
