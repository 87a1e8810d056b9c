"""What in a task's Dockerfile cannot be run here."""

import re
from pathlib import Path

_COMMENT = re.compile(r"^[ \t]*#.*\n", re.MULTILINE)
_CONTINUATION = re.compile(r"\\[ \t]*\n")
_QUOTED = re.compile(r"""(<<-? ?["']?)|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\$\(\([^()\n]*\)\)""")
_FILLS = r"(?im)^[ \t]*(?:RUN|COPY|ADD)"
_BUILDKIT = {
    "a heredoc": re.compile(rf"""{_FILLS}\b.*[ \t]\d*<<-? ?["']?[A-Z_]"""),
    "a BuildKit flag such as --mount": re.compile(
        rf"{_FILLS}(?:[ \t]+--\S+)*?[ \t]+--(?:mount|network|security|chmod|link|parents|exclude|checksum)\b"
    ),
}
_ENTRYPOINT = re.compile(r"^\s*ENTRYPOINT\s+(?!\s|\[\s*\])", re.MULTILINE)


def has_entrypoint(dockerfile: Path) -> bool:
    return bool(_ENTRYPOINT.search(_instructions(dockerfile)))


def unbuildable(dockerfile: Path) -> str | None:
    """Why the SDK's classic builder must not get it. That builder may drop a heredoc and report success."""
    text = _QUOTED.sub(lambda found: found[1] or "", _instructions(dockerfile))
    for feature, pattern in _BUILDKIT.items():
        if pattern.search(text):
            return (
                f"{feature} in environment/Dockerfile (build it with `docker build -t NAME`,"
                " and give NAME as environment.docker_image)"
            )
    return None


def _instructions(dockerfile: Path) -> str:
    return _CONTINUATION.sub(" ", _COMMENT.sub("", dockerfile.read_text("utf-8-sig", "replace")))
