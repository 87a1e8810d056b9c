"""What the tests of survival observe of a run."""

import time

from fedskill.llm.recording import Recorded


def calls(run_dir):
    """Every model call that was answered and kept, repeats included."""
    found = []
    for path in run_dir.glob("cells/*/private/calls.jsonl"):
        lines = (line for line in path.read_text().splitlines() if line.endswith("}"))
        found += [(path.parts[-3], Recorded.model_validate_json(line).key) for line in lines]
    return sorted(found)


def until(condition, process):
    """Waits for the running command to get somewhere."""
    while not (found := condition()):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)
    return found


def has_synced(run_dir):
    return lambda: list(run_dir.glob("cells/*/private/update/*/r001.json"))
