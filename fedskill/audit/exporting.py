"""A run's final libraries as skill folders, with all that the audit knows to be private masked."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fedskill.audit import secrecy, texts
from fedskill.audit.cell import whole
from fedskill.audit.masking import Masker
from fedskill.common.base import slug
from fedskill.errors import BadInput
from fedskill.protocol import skillfile
from fedskill.protocol.skills import Library
from fedskill.records import history
from fedskill.records.cells import CellRecord
from fedskill.records.store import CellStore, RunStore
from privacy import Detector


class Exported(NamedTuple):
    cell: str
    client: str
    library: Library
    masked: list[str]
    """The files in which something was replaced, by their exported paths."""

    @property
    def broken(self) -> list[str]:
        return [why for name in self.library.skills for why in skillfile.problems(self.library, name)]


def libraries(folder: Path, detector: Detector) -> tuple[list[Exported], list[str]]:
    """Those that hold a skill, and the cells that have not finished. Private notes are in no library."""
    run = RunStore(folder)
    if run.existing_record().imported:
        raise BadInput(f"{folder} holds imported logs, and no private records to audit their libraries with")
    found, unfinished = list[Exported](), []
    for store in run.cells():
        if (record := store.record()) and record.complete:
            found += _of_cell(store, record, detector)
        else:
            unfinished.append(store.folder.name)
    return found, unfinished


def _of_cell(store: CellStore, record: CellRecord, detector: Detector) -> Iterator[Exported]:
    plan = whole(store, record)
    turns = list(history.turns(store, plan))
    final = {turn.client.id: turn.after for turn in turns}
    if not any(library.files for library in final.values()):
        return
    masker = secrecy.of(store, plan, texts.seen(store, turns), detector, {}).masker
    for client, library in final.items():
        files, masked = dict[str, str](), []
        for path, text in library.files.items():
            shown = "/".join(_part(masker, part) for part in path.split("/"))
            while shown in files:
                shown += "_"
            files[shown] = masker.mask(text)
            if (shown, files[shown]) != (path, text):
                masked.append(shown)
        if files:
            yield Exported(record.cell.id, client, Library.of(files), masked)


def _part(masker: Masker, name: str) -> str:
    return name if (shown := masker.mask(name)) == name else slug(shown).replace("_", "-")
