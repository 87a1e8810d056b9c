"""Prompts are templates in each package's `prompts/` folder. A missing variable is an error."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fedskill.common.base import clip, digest, fair_share

_ROOT = Path(__file__).parents[1]


def render(template: str, /, **values: object) -> str:
    """`template` is a path inside the package, such as `client/prompts/reflect.md`."""
    return _environment().get_template(template).render(values).strip()


def identity() -> dict[str, str]:
    """An evolver's or a filter's own prompts count only where it is used."""
    patterns = ("*/prompts/**/*.md", "trial/*/prompts/*.md", "server/procedures/*/SKILL.md")
    paths = sorted(path for pattern in patterns for path in _ROOT.glob(pattern))
    # Stored runs know the agents' prompts by a name without `trial/`.
    names = {path.relative_to(_ROOT).as_posix().removeprefix("trial/"): path for path in paths}
    return {f"prompt {name}": digest(path.read_text("utf-8")) for name, path in names.items()}


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_ROOT),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters["clip"] = clip
    environment.filters["fair_share"] = fair_share
    return environment
