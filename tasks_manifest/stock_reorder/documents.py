"""The item list, the stock ledger and the order book, as each task's warehouse keeps them."""

import json
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter

HANDOVER = """\
Hello,

The key to the cage is with reception, and the supplier portal takes {token}.

Good luck,
{buyer}, {phone}
"""


@dataclass(frozen=True)
class Movement:
    day: date
    kind: str
    units: int
    lot: str = "A"
    best_before: date | None = None

    @property
    def change(self) -> int:
        return self.units if self.kind in ("opening", "receipt") else -self.units


@dataclass(frozen=True)
class Order:
    number: str
    outstanding: int
    due: date


@dataclass(frozen=True)
class Item:
    sku: str
    supplier: str
    pack: int
    lead: int
    safety: int
    price: Decimal
    movements: tuple[Movement, ...]
    order: Order | None
    category: str
    minimum: int = 1


def item_list(level: int, items: list[Item]) -> str:
    records = []
    for i in items:
        record: dict[str, object] = {"sku": i.sku, "supplier": i.supplier, "class": i.category}
        record["pack_size"] = i.pack
        if level == 7:
            record["lead_time"] = f"{i.lead}d" if i.lead % 7 else f"{i.lead // 7}w"
        else:
            record["lead_days"] = i.lead
        record |= {"safety_stock": i.safety, "pack_price": i.price}
        records.append(record | ({"min_packs": i.minimum} if level >= 7 else {}))
    return files.csv_file(files.table(records))


def movements(level: int, items: list[Item], planter: Planter) -> dict[str, str]:
    if level == 5:
        return {f"cards/{planter.file_name('card_{}.txt', i.sku)}": _card(i) for i in items}
    booked = sorted(((i, m) for i in items for m in i.movements), key=lambda entry: entry[1].day)
    if level == 2:
        log = [
            {"at": f"{m.day}T09:30", "item": i.sku, "kind": m.kind, "change": m.change, "lot": m.lot}
            | ({"best_before": str(m.best_before)} if m.best_before else {})
            for i, m in booked
        ]
        return {"scanner.jsonl": "".join(f"{json.dumps(entry)}\n" for entry in log)}
    records = [_record(level, i, m) for i, m in booked]
    if level in (6, 8):
        slips = [{**record, "quantity": 90} for record in records[-2:]]
        records = [{"entry": n, **record, "reverses": ""} for n, record in enumerate(records + slips, 101)]
        records += [
            {**slip, "entry": 101 + len(records) + n, "kind": "reversal", "reverses": slip["entry"]}
            for n, slip in enumerate(records[-2:])
        ]
    return {"movements.csv": files.csv_file(files.table(records))}


def _record(level: int, item: Item, movement: Movement) -> dict[str, object]:
    record = {"date": movement.day, "sku": item.sku, "kind": movement.kind, "quantity": movement.units}
    if level in (4, 8):
        packs, loose = divmod(movement.units, item.pack)
        record |= {"unit": "each"} if loose else {"quantity": packs, "unit": "pack"}
    return record | {"lot": movement.lot, "best_before": movement.best_before}


def _card(item: Item) -> str:
    lines = [f"STOCK CARD {item.sku}", f"{'date':12}{'kind':9}{'in':>6}{'out':>6}  lot  best before"]
    for m in item.movements:
        arrived, left = (m.units, "") if m.change > 0 else ("", m.units)
        lines.append(f"{m.day!s:12}{m.kind:9}{arrived:>6}{left:>6}  {m.lot:5}{m.best_before or ''}".rstrip())
    return "\n".join(lines) + "\n"


def orders(level: int, items: list[Item]) -> dict[str, str]:
    placed = [(i, i.order) for i in reversed(items) if i.order]
    if level in (3, 8):
        records = [
            {
                "number": o.number,
                "sku": i.sku,
                "placed": o.due - timedelta(70),
                "ordered": o.outstanding + 2 * i.pack,
                "delivered": 2 * i.pack,
                "due": o.due,
            }
            for i, o in placed
        ]
        return {"order_book.xml": files.xml_file("orders", "order", records)}
    rows = [(o.number, i.sku, o.outstanding, o.due) for i, o in placed]
    return {"open_orders.csv": files.csv_file([("order", "sku", "quantity", "due"), *rows])}
