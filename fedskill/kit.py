"""The public names for writing a family: its `family.py`, `solve.py` and `observe.py`."""

from tasks_manifest.kit import files
from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Practice, Terms
from tasks_manifest.kit.spec import Check, Draft, Family, Problem, Rule
from tasks_manifest.kit.toolbox import Sections, keyed, read_json, read_table, write_csv

__all__ = [
    "Brief",
    "Case",
    "Check",
    "Draft",
    "Family",
    "Planter",
    "Practice",
    "Problem",
    "Rule",
    "Sections",
    "Terms",
    "files",
    "follows",
    "keyed",
    "level",
    "read_json",
    "read_table",
    "term",
    "write_csv",
]
