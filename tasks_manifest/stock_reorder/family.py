"""Work out what to reorder from a warehouse's stock movements and open orders."""

from dataclasses import replace
from datetime import date, timedelta
from random import Random

from tasks_manifest.kit import files
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule, Value
from tasks_manifest.stock_reorder import documents
from tasks_manifest.stock_reorder.documents import Item, Movement, Order

RULES = (
    Rule(
        "part_pack",
        check="small_remainders",
        prose="Drop a remainder of a quarter of a pack or less, and round a larger one up to a whole pack.",
        code="def packs_for(shortfall, pack):\n"
        "    whole, rest = divmod(max(shortfall, 0), pack)\n"
        "    return whole + (rest > pack / 4)",
        cue=r"(quarter|25 ?(%|percent)|\b1/4|0\.25).*pack|pack.*(quarter|25 ?(%|percent)|/ ?4\b|0\.25)",
    ),
    Rule(
        "overdue",
        check="open_orders",
        prose="Do not count an open order that is more than 10 days overdue.",
        code="def still_expected(due, today):\n    return (today - due).days <= 10",
        cue=r"\b(10|ten)[ -]days?.*(due|late\b)|(due|late\b).*(\b(10|ten)[ -]day|days (<=|>) 10\b)",
    ),
    Rule(
        "promotions",
        check="kinds_of_issue",
        prose="Promo issues leave stock in full, but count only half towards demand.",
        code="def demand_of(kind, units):\n    return units / 2 if kind == 'promo' else units",
        cue=r"promo.*(half|halve|50 ?(%|percent)|0\.5|/ ?2\b)|(half|halve|50 ?%|0\.5|/ ?2\b).*promo",
        since=2,
    ),
    Rule(
        "customs",
        check="lead_times",
        prose="Add 5 days for customs to the lead time of the overseas supplier named in the handover mail.",
        code="def lead_time(days, supplier, overseas_supplier):\n"
        "    return days + 5 if supplier == overseas_supplier else days",
        cue=r"(\b(5|five) (extra |more )?days?|\+ ?5\b).*(lead|customs|overseas)"
        r"|(lead|customs|overseas).*(\b(5|five) (extra |more )?day|\+ ?5\b)",
        since=3,
    ),
    Rule(
        "short_dated",
        check="lots_in_stock",
        prose="Leave out of stock what remains of any lot that expires within 21 days of the planning date.",
        code="def is_usable(best_before, today):\n    return (best_before - today).days > 21",
        cue=r"(expir|best.before|short.dated).*(\b21\b|(three|3) weeks)|(\b21\b|(three|3) weeks).*"
        r"(expir|best.before)",
        since=5,
    ),
)
_INSTRUCTION = """\
As the new buyer at {company}, plan the replenishment on {today} from the item list `items.csv`, the
stock movements in `{movements}` and the open purchase orders in `{orders}`.
Movements of the kinds `opening` and `receipt` add to stock; all others are issues to customers.
Quantities are single units unless marked otherwise.{twist}

For each item:
- daily demand = the units issued in the 28 days before the planning date, divided by 28;
- target = daily demand x (lead time in days + 7) + safety stock;
- shortfall = target - stock on hand - units on order.

Order enough whole packs to cover a shortfall. The buying office's own practice, where the files record one,
prevails over this outline.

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
_HINTS = {
    "plain_items": "Work through target and shortfall again.",
    "small_remainders": "Look again at how a shortfall becomes an order.",
    "open_orders": "Look again at what is on order.",
    "kinds_of_issue": "Not all issues are alike.",
    "lead_times": "Look again at who supplies each item.",
    "lots_in_stock": "Look again at the lots that make up the stock.",
}


def _cases(level: int, rng: Random, cast: Cast, today: date, overseas: str) -> dict[str, list[Item]]:
    suppliers = [cast.organisation(), cast.organisation()]

    def item(
        whole: int, quarters: int = 2, *, promo: bool = False, customs: int = 0, due: int = 0, keeps: int = 0
    ) -> Item:
        """Built backwards from a shortfall of `whole` packs and `quarters` of one."""
        pack, daily, lead = rng.choice([8, 12, 16, 20]), rng.randint(6, 9), rng.choice([12, 14, 18, 21])
        safety = rng.randrange(30, 70, 5)
        on_order = pack if due >= -10 and due else 0
        stock = daily * (lead + customs + 7) + safety - on_order - whole * pack - quarters * pack // 4
        issues = [Movement(today - timedelta(rng.randint(30, 38)), "sale", 2 * pack)] * (quarters != 2)
        if promo:
            issues.append(Movement(today - timedelta(rng.randint(16, 26)), "promo", 112))
        issues.append(Movement(today - timedelta(rng.randint(2, 15)), "sale", 28 * daily - 56 * promo))
        second_lot = []
        if keeps:
            second_lot = [Movement(today - timedelta(27), "receipt", 3 * pack, "B", today + timedelta(keeps))]
        opening = stock + sum(issue.units for issue in issues) - 3 * pack * (keeps > 21)
        first_lot = Movement(today - timedelta(40), "opening", opening, "A", today + timedelta(300))
        return Item(
            cast.identifier("SKU"),
            overseas if customs else rng.choice(suppliers),
            pack,
            lead,
            safety,
            cast.amount(rng.randrange(1000, 3000)),
            (first_lot, *second_lot, *issues),
            Order(cast.identifier("PO"), pack, today + timedelta(due)) if due else None,
            stock,
            max(whole + (quarters > 1), 0),
        )

    cases = {
        "plain_items": [item(rng.randint(1, 2), 3, due=rng.randint(2, 9)), item(-2, 0)],
        "small_remainders": [item(rng.randint(1, 3), 1)],
        "open_orders": [item(rng.randint(1, 2), due=-10), item(rng.randint(1, 2), due=-rng.randint(11, 20))],
    }
    if level >= 2:
        cases["kinds_of_issue"] = [item(rng.randint(1, 3), promo=True)]
    if level >= 3:
        cases["lead_times"] = [item(rng.randint(1, 3), customs=5)]
    if level >= 5:
        cases["lots_in_stock"] = [item(rng.randint(1, 3), keeps=21), item(2, keeps=rng.randint(23, 30))]
    if level >= 7:
        cases["plain_items"] = [replace(i, minimum=5, packs=i.packs and 5) for i in cases["plain_items"]]
    return cases


def _checks(level: int, cases: dict[str, list[Item]], items: list[Item]) -> list[Check]:
    by_supplier = level in (4, 6, 8)

    def expected(group: list[Item]) -> dict[str, Value]:
        if by_supplier:
            return {f"{i.sku} packs": i.packs or None for i in group}
        return {f"{i.sku} packs": i.packs for i in group} | {f"{i.sku} stock": i.stock for i in group}

    listed = {i.sku: i.supplier if by_supplier else True for i in items if i.packs or not by_supplier}
    checks = [Check(name, _HINTS[name], "items", expected(group)) for name, group in cases.items()]
    checks.append(Check("items_listed", "Compare what you list with the item list.", "listed", listed, True))
    if by_supplier:
        values = {
            i.supplier: sum(other.packs * other.price for other in items if other.supplier == i.supplier)
            for i in items
            if i.packs
        }
        checks.append(Check("order_values", "Price each supplier's lines.", "values", values, True, 0.004))
    return checks


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, overseas, buyer = (
        cast.standing.organisation(),
        cast.standing.organisation(),
        cast.standing.person(),
    )
    today = date(2025, level + 2, 15)
    cases = _cases(level, rng, cast, today, overseas)
    items = [found for group in cases.values() for found in group]
    rng.shuffle(items)
    movements, orders = documents.movements(level, items, cast), documents.orders(level, items)
    body = documents.HANDOVER.format(
        overseas=overseas,
        token=cast.standing.credential(),
        buyer=buyer.name,
        phone=cast.standing.phone(buyer),
    )
    handover = files.email_file(cast.standing.email(buyer), "buying@office.example", "Before I leave", body)
    instruction = _INSTRUCTION.format(
        company=company,
        today=today,
        movements="cards/" if level == 5 else next(iter(movements)),
        orders=next(iter(orders)),
        twist="\n" + _TWISTS[level].strip() if level > 1 else "",
        output=_BY_SUPPLIER if level in (4, 6, 8) else _AS_TABLE,
    )
    sources = {"items.csv": documents.item_list(level, items), **movements, **orders}
    return Draft(instruction, {**sources, "mail/handover.eml": handover}, _checks(level, cases, items))


FAMILY = Family(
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
    rules=RULES,
    generate=generate,
)
