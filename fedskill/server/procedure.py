"""The server's procedures are SKILL.md files, which a setting can replace."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from fedskill.config.setting import ServerSpec
from fedskill.protocol import skillfile
from fedskill.protocol.skills import MANIFEST


def procedure(spec: ServerSpec, name: Literal["update-memory", "evolve-library"]) -> str:
    text = spec.procedures.get(name) or (Path(__file__).parent / "procedures" / name / MANIFEST).read_text(
        "utf-8"
    )
    with suppress(ValueError):  # A user's procedure needs no front matter.
        text = skillfile.split(text)[1]
    return text.strip()
