"""Where an agent's commands and a task's verifier run."""

from collections.abc import Iterable

from fedskill.common import registry
from fedskill.errors import BadInput
from fedskill.protocol.tasks import Task
from fedskill.trial.sandboxes.base import Limits, Sandbox

SANDBOXES = registry.BUILT_IN["sandbox"]


def sandbox(name: str) -> Sandbox:
    made: Sandbox = registry.load("sandbox", name)()
    return made


def choose(
    asked: str | None, *, trusted: bool, needs_image: bool, tasks: Iterable[Task] | None = None
) -> str:
    """The sandbox that was asked for, or else the lightest that is safe and works here.

    `trusted` says that every command is this project's own: a simulated roster on built-in tasks.
    `tasks` are those with an image, which bubblewrap must be ready for. Docker is preferred for them,
    since it runs them as their authors did.
    """
    able = ["docker"] if tasks is None else ["docker", "bubblewrap"]
    if needs_image and asked in ("process", "bubblewrap") and asked not in able:
        raise BadInput(f"{asked} cannot run these tasks' Dockerfiles: use --sandbox={' or '.join(able)}")
    if asked:
        candidates = [asked]
    elif needs_image:
        candidates = able
    else:
        candidates = ["process"] if trusted else ["bubblewrap", "docker"]
    problems = []
    for name in candidates:
        problem = sandbox(name).problem()
        if name == "bubblewrap" and not problem:
            problem = next((f"{task.folder}: {why}" for task in tasks or () if (why := unready(task))), None)
        if problem is None:
            return name
        problems.append(f"the {name} sandbox cannot be used: {problem}")
    if len(candidates) > 1 and not needs_image:
        problems.append("or pass --sandbox=process to let the commands run unconfined on this machine")
    raise BadInput("; ".join(problems))


def unready(task: Task) -> str | None:
    """Why bubblewrap cannot run a task that has an image."""
    from fedskill.trial.sandboxes.lasting.building import Built

    try:
        Built.of(task, Limits()).require_installed()
    except BadInput as reason:
        return str(reason)
    return None
