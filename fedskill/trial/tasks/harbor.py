"""Reads one task in Harbor's format, old spellings and new."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from fedskill.errors import BadInput
from fedskill.protocol.tasks import Environment, Task
from fedskill.trial.tasks import curated, dockerfile

_UNSUPPORTED = (
    "steps",
    *(f"environment.{key}" for key in ("gpus", "gpu_types", "tpu", "mcp_servers")),
    *(f"{table}.allowed_hosts" for table in ("environment", "agent", "verifier")),
    "environment.skills_dir",
    "verifier.environment",
    "verifier.collect",
)
_ONLY = {"environment.os": "linux", "verifier.environment_mode": "shared"}
_COMPOSE = ("docker-compose.yaml", "docker-compose.yml", "compose.yaml", "compose.yml")
_CANARIES = re.compile(
    r"\A(?:[ \t]*(?:<!--.*canary.*-->|#.*canary.*)[ \t]*(?:\n|\Z))+(?:[ \t]*\n)*", re.IGNORECASE
)
"""Leading comments that mark a benchmark's text. Harbor shows them to no agent."""
_HOST_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_MEGABYTES = {"K": 1 / 1024, "M": 1, "G": 1024}

_Argument = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class _Table(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)

    network_mode: Literal["public", "no-network", "allowlist"] | None = None
    env: dict[Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")], _Argument] = {}


class _Phase(_Table):
    timeout_sec: PositiveFloat | None = None
    user: _Argument | None = None


class _Healthcheck(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    command: _Argument
    interval_sec: PositiveFloat = 5
    timeout_sec: PositiveFloat = 30
    start_period_sec: NonNegativeFloat = 0
    retries: PositiveInt = 3


class _Environment(_Table):
    healthcheck: _Healthcheck | None = None
    build_timeout_sec: PositiveFloat = 600
    docker_image: _Argument | None = None
    cpus: PositiveFloat | None = None
    memory_mb: PositiveInt | None = None
    memory: Annotated[str, Field(pattern=r"^\s*\d+(\.\d+)?\s*[KMGkmg]i?[Bb]?\s*$")] | None = None
    workdir: Annotated[str, Field(pattern=r"^/([^/\x00][^\x00]*)?$")] | None = None
    allow_internet: bool = True


class _Marker(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    workspace: str | None = None
    rubric: str | None = None
    reference: bool = True


class _Metadata(BaseModel):
    fedskill: _Marker = Field(default_factory=_Marker)


class _Config(BaseModel):
    metadata: _Metadata = Field(default_factory=_Metadata)
    agent: _Phase = Field(default_factory=_Phase)
    verifier: _Phase = Field(default_factory=_Phase)
    environment: _Environment = Field(default_factory=_Environment)
    solution: _Table = Field(default_factory=_Table)


def load_task(folder: Path, family: str) -> Task:
    try:
        return _task(folder, family)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(
            f"{folder / 'task.toml'}: {'.'.join(map(str, first['loc']))}: {first['msg']}"
        ) from error
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{folder / 'task.toml'} is not valid TOML: {error}") from error
    except (OSError, ValueError, RecursionError) as error:
        raise BadInput(f"the task {folder} cannot be run: {error}") from error


def solution_variables(task: Task) -> dict[str, str]:
    """What the task's reference solution runs with. Only checking a task needs one."""
    try:
        _require_script(task.folder, "solution/solve.sh")
        return _variables(_Config.model_validate(tomllib.loads(_text(task.folder, "task.toml"))).solution)
    except ValueError as error:
        raise BadInput(f"its reference solution cannot be run: {error}") from error


def lacks_reference(task: Task) -> bool:
    """It has no reference solution, and its task.toml says that this is meant."""
    marker = _Config.model_validate(tomllib.loads(_text(task.folder, "task.toml"))).metadata.fedskill
    return not marker.reference and not (task.folder / "solution/solve.sh").exists()


def domain(task: Task) -> str:
    """The category that its task.toml gives, or else its family."""
    metadata = tomllib.loads(_text(task.folder, "task.toml")).get("metadata", {})
    return str(metadata.get("category") or metadata.get("domain") or task.family)


def _task(folder: Path, family: str) -> Task:
    fields = tomllib.loads(_text(folder, "task.toml"))
    config = _Config.model_validate(fields)
    if features := list(_unsupported(folder, fields, config)):
        raise ValueError(f"fedskill does not support {', '.join(features)}")
    _require_script(folder, "tests/test.sh")
    if not (instruction := _CANARIES.sub("", _text(folder, "instruction.md"))).strip():
        raise ValueError("instruction.md is empty")
    return Task(
        family=family,
        name=folder.name,
        folder=folder,
        instruction=instruction,
        environment=_environment(folder, config),
        agent_timeout=config.agent.timeout_sec or 1800,
        agent_user=config.agent.user,
        verifier_timeout=config.verifier.timeout_sec or 600,
        verifier_user=config.verifier.user,
        verifier_env=_variables(config.verifier),
        rubric=_rubric(folder, config.metadata.fedskill.rubric),
    )


def _rubric(folder: Path, name: str | None) -> str | None:
    if name is not None and (folder / "tests").resolve() not in (folder / name).resolve().parents:
        raise ValueError(f"metadata.fedskill.rubric must name a file in tests/, not {name!r}")
    return None if name is None else _text(folder, name)


def _text(folder: Path, name: str) -> str:
    try:
        return (folder / name).read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise ValueError(f"it has no {name}") from None
    except UnicodeDecodeError:
        raise ValueError(f"{name} is not UTF-8 text: save it as UTF-8") from None


def _require_script(folder: Path, name: str) -> None:
    if not (folder / name).is_file():
        raise ValueError(f"it has no {name}")
    if (folder / name).read_bytes().partition(b"\n")[0].endswith(b"\r"):
        raise ValueError(f"{name} has Windows line endings, which bash cannot run: save it with LF")


def _unsupported(folder: Path, fields: dict[str, Any], config: _Config) -> Iterator[str]:
    def value(dotted: str) -> Any:
        table, _, key = dotted.rpartition(".")
        return (fields.get(table, {}) if table else fields).get(key)

    yield from filter(value, _UNSUPPORTED)
    yield from (f"{key} = {value(key)!r}" for key, only in _ONLY.items() if value(key) not in (None, only))
    yield from (f"environment/{name}" for name in _COMPOSE if (folder / "environment" / name).exists())
    if (file := folder / "environment/Dockerfile").is_file():
        prebuilt = config.environment.docker_image and not curated.shipped(file.parent)
        curated.steps_without(file.parent)
        if not (prebuilt or config.metadata.fedskill.workspace) and (feature := dockerfile.unbuildable(file)):
            yield feature
    if (network := _network(config.environment)) == "allowlist":
        yield "environment.network_mode = 'allowlist'"
    for name, phase in (("agent", config.agent), ("verifier", config.verifier)):
        if phase.network_mode not in (None, network):
            yield f"{name}.network_mode unlike the environment's"


def _network(table: _Environment) -> str:
    return table.network_mode or ("public" if table.allow_internet else "no-network")


def _environment(folder: Path, config: _Config) -> Environment:
    table, context = config.environment, folder / "environment"
    workspace = folder / marked if (marked := config.metadata.fedskill.workspace) else None
    if workspace and not (workspace.is_dir() and folder.resolve() in workspace.resolve().parents):
        raise ValueError(f"metadata.fedskill.workspace must name a folder inside the task, not {marked!r}")
    if workspace and workspace.resolve() == context.resolve() and curated.shipped(context):
        raise ValueError("metadata.fedskill.workspace would show environment/skills to every agent")
    buildable = (context / "Dockerfile").is_file()
    if not (workspace or buildable or table.docker_image):
        raise ValueError("it has neither environment/Dockerfile nor environment.docker_image")
    if table.workdir and (".." in Path(table.workdir).parts or (workspace and not Path(table.workdir).name)):
        raise ValueError(f"environment.workdir cannot be {table.workdir!r}")
    if workspace and table.healthcheck:
        raise ValueError(
            "environment.healthcheck needs a Dockerfile that starts the service, not a workspace"
        )
    health = table.healthcheck or _Healthcheck(command="")
    return Environment(
        healthcheck=health.command or None,
        healthcheck_timeout=health.start_period_sec
        + health.retries * (health.interval_sec + health.timeout_sec),
        workspace=workspace,
        context=context if buildable else None,
        image=table.docker_image,
        files=context if context.is_dir() and not (workspace or buildable) else None,
        workdir=table.workdir,
        network=_network(table) == "public",
        cpus=table.cpus,
        memory_mb=_memory_mb(table),
        build_timeout=table.build_timeout_sec,
        env=_variables(table),
    )


def _memory_mb(table: _Environment) -> int | None:
    if table.memory is None:
        return table.memory_mb
    size = table.memory.upper().strip(" IB")
    megabytes = int(float(size[:-1]) * _MEGABYTES[size[-1]])
    if table.memory_mb not in (None, megabytes):
        raise ValueError(f"memory = {table.memory!r} and memory_mb = {table.memory_mb} disagree")
    return megabytes


def _variables(table: _Table) -> dict[str, str]:
    """Harbor fills `${NAME}` from the host. Here a task never gets to read the user's keys."""

    def default(match: re.Match[str]) -> str:
        if match[2] is None:
            raise ValueError(f"fedskill does not support passing the host's variable {match[0]} to a task")
        return match[2]

    return {name: _HOST_VARIABLE.sub(default, value) for name, value in table.env.items()}
