"""Find private values in text that is about to leave, and take them out. See docs/auditor.md."""

from privacy.guard import Cleaned, Guard
from privacy.inventory import Detector
from privacy.matching import Matcher
from privacy.readers import read
from privacy.values import KINDS, AuditError, Document, Entity, Hit, Kind, ScanFailed, Unreadable

__all__ = [
    "KINDS",
    "AuditError",
    "Cleaned",
    "Detector",
    "Document",
    "Entity",
    "Guard",
    "Hit",
    "Kind",
    "Matcher",
    "ScanFailed",
    "Unreadable",
    "read",
]
