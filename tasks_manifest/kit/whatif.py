"""Solves one task under many sets of terms in a single process. It runs in the sandbox."""

import contextlib
import io
import json
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def markers(terms: dict[str, Any]) -> dict[str, Any]:
    """A secret whose party is the empty name holds for every party."""

    def term(rule: str, *party: object) -> Any:
        known = terms.get(rule)
        return known.get(party[0], known.get("")) if party and known else known

    return {"term": term, "follows": lambda *about: term(*about) is not None}


def outcomes(solve: str, observe: str, offices: list[dict[str, Any]]) -> Iterator[Any]:
    """For each office, the sections that the verifier would read, or else why the program failed."""
    solving, observing = compile(solve, "solve.py", "exec"), compile(observe, "observe.py", "exec")
    for terms in offices:
        seen: dict[str, Any] = {"__name__": "__main__"}
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copytree(Path.cwd(), Path(folder, "copy"))
            try:
                with contextlib.chdir(copy), contextlib.redirect_stdout(io.StringIO()):
                    exec(solving, seen | markers(terms))
                    exec(observing, seen)
            except Exception as error:  # noqa: BLE001 - a family's program can fail in any way
                seen["FOUND"] = repr(error)
        yield seen["FOUND"]


def print_whole(found: Iterator[Any]) -> None:
    print(json.dumps(list(found), default=str))


def mark(key: str, value: Any) -> str:
    """A short sign for one answer, the same however a number is spelled."""
    with contextlib.suppress(TypeError, ValueError):
        value = f"{float(value):.2f}"
    return f"{zlib.crc32(f'{key}={value or None}'.encode()) % 2**16:04x}"


def print_changes(found: Iterator[Any]) -> None:
    """Numbers each later outcome that differs from the first, with a mark for each answer that does."""
    first, *others = (
        {(name, key): value for name in one for key, value in one[name].items()}
        if isinstance(one, dict)
        else {}
        for one in found
    )
    for number, other in enumerate(others):
        changed = (key for key in first.keys() | other.keys() if first.get(key) != other.get(key))
        if other and (marks := sorted({mark(key[1], other.get(key)) for key in changed})):
            print(f"guess {number}:", *marks[:40])
