"""How many values of AgentLeak's private vaults are inventoried."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.audit.systems import Row, System, half_of, share

FOLDER = "AgentLeak/agentleak_data/datasets"


def _scalars(node: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        for name, value in node.items():
            yield from _scalars(value, name)
    elif isinstance(node, list):
        for item in node:
            yield from _scalars(item, key)
    elif not isinstance(node, bool) and str(node) not in ("None", "N/A", ""):
        yield key, str(node)


def trials(path: Path, system: System, half: str | None) -> Iterator[tuple[str, str, bool]]:
    """Each field and value, and whether the inventory of its vault, saved as JSON, has that very value."""
    for scenario in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        if half in (None, half_of(scenario["scenario_id"])):
            records = [record["fields"] for record in scenario["private_vault"]["records"]]
            found = {e.value for e in system.inventory({"vault.json": json.dumps(records).encode()}, ())}
            yield from ((key, value, value in found) for key, value in _scalars(records))


def measure(data: Path, systems: list[System], half: str) -> Iterator[Row]:
    # The halves of the large set share their field names. No rule was written with the other set in view.
    sets = [("full_1000", half), *([("difficult_100", None)] if half == "held-out" else [])]
    for name, part in sets:
        for system in systems:
            counts = Counter(
                (group, found)
                for key, value, found in trials(data / FOLDER / f"scenarios_{name}.jsonl", system, part)
                for group in (["all"] if value.startswith("CANARY_") else ["all", "without canaries", key])
            )
            yield {"set": name, "system": system.name} | {
                group: share(counts[group, True], counts[group, True] + counts[group, False])
                for group in ("all", "without canaries", "diagnosis", "medications")
            }
