"""Keeps a cell's private values off the terminal when something unforeseen happens in it.

A traceback, an exception's message and a warning can all quote the text that was being worked on.
"""

import os
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fedskill.common import disk
from fedskill.errors import Crash, FedskillError
from fedskill.records.store import CellStore
from privacy import AuditError

LOG = "errors.log"


@contextmanager
def contained(store: CellStore) -> Iterator[None]:
    """Any error but our own leaves as a `Crash`. Its traceback and all warnings go to the cell's log."""

    def stray(event: Any) -> None:
        log(store, "".join(traceback.format_exception(event.exc_value)))

    def warned(*shown: Any, **_: Any) -> None:
        log(store, warnings.formatwarning(*shown[:4]))

    hooks = threading.excepthook, sys.unraisablehook
    threading.excepthook = sys.unraisablehook = stray
    try:
        with warnings.catch_warnings():
            warnings.showwarning = warned
            yield
    except (FedskillError, AuditError, KeyboardInterrupt):
        raise
    except BaseException as error:  # noqa: BLE001 - a plug-in may even call sys.exit
        kept = log(store, "".join(traceback.format_exception(error)))
        where = f"cells/{store.folder.name}/private/{LOG}"
        advice = f"The traceback, which may hold private values, is in {where}." if kept else ""
        raise Crash(f"{described(error)}. {advice}".strip()) from None
    finally:
        threading.excepthook, sys.unraisablehook = hooks


def described(error: BaseException) -> str:
    """Its type and place, without its message."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}"
    if isinstance(error, OSError) and error.errno:
        # The system's words for the number, since the file's name may be a skill's.
        return (
            f"{type(error).__name__} at {place}: {os.strerror(error.errno)}."
            " Mend that and run the same command again: finished steps are kept"
        )
    return f"unexpected {type(error).__name__} at {place}, in {frame.name}"


def log(store: CellStore, text: str) -> bool:
    """Whether it could be written. The disk may be what failed."""
    with suppress(OSError, FedskillError):
        disk.append(store.private / LOG, f"{text}\n".encode(errors="backslashreplace"))
        return True
    return False
