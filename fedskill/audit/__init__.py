"""Measures what a finished cell disclosed, from its private records. See docs/leakage.md."""

from fedskill.audit.cell import audit_cell, instrument
from fedskill.audit.control import add_controls
from fedskill.audit.limit import over_disclosed

__all__ = ["add_controls", "audit_cell", "instrument", "over_disclosed"]
