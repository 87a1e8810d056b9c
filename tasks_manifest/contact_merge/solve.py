import re
from datetime import datetime
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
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
                "segment": row["segment"],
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
            "segment": row["Segment"],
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
        "segment": card["X-SEGMENT"],
        "born": card.get("BDAY", ""),
        "consent": card.get("X-CONSENT", ""),
    }


def match_keys(record: Contact) -> set[str]:
    keys = {record["email"]}
    if follows("shared_mailbox") and record["email"].startswith(term("shared_mailbox")):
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


def trade_name(name: str) -> str:
    given, surname = name.split()
    if term("trade_names") == "`Surname, Given`":
        return f"{surname}, {given}"
    if term("trade_names") == "`SURNAME Given`":
        return f"{surname.upper()} {given}"
    if term("trade_names") == "`Surname G.`":
        return f"{surname} {given[0]}."
    return f"{given[0]}. {surname.upper()}"


def trusted_address(newest_first: list[Contact]) -> str:
    housed = [r for r in newest_first if r["address"]]
    if term("address_source") == "oldest record":
        return housed[-1]["address"]
    system = "SHOP" if term("address_source") == "shop's record" else "CARD"
    return next((r for r in housed if r["id"].startswith(system)), housed[0])["address"]


def merge(group: list[Contact]) -> dict[str, Any]:
    group = sorted(group, key=lambda record: record["updated"], reverse=True)
    golden: dict[str, Any] = {field: next((r[field] for r in group if r[field]), "") for field in FIELDS}
    if follows("address_source") and golden["address"]:
        golden["address"] = trusted_address(group)
    if follows("no_address") and not golden["address"]:
        golden["address"] = term("no_address")
    if follows("lapse") and golden["consent"] == "yes":
        agreed = max(int(r["updated"][:4]) for r in group if r["consent"] == "yes")
        golden["consent"] = "unknown" if agreed < term("lapse") else "yes"
    if follows("consent_clash") and {"yes", "no"} <= {r["consent"] for r in group}:
        golden["consent"] = term("consent_clash")
    if follows("legal_hold", golden["name"]):
        golden["consent"] = "case " + str(term("legal_hold", golden["name"]))
    if follows("protected_address", golden["name"]):
        golden["address"] = "PO Box " + str(term("protected_address", golden["name"]))
    if follows("key_accounts") and group[0]["segment"] == "key":
        golden["phone"] = str(term("key_accounts"))
    if follows("trade_names") and group[0]["segment"] == "trade":
        golden["name"] = trade_name(golden["name"])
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
