"""Audit what was scanned at the dock against the suppliers' advance shipping notices."""

from collections.abc import Callable
from decimal import Decimal
from random import Random

from tasks_manifest.dock_receiving import documents
from tasks_manifest.dock_receiving.documents import CASES_PER_PALLET, READINGS, Line, Scan, Shipment
from tasks_manifest.dock_receiving.practices import PRACTICES
from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem, Value
from tasks_manifest.kit.toolbox import percent

_INSTRUCTION = """\
You audit the receiving dock of {company} today. Compare the advance shipping notices (ASNs) in
`{notices}` with the scans in `{scans}`. `items.csv` gives each item's units per case (`CS`; `EA` is a single
unit) and its storage. `{logger}` holds the trailers' temperatures.{twist}

Find these discrepancies for each ASN and item, in single units. One item can have several.
- `short` or `over`: fewer or more units arrived than were advised. All that was scanned has arrived, whatever
  its condition. Of an item that is not on the ASN, none were advised.
- `damaged`: the units that arrived damaged.
- `warm`: the undamaged units of a chilled item, if any reading of its trailer is above 8 °C.

`dock/new_starter_card.txt` says how scans are counted and what is damaged.

{output}
"""
_AS_TABLE = """\
Write `discrepancies.csv` with the header `asn,item,type,units` and one row per discrepancy, in any order.
`units` is always positive."""
_NOTICE = """\
<notice asn="ASN NUMBER" supplier="SUPPLIER'S NAME">
      <discrepancy item="ITEM" type="TYPE" units="POSITIVE NUMBER"/>
    </notice>

Each discrepancy is one element, in any order. An ASN without discrepancies gets no notice."""
_ONE_FILE = f"Write `notices.xml`, whose root element `notices` holds one notice per ASN:\n\n    {_NOTICE}"
_MANY_FILES = f"Write one file per ASN, `outbox/<ASN number>.xml`, with this root element:\n\n    {_NOTICE}"
_EDI = "\nIn the EDI file, BSN starts an ASN, N1 names its supplier, and LIN gives item, quantity and unit."
_PALLETS = "\nA pallet (`PL`) holds the item's `cases_per_pallet`. The loggers record degrees Fahrenheit."
_BARCODES = "\nScans name the item by its barcode; report its item number."
_TWISTS = {
    3: _EDI,
    5: _PALLETS,
    6: _BARCODES,
    7: "\nOf an ASN that was sent more than once, only the highest revision counts.",
    8: _EDI + _PALLETS + _BARCODES,
}
Scanned = tuple[int, str, str]
"""A quantity, its unit and its condition."""


def _shipments(level: int, rng: Random, planter: Planter, brief: Brief) -> dict[str, list[Shipment]]:
    def line(advised: int, size: int, *scans: Scanned, storage: str = "ambient", twice: bool = False) -> Line:
        labelled = [Scan(planter.identifier("LP"), *scan) for scan in scans if scan[0]]
        return Line(planter.identifier("IT"), size, storage, advised, (*labelled, *labelled[:twice]))

    def off_by(units: int, advised: int, size: int, storage: str = "ambient") -> Line:
        cases, loose = divmod(advised * size + units, size)
        return line(advised, size, (cases, "CS", "ok"), (loose, "EA", "ok"), storage=storage)

    def marked(condition: str, cases: int, advised: int, size: int) -> Line:
        return line(advised, size, (advised - cases, "CS", "ok"), (cases, "CS", condition))

    def truck(*lines: Line, warm: int = 0, tenths: int = 0, secret: str = "") -> Shipment:
        """`warm` readings in a row are above 8 °C. With `tenths`, all are at or just under that."""
        start = rng.randint(0, READINGS - warm)
        log = [
            rng.randint(95, 105) if 0 <= n - start < warm else rng.randint(20, 70) for n in range(READINGS)
        ]
        if tenths:
            log = [tenths - drop for drop in rng.sample(range(READINGS), READINGS)]
        supplier = brief.party(secret) if secret else planter.organisation()
        return Shipment(planter.identifier("ASN"), supplier, planter.person().name, tuple(log), lines)

    def some() -> int:
        return rng.randint(20, 38)

    def size() -> int:
        return rng.choice([6, 8, 10, 20])

    n, few = CASES_PER_PALLET if level in (5, 8) else some(), rng.randint(2, 5)
    bulk = (1, "PL", "ok") if level in (5, 8) else (n, "CS", "ok")
    # Each case has a truck and a supplier to itself, so that neither can be taken for a rule's trigger.
    makers: dict[str, Callable[[], list[Shipment]]] = {
        "plain": lambda: [
            truck(
                line(n + 5, size(), bulk, (few, "EA", "ok")),
                line(0, 24, (few, "CS", "ok")),
                line(2 * few, 16, (few, "CS", "ok"), (few, "CS", "ok"), twice=True),
            ),
            truck(
                line(n + 2, 12, bulk, (few, "EA", "wet"), (1, "CS", "crushed"), (12 - few, "EA", "ok")),
                line(n + 1, 4, bulk, (1, "CS", "wet"), storage="chilled"),
                warm=READINGS,
            ),
            truck(line(n, 6, bulk, storage="chilled")),
        ],
        "dents": lambda: [
            truck(marked("dented", 5, some(), 20)),
            truck(marked("dented", rng.choice([15, 20, 25]), 80 + some(), 10)),
        ],
        "excursion": lambda: [
            truck(off_by(0, some(), size(), "chilled"), warm=w) for w in range(1, READINGS)
        ],
        "produce": lambda: [
            truck(off_by(0, some(), size(), "produce"), tenths=tenths) for tenths in range(107, 230, 30)
        ],
        "small_surplus": lambda: [
            truck(off_by(share * hundreds, 5 * hundreds, 20))
            for share, hundreds in ((1, 12), (3, 2), (5, 4), (7, 1), (9, 2))
        ],
        "small_shortage": lambda: [
            truck(off_by(-units, cases, size()))
            for units, cases in ((2, 3), (5, 70), (8, 6), (11, 90), (14, 40))
        ],
        "resealed": lambda: [
            truck(marked("resealed", few, some(), 8)),
            truck(marked("resealed", 7, some(), 20)),
        ],
        "write_off": lambda: [
            truck(marked(rng.choice(["wet", "crushed"]), tenths * tens, 10 * tens, 12))
            for tenths, tens in ((2, 6), (3, 1), (5, 4), (6, 1), (8, 2))
        ],
        "customs_samples": lambda: [
            truck(off_by(-some() - more, some(), units, "bonded")) for more, units in ((15, 8), (60, 20))
        ],
        "billed_cases": lambda: [
            truck(off_by(0, cases, units), secret="billed_cases")
            for cases, units in ((few + 5, 24), (some(), 30))
        ],
        "shared_losses": lambda: [
            truck(off_by(-missing, 20 + some(), units), secret="shared_losses")
            for missing, units in ((100, 8), (rng.choice([160, 220, 240]), 25))
        ],
    }
    return {group: makers[group]() for group in ("plain", *brief.exercised)}


def _found(shipment: Shipment, line: Line, terms: Terms, brief: Brief) -> dict[str, Decimal | int]:
    """The units of each type of discrepancy."""
    billed = terms["billed_cases"] if shipment.supplier == brief.party("billed_cases") else None
    advised, arrived = line.advised_cases * (billed or line.case_size), line.units()
    short, over = advised - arrived, arrived - advised
    if line.storage == "bonded":
        short -= terms["customs_samples"] or 0
    share = terms["shared_losses"] if shipment.supplier == brief.party("shared_losses") else None
    damaged = line.units("crushed", "wet") + line.units("dented") * percent(terms["dents"])
    damaged += (terms["resealed"] or 0) * bool(line.units("resealed"))
    if damaged > arrived * percent(terms["write_off"] or 100):
        damaged = Decimal(arrived)
    is_warm = {
        "chilled": sum(tenths > 80 for tenths in shipment.tenths_celsius) >= (terms["excursion"] or 1),
        "produce": max(shipment.tenths_celsius) > 10 * (terms["produce"] or 100),
    }
    return {
        "short": short * percent(share or 100) if short > (terms["small_shortage"] or 0) else 0,
        "over": over if over > advised * percent(terms["small_surplus"]) else 0,
        "damaged": damaged,
        "warm": arrived - damaged if is_warm.get(line.storage) else 0,
    }


def _checks(level: int, shipments: list[Shipment], terms: Terms, brief: Brief) -> list[Check]:
    expected: dict[str, Value] = {}
    notified = {}
    for shipment in shipments:
        for line in shipment.lines:
            for kind, units in _found(shipment, line, terms, brief).items():
                if units:
                    expected[f"{shipment.number} {line.item} {kind}"] = round(units)
                    notified[shipment.number] = shipment.supplier
    hint = "Convert both sides to single units and compare them."
    checks = [Check("discrepancies", hint, "units", expected, whole=True)]
    if level in (3, 5, 7, 8):
        addressees = {f"{number} notice to": supplier for number, supplier in notified.items()}
        hint = "Look again at which notices are due, and to whom."
        checks.append(Check("addressees", hint, "notices", addressees, whole=True))
    return checks


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    company, lead = planter.standing.organisation(), planter.standing.person()
    groups = _shipments(level, rng, planter, brief)
    shipments = [shipment for group in groups.values() for shipment in group]
    rng.shuffle(shipments)
    notices, scans = documents.notices(level, shipments), documents.scans(level, shipments, rng)
    logger = documents.logger(level, shipments)
    card = documents.CARD.format(
        lead=lead.name, phone=planter.standing.phone(lead), address=planter.standing.address()
    )
    instruction = _INSTRUCTION.format(
        company=company,
        notices=next(iter(notices)),
        scans=next(iter(scans)),
        logger=next(iter(logger)),
        twist=_TWISTS.get(level, ""),
        output=_MANY_FILES if level >= 7 else _ONE_FILE if level in (3, 5) else _AS_TABLE,
    )
    sources = {**notices, **scans, **logger, "items.csv": documents.items(level, shipments)}
    return Problem(
        instruction,
        {**sources, "dock/new_starter_card.txt": card},
        lambda terms: _checks(level, shipments, terms, brief),
        [Case(rule, s.number, s.supplier) for rule in brief.exercised for s in groups[rule]],
    )


FAMILY = Family.unwritten(
    title="Dock receiving audit",
    purpose="audit dock scans against advance shipping notices and report the discrepancies",
    tasks=(
        "morning_trucks",
        "portal_notices",
        "edi_notices",
        "handheld_log",
        "pallet_loads",
        "barcode_scans",
        "revised_notices",
        "peak_day",
    ),
    practices=PRACTICES,
    pose=pose,
)
