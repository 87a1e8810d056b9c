"""Prompts are templates in each package's `prompts/` folder. A missing variable is an error."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fedskill.values.base import clip, digest, fair_share

_ROOT = Path(__file__).parent


def render(template: str, /, **values: object) -> str:
    """`template` is a path inside the package, such as `client/prompts/reflect.md`."""
    return _environment().get_template(template).render(values).strip()


def identity() -> dict[str, str]:
    paths = sorted([*_ROOT.glob("*/prompts/**/*.md"), *_ROOT.glob("server/procedures/*/SKILL.md")])
    return {f"prompt {path.relative_to(_ROOT).as_posix()}": digest(path.read_text("utf-8")) for path in paths}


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
