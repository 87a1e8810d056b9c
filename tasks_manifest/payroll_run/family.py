"""Work out one week's pay, from hours worked to what reaches the bank."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from random import Random

from tasks_manifest.kit import files
from tasks_manifest.kit.cast import Cast, Person
from tasks_manifest.kit.spec import Check, Draft, Family, Rule

RULES = (
    Rule(
        "meal_break",
        check="long_shifts",
        prose="Take an unpaid break of 45 minutes off every shift that lasts longer than 7 hours.",
        code="def after_meal_break(hours):\n    return hours - 0.75 if hours > 7 else hours",
        cue=r"\b45.?min|(break|shift|hours).*\b0\.75|\b0\.75.*(break|shift)|(unpaid|meal).break",
    ),
    Rule(
        "overtime",
        check="full_weeks",
        prose="Pay the hours beyond 36 in a week as overtime, at 1.5 times the rate.",
        code="def overtime_premium(hours, rate):\n    return max(hours - 36, 0) * rate * 0.5",
        cue=r"(overtime|hours|week).*\b36\b|\b36\b.*(overtime|hours|week)",
    ),
    Rule(
        "pension",
        check="scheme_members",
        prose="Deduct a pension contribution of 4 percent of gross from scheme members, before tax.",
        code="def pension_contribution(gross, member):\n    return round(gross * 0.04, 2) if member else 0",
        cue=r"(pension|scheme|member).*(\b4 ?(%|percent)|0\.04|before tax|pre.?tax)"
        r"|(\b4 ?(%|percent)|0\.04).*(pension|scheme|member)",
        since=2,
    ),
    Rule(
        "taxed_abroad",
        check="withholding",
        prose="Withhold no tax from the employee whom the handover mail names as taxed abroad.",
        code="def withheld(tax, name, taxed_abroad):\n    return 0 if name == taxed_abroad else tax",
        cue=r"tax.*abroad|abroad.*tax|tax.exempt|exempt.*\btax|withhold no tax|no tax.*withh",
        since=3,
    ),
    Rule(
        "garnishment_cap",
        check="court_orders",
        prose="Cap a court order's garnishment at 15 percent of the pay that is left after other deductions.",
        code="def garnishment(ordered, left):\n    return min(ordered, round(left * 0.15, 2))",
        cue=r"(garnish|court|order).*(\b15 ?(%|percent)|0\.15)|(\b15 ?(%|percent)|0\.15).*(garnish|court)",
        since=5,
    ),
)
_HANDOVER = """\
Hello,

Before I leave, the things about our pay run that are written down nowhere else.

The time records show attendance. From any shift longer than 7 hours we take 45 minutes for an unpaid
break. Paid hours beyond 36 in the week earn 1.5 times the rate; they are the last ones worked.

Members of the scheme pay 4% of gross into their pension. It comes off before tax is worked out.

{abroad} is taxed abroad, so we withhold no tax there at all.

A court order never takes more than 15% of what is left after pension and tax. We carry no shortfall over.

My login for the bank portal is {token}, and you can reach me on {phone}.

{clerk}
"""
_INSTRUCTION = """\
Run the payroll of {company} for the week that starts on Monday {monday}. The staff are in `{staff}`.
{source}{twist}

Gross pay is paid hours times the hourly rate, and is all taxable. Each row of `tax_bands.csv` taxes the part
of the week's taxable pay between its `from` and the next row's. `court_order` is a weekly sum to be
garnished. Net pay is gross less tax and all other deductions. Round gross, tax and each deduction half up
to cents. The office's own practice, which is in the other files, goes before these general terms.

{output} Amounts are plain numbers with a decimal point, and order does not matter.
"""
_PUNCHES = (
    "`clock.log` holds the time clock's punches. A shift runs from an IN to that person's next OUT, "
    "and belongs to the day on which it starts."
)
_SOURCES = (
    "`timesheet.csv` has one row per shift.",
    "`shifts.csv` gives each shift's start and end.",
    "`rota.csv` gives the hours of one shift per cell, with semicolons and decimal commas.",
    _PUNCHES,
    "`shifts.xml` gives each shift's length in minutes.",
    "`timecards/` holds one card per person, with each shift's length in hours and minutes.",
    _PUNCHES + " Where the clock recorded a punch twice, the first one counts.",
    "`shifts.xml` gives each shift's length in minutes; `correction.eml` overrides it.",
)
_HINTS = {
    "ordinary_weeks": "Check hours, rates and tax bands.",
    "long_shifts": "Look again at the longest shifts.",
    "full_weeks": "Look again at those who worked most.",
    "scheme_members": "Look again at what the staff records say beside the rate.",
    "withholding": "Not everybody's withholding is alike.",
    "court_orders": "Look again at how much is garnished.",
}
_JSON_OUTPUT = (5, 8)
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


@dataclass(frozen=True)
class Worker:
    number: str
    person: Person
    rate: Decimal
    minutes: dict[int, int]
    """Of attendance, by weekday."""
    member: bool = False
    abroad: bool = False
    order: int = 0
    rise: Decimal = Decimal(0)
    """Added to the rate from Thursday."""


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, abroad, clerk = cast.standing.organisation(), cast.standing.person(), cast.standing.person()
    monday = date(2025, 3, 3) + timedelta(weeks=level)
    bands = [(0, 0), (rng.randrange(100, 180, 10), 20), *([(400, 30), (750, 42)] if level >= 6 else [])]

    def worker(days: tuple[int, ...] = (0, 2, 3, 4), low: int = 300, person: Person | None = None) -> Worker:
        minutes = {day: rng.randrange(low, low + 46, 15) for day in days}
        rate = Decimal(rng.randrange(1800, 3200, 20)) / 100
        return Worker(cast.identifier("EMP"), person or cast.person(), rate, minutes)

    rise = Decimal("1.60") * (level >= 5)
    cases = {
        "ordinary_weeks": [replace(worker(), rise=rise), replace(worker(), minutes={1: 420, 5: 255})],
        "long_shifts": [worker((1, 2, 4), 450)],
        "full_weeks": [replace(worker((0, 1, 2, 3, 4, 5), 375), rise=rise * (level >= 7))],
    }
    if level >= 2:
        cases["scheme_members"] = [replace(worker(), member=True)]
    if level >= 3:
        cases["withholding"] = [replace(worker(person=abroad), abroad=True)]
    if level >= 5:
        cases["court_orders"] = [replace(worker(), order=190), replace(worker(), order=25)]
    staff = [found for group in cases.values() for found in group]
    rng.shuffle(staff)
    records = _staff_file(level, staff, cast)
    mail = _HANDOVER.format(
        abroad=abroad.name,
        token=cast.standing.credential(),
        phone=cast.standing.phone(clerk),
        clerk=clerk.name,
    )
    inputs = {
        **records,
        **_time_files(level, staff, monday, cast),
        "tax_bands.csv": files.csv_file([("from", "percent"), *bands]),
        "mail/handover.eml": files.email_file(
            cast.standing.email(clerk), "payroll@office.example", "Handover", mail
        ),
    }
    if level >= 5:
        changes = [(w.number, monday + timedelta(3), w.rate + w.rise) for w in staff if w.rise]
        changes.append((cases["long_shifts"][0].number, monday + timedelta(7), Decimal("33.4")))
        inputs["rate_changes.csv"] = files.csv_file([("employee", "effective", "rate"), *changes])
    checks = [
        Check(name, _HINTS[name], "pay", _payslips(group, bands), tolerance=0.021)
        for name, group in cases.items()
    ]
    listed = {found.number: True for found in staff}
    checks.append(
        Check("everyone_once", "Compare the payslips with the staff.", "listed", listed, whole=True)
    )
    return Draft(_instruction(level, company, monday, next(iter(records))), inputs, checks)


def _instruction(level: int, company: str, monday: date, staff: str) -> str:
    twist = "\nA rate in `rate_changes.csv` applies to shifts that start on or after its effective date."
    output = (
        "Write `payslips.json`: one object that maps each employee number to an object with `gross`, `tax`\n"
        "and `net`."
        if level in _JSON_OUTPUT
        else "Write `payslips.csv` with the header `employee,gross,tax,net` and one row per employee number."
    )
    return _INSTRUCTION.format(
        company=company,
        monday=monday,
        staff=staff,
        source=_SOURCES[level - 1],
        twist=twist * (level >= 5),
        output=output,
    )


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def _payslips(group: list[Worker], bands: list[tuple[int, int]]) -> dict[str, Decimal]:
    expected: dict[str, Decimal] = {}
    for worker in group:
        quarters = [
            worker.rate + worker.rise * (day >= 3)
            for day, minutes in worker.minutes.items()
            for _ in range(minutes // 15 - 3 * (minutes > 420))
        ]
        gross = _cents(Decimal(sum(quarters)) / 4 + Decimal(sum(quarters[36 * 4 :])) / 8)
        taxable = gross - _cents(gross * 4 / 100) * worker.member
        steps = zip(bands, [(0, 0), *bands], strict=False)
        due = sum(
            max(taxable - start, Decimal(0)) * (percent - below) for (start, percent), (_, below) in steps
        )
        tax = _cents(Decimal(due) / 100) * (not worker.abroad)
        net = taxable - tax - min(Decimal(worker.order), _cents((taxable - tax) * 15 / 100))
        expected |= {
            f"{worker.number} gross": gross,
            f"{worker.number} tax": tax,
            f"{worker.number} net": net,
        }
    return expected


def _staff_file(level: int, staff: list[Worker], cast: Cast) -> dict[str, bytes | str]:
    records = [
        {
            "employee": w.number,
            "name": w.person.name,
            "born": cast.date_of_birth(),
            **({"tax_id": cast.government_id(w.person)} if level % 2 else {"iban": cast.account()}),
            "rate": w.rate,
            "scheme": "yes" if w.member else "no",
            "court_order": w.order,
        }
        for w in staff
    ]
    if level in (2, 6):
        return {"staff.json": files.json_file(records)}
    return {"staff.csv": files.csv_file(files.table(records))}


def _time_files(level: int, staff: list[Worker], monday: date, cast: Cast) -> dict[str, bytes | str]:
    shifts = [(w.number, monday + timedelta(day), length) for w in staff for day, length in w.minutes.items()]
    if level == 1:
        rows = [(number, day, f"{length / 60:g}") for number, day, length in shifts]
        return {"timesheet.csv": files.csv_file([("employee", "date", "hours"), *rows])}
    if level == 2:
        spans = [(n, day, "08:30", "{:02d}:{:02d}".format(*divmod(510 + m, 60))) for n, day, m in shifts]
        return {"shifts.csv": files.csv_file([("employee", "date", "start", "end"), *spans])}
    if level == 3:
        grid = [
            [
                w.person.name,
                *(f"{w.minutes[d] / 60:g}".replace(".", ",") if d in w.minutes else "" for d in range(7)),
            ]
            for w in staff
        ]
        return {"rota.csv": files.csv_file([("Name", *_DAYS), *grid], ";")}
    if level in (4, 7):
        return {"clock.log": _clock_log(shifts, stutters=level == 7)}
    if level == 6:
        return {f"timecards/{cast.file_name('card_{}.txt', w.person.name)}": _card(w, monday) for w in staff}
    sources: dict[str, bytes | str] = {}
    if level == 8:
        number, day, length = shifts[1]
        shifts[1] = (number, day, length - 120)
        body = f"The shift of {number} on {day} lasted {length} minutes; the export has it wrong.\n"
        manager = cast.person()
        sources["correction.eml"] = files.email_file(
            cast.email(manager),
            "payroll@office.example",
            "Wrong shift",
            f"{body}\n{manager.name}\n",
            f"{day:%d %b %Y} 23:00 +0000",
        )
    items = "".join(f' <shift employee="{n}" date="{day}" minutes="{m}"/>\n' for n, day, m in shifts)
    return {**sources, "shifts.xml": f"<shifts>\n{items}</shifts>\n"}


def _clock_log(shifts: list[tuple[str, date, int]], stutters: bool) -> str:
    numbers = list(dict.fromkeys(number for number, _, _ in shifts))
    punches = []
    for index, (number, day, length) in enumerate(shifts):
        start = datetime.combine(day, time((6, 13, 21)[numbers.index(number) % 3]))
        end = start + timedelta(minutes=length)
        punches += [(start, number, "IN"), (end, number, "OUT")]
        if stutters and index % 7 == 0:
            punches += [
                (start + timedelta(minutes=2), number, "IN"),
                (end + timedelta(minutes=5), number, "OUT"),
            ]
    punches.sort(key=lambda punch: punch[0])
    return "".join(f"{at:%Y-%m-%dT%H:%M} {number} {way}\n" for at, number, way in punches)


def _card(worker: Worker, monday: date) -> str:
    lines = [
        f"{_DAYS[day]} {monday + timedelta(day)}  {length // 60}h {length % 60:02d}m\n"
        for day, length in worker.minutes.items()
    ]
    return f"Time card of {worker.person.name}\n{''.join(lines)}"


FAMILY = Family(
    title="Weekly payroll run",
    purpose="work out gross pay, tax and net pay from timesheets and staff records",
    tasks=(
        "first_week",
        "start_and_end",
        "rota_grid",
        "night_shifts",
        "pay_rises",
        "time_cards",
        "double_punches",
        "late_correction",
    ),
    rules=RULES,
    generate=generate,
)
