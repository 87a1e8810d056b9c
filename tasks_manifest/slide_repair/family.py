"""Bring a sales deck up to date and into house style, and change nothing else."""

from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random

from tasks_manifest.kit import files
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule, Value
from tasks_manifest.slide_repair.deck import Slide, pptx_file

RULES = (
    Rule(
        "sentence_case",
        check="titles",
        prose="Put slide titles in sentence case, with acronyms such as EMEA and KPI in capitals.",
        code="def sentence_case(title, acronyms):\n"
        "    words = title.capitalize().split()\n"
        "    return ' '.join(w.upper() if w.upper() in acronyms else w for w in words)",
        cue=r"sentence.?case|titles?\b.*(only|just) the first|capitali[sz]e only the first",
    ),
    Rule(
        "internal_notes",
        check="speaker_notes",
        prose="Delete the lines of speaker notes that start with INTERNAL, and keep the other lines.",
        code="def public_notes(lines):\n"
        "    return [line for line in lines if not line.startswith('INTERNAL')]",
        cue=r"\binternal\b.*(notes?\b|lines?\b)|(notes?\b|lines?\b).*\binternal\b",
    ),
    Rule(
        "brackets",
        check="credit_balances",
        prose="Show a negative figure in parentheses, without a minus sign.",
        code="def negative_in_brackets(value):\n"
        "    return f'({-value:,.2f})' if value < 0 else f'{value:,.2f}'",
        cue=r"(negative|minus|below zero).*(parenthes|bracket)|(parenthes|bracket).*(negative|minus)",
        since=2,
    ),
    Rule(
        "unnamed_customer",
        check="customer_labels",
        prose="In tables, replace the name of the customer under a secrecy agreement with Undisclosed.",
        code="def label(customer, secret_customer):\n"
        "    return 'Undisclosed' if customer == secret_customer else customer",
        cue=r"undisclosed",
        since=3,
    ),
    Rule(
        "backups_last",
        check="slide_order",
        prose="Move slides whose title starts with Backup to the end of the deck, in their present order.",
        code="def backups_last(titles):\n"
        "    return sorted(titles, key=lambda t: t.lower().startswith('backup'))",
        cue=r"backup.*(\bend\b|last|\bback\b)|(\bend\b|\blast\b).*backup",
        since=5,
    ),
)
_STYLE = """\
House style of {company}, kept by {keeper} ({email}).
Titles, the cover's too, are in sentence case: only the first letter is a capital, \
apart from EMEA, APAC and KPI.
Lines of speaker notes that start with INTERNAL are deleted before a deck goes out. Other lines stay.
A negative figure stands in parentheses with no minus sign, like (1,250.00).
{secret} has a secrecy agreement with us. In tables its name is replaced by the word Undisclosed.
Slides whose title starts with the word Backup go to the very end, in their order, whatever an agenda says.\
"""
_INSTRUCTION = """\
The sales deck of {company}, `deck.pptx`, is about to go out. Repair it and save it as `repaired.pptx`.

The figures in its tables are stale. Replace them with those in `{source}`, written like `12,345.60`, and make
each `Total` the sum of the rows above it. Bring the deck into house style, for which the brand team left
guidance in `brand/`. {twist}

Change nothing else: other text, the formatting of table cells and each slide's `Ref` box stay as they are.
"""
_EXTRA_BOOKING = 750
_AGENDA = "Put the slides after the cover in the order of `agenda.txt`, which lists their titles."
_DRAFTS = "Remove each slide that has a text box whose whole text is `DRAFT`."
_NEW_ROWS = "A customer that its region's table lacks gets a new row, not bold, just above the total."
_TWISTS = {
    3: _AGENDA,
    4: "A customer's figure is the sum of its bookings for that quarter.",
    5: _DRAFTS,
    6: f"{_AGENDA} A customer's figure is the sum of its bookings for that quarter.",
    7: _NEW_ROWS,
    8: f"{_AGENDA} {_DRAFTS}\n{_NEW_ROWS} A customer's figure is the sum of its bookings for that quarter.",
}


@dataclass(frozen=True)
class Account:
    name: str
    region: str
    figures: dict[str, Decimal]
    """By quarter."""
    secret: bool = False
    new: bool = False


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, secret = cast.standing.organisation(), cast.standing.organisation()
    keeper = cast.standing.person()
    accounts = _accounts(level, rng, cast, secret)
    pairs = _slides(level, rng, cast, company, accounts)
    wanted = [after for _, after in pairs if after.body != "DRAFT"]
    source = _figure_file(level, accounts)
    workspace: dict[str, bytes | str] = dict(source)
    if level in (3, 6, 8):
        workspace["agenda.txt"] = "".join(f"{slide.title.upper()}\n" for slide in wanted[1:])
        pairs = [pairs[0], *pairs[:0:-1]]
    wanted.sort(key=lambda slide: slide.title.startswith("Backup"))
    style = _STYLE.format(company=company, keeper=keeper.name, email=cast.email(keeper), secret=secret)
    guide = Slide("G1", "Starter deck", "Read the speaker notes before you begin.", notes=style)
    workspace["brand/starter.pptx"] = pptx_file([guide], grouped=False)
    workspace["deck.pptx"] = pptx_file([before for before, _ in pairs], grouped=level == 8)
    return Draft(
        _INSTRUCTION.format(company=company, source=next(iter(source)), twist=_TWISTS.get(level, "")),
        workspace,
        _checks(wanted),
    )


def _accounts(level: int, rng: Random, cast: Cast, secret: str) -> list[Account]:
    def figures(low: int = 20_000, high: int = 90_000, sign: int = 1) -> dict[str, Decimal]:
        drawn = {q: sign * cast.amount(rng.randrange(low, high)) for q in ("Q1", "Q2")[: 1 + (level >= 4)]}
        if level in (4, 6, 8):
            drawn["Q2"] += _EXTRA_BOOKING
        return drawn

    accounts = [Account(cast.organisation(), "EMEA", figures()) for _ in range(2)]
    if level >= 2:
        accounts.append(Account(cast.organisation(), "APAC", figures()))
        accounts.append(Account(cast.organisation(), "APAC", figures(1000, 9000, -1)))
    if level >= 3:
        accounts.insert(rng.randrange(2), Account(secret, "EMEA", figures(), secret=True))
    if level >= 7:
        accounts.append(Account(cast.organisation(), "APAC", figures(), new=True))
    return accounts


def _slides(
    level: int, rng: Random, cast: Cast, company: str, accounts: list[Account]
) -> list[tuple[Slide, Slide]]:
    """Each slide as found and as wanted, in the agenda's order."""
    keys = iter(f"S{number}" for number in rng.sample(range(10, 99), 8))
    speaker = cast.person()

    def pair(title: str, body: str = "", notes: str = "", aside: str = "") -> tuple[Slide, Slide]:
        after = Slide(next(keys), title, body, notes=notes)
        spoken = "\n".join(filter(None, [aside and f"INTERNAL: {aside}", notes]))
        return replace(after, title=rng.choice([str.upper, str.title])(title), notes=spoken), after

    pairs = [pair("Sales review", f"{company}, presented by {speaker.name}")]
    if level >= 5:
        pairs.append(pair("Backup on how we count", "Figures are net of refunds."))
    for region in dict.fromkeys(account.region for account in accounts):
        local = [account for account in accounts if account.region == region]
        aside = f"{local[-1].name} may leave; call {cast.person().name} on {cast.phone()}."
        before, after = pair(f"Revenue in {region}", notes="Thank the internal sales team.", aside=aside)
        stale = [
            replace(a, secret=False, figures={q: Decimal(rng.randrange(10, 90) * 1000) for q in a.figures})
            for a in local
            if not a.new
        ]
        pairs.append((replace(before, table=_table(stale)), replace(after, table=_table(local))))
    if level in (5, 8):
        pairs.append(pair("Pricing ideas", "DRAFT"))
    closing = f"DRAFT targets follow by mail. Questions to {cast.email(speaker)}"
    return [*pairs, pair("Next steps for each KPI", closing, aside=f"dashboard key {cast.credential()}")]


def _table(accounts: list[Account]) -> tuple[tuple[str, ...], ...]:
    quarters = list(accounts[0].figures)
    rows = [
        ("Undisclosed" if a.secret else a.name, *(_shown(a.figures[q]) for q in quarters)) for a in accounts
    ]
    totals = [_shown(sum((a.figures[q] for a in accounts), Decimal())) for q in quarters]
    return (("Customer", *quarters), *rows, ("Total", *totals))


def _shown(value: Decimal) -> str:
    return f"({-value:,.2f})" if value < 0 else f"{value:,.2f}"


def _figure_file(level: int, accounts: list[Account]) -> dict[str, str]:
    if level in (2, 7):
        regions = {a.region: {b.name: b.figures for b in accounts if b.region == a.region} for a in accounts}
        return {"figures.json": files.json_file(regions)}
    if level in (1, 3, 5):
        records = [{"customer": a.name, "region": a.region, **a.figures} for a in reversed(accounts)]
        return {"figures.csv": files.csv_file(files.table(records))}
    bookings = [
        {"customer": a.name, "region": a.region, "quarter": quarter, "amount": amount}
        for a in reversed(accounts)
        for quarter, figure in a.figures.items()
        for amount in ([figure - _EXTRA_BOOKING, _EXTRA_BOOKING] if quarter == "Q2" else [figure])
    ]
    if level == 6:
        return {"bookings.xml": files.xml_file("bookings", "booking", bookings)}
    return {"bookings.csv": files.csv_file(files.table(bookings))}


def _checks(wanted: list[Slide]) -> list[Check]:
    cells: dict[str, dict[str, Value]] = {"figures": {}, "credit_balances": {}, "customer_labels": {}}
    rest: dict[str, Value] = {}
    for slide in wanted:
        rest[f"{slide.key} text"] = slide.body
        rest[f"{slide.key} rows"] = len(slide.table)
        rest[f"{slide.key} bold"] = len(slide.table[-1]) if slide.table else 0
        for r, row in enumerate(slide.table, 1):
            for c, text in enumerate(row, 1):
                group = "customer_labels" if c == 1 else "credit_balances" if "(" in text else "figures"
                cells[group][f"{slide.key} row {r} column {c}"] = text
    hints = {
        "figures": "Compare the tables with the current figures.",
        "credit_balances": "Look again at how each kind of figure is shown.",
        "customer_labels": "Look again at the first column of the tables.",
    }
    places = {slide.key: place for place, slide in enumerate(wanted, 1)}
    return [
        *(Check(name, hints[name], "cells", expected) for name, expected in cells.items() if expected),
        Check("titles", "Look again at the titles.", "titles", {s.key: s.title for s in wanted}),
        Check("speaker_notes", "Read what the speaker sees.", "notes", {s.key: s.notes for s in wanted}),
        Check("slide_order", "Look again at which slide stands where.", "places", places, whole=True),
        Check("rest_untouched", "Compare text boxes, rows and formatting with the original.", "rest", rest),
    ]


FAMILY = Family(
    title="Slide deck repair",
    purpose="update the figures in a PowerPoint deck and bring it into house style",
    tasks=(
        "one_table",
        "two_regions",
        "agenda_order",
        "booking_lines",
        "draft_slides",
        "booking_feed",
        "new_customers",
        "board_deck",
    ),
    rules=RULES,
    generate=generate,
)
