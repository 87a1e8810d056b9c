"""Shipping notices, scans and temperature logs, as each task's dock receives them."""

from dataclasses import dataclass
from random import Random
from xml.sax.saxutils import quoteattr

from tasks_manifest.kit import files

CASES_PER_PALLET = 32
READINGS = 6
CARD = """\
NEW ON THE DOCK? WHAT EVERYBODY ASKS
Goods inwards, {address}. Shift lead: {lead}, {phone}

Where are the gloves?
  In the locker by door 2.
The gun beeped twice. Is that bad?
  No. A label counts once, however often it was scanned.
What counts as damaged?
  Goods that are crushed or wet, and no others.
"""


@dataclass(frozen=True)
class Scan:
    label: str
    quantity: int
    unit: str
    condition: str


@dataclass(frozen=True)
class Line:
    item: str
    case_size: int
    storage: str
    advised_cases: int
    scans: tuple[Scan, ...]

    def units(self, *conditions: str) -> int:
        """That arrived in one of these conditions, or by default in any."""
        sizes = {"EA": 1, "CS": self.case_size, "PL": self.case_size * CASES_PER_PALLET}
        counted = (scan for scan in set(self.scans) if not conditions or scan.condition in conditions)
        return sum(scan.quantity * sizes[scan.unit] for scan in counted)


@dataclass(frozen=True)
class Shipment:
    number: str
    supplier: str
    driver: str
    tenths_celsius: tuple[int, ...]
    lines: tuple[Line, ...]

    @property
    def advised(self) -> list[tuple[str, int]]:
        return [(line.item, line.advised_cases) for line in self.lines if line.advised_cases]


def _barcodes(shipments: list[Shipment]) -> dict[str, str]:
    return {line.item: f"0200{417 + 37 * n:04d}" for n, line in enumerate(_lines(shipments))}


def _lines(shipments: list[Shipment]) -> list[Line]:
    return [line for shipment in shipments for line in shipment.lines]


def items(level: int, shipments: list[Shipment]) -> str:
    barcodes, records = _barcodes(shipments), []
    for line in reversed(_lines(shipments)):
        record = {"item": line.item, "units_per_case": line.case_size, "storage": line.storage}
        if level in (5, 8):
            record["cases_per_pallet"] = CASES_PER_PALLET
        if level in (6, 8):
            record["barcode"] = barcodes[line.item]
        records.append(record)
    return files.csv_file(files.table(records))


def notices(level: int, shipments: list[Shipment]) -> dict[str, str]:
    if level in (2, 6):
        sent = [
            {
                "asn": s.number,
                "supplier": s.supplier,
                "lines": [{"item": item, "quantity": cases, "unit": "CS"} for item, cases in s.advised],
            }
            for s in shipments
        ]
        return {"asns.json": files.json_file(sent)}
    if level in (3, 8):
        return {"asns.edi": "".join(map(_edi, shipments))}
    if level == 7:
        first, second, *rest = shipments
        revised = [_xml(first, 1, 4), _xml(first, 2), _xml(second, 3), _xml(second, 2, 1)]
        return {"asns.xml": "".join(["<asns>\n", *revised, *(_xml(s, 1) for s in rest), "</asns>\n"])}
    rows = [(s.number, s.supplier, item, cases, "CS") for s in shipments for item, cases in s.advised]
    return {"asns.csv": files.csv_file([("asn", "supplier", "item", "quantity", "unit"), *rows])}


def _edi(shipment: Shipment) -> str:
    lines = "".join(f"LIN*{item}*{cases}*CS~\n" for item, cases in shipment.advised)
    return f"BSN*{shipment.number}~\nN1*{shipment.supplier}~\n{lines}"


def _xml(shipment: Shipment, revision: int, error: int = 0) -> str:
    lines = "".join(
        f'  <line item="{item}" quantity="{n + error}" unit="CS"/>\n' for item, n in shipment.advised
    )
    head = f'number="{shipment.number}" revision="{revision}" supplier={quoteattr(shipment.supplier)}'
    return f" <asn {head}>\n{lines} </asn>\n"


def scans(level: int, shipments: list[Shipment], rng: Random) -> dict[str, str]:
    barcodes, by_truck = _barcodes(shipments), []
    for shipment in shipments:
        own = [
            (s.label, barcodes[line.item] if level in (6, 8) else line.item, s.quantity, s.unit, s.condition)
            for line in shipment.lines
            for s in line.scans
        ]
        by_truck.append((shipment, rng.sample(own, len(own))))
    if level in (4, 8):
        log = []
        for shipment, own in by_truck:
            log.append(f"OPEN {shipment.number} driver {shipment.driver}\n")
            log += [f"SCAN {label} {item} {n}{unit} {state}\n" for label, item, n, unit, state in own]
            log.append("CLOSE\n")
        return {"handheld.log": "".join(log)}
    header = ("asn", "label", "barcode" if level == 6 else "item", "quantity", "unit", "condition")
    return {"scans.csv": files.csv_file([header, *((s.number, *row) for s, own in by_truck for row in own)])}


def logger(level: int, shipments: list[Shipment]) -> dict[str, str]:
    fahrenheit = level in (5, 8)
    rows = [
        (s.number, s.driver, *(f"{t * 0.18 + 32 if fahrenheit else t / 10:.1f}" for t in s.tenths_celsius))
        for s in shipments
    ]
    header = ("asn", "driver", *(f"{hour:02d}:00" for hour in range(2, 2 + READINGS)))
    return {f"trailers_{'fahrenheit' if fahrenheit else 'celsius'}.csv": files.csv_file([header, *rows])}
