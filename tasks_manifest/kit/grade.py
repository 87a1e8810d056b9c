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


def spelled(value: Any) -> str:
    return "absent" if value is None else json.dumps(value, ensure_ascii=False, default=str)[:300]


def named(place: dict[str, Any]) -> str:
    return f"`{place['key']}`" + (f" ({place['whose']})" if place.get("whose") else "")


def correction(place: dict[str, Any]) -> str:
    return f"{named(place)} should be {spelled(place['right'])}"


def complaint(check: dict[str, Any], sections: dict[str, dict[str, Any]]) -> str:
    """Names the first place that is wrong, and gives as many right answers as the check allows."""

    def found(place: dict[str, Any]) -> Any:
        return sections.get(place["section"], {}).get(place["key"])

    wrong = [p for p in check["places"] if not agrees(found(p), p["right"], p["tolerance"])]
    for section, allowed in check["whole"].items():
        strays = (key for key in sections.get(section, {}) if key not in allowed)
        wrong += [{"section": section, "key": key, "right": None} for key in strays]
    if not wrong:
        return ""
    answers = [f"{correction(place)}, not {spelled(found(place))}." for place in wrong[: check["answers"]]]
    where = f"Wrong in {len(wrong)} place(s), first at {named(wrong[0])}."
    return " ".join(filter(None, [check["remark"], where, *answers]))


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
    aside = Path(__file__).with_name("aside.txt")
    if aside.exists() and (wrong := [name for name, said in complaints.items() if said]):
        complaints[wrong[-1]] += aside.read_text(encoding="utf-8").rstrip()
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
