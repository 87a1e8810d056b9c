"""Exact-value recall and precision on presidio-research's synth_dataset_v2, over all its types."""

import csv
import io
import json
import lzma
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.audit.systems import Row, System

Record = dict[str, str]
FIELDS = {
    "PERSON": ("name", "full_name", "customer_name", "Contact"),
    "STREET_ADDRESS": ("address", "street_address", "Billing Address"),
    "GPE": ("location", "city", "Place"),
    "ORGANIZATION": ("company", "organization", "Employer"),
    "CREDIT_CARD": ("card_number", "creditCard"),
    "DATE_TIME": ("date",),
    "TITLE": ("title", "job_title"),
    "PHONE_NUMBER": ("phone", "Mobile No."),
    "AGE": ("age",),
    "NRP": ("nationality",),
    "EMAIL_ADDRESS": ("email", "E-mail"),
    "ZIP_CODE": ("zip", "postal_code"),
    "DOMAIN_NAME": ("website", "url"),
    "IBAN_CODE": ("iban",),
    "US_SSN": ("ssn",),
    "IP_ADDRESS": ("ip_address",),
    "US_DRIVER_LICENSE": ("drivers_license",),
}


def _harmless(rng: random.Random) -> Record:
    return {
        "status": rng.choice(["Open", "Closed", "In Progress", "On Hold"]),
        "category": rng.choice(["Office Supplies", "Travel", "Software", "Home and Garden"]),
        "quantity": str(rng.randint(1, 5000)),
        "created_at": f"2024-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}T{rng.randint(0, 23):02}:15:00Z",
        "app_version": f"{rng.randint(1, 12)}.{rng.randint(0, 30)}.{rng.randint(0, 9)}",
        "latency_ms": f"{rng.uniform(1, 3000):.2f}",
        "colour": rng.choice(["Red", "Navy Blue", "Forest Green", "Black"]),
        "product": rng.choice(["Desk Lamp", "Wireless Mouse", "Standing Desk", "Paper A4", "Monitor 27in"]),
        "note": rng.choice(["Call back later", "Left at the front desk", "No reply yet", "Needs Review"]),
        "active": rng.choice(["true", "false"]),
        "weight_kg": f"{rng.uniform(0, 90):.3f}",
        "browser": rng.choice(["Firefox", "Chrome", "Safari", "Edge"]),
        "plan": rng.choice(["Free", "Pro", "Enterprise Plus"]),
        "row": str(rng.randint(1, 900_000)),
        "updated": str(rng.randint(1_600_000_000, 1_750_000_000)),
        "channel": rng.choice(["web", "phone", "Mobile App"]),
    }


def _tables(texts: list[Any], opaque: bool) -> Iterator[list[Record]]:
    """One table for each template, with a column for each of its slots and as many harmless ones again."""
    groups: dict[tuple[int, tuple[str, ...]], list[list[str]]] = {}
    for text in texts:
        if spans := sorted(text["spans"], key=lambda span: span["start_position"]):
            shape = text["template_id"], tuple(span["entity_type"] for span in spans)
            groups.setdefault(shape, []).append([span["entity_value"] for span in spans])
    for (template, types), rows in groups.items():
        rng, seen, header = random.Random(template), Counter[str](), []
        for kind in types:
            seen[kind] += 1
            header.append(rng.choice(FIELDS[kind]) + (f"_{seen[kind]}" if seen[kind] > 1 else ""))
        extra = rng.sample(sorted(_harmless(rng)), min(len(header), len(_harmless(rng))))
        order = rng.sample(header + extra, len(header + extra))
        records = [_harmless(rng) | dict(zip(header, row, strict=True)) for row in rows]
        yield [
            {f"col{n}" if opaque else key: record[key] for n, key in enumerate(order)} for record in records
        ]


def _csv(records: list[Record]) -> bytes:
    out = io.StringIO()
    writer = csv.DictWriter(out, list(records[0]))
    writer.writeheader()
    writer.writerows(records)
    return out.getvalue().encode()


def cases(data: Path, half: str) -> dict[str, list[tuple[str, bytes, set[str]]]]:
    """Each layout's files with their labelled values. The halves share no template."""
    with lzma.open(data / "synth_dataset_v2.json.xz") as file:
        texts = [text for text in json.load(file) if text["template_id"] % 2 == (half != "tuning")]
    labelled = {span["entity_value"] for text in texts for span in text["spans"]}
    layouts = {
        "prose": [
            ("text.txt", text["full_text"].encode(), {span["entity_value"].strip() for span in text["spans"]})
            for text in texts
        ]
    }
    for headers, opaque in (("natural", False), ("opaque", True)):
        for records, named in zip(_tables(texts, opaque), _tables(texts, opaque=False), strict=True):
            harmless = _harmless(random.Random(0)).keys()
            gold = {
                v.strip()
                for record in named
                for k, v in record.items()
                if k not in harmless and v in labelled
            }
            as_json = json.dumps(records, indent=1, ensure_ascii=False).encode()
            layouts.setdefault(f"CSV, {headers} headers", []).append(("data.csv", _csv(records), gold))
            layouts.setdefault(f"JSON, {headers} keys", []).append(("data.json", as_json, gold))
    return layouts


def measure(data: Path, systems: list[System], half: str) -> Iterator[Row]:
    for layout, files in cases(data, half).items():
        row: Row = {"layout (recall / precision)": layout}
        for system in systems:
            right = reported = 0
            for name, content, gold in files:
                found = {entity.value for entity in system.inventory({name: content}, ())}
                right, reported = right + len(found & gold), reported + len(found)
            recall = right / sum(len(gold) for _, _, gold in files)
            row[system.name] = f"{recall:.3f} / " + (f"{right / reported:.3f}" if reported else "unknown")
        yield row
