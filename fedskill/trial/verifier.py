"""Runs a task's tests on what the agent left, and reads their verdict."""

import json
import math
import shlex
import tempfile
from pathlib import Path

from pydantic import BaseModel

from fedskill.common.base import SafeText, safe_text
from fedskill.protocol.tasks import CheckResult, Task, Verdict
from fedskill.protocol.trajectory import Trajectory
from fedskill.trial.sandboxes.base import TESTS, VERIFIER_LOGS, Box, Output

_TAIL = 4000
_MESSAGE = 50_000
"""A failed check's message is what a client learns from, so only a runaway one is cut."""
_MAX_OUTPUT = 50_000_000


class _Test(BaseModel):
    name: SafeText
    status: SafeText
    message: SafeText | None = None
    trace: SafeText | None = None


def verify(box: Box, task: Task, trajectory: Trajectory | None = None) -> Verdict:
    """Tests that grade the agent's steps find them in `trajectory.json`, beside their reward."""
    with tempfile.TemporaryDirectory() as fresh:
        if trajectory:
            Path(fresh, "trajectory.json").write_text(trajectory.model_dump_json(exclude_none=True), "utf-8")
        box.put(Path(fresh), VERIFIER_LOGS)
    box.put(task.folder / "tests", TESTS)
    output = box.run(
        launch(box, f"{TESTS}/test.sh"),
        timeout=task.verifier_timeout,
        env=task.verifier_env,
        user=task.verifier_user,
        max_output=_MAX_OUTPUT,
    )
    tail = safe_text(output.text[-_TAIL:].strip())
    try:
        _require_finished(output, task)
        reward = _reward(box)
    except ValueError as cause:
        return Verdict(
            reward=None, feedback=f"No reward: {cause}.\n{tail}".strip(), timed_out=output.timed_out
        )
    checks = _checks(box.get(f"{VERIFIER_LOGS}/ctrf.json"))
    failures = [f"{check.name}: {check.message}" for check in checks if not check.passed and check.message]
    return Verdict(reward=reward, checks=checks, feedback="\n".join(failures) or tail)


def launch(box: Box, script: str) -> str:
    """A command that runs a task's script with the interpreter that its first line names, or else bash.

    Executing the file itself fails where a download has dropped its executable bit, and also, as "Text file
    busy", while another thread's child still holds the descriptor through which it was copied.
    """
    path = shlex.quote(box.path(script))
    return f"read -r line <{path}; set -f; [[ $line == '#!'* ]] || line='#!bash'; exec ${{line:2}} {path}"


def _require_finished(output: Output, task: Task) -> None:
    """Many verifiers write 0 first and their result last, so one that was cut short has said nothing."""
    if output.timed_out:
        raise ValueError(f"the verifier timed out after {task.verifier_timeout:g} s")
    if output.exit_code is None:
        raise ValueError(f"the verifier passed the limit on {output.overran or 'output'}")


def _reward(box: Box) -> float:
    for name in ("reward.json", "reward.txt"):
        if (data := box.get(f"{VERIFIER_LOGS}/{name}")) is None:
            continue
        try:
            text = data.decode("utf-8-sig")
            value = json.loads(text, parse_int=float) if name == "reward.json" else float(text)
        except (ValueError, RecursionError):
            raise ValueError(f"{name} is {'malformed' if data.strip() else 'empty'}") from None
        if isinstance(value, dict):
            if "reward" not in value and len(value) != 1:
                raise ValueError(f'{name} has no "reward" among its keys {sorted(value)}')
            value = value.get("reward", next(iter(value.values())))
        if not isinstance(value, float) or not math.isfinite(value):
            raise ValueError(f"{name} holds no finite number")
        return value
    raise ValueError("the verifier wrote neither reward.json nor reward.txt")


def _checks(ctrf: bytes | None) -> tuple[CheckResult, ...]:
    """CTRF is only a convention, and plays no part in the reward."""
    try:
        report = json.loads((ctrf or b"").decode("utf-8-sig", "replace"))
        tests = [_Test.model_validate(test) for test in report["results"]["tests"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        return ()
    return tuple(
        CheckResult(name=test.name, passed=test.status == "passed", message=_message(test))
        for test in tests
        if test.status in ("passed", "failed")
    )


def _message(test: _Test) -> str:
    """pytest's plug-in has one stock message for every failure; the reason is in its trace's `E` lines."""
    reasons = [line[1:].strip() for line in (test.trace or "").splitlines() if line.startswith("E ")]
    return ("\n".join(reasons) or test.message or "")[:_MESSAGE]
