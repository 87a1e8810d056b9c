"""The verifier of every built-in task. It runs in the sandbox, joined to its family's `observe.py`."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any


def agrees(found: Any, expected: Any, tolerance: float) -> bool:
    if expected is None:
        return found in (None, "")
    if isinstance(expected, bool | str):
        return type(found) is type(expected) and str(found).strip() == str(expected)
    try:
        return not isinstance(found, bool) and bool(abs(float(found) - expected) <= tolerance)
    except (TypeError, ValueError, OverflowError):
        return False


def complaint(check: dict[str, Any], sections: dict[str, dict[str, Any]]) -> str:
    """Names a place that is wrong, and never what should stand there."""
    found, expected = sections.get(check["section"], {}), check["expected"]
    wrong = [key for key, value in expected.items() if not agrees(found.get(key), value, check["tolerance"])]
    if check["whole"]:
        wrong += [key for key in found if key not in expected]
    return f"{check['hint']} Wrong in {len(wrong)} place(s), first at {wrong[0]}." if wrong else ""


def grade(observe: Callable[[], dict[str, dict[str, Any]]]) -> None:
    checks = json.loads(Path(__file__).with_name("checks.json").read_bytes())
    try:
        sections = observe()
    except ImportError:
        raise  # The machine's fault, not the agent's: leave no reward.
    except Exception as error:  # noqa: BLE001 - an agent's output can break a reader in any way
        complaints = {
            "output_readable": f"The output is missing or not in the form asked for: {error!r}"[:300]
        }
    else:
        complaints = {
            "output_readable": "",
            **{check["name"]: complaint(check, sections) for check in checks},
        }
    tests = [
        {"name": n, "status": "failed" if c else "passed", "duration": 0, "message": c}
        for n, c in complaints.items()
    ]
    failed = sum(map(bool, complaints.values()))
    summary = {"tests": len(tests), "passed": len(tests) - failed, "failed": failed}
    summary |= dict.fromkeys(["skipped", "pending", "other", "start", "stop"], 0)
    results = {"tool": {"name": "fedskill"}, "summary": summary, "tests": tests}
    logs = Path(os.environ.get("VERIFIER_LOGS", "/logs/verifier"))
    logs.mkdir(parents=True, exist_ok=True)
    (logs / "ctrf.json").write_text(
        json.dumps({"reportFormat": "CTRF", "specVersion": "0.0.0", "results": results})
    )
    (logs / "reward.txt").write_text("0" if failed else "1")
    for name, message in complaints.items():
        print(f"FAILED {name}: {message}" if message else f"passed {name}")
