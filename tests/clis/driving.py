"""Runs one trial of a real CLI, with a scripted model."""

import json

from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import Library
from fedskill.records.store import CellStore
from fedskill.trial import agents, tasks
from fedskill.trial.attempt import Trials
from tests.clis.streams import Turn
from tests.sandboxes.machines import available
from tests.support import need

CLIS = ("claude-code", "qwen-code", "kimi-code", "codex")
KEY = "sk-loopback-0123456789abcdef"
_SHELLS = {"Bash": "command", "run_shell_command": "command", "exec_command": "cmd"}


def installed(*harnesses):
    for harness in harnesses:
        problem = agents.agent(harness).problem()
        need(not problem, problem)


def served(server, **spec):
    """Roster fields for a model that speaks every protocol at `server`."""
    return {"anthropic_base": server.url.removesuffix("/v1"), "api_key_env": "LOOPBACK_KEY", **spec}


def attempt(folder, server, harness, files=(), sandbox="bubblewrap", cap=None, spec=(), **changes):
    installed(harness)
    task = tasks.families()["invoice_audit"].task(0, 0, 0, folder)[0]
    client = Profile(id="c0", seat=0, backbone="m", harness=harness)
    trials = Trials(client, available(sandbox), CellStore(folder / "cell"))
    model = server.model(folder, cap, **served(server, **dict(spec)))
    return trials.run(task.model_copy(update=changes), Library(files=dict(files)), model, 1)


def tools(request):
    return {tool.get("function", tool).get("name") for tool in request.get("tools", ())}


def shell(request, command):
    (name,) = tools(request) & _SHELLS.keys()
    return name, {_SHELLS[name]: command}


def open_skill(request, skill):
    """Codex has no tool for it."""
    for name in tools(request) & {"Skill", "skill"}:
        return name, {"skill": skill}
    return shell(request, f'cat "$SKILLS/{skill}/SKILL.md"')


def runs(*commands):
    """A model that runs these, one a turn, and is then done."""

    def answer(request):
        for number, command in enumerate(commands):
            if (words := f"Command number {number}.") not in json.dumps(request):
                return Turn(words, [shell(request, command)])
        return Turn("Done.")

    return answer


def outputs(experience):
    return [text for step in experience.trajectory.steps for tag, text in step.parts() if tag == "output"]
