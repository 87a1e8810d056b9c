"""Orders, products and the works calendar, as each task's plant keeps them."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter

CHAT = """\
#planning, exported on 3 March 2025

09:02 {planner}: Morning. I am starting on the next plan.
09:04 {manager}: Good. I am in the works all day, so ring me on {phone} if anything is missing.
09:31 {planner}: The canteen has run out of coffee.
"""


@dataclass(frozen=True)
class Product:
    name: str
    line: str
    per_hour: int
    changeover: int


@dataclass(frozen=True)
class Order:
    number: str
    customer: str
    product: Product
    quantity: int
    due: date
    value: Decimal
    kind: str


def products(level: int, ranges: list[list[Product]]) -> str:
    records = [
        {
            "product": p.name,
            "line": p.line,
            **({"minutes_per_unit": 60 // p.per_hour} if level == 3 else {"units_per_hour": p.per_hour}),
            "changeover_hours": p.changeover,
        }
        for made in ranges
        for p in made
    ]
    return files.csv_file(files.table(records))


def calendar(
    level: int, holidays: list[tuple[date, str]], stops: list[tuple[str, date, int]]
) -> dict[str, str]:
    if level in (2, 5, 8):
        events = "".join(
            f"BEGIN:VEVENT\nUID:{day}\nDTSTAMP:20250101T000000Z\nDTSTART;VALUE=DATE:{day:%Y%m%d}\n"
            f"SUMMARY:{name}\nEND:VEVENT\n"
            for day, name in holidays
        )
        sources = {"holidays.ics": f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:works\n{events}END:VCALENDAR\n"}
    else:
        sources = {"holidays.csv": files.csv_file([("date", "holiday"), *holidays])}
    if stops:
        sources["maintenance.csv"] = files.csv_file([("line", "date", "hours"), *stops])
    return sources


def _record(order: Order) -> dict[str, object]:
    return {
        "order": order.number,
        "customer": order.customer,
        "product": order.product.name,
        "quantity": order.quantity,
        "due": order.due,
        "value": order.value,
        "kind": order.kind,
    }


def orders(level: int, booked: list[Order], planter: Planter) -> dict[str, bytes | str]:
    if level == 3:
        return {"orders.json": files.json_file({"orders": [_record(order) for order in booked]})}
    if level == 4:
        dropped = [replace(order, number=planter.identifier("SO"), quantity=300) for order in booked[:2]]
        listed = [{**_record(o), "status": "cancelled" if o in dropped else "firm"} for o in booked + dropped]
        return {"orders.xml": files.xml_file("order_book", "entry", listed)}
    if level == 7:
        return {"blanket_orders.txt": _blankets(booked)}
    mails: dict[str, bytes] = {}
    if level in (5, 8):
        resized, moved, *rest = booked
        stale = [
            replace(resized, quantity=resized.quantity + 180),
            replace(moved, due=moved.due + timedelta(14)),
        ]
        mails |= _mail(resized, f"Please make it {resized.quantity} units in all. The date stands.", planter)
        mails |= _mail(moved, f"We now need the goods on {moved.due}. The quantity stands.", planter)
        booked = stale + rest
    return {"orders.csv": files.csv_file(files.table([_record(order) for order in booked])), **mails}


def _mail(order: Order, request: str, planter: Planter) -> dict[str, bytes]:
    buyer = planter.person()
    body = f"Hello,\n\n{request}\n\n{buyer.name}\n{order.customer}\n"
    mail = files.email_file(planter.email(buyer), "planning@works.example", f"Change to {order.number}", body)
    return {f"inbox/{planter.file_name('from_{}.eml', buyer.name)}": mail}


def _blankets(booked: list[Order]) -> str:
    blankets: dict[str, str] = {}
    for o in booked:
        heading = f"BLANKET ORDER of {o.customer} for {o.product.name}\n"
        call_off = (
            f"  call-off {o.number}: {o.quantity:,} units by {o.due:%d %b %Y}, EUR {o.value}, kind {o.kind}\n"
        )
        blankets[heading] = blankets.get(heading, heading) + call_off
    return "\n".join(blankets.values())
