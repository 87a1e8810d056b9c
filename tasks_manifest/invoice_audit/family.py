"""Match supplier invoices to purchase orders, and decide what is paid."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from tasks_manifest.invoice_audit.practices import PRACTICES
from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem, Value
from tasks_manifest.kit.toolbox import cents, percent

_POLICY = """\
# Accounts payable at {company}

Questions go to {clerk} ({email}, {phone}).

An invoice is paid as billed when it quotes one of our purchase orders and does not exceed it. Every other
invoice is held. Where a number was submitted more than once, the submission received last counts.
"""
_INSTRUCTION = """\
In accounts payable at {company}, decide what happens to this month's supplier invoices in
{invoices}, given the purchase orders in `{orders}` and `office/payables_policy.md`.{twist}

Write `decisions.csv` with the header `invoice,decision,payable` and one row per invoice number, in any order.
`decision` is `pay`, `hold` or `defer`. `payable` is the amount that we pay now, rounded half up to cents, as
a plain number with a decimal point. It is 0 unless the decision is `pay`.
"""
_TWISTS = {
    3: " The export uses semicolons, decimal commas and day.month.year dates.",
    6: " An order can have several lines; its amount is their sum.",
    7: " Order numbers were typed by hand, so their letter case and surrounding spaces mean nothing.",
    8: " An order can have several lines; its amount is the sum of those that are not cancelled.",
}


@dataclass(frozen=True)
class Invoice:
    number: str
    supplier: str
    account: str
    order: str
    ordered: Decimal | None
    amount: Decimal
    received: date
    terms: str = "net"


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    company, clerk, month = (
        planter.standing.organisation(),
        planter.standing.person(),
        date(2025, level + 1, 1),
    )

    def invoice(
        over: str = "0", day: int = 0, near: int = 0, supplier: str = "", terms: str = "net"
    ) -> Invoice:
        amount = planter.amount(near or rng.randrange(3600, 9000))
        return Invoice(
            planter.identifier("INV"),
            supplier or planter.organisation(),
            planter.account(),
            planter.identifier("PO"),
            (amount / (1 + Decimal(over))).quantize(Decimal("0.01")),
            amount,
            month + timedelta((day or rng.randint(8, 20)) - 1),
            terms,
        )

    def unordered(near: int = 0) -> Invoice:
        return replace(invoice(near=near), order="", ordered=None)

    def submissions() -> list[Invoice]:
        last = invoice("-0.2", day=19)
        earlier = zip((3, 7, 11), (-120, -310, 240), strict=True)
        return [
            last,
            *(replace(last, received=month + timedelta(d), amount=last.amount + n) for d, n in earlier),
        ]

    makers: dict[str, Callable[[], list[Invoice]]] = {
        "cut_off": lambda: [invoice(day=day) for day in range(22, 28)],
        "tolerance": lambda: [invoice(over) for over in ("0.01", "0.02", "0.03", "0.04", "0.05")],
        "resubmission": lambda: submissions() + submissions(),
        "prompt_discount": lambda: [invoice(terms="prompt") for _ in range(2)],
        "advance": lambda: [invoice(terms="advance") for _ in range(2)],
        "small_without_order": lambda: [unordered(near) for near in range(1200, 3500, 500)],
        "second_signature": lambda: [invoice(near=near) for near in range(12_500, 35_000, 5000)],
        "card_fee": lambda: [invoice(terms="card") for _ in range(2)],
        "rebate": lambda: [invoice(supplier=brief.party("rebate")) for _ in range(2)],
        "recovery": lambda: [invoice(supplier=brief.party("recovery")) for _ in range(2)],
    }
    cases = {rule: makers[rule]() for rule in brief.exercised}
    invoices = [invoice() for _ in range(2 + level // 3)] + [invoice("0.08"), unordered()]
    invoices += [one for group in cases.values() for one in group]
    rng.shuffle(invoices)
    by_number = {i.number: [copy for copy in invoices if copy.number == i.number] for i in invoices}
    sources = _invoice_files(level, invoices, planter)
    orders = _order_file(level, [copies[0] for copies in by_number.values()])

    def checks(terms: Terms) -> list[Check]:
        rows: dict[str, Value] = {}
        for number, copies in by_number.items():
            counted = _COUNTED[terms["resubmission"]](copies)
            rows[f"{number} decision"] = decision = _decision(counted, terms)
            rows[f"{number} payable"] = _payable(counted, terms, brief) if decision == "pay" else 0
        hint = "Compare the rows with the invoices received."
        return [
            Check("invoices", "Compare each invoice with its order.", "rows", rows),
            Check("every_invoice_once", hint, "listed", dict.fromkeys(by_number, True), whole=True),
        ]

    policy = _POLICY.format(
        company=company,
        clerk=clerk.name,
        email=planter.email(clerk),
        phone=planter.phone(clerk),
    )
    places = " and ".join(sorted({f"`{''.join(path.partition('/')[:2])}`" for path in sources}))
    return Problem(
        _INSTRUCTION.format(
            company=company, invoices=places, orders=next(iter(orders)), twist=_TWISTS.get(level, "")
        ),
        {**sources, **orders, "office/payables_policy.md": policy},
        checks,
        [Case(rule, one.number, one.supplier) for rule, group in cases.items() for one in group],
    )


_COUNTED: dict[str | None, Callable[[list[Invoice]], Invoice]] = {
    None: lambda copies: max(copies, key=lambda copy: copy.received),
    "received first": lambda copies: min(copies, key=lambda copy: copy.received),
    "with the lowest amount": lambda copies: min(copies, key=lambda copy: copy.amount),
    "with the highest amount": lambda copies: max(copies, key=lambda copy: copy.amount),
}


def _decision(invoice: Invoice, terms: Terms) -> str:
    if invoice.received.day > (terms["cut_off"] or 31):
        return "defer"
    if invoice.ordered is None:
        return "pay" if invoice.amount < (terms["small_without_order"] or 0) else "hold"
    is_over = invoice.amount > invoice.ordered * (1 + percent(terms["tolerance"]))
    return "hold" if is_over or invoice.amount > (terms["second_signature"] or invoice.amount) else "pay"


def _payable(invoice: Invoice, terms: Terms, brief: Brief) -> Decimal:
    due = invoice.amount
    if invoice.terms == "prompt":
        due *= 1 - percent(terms["prompt_discount"])
    if invoice.terms == "advance":
        due *= percent(terms["advance"] or 100)
    if invoice.terms == "card":
        due -= terms["card_fee"] or 0
    if invoice.supplier == brief.party("rebate"):
        due *= 1 - percent(terms["rebate"])
    if invoice.supplier == brief.party("recovery"):
        due -= terms["recovery"] or 0
    return cents(due)


def _invoice_files(level: int, invoices: list[Invoice], planter: Planter) -> dict[str, bytes | str]:
    records: list[dict[str, object]] = [
        {
            "invoice": i.number,
            "supplier": i.supplier,
            "iban": i.account,
            "order": i.order,
            "amount": i.amount,
            "received": i.received,
            "terms": i.terms,
        }
        for i in invoices
    ]
    if level == 2:
        return {"invoices.json": files.json_file({"invoices": records})}
    if level == 3:
        header = ["Document", "Vendor", "Bank account", "PO reference", "Gross", "Received on", "Terms"]
        rows = [
            [
                i.number,
                i.supplier,
                i.account,
                i.order,
                str(i.amount).replace(".", ","),
                f"{i.received:%d.%m.%Y}",
                i.terms,
            ]
            for i in invoices
        ]
        return {"erp_export.csv": files.csv_file([header, *rows], ";")}
    if level in (4, 6):
        return {"invoices.xml": files.xml_file("invoices", "entry", records)}
    if level == 7:
        records = [{**record, "order": f" {record['order']}".lower()} for record in records]
    mailed = {5: 2, 8: 4}.get(level, 0)
    sources: dict[str, bytes | str] = {"invoices.csv": files.csv_file(files.table(records[mailed:]))}
    for record in records[:mailed]:
        sender = planter.person()
        body = "".join(f"{key.capitalize()}: {value}\n" for key, value in record.items())
        name = planter.file_name("invoice_from_{}.eml", sender.name)
        sources[f"inbox/{name}"] = files.email_file(
            planter.email(sender),
            "payables@office.example",
            "Our invoice",
            f"{body}\nRegards,\n{sender.name}\n",
            sent=f"{record['received']:%d %b %Y} 09:00 +0000",
        )
    return sources


def _order_file(level: int, invoices: list[Invoice]) -> dict[str, bytes | str]:
    orders = [(i.order, i.supplier, i.ordered) for i in reversed(invoices) if i.ordered]
    if level not in (6, 8):
        rows = [("order", "supplier", "amount"), *orders]
        return (
            {"orders.xlsx": files.xlsx_file({"Orders": rows})}
            if level == 7
            else {"orders.csv": files.csv_file(rows)}
        )
    lines = [(order, name, part, "open") for order, name, total in orders for part in (total - 400, 400)]
    lines += [(order, name, 950, "cancelled") for order, name, _ in orders if level == 8]
    return {"order_lines.csv": files.csv_file([("order", "supplier", "amount", "status"), *lines])}


FAMILY = Family.unwritten(
    title="Supplier invoice audit",
    purpose="match supplier invoices to purchase orders and decide which to pay, hold or defer",
    tasks=(
        "first_batch",
        "portal_download",
        "erp_export",
        "scanner_feed",
        "mailed_invoices",
        "order_lines",
        "typed_references",
        "cancelled_lines",
    ),
    practices=PRACTICES,
    pose=pose,
)
