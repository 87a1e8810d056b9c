"""The public names and flags. `python -m tests.compatibility.interface` records them, for a release."""

import argparse
import inspect
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

from pydantic import BaseModel

import fedskill
import privacy
from fedskill.cli import COMMANDS

RELEASED = Path(__file__).with_name("interface.txt")
NAMES = {
    "privacy": " ".join(privacy.__all__),
    "fedskill": " ".join(name for name in fedskill.__all__ if name != "Options"),  # A TypedDict.
    "fedskill.agents.base": "Job",
    "fedskill.agents.cli": "Cli Launch GATEWAY HOME NO_KEY",
    "fedskill.cell": "run_cell faults",
    "fedskill.cli": "main",
    "fedskill.client.evolvers": "Evolver Selector",
    "fedskill.client.evolvers.reflect": "distil",
    "fedskill.client.workbench": "Rollout Workbench",
    "fedskill.config": "roster settings",
    "fedskill.gateway.wires.chat": "Chat",
    "fedskill.llm": "Model ask",
    "fedskill.report": "write",
    "fedskill.sandboxes.base": "Box Mount Sandbox SKILLS",
    "fedskill.server": "Strategy",
    "fedskill.store": "CellStore RunStore",
    "fedskill.values.base": "Frozen",
    "fedskill.values.merging": "Evolution ServerState",
    "fedskill.values.messages": "Update Upload",
    "fedskill.values.roster": "AuditSpec ModelSpec Roster Seat",
    "fedskill.values.settings": "ServerSpec Setting",
    "fedskill.values.skills": "Change Library Patch",
    "fedskill.values.steps": "Ending Experience Lesson",
    "fedskill.values.sweep": "Sweep",
    "fedskill.values.trajectory": "Step",
}


def current():
    """One line for each thing that a program may rely on. Adding an optional argument loses no line."""
    lines = set()
    for module, names in NAMES.items():
        for name in names.split():
            lines.update(_described(f"{module}:{name}", resolve_name(f"{module}:{name}")))
    for command, (module, _) in COMMANDS.items():
        parser = argparse.ArgumentParser()
        import_module(f"fedskill.cli.{module}").add_arguments(parser)
        lines.update(_flags(f"fedskill {command}", parser))
    return lines


def _described(name, thing):
    yield name
    is_model = inspect.isclass(thing) and issubclass(thing, BaseModel)
    if is_model:
        yield from (f"{name}.{field}" for field in thing.model_fields)
        yield f"{name} requires {sorted(n for n, field in thing.model_fields.items() if field.is_required())}"
    elif inspect.isfunction(thing) or (inspect.isclass(thing) and not issubclass(thing, Exception)):
        parameters = inspect.signature(thing).parameters.values()
        for place, parameter in enumerate(parameters):
            yield f"{name}({'*' if parameter.kind == parameter.KEYWORD_ONLY else place}: {parameter.name})"
        yield f"{name} requires {[p.name for p in parameters if p.default is p.empty]}"
    if inspect.isclass(thing):
        for member, value in vars(thing).items():
            if not member.startswith(("_", "model_")):
                yield from _described(f"{name}.{member}", value if inspect.isfunction(value) else None)


def _flags(command, parser):
    for action in parser._actions:
        yield from (f"{command} {flag}" for flag in action.option_strings)
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _flags(f"{command} {name}", inner)


if __name__ == "__main__":
    RELEASED.write_text("".join(f"{line}\n" for line in sorted(current())))
