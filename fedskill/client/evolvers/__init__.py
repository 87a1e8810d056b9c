"""Evolvers turn a client's experience into a patch."""

from typing import TYPE_CHECKING, Protocol

from fedskill import registry

if TYPE_CHECKING:
    from fedskill.client.workbench import Workbench
    from fedskill.values.skills import Library
    from fedskill.values.steps import Experience, Lesson

EVOLVERS = {"reflect": "fedskill.client.evolvers.reflect:Reflect"}


class Evolver(Protocol):
    def evolve(self, experience: "Experience", library: "Library", bench: "Workbench") -> "Lesson":
        """Called once a round, after the scored attempt."""


def evolver(name: str) -> Evolver:
    made: Evolver = registry.load("evolver", name, EVOLVERS)()
    return made
