"""Fill a Word template with each candidate's record, to make offer letters."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from tasks_manifest.kit import files
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule, Value
from tasks_manifest.offer_letters import documents

RULES = (
    Rule(
        "long_dates",
        check="date_style",
        prose="Write dates as day, month name and year, with no leading zero, as in 3 March 2025.",
        code="def long_date(day):\n    return f'{day.day} {day:%B %Y}'",
        cue=r"month.name|name of the month|%B|\bD MMMM|leading zero|dates?\b.*(spell|\b\d [a-z]{3,9} 20\d\d)",
    ),
    Rule(
        "pro_rata",
        check="pay",
        prose="Recorded salaries are for 40 hours, so state a part-timer's salary pro rata.",
        code="def pro_rata(salary, hours):\n    return round(salary * hours / 40, 2)",
        cue=r"pro.?rat[ae]|hours ?/ ?40|salar.*\b40.hour|(scale|proportion).*salar.*hours",
    ),
    Rule(
        "weekend",
        check="deadlines",
        prose="Move a reply deadline that falls on a weekend to the following Monday.",
        code="def skip_weekend_to_monday(day):\n"
        "    return day + timedelta(7 - day.weekday()) if day.weekday() > 4 else day",
        cue=r"(weekend|saturday|sunday).*(monday|next (working|business|week) ?day)|monday.*weekend",
        since=2,
    ),
    Rule(
        "partner_agency",
        check="trial_periods",
        prose="Candidates sent by the partner agency named in the HR mail get 2 months of probation.",
        code="def probation(months, agency, partner):\n    return 2 if agency == partner else months",
        cue=r"(agency|partner|sent by|from).*\b(2|two).months?|probation.*(partner|agency)|agency.*probation",
        since=3,
    ),
    Rule(
        "vetting",
        check="letters_due",
        prose="Write no letter for a candidate whose vetting is still pending.",
        code="def due(candidates):\n    return [row for row in candidates if row['vetting'] != 'pending']",
        cue=r"vetting.*(pending|clear)|(pending|clear).*vetting|(skip|no letter).*pending",
        since=5,
    ),
)
_MAIL = """\
Hello, and welcome to the team.

The kitchen is on the second floor, and the signing service takes the key {token}.

A few things went wrong with last month's letters. We write every date like 3 March 2025, with the month in
full and no zero in front of the day. The salaries in our records are for a 40-hour week, so for anyone on
fewer hours the letter states the salary in proportion, to the nearest cent. Nobody reads replies on a
Saturday or Sunday, so a deadline that would fall on one moves to the Monday after.

Under our contract with {partner}, its candidates get 2 months of probation, whatever the record says.
And no letter is written while a candidate's vetting is pending.

{signer}
{phone}
"""
_INSTRUCTION = """\
At {company}, you write offer letters. For each candidate in `{records}` who is due a letter, fill in
{template} and save it as `letters/<reference>.docx`. Follow this office's habits, which its mail describes.

A placeholder such as `{{{{name}}}}` stands for the record's field of that name. `{{{{reply_by}}}}` is 10 days
after `offered`. Write money like `EUR 41,250.00`. A value takes its placeholder's formatting. All other text
and formatting stays as it is, and no placeholder or marker may remain anywhere in a letter.
{twist}
"""
_OPTIONAL = (
    "\nA paragraph that starts with `[if FIELD]` stays, without that marker, when the field is `yes`. "
    "Otherwise remove it."
)
_BENEFITS = (
    "\nThe table row that holds `{{benefit}}` is repeated for each benefit in `benefits.csv` "
    "that the candidate has, in that file's order. Remove it if there are none."
)
_TWISTS = {
    3: "\nThe export uses semicolons, decimal commas and day.month.year dates.",
    5: _OPTIONAL,
    6: f"{_OPTIONAL} The salary on record is that of the candidate's grade in `pay_scale.csv`.",
    7: _BENEFITS,
    8: f"{_OPTIONAL}{_BENEFITS}\n`[when FIELD]A[otherwise]B[end]` becomes A when the field is `yes`, else B.",
}
_HINTS = {
    "wording": "Compare each letter with the template and the record.",
    "pay": "Look again at what each candidate will really earn.",
    "deadlines": "Look at the deadlines in a calendar.",
    "trial_periods": "Look again at how each candidate came to us.",
}
_CHECK_OF = {"Salary": "pay", "Please": "deadlines", "Probation": "trial_periods"}
_ROLES = ("Data Analyst", "Site Engineer", "Payroll Officer", "Buyer", "Lab Technician", "Planner")
_BENEFIT_NAMES = ("Pension", "Dental", "Bicycle", "Lunch")


@dataclass(frozen=True)
class Offer:
    record: dict[str, object]
    stated: dict[str, object]
    """What the letter says where it departs from the record."""
    benefits: list[tuple[str, str]]


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, partner = cast.standing.organisation(), cast.standing.organisation()
    signer = cast.standing.person()
    count = 2 + (level >= 3) + (level >= 5)
    offers = [_offer(level, number, rng, cast, partner) for number in range(count)]
    due = offers[:3]
    rng.shuffle(offers)
    kinds = ("permanent", "temporary") if level in (6, 8) else ("template",)
    texts = {kind: documents.wording(level, company, signer.name, kind == "temporary") for kind in kinds}
    records = _record_files(level, offers)
    mail = _MAIL.format(
        token=cast.standing.credential(), partner=partner, signer=signer.name, phone=cast.phone(signer)
    )
    return Draft(
        _INSTRUCTION.format(
            company=company,
            records=next(iter(records)),
            template="the template named by the `contract` field" if len(kinds) > 1 else "`template.docx`",
            twist=_TWISTS.get(level, ""),
        ),
        {
            **records,
            **{f"{kind}.docx": documents.template(text, split=level > 1) for kind, text in texts.items()},
            "mail/welcome.eml": files.email_file(cast.email(signer), "hr@office.example", "Welcome", mail),
        },
        _checks(due, texts),
    )


def _offer(level: int, number: int, rng: Random, cast: Cast, partner: str) -> Offer:
    """The second works part-time, the third comes from the partner, and the fourth is not yet vetted."""
    person, salary = cast.person(), cast.amount(rng.randrange(38_000, 90_000))
    monday = date(2025, 1, 6) + timedelta(weeks=4 * level)
    late = number == 1 and level >= 2
    offered = monday + timedelta(rng.choice([2, 3] if late else [0, 1]))
    hours = rng.choice([24, 32]) if number == 1 else 40
    record: dict[str, object] = {
        "reference": cast.identifier("OFR"),
        "name": person.name,
        "address": cast.address(person),
        "born": cast.date_of_birth(),
        "role": rng.choice(_ROLES),
        "salary": salary,
        "hours": hours,
        "offered": offered,
        "start": date(2025, level + 3, rng.randint(1, 9) + 6 * number),
        "probation": rng.choice([3, 6]),
        "agency": partner if number == 2 else cast.organisation() if number == 0 else "",
        "vetting": "pending" if number == 3 else "cleared",
    }
    if level in (5, 6, 8):
        record["relocating"] = "no" if number == 1 else "yes"
    if level in (6, 8):
        record["contract"] = "temporary" if number == 0 else "permanent"
    if level == 8:
        record["remote"] = "yes" if number == 1 else "no"
    stated = {
        "salary": f"EUR {salary * hours / Decimal(40):,.2f}",
        "reply_by": monday + timedelta(14) if late else offered + timedelta(10),
        "probation": 2 if number == 2 else record["probation"],
    }
    names = rng.sample(_BENEFIT_NAMES, (2, 0, 3, 1)[number]) if level >= 7 else []
    return Offer(record, stated, [(name, cast.organisation()) for name in names])


def _record_files(level: int, offers: list[Offer]) -> dict[str, str]:
    records, extra = [dict(offer.record) for offer in offers], {}
    if level == 6:
        scale = [(f"G{number}", record.pop("salary")) for number, record in enumerate(records[::-1], 1)]
        records = [
            {**record, "grade": grade} for record, (grade, _) in zip(records, scale[::-1], strict=True)
        ]
        extra["pay_scale.csv"] = files.csv_file([("grade", "salary"), *scale])
    if level >= 7:
        rows = [(offer.record["reference"], *benefit) for offer in offers for benefit in offer.benefits]
        extra["benefits.csv"] = files.csv_file([("reference", "benefit", "provider"), *rows])
    if level in (2, 7):
        return {"candidates.json": files.json_file(records), **extra}
    if level in (4, 8):
        return {"candidates.xml": files.xml_file("candidates", "candidate", records), **extra}
    if level == 3:
        for record in records:
            record |= {key: f"{record[key]:%d.%m.%Y}" for key in ("born", "offered", "start")}
            record["salary"] = str(record["salary"]).replace(".", ",")
    return {"candidates.csv": files.csv_file(files.table(records), ";" if level == 3 else ","), **extra}


def _letter(offer: Offer, text: documents.Wording) -> dict[str, str]:
    """Each line, keyed by its place and first word, with dates as `observe.py` normalises them."""
    values = offer.record | offer.stated
    letter: dict[str, str] = {}
    for place, lines in text.items():
        for line in lines:
            if line == documents.BENEFIT_ROW:
                letter |= {f"{place} {name}": f"{name} | {provider}" for name, provider in offer.benefits}
            elif not line.startswith("[if") or values["relocating"] == "yes":
                where = "from home" if values.get("remote") == "yes" else "at our office"
                plain = re.sub(r"\[when.*\[end\]", where, line.removeprefix("[if relocating]"))
                filled = re.sub(r"\{\{(\w+)\}\}", lambda field: str(values[field[1]]), plain)
                letter[f"{place} {filled.split()[0].rstrip(':,')}"] = filled
    return letter


def _checks(due: list[Offer], texts: dict[str, documents.Wording]) -> list[Check]:
    lines: dict[str, dict[str, Value]] = {name: {} for name in _HINTS}
    layout: dict[str, Value] = {}
    dates: dict[str, Value] = {}
    for offer in due:
        reference = offer.record["reference"]
        letter = _letter(offer, texts[str(offer.record.get("contract", "template"))])
        for key, line in letter.items():
            lines[_CHECK_OF.get(key.split()[1], "wording")][f"{reference} {key}"] = line
        layout |= {f"{reference} order": ", ".join(letter), f"{reference} bold": str(offer.record["role"])}
        dates[str(reference)] = len(re.findall(r"\d{4}-\d\d-\d\d", " ".join(letter.values())))
    return [
        *(Check(name, _HINTS[name], "lines", expected) for name, expected in lines.items()),
        Check("layout", "Compare paragraphs, rows and formatting with the template's.", "layout", layout),
        Check("date_style", "Look again at how this office writes a date.", "house_dates", dates),
        Check("letters_due", "Look again at who gets a letter.", "files", dict.fromkeys(dates, True), True),
    ]


FAMILY = Family(
    title="Offer letters",
    purpose="fill a Word template with candidates' records to make offer letters",
    tasks=(
        "first_letters",
        "edited_template",
        "terms_table",
        "letterhead",
        "optional_clauses",
        "two_contracts",
        "benefit_rows",
        "full_pack",
    ),
    rules=RULES,
    generate=generate,
)
