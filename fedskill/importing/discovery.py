"""Finds the logs in a folder or an archive, and the setting that each belongs to."""

import lzma
import os
import tarfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fedskill.config.setting import BASELINE
from fedskill.errors import BadInput
from fedskill.importing.federated import MANIFEST, read_family
from fedskill.importing.jobs import read_job
from fedskill.importing.logs import ClientLog, Reader
from fedskill.importing.trials import is_trial

# The folder of the paper's homogeneous setting needs no entry: its manifest tells.
PAPER_FOLDERS = {"1_se": BASELINE, "3_fed_hetero_cc": "hetero_cc", "4_fed_hetero_mixed_cli": "hetero_mixed"}
ARCHIVE_BYTES = 4 * 2**30


@contextmanager
def opened(logs: Path) -> Iterator[Path]:
    if logs.is_dir():
        yield logs.resolve()
        return
    if not logs.is_file():
        raise BadInput(f"{logs} is neither a folder nor a file")
    with TemporaryDirectory(prefix="fedskill-import-") as scratch:
        folder = Path(scratch).resolve() / logs.name.partition(".tar")[0]
        _unpack(logs, folder)
        yield folder


def discover(reader: Reader, names: Mapping[str, str]) -> list[ClientLog]:
    """`names` gives the setting of all logs under a folder of that name. The nearest folder decides."""
    found: list[tuple[int, Iterator[ClientLog]]] = []
    seen: set[str] = set()
    named = PAPER_FOLDERS | dict(names)
    for top, subfolders, files in os.walk(reader.root, onerror=lambda error: _unlisted(reader, error)):
        folder = Path(top)
        seen.update(folder.parts)
        setting = next((named[part] for part in reversed(folder.parts) if part in named), None)
        trials = {name for name in subfolders if is_trial(folder / name)}
        if MANIFEST in files:
            found.append((len(list(folder.glob("round_*/worker_*"))), read_family(folder, setting, reader)))
            subfolders.clear()
        elif folder.name.startswith("round_") and "round_summary.json" in files:
            reader.skip(folder, f"a federated round without its family's {MANIFEST}")
            subfolders.clear()
        elif trials:
            found.append((len(trials), read_job(folder, setting, reader)))
        subfolders[:] = sorted(set(subfolders) - trials - {".git", "__MACOSX"})
    if unused := sorted(names.keys() - seen):
        raise BadInput(f"--setting names no folder of the logs: {', '.join(unused)}")
    # The longest is read first, so that a backup taken in mid-run is the one that counts as a copy.
    return [log for _, logs in sorted(found, key=lambda one: -one[0]) for log in logs]


def _unlisted(reader: Reader, error: OSError) -> None:
    reader.skip(Path(error.filename), error.strerror or "cannot be listed")


def _unpack(archive: Path, folder: Path) -> None:
    size = 0
    try:
        with tarfile.open(archive) as tar:
            for member in (member for member in tar if member.isfile() or member.islnk()):
                if (size := size + member.size) > ARCHIVE_BYTES:
                    raise BadInput(f"{archive} holds more than 4 GiB: unpack it, and import the folder")
                tar.extract(member, folder, set_attrs=False, filter="data")
    except tarfile.FilterError as error:
        raise BadInput(f"{archive} cannot be unpacked safely: {error}") from error
    except (tarfile.TarError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise BadInput(f"{archive} is not a whole tar archive: give one, or a folder of logs") from error
