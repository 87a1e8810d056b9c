"""Vendors' questionnaires and incidents, and the files in which they arrive."""

from dataclasses import dataclass
from datetime import date, timedelta

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter

QUESTIONS = ("access", "backups", "encryption", "training")
WORDS = ("always", "mostly", "sometimes", "rarely", "never")


@dataclass(frozen=True)
class Incident:
    age: int
    severity: str
    reported_by: str = "audit"


@dataclass(frozen=True)
class Vendor:
    id: str
    name: str
    contact: str
    ratings: dict[str, int]
    """Of the questions that apply. That of a skipped one is not used."""
    incidents: tuple[Incident, ...] = ()
    skipped: str = ""
    service: str = "standard"
    certified: str = "no"


def answer_file(level: int, vendors: list[Vendor]) -> dict[str, str]:
    def head(vendor: Vendor) -> dict[str, object]:
        return {
            "vendor": vendor.id,
            "name": vendor.name,
            "contact": vendor.contact,
            "service": vendor.service,
            "certified": vendor.certified,
        }

    def given(vendor: Vendor) -> dict[str, object]:
        return {q: "" if q == vendor.skipped else vendor.ratings.get(q, "n/a") for q in QUESTIONS}

    if level in (2, 8):
        forms = [{**head(v), "answers": {q: a for q, a in given(v).items() if a != ""}} for v in vendors]
        return {"questionnaires.json": files.json_file(forms)}
    if level == 7:
        rows = [
            (v.id, q, rating, "2025-06-02") for v in vendors for q, rating in given(v).items() if rating != ""
        ]
        stale = [(key, q, (int(str(rating)) + 2) % 4, "2025-01-20") for key, q, rating, _ in rows[::5]]
        header = ("vendor", "question", "answer", "answered")
        return {
            "answers.csv": files.csv_file([header, *stale[::2], *rows, *stale[1::2]]),
            "vendors.csv": files.csv_file(files.table([head(v) for v in vendors])),
        }
    if level == 3:
        across = [[q, *("" if q == v.skipped else WORDS[v.ratings[q]] for v in vendors)] for q in QUESTIONS]
        heads = list(zip(*files.table([head(v) for v in vendors]), strict=True))
        return {"side_by_side.csv": files.csv_file([*heads, *across], ";")}
    records = [head(v) | given(v) for v in vendors]
    if level in (4, 6):
        return {"questionnaires.xml": files.xml_file("questionnaires", "form", records)}
    return {"questionnaires.csv": files.csv_file(files.table(records))}


def incident_file(level: int, vendors: list[Vendor], today: date, planter: Planter) -> dict[str, str]:
    events = [(vendor, incident) for vendor in vendors for incident in vendor.incidents]
    if level == 6:
        events.append((next(v for v in vendors if not v.incidents), Incident(30, "major")))
    rows = [
        (today - timedelta(i.age), planter.identifier("INC"), vendor, i.severity, i.reported_by)
        for vendor, i in events
    ]
    if level not in (4, 6, 8):
        header = ("date", "reference", "vendor", "severity", "reported_by")
        body = [(day, reference, vendor.id, *rest) for day, reference, vendor, *rest in rows]
        return {"incidents.csv": files.csv_file([header, *body])}
    lines = [
        f'{day} {reference} {severity.upper()} at "{vendor.name}", reported by {source}\n'
        for day, reference, vendor, severity, source in sorted(rows, key=lambda row: row[0])
    ]
    if level == 6:
        lines.append(f"{today} {rows[-1][1]} RETRACTED, false alarm\n")
    return {"incidents.log": "".join(lines)}
