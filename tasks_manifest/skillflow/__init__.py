"""SkillFlow's benchmark: its tasks' names, where they are, and the image that they start from."""

import json
from pathlib import Path

DATASET = "zhang-ziao/SkillFlow-Task"
BASE_IMAGES = ("skillflow/harbor-cli-base:ubuntu24.04", "skillevlove/harbor-cli-openhands:ubuntu24.04")
"""Its Dockerfiles use either name."""
DOCKERFILE = Path(__file__).with_name("Dockerfile")


def manifest() -> dict[str, list[str]]:
    """Each family's tasks, in round order."""
    order: dict[str, list[str]] = json.loads(Path(__file__).with_name("order.json").read_bytes())
    return order
