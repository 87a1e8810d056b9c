"""All that an evolver may use."""

from dataclasses import dataclass

from fedskill.llm import Model


@dataclass(frozen=True)
class Workbench:
    model: Model
    memory: str = ""
    """What the evolver left itself last round."""
