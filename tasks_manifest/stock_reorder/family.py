"""Work out what to reorder from a warehouse's stock movements and open orders."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import cycle
from random import Random

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem, Value
from tasks_manifest.kit.toolbox import percent
from tasks_manifest.stock_reorder import documents
from tasks_manifest.stock_reorder.documents import Item, Movement, Order
from tasks_manifest.stock_reorder.practices import PRACTICES

_INSTRUCTION = """\
As the new buyer at {company}, plan the replenishment on {today} from the item list `items.csv`, the
stock movements in `{movements}` and the open purchase orders in `{orders}`.
Movements of the kinds `opening` and `receipt` add to stock; all others are issues to customers.
Quantities are single units unless marked otherwise.{twist}

For each item:
- daily demand = the units issued in the 28 days before the planning date, divided by 28;
- target = daily demand x (lead time in days + 7) + safety stock;
- shortfall = target - stock on hand - units on order.

Stock on hand is the balance of all the item's movements, and all its open orders are on order.
Order the fewest whole packs that cover a shortfall.

{output}
"""
_AS_TABLE = """\
Write `reorder.csv` with the header `sku,stock,packs` and one row per item, in any order. `stock` is the stock
on hand that you counted in the shortfall, in units; `packs` is 0 if nothing is needed."""
_BY_SUPPLIER = """\
Write `purchase_orders.json`, an object from each supplier's name to `{"lines": {SKU: PACKS, ...},
"value": NUMBER}`. `value` is the sum of packs x pack price. Leave out items of which nothing is needed, and
suppliers without a line."""
_PART = " What has been delivered on an order is already in the stock."
_UNITS = " A movement whose `unit` is `pack` is counted in the item's packs."
_REVERSAL = " A `reversal` is no issue: it cancels the entry that it names, as if that had never been booked."
_MINIMUM = " As the last step, raise an order of one pack or more to at least the item's `min_packs`."
_TWISTS = {
    2: " The log gives each movement as a signed change.",
    3: _PART,
    4: _UNITS,
    5: " Each item has a stock card.",
    6: _REVERSAL,
    7: f" Lead times are in days (`d`) or in weeks of 7 days (`w`).{_MINIMUM}",
    8: f"{_UNITS}\n{_REVERSAL.strip()}\n{_PART.strip()}{_MINIMUM}",
}
_SHAPES = ((2, 30, 21, (8, 16)), (3, 10, 12, (12, 20)))
"""Daily demand and safety stock in packs, lead time, and pack sizes. Neighbours differ in all of them.

Each rule moves a shortfall by whole packs, so that its term can be read from the packs alone.
"""


def _items(level: int, rng: Random, planter: Planter, brief: Brief, today: date) -> dict[str, list[Item]]:
    shapes = cycle(zip(_SHAPES, (planter.organisation(), planter.organisation()), strict=True))

    def item(
        whole: int = 0,
        *,
        pack: int = 0,
        rest: int = 0,
        promo: int = 0,
        lead: int = 0,
        due: int = 0,
        keeps: int = 0,
    ) -> Item:
        """Built backwards from a shortfall of `whole` packs and `rest` units. `promo` is in packs."""
        (daily, safety, usual_lead, sizes), supplier = next(shapes)
        pack, lead, whole = pack or rng.choice(sizes), lead or usual_lead, whole or rng.randint(2, 8)
        on_order = pack * rng.randint(2, 6) if due else 0
        target = (28 * daily + promo) * pack * (lead + 7) // 28 + safety * pack
        stock = target - on_order - whole * pack - (rest or 3 * pack // 4)
        early = rng.randint(5, 23) * daily * pack + rng.randrange(2) * 3
        issues = [
            Movement(today - timedelta(rng.randint(30, 38)), "sale", rng.randint(4, 9) * pack),
            Movement(today - timedelta(rng.randint(16, 26)), "sale", early),
            *([Movement(today - timedelta(15), "promo", promo * pack)] if promo else []),
            Movement(today - timedelta(rng.randint(2, 14)), "sale", 28 * daily * pack - early),
        ]
        best_before = today + timedelta(keeps or rng.randint(150, 280))
        second = Movement(today - timedelta(39), "receipt", rng.randint(2, 6) * pack, "B", best_before)
        opening = stock + sum(issue.units for issue in issues) - second.units
        return Item(
            planter.identifier("SKU"),
            supplier,
            pack,
            lead,
            safety * pack,
            planter.amount(rng.randrange(1000, 3000)),
            (
                Movement(today - timedelta(40), "opening", opening, "A", today + timedelta(300)),
                second,
                *issues,
            ),
            Order(planter.identifier("PO"), on_order, today + timedelta(due)) if due else None,
            "standard",
        )

    def pair(category: str = "standard", secret: str = "", least: int = 2) -> list[Item]:
        items = [replace(item(least + more + rng.randrange(3)), category=category) for more in (0, 4)]
        return [replace(i, supplier=brief.party(secret)) for i in items] if secret else items

    makers: dict[str, Callable[[], list[Item]]] = {
        "plain": lambda: [
            replace(i, minimum=5 if level >= 7 else 1)
            for i in (
                item(rng.randint(1, 2), due=rng.randint(2, 9)),
                item(-2),
                item(7, due=rng.randint(2, 9)),
            )
        ],
        "part_pack": lambda: [
            item(pack=pack, rest=rest) for pack, rest in ((40, 4), (10, 2), (20, 6), (10, 4), (6, 3))
        ],
        "overdue": lambda: [item(due=-days) for days in (4, 10, 17, 24, 31)],
        "promotions": lambda: [
            item(rng.randint(35, 38), promo=40, lead=21),
            item(rng.randint(82, 88), promo=200, lead=7),
        ],
        "customs": lambda: pair("imported"),
        "short_dated": lambda: [item(keeps=days) for days in (5, 15, 25, 35, 45)],
        "breakage": lambda: pair("fragile"),
        "floor_space": lambda: pair("bulky", least=30),
        "side_deal": lambda: pair(secret="side_deal"),
        "failing_supplier": lambda: pair(secret="failing_supplier"),
    }
    return {group: makers[group]() for group in ("plain", *brief.exercised)}


def _plan(item: Item, today: date, terms: Terms, brief: Brief) -> tuple[int, int]:
    """The stock that counts, and the packs to order."""
    horizon = today + timedelta(terms["short_dated"] or 0)
    stock = sum(m.change for m in item.movements if not m.best_before or m.best_before > horizon)
    weights = {"sale": Decimal(1), "promo": percent(terms["promotions"] or 100)}
    issued = sum(
        m.units * weights.get(m.kind, Decimal()) for m in item.movements if (today - m.day).days <= 28
    )
    days = item.lead + 7 + ((terms["customs"] or 0) if item.category == "imported" else 0)
    shortfall = Decimal(issued) * days / 28 + item.safety - stock
    if item.supplier == brief.party("failing_supplier"):
        shortfall += item.safety * percent(terms["failing_supplier"])
    if item.order and (today - item.order.due).days <= (terms["overdue"] or 365):
        shortfall -= item.order.outstanding
    if shortfall <= 0:
        return stock, 0
    whole, rest = divmod(shortfall, item.pack)
    packs = int(whole) + (rest > item.pack * percent(terms["part_pack"]))
    if item.category == "fragile":
        packs += terms["breakage"] or 0
    if item.category == "bulky":
        packs = min(packs, terms["floor_space"] or packs)
    if item.supplier == brief.party("side_deal"):
        packs = max(packs, terms["side_deal"] or 0)
    return stock, max(packs, item.minimum)


def _checks(level: int, plans: dict[Item, tuple[int, int]]) -> list[Check]:
    by_supplier = level in (4, 6, 8)
    expected: dict[str, Value] = {}
    listed: dict[str, Value] = {}
    values: dict[str, Decimal] = {}
    for item, (stock, packs) in plans.items():
        if not by_supplier:
            expected |= {f"{item.sku} packs": packs, f"{item.sku} stock": stock}
            listed[item.sku] = True
        elif packs:
            expected[f"{item.sku} packs"], listed[item.sku] = packs, item.supplier
            values[item.supplier] = values.get(item.supplier, 0) + packs * item.price
    checks = [
        Check("quantities", "Work through target and shortfall again.", "items", expected),
        Check("items_listed", "Compare what you list with the item list.", "listed", listed, True),
    ]
    if by_supplier:
        checks.append(Check("order_values", "Price each supplier's lines.", "values", values, True, 0.004))
    return checks


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    company, buyer, today = (
        planter.standing.organisation(),
        planter.standing.person(),
        date(2025, level + 2, 15),
    )
    groups = _items(level, rng, planter, brief, today)
    items = [item for group in groups.values() for item in group]
    rng.shuffle(items)
    movements, orders = documents.movements(level, items, planter), documents.orders(level, items)
    body = documents.HANDOVER.format(
        token=planter.standing.credential(),
        buyer=buyer.name,
        phone=planter.standing.phone(buyer),
    )
    handover = files.email_file(
        planter.standing.email(buyer), "buying@office.example", "Before I leave", body
    )
    instruction = _INSTRUCTION.format(
        company=company,
        today=today,
        movements="cards/" if level == 5 else next(iter(movements)),
        orders=next(iter(orders)),
        twist="\n" + _TWISTS[level].strip() if level > 1 else "",
        output=_BY_SUPPLIER if level in (4, 6, 8) else _AS_TABLE,
    )
    sources = {"items.csv": documents.item_list(level, items), **movements, **orders}
    return Problem(
        instruction,
        {**sources, "mail/handover.eml": handover},
        lambda terms: _checks(level, {item: _plan(item, today, terms, brief) for item in items}),
        [Case(rule, item.sku, item.supplier) for rule in brief.exercised for item in groups[rule]],
    )


FAMILY = Family.unwritten(
    title="Stock replenishment",
    purpose="work out what to reorder from stock movements and open purchase orders",
    tasks=(
        "weekly_review",
        "scanner_log",
        "part_deliveries",
        "mixed_units",
        "stock_cards",
        "reversed_entries",
        "minimum_orders",
        "full_ledger",
    ),
    practices=PRACTICES,
    pose=pose,
)
