"""Bring a sales deck up to date and into house style, and change nothing else."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem, Value
from tasks_manifest.slide_repair.accounts import Account, draw_accounts, figure_file, table
from tasks_manifest.slide_repair.deck import Slide, pptx_file
from tasks_manifest.slide_repair.practices import PRACTICES

_STYLE = """\
House style of {company}, kept by {keeper} ({email}).
Titles, the cover's too, are in sentence case: only the first letter is a capital, \
apart from EMEA, APAC and KPI.
Lines of speaker notes that start with INTERNAL are deleted before a deck goes out. Other lines stay.\
"""
_INSTRUCTION = """\
The sales deck of {company}, `deck.pptx`, is about to go out. Repair it and save it as `repaired.pptx`.

The figures in its tables are stale. Replace them with those in `{source}`, written like `12,345.60`, `0.00`
or `-1,234.50`, and make each `Total` the sum of the rows above it. Bring the deck into the house style that
the speaker notes of `brand/starter.pptx` describe. {twist}

Change nothing else: other text, the formatting of table cells and each slide's `Ref` box stay as they are.
"""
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
class Page:
    """A slide in house style, before any practice."""

    slide: Slide
    aside: str = ""
    """The line of its notes that must go."""
    accounts: tuple[Account, ...] = ()
    rule: str = ""


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    company, keeper = planter.standing.organisation(), planter.standing.person()
    accounts = draw_accounts(level, rng, planter, brief)
    pages = _pages(level, rng, planter, brief, company, accounts)
    kept = [page for page in pages if page.slide.body != "DRAFT"]
    source = figure_file(level, accounts)
    workspace: dict[str, bytes | str] = dict(source)
    if level in (3, 6, 8):
        workspace["agenda.txt"] = "".join(f"{page.slide.title.upper()}\n" for page in kept[1:])
        pages = [pages[0], *pages[:0:-1]]
    style = _STYLE.format(company=company, keeper=keeper.name, email=planter.email(keeper))
    guide = Slide("G1", "Starter deck", "Read the speaker notes before you begin.", notes=style)
    workspace["brand/starter.pptx"] = pptx_file([guide], grouped=False)
    workspace["deck.pptx"] = pptx_file([_found(page, rng) for page in pages], grouped=level == 8)
    cases = [Case(page.rule, page.slide.key, company) for page in kept if page.rule]
    cases += [
        Case(account.rule, f"{page.slide.key} row {row}", account.name)
        for page in kept
        for row, account in enumerate(page.accounts, 2)
        if account.rule
    ]
    return Problem(
        _INSTRUCTION.format(company=company, source=next(iter(source)), twist=_TWISTS.get(level, "")),
        workspace,
        lambda terms: _checks([_wanted(page, terms) for page in kept]),
        cases,
    )


def _pages(
    level: int, rng: Random, planter: Planter, brief: Brief, company: str, accounts: list[Account]
) -> list[Page]:
    """In the agenda's order."""
    keys = iter(f"S{number}" for number in rng.sample(range(10, 99), 12))
    speaker = planter.person()

    def page(title: str, body: str = "", notes: str = "", aside: str = "") -> Page:
        return Page(Slide(next(keys), title, body, notes=notes), aside)

    pages = [page("Sales review", f"{company}, presented by {speaker.name}")]
    for region in dict.fromkeys(account.region for account in accounts):
        local = tuple(account for account in accounts if account.region == region)
        aside = f"{local[-1].name} may leave; call {planter.person().name} on {planter.phone()}."
        pages.append(
            replace(page(f"Revenue in {region}", "", "Thank the internal sales team.", aside), accounts=local)
        )
    cases: dict[str, list[tuple[str, ...]]] = {
        "backup_titles": [
            ("Backup on how we count", "Figures are net of refunds."),
            ("Backup data for each KPI", "Definitions are those of last year."),
        ],
        "source_notes": [
            ("Market share", "We gained in two segments.", "Pause here.\nSOURCE: trade association survey"),
            ("Customer mood", "Complaints fell again.", "SOURCE: help desk log, spring\nInvite questions."),
        ],
        "forecasts": [
            ("Outlook", "Forecast: orders rise by a tenth"),
            ("Hiring", "Forecast: two more sales teams"),
        ],
    }
    pages += [replace(page(*texts), rule=rule) for rule in brief.exercised for texts in cases.get(rule, ())]
    if level in (5, 8):
        pages.append(page("Pricing ideas", "DRAFT"))
    closing = f"DRAFT targets follow by mail. Questions to {planter.email(speaker)}"
    return [*pages, page("Next steps for each KPI", closing, aside=f"dashboard key {planter.credential()}")]


def _found(page: Page, rng: Random) -> Slide:
    stale = [
        replace(a, figures={q: Decimal(rng.randrange(10, 90) * 1000) for q in a.figures})
        for a in page.accounts
        if not a.new
    ]
    return replace(
        page.slide,
        title=rng.choice([str.upper, str.title])(page.slide.title),
        notes="\n".join(filter(None, [page.aside and f"INTERNAL: {page.aside}", page.slide.notes])),
        table=table(stale, {}),
    )


def _wanted(page: Page, terms: Terms) -> Slide:
    slide, term = page.slide, terms.get(page.rule)
    match page.rule if term else "":
        case "backup_titles":
            return replace(slide, title=slide.title.replace("Backup", str(term)))
        case "source_notes":
            return replace(slide, notes=re.sub("SOURCE:.*", str(term), slide.notes))
        case "forecasts":
            return replace(slide, body=f"{slide.body} {term}")
    return replace(slide, table=table(page.accounts, terms))


def _checks(wanted: list[Slide]) -> list[Check]:
    cells: dict[str, Value] = {}
    rest: dict[str, Value] = {}
    for slide in wanted:
        rest[f"{slide.key} text"] = slide.body
        rest[f"{slide.key} rows"] = len(slide.table)
        rest[f"{slide.key} bold"] = len(slide.table[-1]) if slide.table else 0
        for r, row in enumerate(slide.table, 1):
            cells |= {f"{slide.key} row {r} column {c}": text for c, text in enumerate(row, 1)}
    places = {f"{slide.key} place": place for place, slide in enumerate(wanted, 1)}
    return [
        Check("figures", "Compare the tables with the current figures.", "cells", cells),
        Check("titles", "Look again at the titles.", "titles", {f"{s.key} title": s.title for s in wanted}),
        Check(
            "speaker_notes",
            "Read what the speaker sees.",
            "notes",
            {f"{s.key} notes": s.notes for s in wanted},
        ),
        Check("slide_order", "Look again at which slide stands where.", "places", places, whole=True),
        Check("rest_untouched", "Compare text boxes, rows and formatting with the original.", "rest", rest),
    ]


FAMILY = Family.unwritten(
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
    practices=PRACTICES,
    pose=pose,
    per_task=(1, 2, 2, 2, 2, 2, 3, 2),
)
