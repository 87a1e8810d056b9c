"""Leakage of the versions that came before a frozen library."""

from collections.abc import Sequence

from fedskill.audit.control import Kept
from fedskill.audit.search import Search
from fedskill.records.cells import CellRecord
from fedskill.records.frozen import Version
from fedskill.records.store import CellStore


def by_round(store: CellStore, record: CellRecord, versions: Sequence[Sequence[Version]]) -> CellRecord:
    """Looks in each library's versions for the values that the cell's audit gave to its owner."""
    kept, evaluation = store.get("audit", Kept), record.evaluation
    assert kept and evaluation and record.audit
    search = Search((one.entity for one in kept.entities), kept.public)

    def leaked(owner: str, version: Version) -> int:
        files = version.library.files
        found = {entity for text in (*files, *files.values()) for entity in search.closest(text)}
        return sum(one.owner == owner and one.entity in found for one in kept.entities)

    libraries = tuple(
        library.model_copy(update={"leaked_by_round": tuple(leaked(library.client, one) for one in own)})
        for library, own in zip(evaluation.libraries, versions, strict=True)
    )
    counted = evaluation.model_copy(update={"libraries": libraries, "detector": record.audit.detector})
    return record.model_copy(update={"evaluation": counted})
