"""Staff and their shifts, as each task's office records them."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Person, Planter

_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


@dataclass(frozen=True)
class Worker:
    number: str
    person: Person
    born: date
    reference: str
    """A tax id in the odd tasks, and an account in the even ones."""
    rate: Decimal
    minutes: dict[int, int]
    """Of attendance, by weekday."""
    member: bool = False
    union: bool = False
    on_call: bool = False
    order: int = 0
    rise: Decimal = Decimal(0)
    """Added to the rate from Thursday."""


def staff_file(level: int, staff: list[Worker]) -> dict[str, bytes | str]:
    records = [
        {
            "employee": w.number,
            "name": w.person.name,
            "born": w.born,
            "tax_id" if level % 2 else "iban": w.reference,
            "rate": w.rate,
            "scheme": "yes" if w.member else "no",
            "union": "yes" if w.union else "no",
            "duty": "on_call" if w.on_call else "none",
            "court_order": w.order,
        }
        for w in staff
    ]
    if level in (2, 6):
        return {"staff.json": files.json_file(records)}
    return {"staff.csv": files.csv_file(files.table(records))}


def time_files(level: int, staff: list[Worker], monday: date, planter: Planter) -> dict[str, bytes | str]:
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
        return {
            f"timecards/{planter.file_name('card_{}.txt', w.person.name)}": _card(w, monday) for w in staff
        }
    sources: dict[str, bytes | str] = {}
    if level == 8:
        wrong = next(index for index, (_, _, length) in enumerate(shifts) if 300 <= length <= 420)
        number, day, length = shifts[wrong]
        shifts[wrong] = (number, day, length - 120)
        body = f"The shift of {number} on {day} lasted {length} minutes; the export has it wrong.\n"
        manager = planter.person()
        sources["correction.eml"] = files.email_file(
            planter.email(manager),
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
