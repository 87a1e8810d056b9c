import json
import re
from datetime import datetime, time, timedelta, timezone
from decimal import Decimal
from email.message import EmailMessage
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import cents, percent, read_json, read_table, read_text, write_csv

DESK = timezone(timedelta(hours=1))
CUT_OFF = datetime.fromisoformat("2025-07-07 12:00+01:00" if level() == 6 else "2025-09-01 12:00+01:00")
TARGETS = {"P1": 240, "P2": 480, "P3": 960, "P4": 960}


def history(ticket: dict[str, Any]) -> list[tuple[datetime, str]]:
    if level() in (2, 7):
        return [(datetime.fromisoformat(event["at"]), event["status"]) for event in ticket["history"]]
    if level() in (3, 8):
        lines = re.findall(rf"\[(.*)\] {ticket['ticket']} status -> (\w+)", read_text("desk.log"))
        return [(datetime.strptime(at, "%d/%b/%Y:%H:%M %z"), status) for at, status in lines]
    if level() == 6:
        hooks = [json.loads(line) for line in read_text("webhooks.jsonl").splitlines()]
        own = {(hook["unix"], hook["status"]) for hook in hooks if hook["ticket"] == ticket["ticket"]}
        return [(datetime.fromtimestamp(at, DESK), status) for at, status in sorted(own)]
    rows = [row for row in read_table("events.csv") if row["ticket"] == ticket["ticket"]]
    return [(datetime.fromisoformat(row["desk_time"]).replace(tzinfo=DESK), row["status"]) for row in rows]


def business_time(start: datetime, end: datetime, zone: timezone, closing: int) -> timedelta:
    total, day = timedelta(), start.astimezone(zone).date()
    while day <= end.astimezone(zone).date():
        closed = level() in (4, 7, 8) and f"DATE:{day:%Y%m%d}" in read_text("holidays.ics")
        if day.weekday() < 5 and not closed:
            opens, closes = (datetime.combine(day, time(hour), zone) for hour in (9, closing))
            total += max(min(end, closes) - max(start, opens), timedelta())
        day += timedelta(1)
    return total


def clock(ticket: dict[str, Any], zone: timezone) -> int:
    events, total = history(ticket), timedelta()
    if level() in (6, 8):
        events.append((CUT_OFF, "read"))
    closing = term("evening_cover") if follows("evening_cover") and ticket["priority"] == "P1" else 17
    for (start, status), (end, _) in pairwise(events):
        if (
            follows("late_reopening")
            and status == "resolved"
            and end - start > timedelta(hours=term("late_reopening"))
        ):
            break
        if status in ("open", "reopened"):
            total += business_time(start, end, zone, closing)
        if follows("supplier_waits") and status == "waiting_supplier":
            total += business_time(start, end, zone, closing) * term("supplier_waits") / 100
    minutes = total // timedelta(minutes=1)
    return max(minutes, int(term("handling_time"))) if follows("handling_time") else minutes


def credit(ticket: dict[str, Any], minutes: int, fee: Decimal) -> Decimal:
    target, rate = TARGETS[ticket["priority"]], percent(1)
    if follows("low_priority") and ticket["priority"] == "P4":
        target = term("low_priority")
    if follows("tight_target", ticket["customer"]):
        target -= term("tight_target", ticket["customer"])
    if follows("key_account", ticket["customer"]):
        rate = percent(term("key_account", ticket["customer"]))
    overrun = max(minutes - target, 0)
    if follows("grace") and overrun <= term("grace"):
        overrun = 0
    share = rate * ceil(overrun / 60)
    if follows("credit_cap"):
        share = min(share, percent(term("credit_cap")))
    return cents(fee * share)


def write_mail(lines: list[str]) -> None:
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "desk@office.example", "Service credits"
    mail["To"] = re.findall(r"[\w.]+@[\w.]+", read_text("agreement.md"))[0]
    mail.set_content("\n".join(lines))
    Path("notice.eml").write_bytes(mail.as_bytes())


def write_pdf(lines: list[str]) -> None:
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def entry(key: str, value: Any) -> DictionaryObject:
        return DictionaryObject({NameObject(key): value})

    writer = PdfWriter()
    page = writer.add_blank_page(595, 842)
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    helvetica = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    page[NameObject("/Resources")] = entry("/Font", entry("/F1", helvetica))
    content = ContentStream(None, writer)
    shown = " ".join(f"({line}) Tj T*" for line in lines)
    content.set_data(f"BT /F1 11 Tf 16 TL 60 780 Td {shown} ET".encode())
    page.replace_contents(content)
    writer.write("notice.pdf")


def main() -> None:
    customers = {row["customer"]: row for row in read_table("customers.csv")}
    rows = []
    for ticket in read_json("tickets.json") if level() in (2, 7) else read_table("tickets.csv"):
        customer = customers[ticket["customer"]]
        zone = timezone(timedelta(hours=int(customer["utc_offset"]))) if level() == 7 else DESK
        minutes = clock(ticket, zone)
        rows.append((ticket["ticket"], minutes, credit(ticket, minutes, Decimal(customer["monthly_fee"]))))
    if level() in (5, 8):
        lines = [f"{key}: {minutes} min, credit EUR {amount}" for key, minutes, amount in rows]
        lines.append(f"Total: EUR {sum(amount for _, _, amount in rows)}")
        if level() == 5:
            write_mail(lines)
        else:
            write_pdf(["Service credits", *lines])
    else:
        write_csv("sla.csv", [("ticket", "minutes", "credit"), *rows])
    print(f"Timed {len(rows)} tickets.")
