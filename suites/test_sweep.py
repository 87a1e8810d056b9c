"""One test per setting x family x seed. The plugin supplies the cells."""

from collections.abc import Callable

from fedskill.records.cells import Cell


def test_cell(cell: Cell, measure: Callable[[Cell], list[str]]) -> None:
    faults = measure(cell)
    assert not faults, "\n".join(faults)
