"""Where an agent's commands and a task's verifier run."""

from fedskill import registry
from fedskill.sandboxes.base import Sandbox

SANDBOXES = {
    "process": "fedskill.sandboxes.process:Process",
    "bubblewrap": "fedskill.sandboxes.bubblewrap:Bubblewrap",
    "docker": "fedskill.sandboxes.docker:Docker",
}


def sandbox(name: str) -> Sandbox:
    made: Sandbox = registry.load("sandbox", name, SANDBOXES)()
    return made
