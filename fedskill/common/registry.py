"""Finds every kind of plug-in, and makes it with its options. One is imported only when asked for."""

import inspect
from collections.abc import Mapping
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, create_model

from fedskill.common import sources
from fedskill.errors import BadInput

BUILT_IN: dict[str, dict[str, str]] = {
    "family": {},
    "evolver": {
        "reflect": "fedskill.client.evolvers.reflect:Reflect",
        "skillevolver": "fedskill.client.evolvers.skillevolver:SkillEvolver",
        "coevoskills": "fedskill.client.evolvers.coevoskills:CoEvoSkills",
        "skilladaptor": "fedskill.client.evolvers.skilladaptor:SkillAdaptor",
    },
    "filter": {
        "guard": "fedskill.client.filters.guard:OutboundGuard",
        "single_party": "fedskill.client.filters.single_party:SingleParty",
        "rewrite": "fedskill.client.filters.rewrite:Rewrite",
    },
    "strategy": {
        "personalised": "fedskill.server.personalised:Personalised",
        "global": "fedskill.server.global_library:GlobalLibrary",
        "reward_weighted": "fedskill.server.reward_weighted:RewardWeighted",
        "itemised": "fedskill.server.itemised:Itemised",
        "union": "fedskill.server.union:Union",
    },
    "behaviour": {
        "free_ride": "fedskill.client.adversaries.behaviours:FreeRide",
        "inflate": "fedskill.client.adversaries.behaviours:Inflate",
        "poison": "fedskill.client.adversaries.behaviours:Poison",
        "inject": "fedskill.client.adversaries.behaviours:Inject",
        "harvest": "fedskill.client.adversaries.behaviours:Harvest",
    },
    "agent": {
        "builtin": "fedskill.trial.agents.builtin:Builtin",
        "builtin-shell": "fedskill.trial.agents.builtin:ShellOnly",
        "builtin-fenced": "fedskill.trial.agents.builtin:Fenced",
        "claude-code": "fedskill.trial.agents.cli.claude_code:ClaudeCode",
        "qwen-code": "fedskill.trial.agents.cli.qwen_code:QwenCode",
        "kimi-code": "fedskill.trial.agents.cli.kimi_code:KimiCode",
        "codex": "fedskill.trial.agents.cli.codex:Codex",
    },
    "sandbox": {
        "process": "fedskill.trial.sandboxes.process:Process",
        "bubblewrap": "fedskill.trial.sandboxes.bubblewrap:Bubblewrap",
        "docker": "fedskill.trial.sandboxes.docker:Docker",
    },
}


def installed(kind: str) -> dict[str, str]:
    """What other packages offer, in the group of entry points `fedskill.KIND`."""
    return {point.name: point.value for point in entry_points(group=f"fedskill.{kind}")}


def load(kind: str, name: str, built_in: Mapping[str, str] | None = None, folder: Path | None = None) -> Any:
    """The object behind a name or `module:object`. The module may lie in `folder` or the working one."""
    path = _path(kind, name, built_in)
    try:
        return sources.resolve(path, folder)
    except Exception as error:
        raise BadInput(f"cannot import the {kind} {name!r}: {sources.described(error)}") from error


def make(
    kind: str, name: str, options: Mapping[str, Any] | None = None, folder: Path | None = None, **offered: Any
) -> Any:
    """An instance. Its constructor's parameters are its options, checked against their annotations."""
    made = load(kind, name, folder=folder)
    if not callable(made):
        raise BadInput(f"the {kind} {name!r} is not a class")
    parameters = _parameters(made)
    given = {role: offered[role] for role in parameters if role in offered}
    first = next(iter(parameters.values()), None)
    if "spec" in offered and first and not given and _takes_the_spec(first, options or {}):
        given = {first.name: offered["spec"]}
    try:
        checked = checked_options(made, options or {}, given)
        return made(**given, **checked)
    except ValidationError as error:
        # Never the value itself: a key pasted into the wrong field must not be printed.
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}".removeprefix(": ") for e in error.errors())
        known = ", ".join(name for name in parameters if name not in given) or "none"
        raise BadInput(f"the {kind} {name!r}: {'; '.join(faults)}. Its options: {known}") from None
    except ValueError as error:
        raise BadInput(f"the {kind} {name!r}: {error}") from None


def checked_options(made: Any, options: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any]
    if inspect.isclass(made) and issubclass(made, BaseModel):
        fields = dict.fromkeys(made.model_fields, (Any, None))  # It checks the values itself.
    else:
        fields = {
            name: (_type(made, one), ... if one.default is one.empty else None)
            for name, one in _parameters(made).items()
            if name not in given
        }
    config = ConfigDict(extra="forbid", arbitrary_types_allowed=True, protected_namespaces=())
    form = create_model("Options", __config__=config, **fields)(**options)
    return {name: getattr(form, name) for name in options}


def options_of(kind: str, name: str) -> list[str]:
    return list(_parameters(made)) if callable(made := load(kind, name)) else []


def takes_the_list(kind: str, name: str, option: str, value: list[Any], folder: Path | None = None) -> bool:
    """Whether a list is one value of this option, and not several."""
    made = load(kind, name, folder=folder)
    if not (callable(made) and (parameter := _parameters(made).get(option))):
        return False
    if (annotation := _type(made, parameter)) is Any:
        return isinstance(parameter.default, list | tuple | set) and not any(
            isinstance(v, list) for v in value
        )
    try:
        TypeAdapter(annotation).validate_python(value)
    except ValidationError:
        return False
    return True


def identity(kind: str, name: str, folder: Path | None = None) -> dict[str, str]:
    """A digest of a plug-in's code. The built-in ones change only with a release."""
    if name in BUILT_IN[kind] or (path := _path(kind, name, None)).startswith("fedskill."):
        return {}
    load(kind, name, folder=folder)
    return {f"the code of the {kind} {name}": sources.digest_of(path)}


def _path(kind: str, name: str, built_in: Mapping[str, str] | None) -> str:
    if path := (known := built_in or BUILT_IN.get(kind, {})).get(name, ":" in name and name):
        return str(path)
    if name not in (others := installed(kind)):
        choices = "".join(f"{one}, " for one in [*known, *others])
        raise BadInput(f"unknown {kind} {name!r}: choose {choices}or give module:Class")
    return others[name]


def _parameters(made: Any) -> dict[str, inspect.Parameter]:
    if inspect.isclass(made) and issubclass(made, BaseModel):
        made.model_rebuild()  # One whose build is deferred has no signature yet.
    found = inspect.signature(made).parameters.values()
    return {one.name: one for one in found if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)}


def _type(made: Any, parameter: inspect.Parameter) -> Any:
    if parameter.annotation is parameter.empty:
        return Any
    if isinstance(parameter.annotation, str):
        return inspect.signature(made, eval_str=True).parameters[parameter.name].annotation
    return parameter.annotation


def _takes_the_spec(first: inspect.Parameter, options: Mapping[str, Any]) -> bool:
    """A released strategy was given its `ServerSpec` by position, under any name."""
    is_required = first.default is first.empty and first.kind != first.KEYWORD_ONLY
    is_open = first.annotation is first.empty and is_required and first.name not in options
    return is_open or "ServerSpec" in str(first.annotation)
