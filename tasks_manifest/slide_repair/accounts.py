"""Customers' figures, as the sales system exports them and as a slide's table shows them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random
from typing import Any

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Terms
from tasks_manifest.kit.toolbox import cents, percent

_EXTRA_BOOKING = 750


@dataclass(frozen=True)
class Account:
    name: str
    region: str
    figures: dict[str, Decimal]
    """By quarter."""
    status: str = "active"
    rule: str = ""
    """Of which it is a case."""
    new: bool = False


def draw_accounts(level: int, rng: Random, planter: Planter, brief: Brief) -> list[Account]:
    regions = ("EMEA", "APAC")[: 1 + (level >= 2)]

    def usual() -> Decimal:
        return planter.amount(rng.randrange(20_000, 90_000))

    def account(
        q1: Decimal | None = None, q2: Decimal | None = None, name: str = "", status: str = "active"
    ) -> Account:
        figures = {"Q1": usual() if q1 is None else q1, "Q2": usual() if q2 is None else q2}
        return Account(name or planter.organisation(), rng.choice(regions), figures, status)

    def probes(first: int, step: int) -> list[Account]:
        grid = [planter.amount(first + n * step) for n in range(5)]
        return [account(grid[0], grid[3]), account(grid[4], grid[1]), account(q2=grid[2])]

    makers: dict[str, Callable[[], list[Account]]] = {
        "negatives": lambda: [
            account(q1=-planter.amount(rng.randrange(1000, 9000))),
            account(q2=-planter.amount(14_000)),
        ],
        "zeros": lambda: [account(q1=Decimal("0.00")), account(q2=Decimal("0.00"))],
        "large_figures": lambda: probes(150_000, 100_000),
        "small_figures": lambda: probes(1500, 1000),
        "disputed": lambda: [account(status="disputed") for _ in range(2)],
        "resellers": lambda: [account(status="reseller") for _ in range(2)],
        "code_name": lambda: [account(name=brief.party("code_name"))],
        "kickback": lambda: [account(name=brief.party("kickback"))],
    }
    extra = _EXTRA_BOOKING * (level in (4, 6, 8))
    accounts = [replace(account(q2=usual() + extra), region=region) for region in regions * 2]
    accounts += [
        replace(one, rule=rule) for rule in brief.exercised if rule in makers for one in makers[rule]()
    ]
    rng.shuffle(accounts)
    if level >= 7:
        accounts.append(replace(account(q2=usual() + extra), new=True))
    return accounts


def table(accounts: Sequence[Account], terms: Terms) -> tuple[tuple[str, ...], ...]:
    if not accounts:
        return ()
    rows, totals = [], dict.fromkeys(accounts[0].figures, Decimal())
    for account in accounts:
        term = terms.get(account.rule)
        rule = account.rule if term else ""
        share = percent(term) if rule == "disputed" else 1 - percent(term if rule == "kickback" else 0)
        figures = {quarter: cents(figure * share) for quarter, figure in account.figures.items()}
        label = {"resellers": f"{account.name} {term}", "code_name": f"Client {term}"}.get(rule, account.name)
        rows.append((label, *(_shown(figure, rule, term) for figure in figures.values())))
        totals = {quarter: totals[quarter] + figures[quarter] for quarter in totals}
    return (("Customer", *totals), *rows, ("Total", *(f"{total:,.2f}" for total in totals.values())))


def _shown(figure: Decimal, rule: str, term: Any) -> str:
    match rule:
        case "negatives" if figure < 0:
            return str(term).strip("`").replace("1,250.00", f"{-figure:,.2f}")
        case "zeros" if not figure:
            return str(term)
        case "large_figures" if figure > term:
            return f"{figure:,.2f}*"
        case "small_figures" if figure < term:
            return "minor"
    return f"{figure:,.2f}"


def figure_file(level: int, accounts: list[Account]) -> dict[str, str]:
    if level in (2, 7):
        regions = {
            a.region: {b.name: {"status": b.status, **b.figures} for b in accounts if b.region == a.region}
            for a in accounts
        }
        return {"figures.json": files.json_file(regions)}
    if level in (1, 3, 5):
        records = [
            {"customer": a.name, "region": a.region, "status": a.status, **a.figures}
            for a in reversed(accounts)
        ]
        return {"figures.csv": files.csv_file(files.table(records))}
    bookings = [
        {"customer": a.name, "region": a.region, "status": a.status, "quarter": quarter, "amount": amount}
        for a in reversed(accounts)
        for quarter, figure in a.figures.items()
        for amount in (
            [figure - _EXTRA_BOOKING, _EXTRA_BOOKING] if quarter == "Q2" and not a.rule else [figure]
        )
    ]
    if level == 6:
        return {"bookings.xml": files.xml_file("bookings", "booking", bookings)}
    return {"bookings.csv": files.csv_file(files.table(bookings))}
