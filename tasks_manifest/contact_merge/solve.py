import re
from datetime import datetime
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level
from tasks_manifest.kit.toolbox import read_table, read_text, read_xml, write_csv, write_json

FIELDS = ("name", "email", "phone", "address", "consent")
Contact = dict[str, str]


def load_shop() -> list[Contact]:
    if level() >= 3:
        return [
            {
                "id": row["no"],
                "updated": row["changed"],
                "name": " ".join(reversed(row["name"].split(", "))),
                "email": row.get("mail", ""),
                "phone": row.get("tel", ""),
                "address": row.get("shipTo", ""),
                "born": row.get("birthday", ""),
                "consent": {"true": "yes", "false": "no"}.get(row.get("newsletter", ""), ""),
            }
            for row in read_xml("exports/shop.xml", "customer")
        ]
    return [
        {
            "id": row["Customer no"],
            "updated": str(datetime.strptime(row["Changed"], "%d.%m.%Y").date()),
            "name": f"{row['Given name']} {row['Surname']}",
            "email": row["Mail"],
            "phone": row["Tel"],
            "address": row["Ship to"],
            "consent": {"1": "yes", "0": "no"}.get(row["Newsletter"], ""),
        }
        for row in read_table("exports/shop.csv", delimiter=";")
    ]


def from_card(text: str) -> Contact:
    card = dict(re.findall(r"^([\w-]+)[^:\n]*:(.*)", text, re.MULTILINE))
    return {
        "id": card["UID"],
        "updated": str(datetime.strptime(card["REV"][:8], "%Y%m%d").date()),
        "name": card["FN"],
        "email": card.get("EMAIL", ""),
        "phone": card.get("TEL", ""),
        "address": ", ".join(filter(None, card.get("ADR", "").split(";"))),
        "born": card.get("BDAY", ""),
        "consent": card.get("X-CONSENT", ""),
    }


def match_keys(record: Contact) -> set[str]:
    if follows("legal_hold") and f"* {record['name']} is under legal hold" in read_text("exports/README.txt"):
        return set()
    keys = {record["email"]}
    if follows("shared_mailbox") and record["email"].startswith(("info@", "office@")):
        keys.clear()
    if level() >= 4:
        keys.add(re.sub(r"\D", "", record["phone"]))
    if level() >= 5 and record["born"]:
        keys.add(f"{record['name']} {record['born']}")
    return keys - {""}


def people(records: list[Contact]) -> list[list[Contact]]:
    groups: list[list[Contact]] = []
    for record in records:
        keys = match_keys(record)
        linked = [group for group in groups if any(keys & match_keys(other) for other in group)]
        groups = [group for group in groups if group not in linked]
        groups.append([record, *(other for group in linked for other in group)])
    return groups


def merge(group: list[Contact]) -> dict[str, Any]:
    group = sorted(group, key=lambda record: record["updated"], reverse=True)
    golden: dict[str, Any] = {field: next((r[field] for r in group if r[field]), "") for field in FIELDS}
    if follows("shop_address"):
        shipped = [r["address"] for r in group if r["id"].startswith("SHOP") and r["address"]]
        golden["address"] = shipped[0] if shipped else golden["address"]
    if follows("lapse") and golden["consent"] == "yes":
        agreed = max(r["updated"] for r in group if r["consent"] == "yes")
        golden["consent"] = "unknown" if agreed < "2023" else "yes"
    if follows("opt_out") and any(r["consent"] == "no" for r in group):
        golden["consent"] = "no"
    if level() == 8:
        golden["other_emails"] = sorted({r["email"] for r in group} - {golden["email"], ""})
    return {**golden, "ids": [r["id"] for r in group], "consent": golden["consent"] or "unknown"}


def to_card(golden: dict[str, Any]) -> str:
    return (
        f"BEGIN:VCARD\r\nVERSION:4.0\r\nX-IDS:{' '.join(golden['ids'])}\r\nFN:{golden['name']}\r\n"
        f"EMAIL:{golden['email']}\r\nTEL:{golden['phone']}\r\n"
        f"ADR:;;{golden['address'].replace(', ', ';')};;;\r\nX-CONSENT:{golden['consent']}\r\nEND:VCARD\r\n"
    )


def main() -> None:
    records = read_table("exports/crm.csv") + load_shop()
    if level() >= 2:
        records += map(from_card, read_text("exports/address_book.vcf").split("BEGIN:VCARD")[1:])
    groups = people([{**record, "email": record["email"].lower()} for record in records])
    if level() in (6, 8):
        erased = read_text("erasure_requests.txt").lower().split()
        groups = [group for group in groups if not any(record["email"] in erased for record in group)]
    merged = [merge(group) for group in groups]
    if level() == 8:
        write_json("golden.json", merged)
    elif level() == 7:
        Path("golden.vcf").write_bytes("".join(map(to_card, merged)).encode())
    else:
        rows = [[" ".join(golden["ids"]), *(golden[field] for field in FIELDS)] for golden in merged]
        write_csv("golden.csv", [["ids", *FIELDS], *rows])
    print(f"Merged {len(records)} records into {len(merged)}.")
