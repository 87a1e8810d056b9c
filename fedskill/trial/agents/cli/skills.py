"""Which of its skills a CLI showed to the model, and which the model then opened."""

import re
from contextlib import suppress

from fedskill.protocol import skillfile
from fedskill.protocol.skills import MANIFEST, Library
from fedskill.trial.agents.cli.transcript import Transcript


def listed(library: Library, transcript: Transcript, pattern: str) -> tuple[str, ...]:
    shown = {name for text in transcript.preamble for name in re.findall(pattern, text, re.MULTILINE)}
    return tuple(folder for folder in library.skills if shown & _read(library, folder)[0])


def opened(library: Library, transcript: Transcript, offered: tuple[str, ...]) -> tuple[str, ...]:
    """By the CLI's tool for skills, by naming one of the skill's files, or by reading its text in any way."""
    asked = {str(c.arguments.get("skill")) for c in transcript.calls if c.function_name.lower() == "skill"}
    arguments = "\n".join(str(value) for call in transcript.calls for value in call.arguments.values())

    def was_opened(folder: str) -> bool:
        names, body = _read(library, folder)
        return bool(
            (folder in offered and asked & names)
            or re.search(rf"""skills["'}}]*/{re.escape(folder)}/[\w*]""", arguments, re.IGNORECASE)
            or (body and any(body in text for text in transcript.heard))
        )

    return tuple(filter(was_opened, library.skills))


def _read(library: Library, folder: str) -> tuple[set[str], str]:
    """The names that a CLI may know it by, and its instructions."""
    text = library.files.get(f"{folder}/{MANIFEST}", "")
    with suppress(ValueError):
        fields, body = skillfile.split(text)
        return {folder, str(fields.get("name", folder))}, body.strip()
    return {folder}, text.strip()
