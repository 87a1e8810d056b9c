"""Find private values in text that is about to leave, and take them out. See docs/auditor.md."""

from privacy.cautions import Caution
from privacy.detection.detector import Detector
from privacy.files import Leak, Report, Source, audit
from privacy.guard import Cleaned, Guard
from privacy.incidents import outermost
from privacy.matching.matcher import Matcher
from privacy.passages.copied import copied
from privacy.readers.formats import read
from privacy.values import KINDS, AuditError, Document, Entity, Hit, Kind, Passage, ScanFailed, Unreadable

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
    "Passage",
    "Report",
    "ScanFailed",
    "Source",
    "Unreadable",
    "audit",
    "copied",
    "outermost",
    "read",
]
