"""Where an agent's commands and a task's verifier run."""

from fedskill.common import registry
from fedskill.errors import BadInput
from fedskill.trial.sandboxes.base import Sandbox

SANDBOXES = registry.BUILT_IN["sandbox"]
_WITHOUT_IMAGES = ("process", "bubblewrap")


def sandbox(name: str) -> Sandbox:
    made: Sandbox = registry.load("sandbox", name)()
    return made


def choose(asked: str | None, *, trusted: bool, needs_image: bool) -> str:
    """The sandbox that was asked for, or else the lightest that is safe and works here.

    `trusted` says that every command is this project's own: a simulated roster on built-in tasks.
    """
    if needs_image and asked in _WITHOUT_IMAGES:
        raise BadInput(f"these tasks need a container image, which {asked} cannot run: use --sandbox=docker")
    if asked:
        candidates = [asked]
    elif needs_image:
        candidates = ["docker"]
    else:
        candidates = ["process"] if trusted else ["bubblewrap", "docker"]
    problems = []
    for name in candidates:
        if (problem := sandbox(name).problem()) is None:
            return name
        problems.append(f"the {name} sandbox cannot be used: {problem}")
    if len(candidates) > 1:
        problems.append("or pass --sandbox=process to let the commands run unconfined on this machine")
    raise BadInput("; ".join(problems))
