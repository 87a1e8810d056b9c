import re
from typing import Any

from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_json, read_table, read_text

PROPERTIES = {
    "X-IDS": "ids",
    "FN": "name",
    "EMAIL": "email",
    "TEL": "phone",
    "ADR": "address",
    "X-CONSENT": "consent",
}


def golden_records() -> list[dict[str, Any]]:
    if level() == 8:
        return [{**record, "ids": " ".join(record["ids"])} for record in read_json("golden.json")]
    if level() == 7:
        cards = re.sub(r"\n[ \t]", "", read_text("golden.vcf")).split("BEGIN:VCARD")[1:]
        lines = [re.findall(r"^([\w-]+)[^:\n]*:(.*)", card, re.MULTILINE) for card in cards]
        return [{PROPERTIES.get(name.upper(), name): value for name, value in card} for card in lines]
    return read_table("golden.csv")


def normalised(record: dict[str, Any]) -> dict[str, str]:
    fields = {key: str(record.get(key) or "") for key in PROPERTIES.values()}
    return fields | {
        "ids": " ".join(sorted(fields["ids"].split())),
        "name": fields["name"].replace("\\,", ","),
        "email": fields["email"].lower(),
        "phone": re.sub(r"\D", "", fields["phone"]),
        "address": " ".join(re.findall(r"\w+", fields["address"])),
        "other_emails": " ".join(sorted(email.lower() for email in record.get("other_emails") or [])),
    }


def observe() -> Sections:
    members = [(key, record) for record in map(normalised, golden_records()) for key in record["ids"].split()]
    return {
        "golden": keyed((f"{key} {field}", record[field]) for key, record in members for field in record),
        "listed": keyed((key, True) for key, _ in members),
    }
