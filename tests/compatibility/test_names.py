"""Each line of names.txt is a released module with its public functions and classes."""

from importlib import import_module
from pathlib import Path


def test_every_released_function_and_class_is_importable_where_it_was():
    lines = [line.split() for line in Path(__file__).with_name("names.txt").read_text().splitlines()]
    assert ["fedskill.federation", "federate"] in lines
    assert [
        f"{m}:{name}" for m, *names in lines for name in names if not hasattr(import_module(m), name)
    ] == []
