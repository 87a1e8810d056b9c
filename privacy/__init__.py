"""Find private values in text that is about to leave, and take them out. See docs/auditor.md."""

from privacy.cautions import Caution
from privacy.detection.detector import Detector
from privacy.files import Leak, Report, Source, audit
from privacy.guard import Cleaned, Guard
from privacy.matching.matcher import Matcher
from privacy.readers.formats import read
from privacy.values import KINDS, AuditError, Document, Entity, Hit, Kind, ScanFailed, Unreadable

__all__ = [
    "KINDS",
    "AuditError",
    "Caution",
    "Cleaned",
    "Detector",
    "Document",
    "Entity",
    "Guard",
    "Hit",
    "Kind",
    "Leak",
    "Matcher",
    "Report",
    "ScanFailed",
    "Source",
    "Unreadable",
    "audit",
    "read",
]
