"""Audit what was scanned at the dock against the suppliers' advance shipping notices."""

from random import Random

from tasks_manifest.dock_receiving import documents
from tasks_manifest.dock_receiving.documents import CASES_PER_PALLET, Line, Scan, Shipment
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule

RULES = (
    Rule(
        "double_scan",
        check="scan_counts",
        prose="Count a label once, however often it was scanned.",
        code="def once_per_label(scans):\n    return list({scan['label']: scan for scan in scans}.values())",
        cue=r"label.*(\bonce\b|twice|duplicat|unique)|(\bonce|duplicat|dedup|unique|repeated|same).*label",
    ),
    Rule(
        "dents",
        check="conditions",
        prose="Dented packaging is not damage: only crushed or wet goods are.",
        code="def is_damaged(condition):\n    return condition not in ('ok', 'dented')",
        cue=r"\bdent(s|ed)?\b|only.*crushed.*wet",
    ),
    Rule(
        "excursion",
        check="cold_chain",
        prose="The cold chain is broken only by two consecutive readings above 8 °C, not by a single spike.",
        code="def chain_broken(celsius):\n"
        "    consecutive_readings = zip(celsius, celsius[1:])\n"
        "    return any(min(pair) > 8 for pair in consecutive_readings)",
        cue=r"(consecutive|successive|in a row).*(reading|temperat|\b8\b)|(reading|temperat).*"
        r"(consecutive|successive|in a row)|(single|one|lone|isolated).*spike",
        since=2,
    ),
    Rule(
        "dozens",
        check="advised_quantities",
        prose="On the notices of the supplier named on the dock's card, a case always means a dozen units.",
        code="def advised_case_size(supplier, dozen_supplier, listed):\n"
        "    return 12 if supplier == dozen_supplier else listed",
        cue=r"dozen|(\bcases?\b|\bcs\b).*\b(12|twelve)\b|\b(12|twelve)\b.*(\bcases?\b|\bcs\b)",
        since=3,
    ),
    Rule(
        "small_surplus",
        check="surpluses",
        prose="Do not report a surplus of up to 5 percent of what was advised; report a larger one in full.",
        code="def reported_surplus(surplus, advised):\n    return surplus if surplus > advised * 0.05 else 0",
        cue=r"(surplus|\bover|excess).*(\b5 ?(%|percent)|[01]\.05)|(\b5 ?(%|percent)|[01]\.05).*"
        r"(surplus|\bover|excess)",
        since=4,
    ),
)
_INSTRUCTION = """\
You audit the receiving dock of {company} today. Compare the advance shipping notices (ASNs) in
`{notices}` with the scans in `{scans}`. `items.csv` gives each item's units per case (`CS`; `EA` is a single
unit) and its storage. `{logger}` holds the trailers' temperatures.{twist}

Find these discrepancies for each ASN and item, in single units. One item can have several.
- `short` or `over`: fewer or more units arrived than were advised. All that was scanned has arrived, whatever
  its condition. Of an item that is not on the ASN, none were advised.
- `damaged`: the units that arrived damaged.
- `warm`: the undamaged units of a chilled item, if its trailer broke the cold chain by going above 8 °C.

Where the dock has a practice of its own, follow that.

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
_HINTS = {
    "plain_lines": "Convert both sides to single units and compare them.",
    "scan_counts": "Look again at what each scan stands for.",
    "conditions": "Look again at the condition of what arrived.",
    "cold_chain": "Look again at the trailers' logs.",
    "advised_quantities": "Look again at who sent each notice.",
    "surpluses": "Look again at lines of which more arrived than was advised.",
}
_TYPES = ("short", "over", "damaged", "warm")


def _shipments(level: int, rng: Random, cast: Cast, by_dozen: str) -> list[Shipment]:
    def line(
        check: str,
        advised: int,
        scans: list[tuple[int, str, str]],
        size: int,
        chilled: bool = False,
        **found: int,
    ) -> Line:
        labelled = [Scan(cast.identifier("LP"), *scan) for scan in scans]
        if check == "scan_counts":
            labelled.append(labelled[0])
        return Line(check, cast.identifier("IT"), size, chilled, advised, tuple(labelled), found)

    def shipment(supplier: str, peaks: tuple[int, ...], *lines: Line) -> Shipment:
        celsius = [rng.randint(85, 120) if i in peaks else rng.randint(20, 70) for i in range(5)]
        return Shipment(cast.identifier("ASN"), supplier, cast.person().name, tuple(celsius), lines)

    size, n, few = (
        rng.choice([6, 8, 10, 20]),
        CASES_PER_PALLET if level in (5, 8) else rng.randint(20, 38),
        rng.randint(2, 5),
    )
    bulk = (1, "PL", "ok") if level in (5, 8) else (n, "CS", "ok")
    damage = [(n, "CS", "dented"), (few, "EA", "wet"), (1, "CS", "crushed"), (size - few, "EA", "ok")]
    shipments = [
        shipment(
            cast.organisation(),
            (1, 2, 3),
            line("plain_lines", n + 2, [bulk, (few, "EA", "ok")], size, short=2 * size - few),
            line("plain_lines", 0, [(few, "CS", "ok")], 24, over=24 * few),
            line("scan_counts", 2 * few, [(few, "CS", "ok"), (few, "CS", "ok")], 16),
        ),
        shipment(
            cast.organisation(),
            (2, 3),
            line("conditions", n + 2, damage, size, damaged=size + few),
            line(
                "cold_chain", few + 1, [(few, "CS", "ok"), (1, "CS", "wet")], 4, True, warm=4 * few, damaged=4
            ),
        ),
    ]
    later = []
    if level >= 2:
        later.append(line("cold_chain", n, [bulk], 6, True))
    if level >= 4:
        later.append(line("surpluses", n, [bulk, (n, "EA", "ok")], 20))
        later.append(line("surpluses", n, [(n + 3, "CS", "ok")], size, over=3 * size))
    if later:
        shipments.append(shipment(cast.organisation(), (1, 3), *later))
    if level >= 3:
        dozens = line("advised_quantities", 2 * few + 1, [(few, "CS", "ok")], 24, short=12)
        shipments.append(shipment(by_dozen, (), dozens))
    return rng.sample(shipments, len(shipments))


def _checks(level: int, shipments: list[Shipment]) -> list[Check]:
    expected: dict[str, dict[str, int | None]] = {}
    for shipment in shipments:
        for line in shipment.lines:
            found = {f"{shipment.number} {line.item} {kind}": line.found.get(kind) for kind in _TYPES}
            expected.setdefault(line.check, {}).update(found)
    listed = {key: True for group in expected.values() for key, units in group.items() if units}
    checks = [Check(name, hint, "units", expected[name]) for name, hint in _HINTS.items() if name in expected]
    checks.append(Check("discrepancies_only", "List each discrepancy once.", "listed", listed, whole=True))
    if level in (3, 5, 7, 8):
        notified = {s.number: s.supplier for s in shipments if any(line.found for line in s.lines)}
        hint = "Look again at which notices are due, and to whom."
        checks.append(Check("addressees", hint, "notices", notified, whole=True))
    return checks


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, by_dozen, lead = (
        cast.standing.organisation(),
        cast.standing.organisation(),
        cast.standing.person(),
    )
    shipments = _shipments(level, rng, cast, by_dozen)
    notices, scans = documents.notices(level, shipments), documents.scans(level, shipments, rng)
    logger = documents.logger(level, shipments)
    card = documents.CARD.format(
        by_dozen=by_dozen, lead=lead.name, phone=cast.standing.phone(lead), address=cast.standing.address()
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
    return Draft(instruction, {**sources, "dock/new_starter_card.txt": card}, _checks(level, shipments))


FAMILY = Family(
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
    rules=RULES,
    generate=generate,
)
