import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import combinations
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import (
    cents,
    percent,
    read_grid,
    read_json,
    read_pdf,
    read_table,
    read_text,
    read_xml,
    write_csv,
    write_json,
)


@dataclass
class Item:
    id: str
    day: date
    party: str
    amount: Decimal
    kind: str
    slip: str = ""


def item(key: str, day: str, party: str, amount: str, kind: str, form: str = "%Y-%m-%d") -> Item:
    return Item(key, datetime.strptime(day, form).date(), party, Decimal(amount.replace(",", ".")), kind)


def from_pdf() -> list[Item]:
    rows = re.findall(r"(?m)^(.+) \| (.+) \| (.+) \| (.+) \| (\S+) (CR|DR)", read_pdf("statement.pdf"))
    return [
        item(key, day, party, "-" * (side == "DR") + amount.replace(",", ""), kind, "%d %b %Y")
        for day, key, kind, party, amount, side in rows
    ]


def load_statement() -> list[Item]:
    if level() == 1:
        return [item(*row[1:]) for row in read_grid("statement.csv")[1:]]
    if level() == 2:
        return [item(*row.values()) for row in read_json("statement.json")["lines"]]
    if level() == 3:
        return [
            item(key, day, party, paid_in or f"-{paid_out}", kind, "%d.%m.%Y")
            for _, key, day, party, kind, paid_out, paid_in in read_grid("statement.csv", delimiter=";")[1:]
        ]
    if level() in (4, 7):
        return [
            item(row["Ref"], row["Dt"], row["Nm"], "-" * (row["CdtDbtInd"] == "DBIT") + row["Amt"], row["Tp"])
            for row in read_xml("statement.xml", "Ntry")
        ]
    if level() == 5:
        rows = re.findall(r":61:(\d{6})([CD])(.+)//(.+)\n:86:(\w+)/(.+)", read_text("statement.sta"))
        return [
            item(key, day, party, "-" * (side == "D") + amount, kind, "%y%m%d")
            for day, side, amount, key, kind, party in rows
        ]
    if level() == 6:
        return from_pdf()
    lines = from_pdf() + [item(*row[1:]) for row in read_grid("download.csv")[1:]]
    return list({line.id: line for line in lines}.values())


def load_book() -> list[Item]:
    entries = []
    for row in read_json("cash_book.json") if level() == 7 else read_table("cash_book.csv"):
        if level() == 7:
            row["amount"] = "-" * (row["direction"] == "out") + row["amount"]
        if level() in (5, 8):
            row["amount"] = row["receipt"] or f"-{row['payment']}"
        day, amount = date.fromisoformat(row["date"]), Decimal(row["amount"])
        entries.append(Item(row["voucher"], day, row["party"], amount, row["method"], row.get("slip", "")))
    return entries


def may_clear(line: Item, entry: Item) -> bool:
    if follows("window") and (line.day - entry.day).days > term("window"):
        return False
    return line.party == (entry.slip or entry.party)


def clearing_lines(entry: Item, amount: Decimal, lines: list[Item]) -> list[Item]:
    candidates = [line for line in lines if may_clear(line, entry)]
    for line in candidates:
        if line.amount == amount or (
            follows("foreign_fee")
            and line.kind == "foreign"
            and 0 < amount - line.amount <= term("foreign_fee")
        ):
            return [line]
    if level() >= 7:
        for first, second in combinations(candidates, 2):
            if first.day == second.day and first.amount + second.amount == amount:
                return [first, second]
    return []


def in_turn(entries: list[Item]) -> list[Item]:
    if term("equal_entries") == "highest voucher number":
        return sorted(entries, key=lambda entry: entry.id, reverse=True)
    if term("equal_entries") == "lowest voucher number":
        return sorted(entries, key=lambda entry: entry.id)
    return sorted(entries, key=lambda entry: entry.day, reverse=follows("equal_entries"))


def accrued(entry: Item, end: date) -> Decimal:
    if follows("stale_cheques") and entry.kind == "cheque" and (end - entry.day).days > term("stale_cheques"):
        return -entry.amount
    if follows("card_commission") and entry.kind == "card":
        return -cents(entry.amount * percent(term("card_commission")))
    if follows("wire_charge") and entry.kind == "wire":
        return -Decimal(term("wire_charge"))
    if follows("doubtful", entry.party) and entry.amount > 0:
        return -cents(entry.amount * percent(term("doubtful", entry.party)))
    if follows("settlement", entry.party) and entry.amount < 0:
        return Decimal(term("settlement", entry.party))
    return Decimal(0)


def to_book(line: Item) -> Decimal:
    if follows("interest_tax") and line.kind == "interest":
        return line.amount - cents(line.amount * percent(term("interest_tax")))
    if follows("large_cash") and line.kind == "cash" and line.amount > term("large_cash"):
        return Decimal(0)
    return line.amount


def main() -> None:
    lines, entries = load_statement(), load_book()
    if level() >= 5:
        returned = {(line.party, abs(line.amount)) for line in lines if line.kind == "return"}
        lines = [line for line in lines if (line.party, abs(line.amount)) not in returned]
    cleared, outstanding = {}, {}
    adjustments = {line.id: to_book(line) for line in lines}
    for entry in in_turn(entries):
        group = [other for other in entries if other is entry or (entry.slip and other.slip == entry.slip)]
        unused = [line for line in lines if adjustments[line.id]]
        if found := clearing_lines(entry, Decimal(sum(other.amount for other in group)), unused):
            cleared[entry.id] = "+".join(line.id for line in found)
            for line in found:
                adjustments[line.id] -= entry.amount if len(found) == 1 else line.amount
        else:
            adjustments[entry.id] = accrued(entry, month_end(lines))
            outstanding[entry.id] = entry.amount + adjustments[entry.id]
    balance = Decimal(dict(read_grid("balances.csv"))["cash book"]) + sum(adjustments.values())
    report: dict[str, dict[str, Any]] = {
        "cleared": cleared,
        "outstanding": {key: amount for key, amount in outstanding.items() if amount},
        "adjustments": {key: amount for key, amount in adjustments.items() if amount},
        "balance": {"reconciled": balance},
    }
    if level() in (3, 6):
        rows = [[name, *pair] for name, section in report.items() for pair in section.items()]
        write_csv("reconciliation.csv", [["section", "key", "value"], *rows])
    else:
        write_json("reconciliation.json", report)
    print(f"Cleared {len(cleared)} of {len(entries)} entries.")


def month_end(lines: list[Item]) -> date:
    return (lines[0].day.replace(day=28) + timedelta(days=4)).replace(day=1) - timedelta(days=1)
