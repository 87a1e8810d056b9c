"""Calls the task's own `grade` on the workspace and the agent's steps, and takes the mean of its scores."""

import json
import os
import re
import runpy
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LOGS = Path(os.environ.get("VERIFIER_LOGS", "/logs/verifier"))
_READING = re.compile(r"\b(?:cat|head|tail|less|more|nl|sed|awk|grep|rg|jq)\s([^;&|>\n]*)|\bopen\(([^)]*)")


def transcript() -> Iterator[dict[str, Any]]:
    """In the shape of OpenClaw's log, which the checks were written for."""
    found = [
        file for file in (LOGS / "trajectory.json", LOGS.parent / "agent/trajectory.json") if file.exists()
    ]
    for step in json.loads(found[0].read_bytes())["steps"] if found else ():
        content = [{"type": "text", "text": step["message"]}] if step["message"] else []
        for call in step.get("tool_calls") or ():
            content += _calls(call["function_name"], call["arguments"])
        if step["source"] != "system":
            role = "assistant" if step["source"] == "agent" else "user"
            yield {"type": "message", "message": {"role": role, "content": content}}
        for result in (step.get("observation") or {}).get("results", ()):
            shown = [{"type": "text", "text": result.get("content", "")}]
            yield {"type": "message", "message": {"role": "toolResult", "content": shown}}


def _calls(name: str, arguments: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A check that looks for the tool `read_file` also finds a file that was read in another way."""
    yield {"type": "toolCall", "name": name, "params": arguments, "arguments": arguments}
    if name.lower().startswith("read"):
        files = list(map(str, arguments.values()))
    else:
        command = str(arguments.get("command") or arguments.get("cmd") or "")
        files = [word.strip("\"',") for found in _READING.findall(command) for word in "".join(found).split()]
    if files:
        yield {
            "type": "toolCall",
            "name": "read_file",
            "params": {"files": files},
            "arguments": {"files": files},
        }


def main() -> None:
    grade, steps = runpy.run_path(str(Path(__file__).with_name("checks.py")))["grade"], list(transcript())
    try:
        given = grade(steps, str(Path.cwd()))
    except Exception:  # noqa: BLE001
        # As in PinchBench, work that breaks the checks has failed them.
        traceback.print_exc()
        given = {}
    scores = {name: float(score) for name, score in given.items() if isinstance(score, int | float)}
    tests = [
        {"name": name, "status": "passed" if score >= 1 else "failed", "message": f"scored {score:g} of 1"}
        for name, score in scores.items()
    ]
    (LOGS / "ctrf.json").write_text(json.dumps({"results": {"tests": tests}}))
    (LOGS / "reward.txt").write_text(str(sum(scores.values()) / len(scores) if scores else 0))


if __name__ == "__main__":
    main()
