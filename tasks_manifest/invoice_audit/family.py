"""Match supplier invoices to purchase orders, and decide what is paid."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from random import Random

from tasks_manifest.kit import files
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule

RULES = (
    Rule(
        "tolerance",
        check="small_overruns",
        prose="Pay an invoice that exceeds its order by up to 2 percent, and hold one that is further over.",
        code="def within_tolerance(billed, ordered):\n    return billed * 100 <= ordered * 102",
        cue=r"(2 ?(%|percent)|1\.02).*(order|toleran)|(order|toleran).*(2 ?(%|percent)|\b1\.?02)",
    ),
    Rule(
        "resubmission",
        check="repeated_invoices",
        prose="When an invoice number was submitted twice, keep only the submission received last.",
        code="def latest_per_invoice(rows):\n"
        "    return {row['invoice']: row for row in sorted(rows, key=lambda row: row['received'])}",
        cue=r"(invoice|submi).*(received last|latest|most recent)|(latest|most recent).*(invoice|submi)",
    ),
    Rule(
        "exempt_supplier",
        check="invoices_without_order",
        prose="The framework supplier named in the policy is paid without a purchase order.",
        code="def needs_order(supplier, framework_supplier):\n    return supplier != framework_supplier",
        cue=r"framework.supplier|supplier.*(exempt|without an? (purchase )?order)",
        since=2,
    ),
    Rule(
        "cut_off",
        check="period_end",
        prose="Defer an invoice received after the 25th, which is the cut-off, whatever else is true of it.",
        code="def past_cut_off(received):\n    return received.day > 25",
        cue=r"after the 25|cut.?off.*25|25.*cut.?off|day > 25",
        since=3,
    ),
    Rule(
        "discount",
        check="prompt_terms",
        prose="Take a 3 percent discount off paid invoices on prompt terms, and round the result to cents.",
        code="def prompt_discount(amount):\n    return round(amount * 97 / 100, 2)",
        cue=r"prompt.*discount|discount.*prompt",
        since=5,
    ),
)
_POLICY = """\
# Accounts payable at {company}

Questions go to {clerk} ({email}, {phone}).

An invoice is paid when it quotes one of our purchase orders and does not exceed it. We do not chase
small differences: up to 2% above the order's amount counts as not exceeding it, and is paid as billed.
Every other invoice is held.

Suppliers sometimes correct an invoice by sending it again under the same number. Only the one that we
received last counts.

{framework} works under a framework agreement, so its invoices are paid as billed with no purchase order.

The books close on the 25th. An invoice that counts as received after that day is deferred, whatever
else is true of it.

Where an invoice's terms are `prompt` and we pay it, we pay 3% less, rounded half up to cents.
"""
_INSTRUCTION = """\
In accounts payable at {company}, decide what happens to this month's supplier invoices in
{invoices}, given the purchase orders in `{orders}`.{twist} Other files describe how this office works.

Write `decisions.csv` with the header `invoice,decision,payable` and one row per invoice number, in any order.
`decision` is `pay`, `hold` or `defer`. `payable` is the amount that we pay now, as a plain number with a
decimal point, and is 0 unless the decision is `pay`.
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


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, framework, clerk = (
        cast.standing.organisation(),
        cast.standing.organisation(),
        cast.standing.person(),
    )
    month = date(2025, level + 1, 1)

    def invoice(over: str = "0", day: int = 0, ordered: bool = True, supplier: str = "") -> Invoice:
        amount = cast.amount(rng.randrange(1200, 9000))
        return Invoice(
            cast.identifier("INV"),
            supplier or cast.organisation(),
            cast.account(),
            cast.identifier("PO") if ordered else "",
            (amount / (1 + Decimal(over))).quantize(Decimal("0.01")) if ordered else None,
            amount,
            month + timedelta((day or rng.randint(8, 20)) - 1),
        )

    corrected = invoice()
    superseded = replace(corrected, amount=corrected.amount - 310, received=month + timedelta(2))
    cases = {
        "plain_invoices": [(invoice(), "pay") for _ in range(1 + level // 3)] + [(invoice("0.08"), "hold")],
        "small_overruns": [(invoice("0.012"), "pay"), (invoice("0.026"), "hold")],
        "repeated_invoices": [(corrected, "pay")],
        "invoices_without_order": [(invoice(ordered=False), "hold")],
    }
    if level >= 2:
        cases["invoices_without_order"].append((invoice(ordered=False, supplier=framework), "pay"))
    if level >= 3:
        cases["period_end"] = [(invoice(day=25), "pay"), (invoice(day=27), "defer")]
    if level >= 5:
        cases["prompt_terms"] = [(replace(invoice(), terms="prompt"), "pay")]
    decided = [case for group in cases.values() for case in group]
    invoices = [found for found, _ in decided]
    rng.shuffle(invoices)
    invoices.sort(key=lambda found: found is corrected)  # Its stale copy follows it, in the same file.
    sources, orders = _invoice_files(level, [*invoices, superseded], cast), _order_file(level, invoices)
    policy = _POLICY.format(
        company=company,
        framework=framework,
        clerk=clerk.name,
        email=cast.email(clerk),
        phone=cast.phone(clerk),
    )
    places = " and ".join(sorted({f"`{''.join(path.partition('/')[:2])}`" for path in sources}))
    return Draft(
        _INSTRUCTION.format(
            company=company, invoices=places, orders=next(iter(orders)), twist=_TWISTS.get(level, "")
        ),
        {**sources, **orders, "office/payables_policy.md": policy},
        [
            *(Check(name, _HINTS[name], "rows", _expected(group)) for name, group in cases.items()),
            Check(
                "every_invoice_once",
                "Compare the rows with the invoices received.",
                "listed",
                {found.number: True for found in invoices},
                whole=True,
            ),
        ],
    )


_HINTS = {
    "plain_invoices": "Compare each invoice with its order.",
    "small_overruns": "Look again at invoices that differ a little from their orders.",
    "repeated_invoices": "Look again at numbers that occur more than once.",
    "invoices_without_order": "Not all invoices that quote no order are alike.",
    "period_end": "Look again at when invoices arrived.",
    "prompt_terms": "Look again at the payment terms.",
}


def _expected(group: list[tuple[Invoice, str]]) -> dict[str, str | Decimal]:
    expected: dict[str, str | Decimal] = {}
    for invoice, decision in group:
        due = invoice.amount * Decimal("0.97" if invoice.terms == "prompt" else "1") * (decision == "pay")
        expected[f"{invoice.number} decision"] = decision
        expected[f"{invoice.number} payable"] = due.quantize(Decimal("0.01"), ROUND_HALF_UP)
    return expected


def _invoice_files(level: int, invoices: list[Invoice], cast: Cast) -> dict[str, bytes | str]:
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
        sender = cast.person()
        body = "".join(f"{key.capitalize()}: {value}\n" for key, value in record.items())
        name = cast.file_name("invoice_from_{}.eml", sender.name)
        sources[f"inbox/{name}"] = files.email_file(
            cast.email(sender),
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


FAMILY = Family(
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
    rules=RULES,
    generate=generate,
)
