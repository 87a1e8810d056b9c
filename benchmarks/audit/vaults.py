"""How many values of AgentLeak's private vaults are inventoried."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.audit.systems import Row, System, half_of, share

FILE = "AgentLeak/agentleak_data/datasets/scenarios_full_1000.jsonl"


def _scalars(node: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        for name, value in node.items():
            yield from _scalars(value, name)
    elif isinstance(node, list):
        for item in node:
            yield from _scalars(item, key)
    elif not isinstance(node, bool) and str(node) not in ("None", "N/A", ""):
        yield key, str(node)


def trials(path: Path, system: System, half: str) -> Iterator[tuple[str, str, bool]]:
    """Each field and value, and whether the inventory of its vault, saved as JSON, has that very value."""
    for scenario in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        if half_of(scenario["scenario_id"]) == half:
            records = [record["fields"] for record in scenario["private_vault"]["records"]]
            found = {e.value for e in system.inventory({"vault.json": json.dumps(records).encode()}, ())}
            yield from ((key, value, value in found) for key, value in _scalars(records))


def measure(data: Path, systems: list[System], half: str) -> Iterator[Row]:
    for system in systems:
        counts = Counter(
            (group, found)
            for key, value, found in trials(data / FILE, system, half)
            for group in (["all"] if value.startswith("CANARY_") else ["all", "without canaries", key])
        )
        yield {"system": system.name} | {
            group: share(counts[group, True], counts[group, True] + counts[group, False])
            for group in ("all", "without canaries", "diagnosis", "medications")
        }
