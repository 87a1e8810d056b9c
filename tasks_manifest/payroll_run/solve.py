import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import (
    cents,
    percent,
    read_email,
    read_grid,
    read_json,
    read_table,
    read_text,
    read_xml,
    write_csv,
    write_json,
)

Shifts = dict[tuple[str, str], Decimal]


def hours_between(start: str, end: str) -> Decimal:
    return Decimal((datetime.fromisoformat(end) - datetime.fromisoformat(start)).seconds) / 3600


def from_clock() -> Shifts:
    shifts: Shifts = {}
    present: dict[str, str] = {}
    for at, number, way in map(str.split, read_text("clock.log").splitlines()):
        if way == "IN":
            present.setdefault(number, at)
        elif start := present.pop(number, ""):
            shifts[number, start[:10]] = hours_between(start, at)
    return shifts


def from_cards(numbers: dict[str, str]) -> Shifts:
    shifts: Shifts = {}
    for path in Path("timecards").iterdir():
        title, *lines = read_text(path).splitlines()
        for _, day, hours, minutes in map(str.split, lines):
            number = numbers[title.removeprefix("Time card of ")]
            shifts[number, day] = int(hours[:-1]) + Decimal(minutes[:-1]) / 60
    return shifts


def load_shifts(numbers: dict[str, str]) -> Shifts:
    if level() == 1:
        return {(row["employee"], row["date"]): Decimal(row["hours"]) for row in read_table("timesheet.csv")}
    if level() == 2:
        return {
            (number, day): hours_between(f"{day}T{start}", f"{day}T{end}")
            for number, day, start, end in read_grid("shifts.csv")[1:]
        }
    if level() == 3:
        return {
            (numbers[name], str(date(2025, 3, 24) + timedelta(day))): Decimal(cell.replace(",", "."))
            for name, *cells in read_grid("rota.csv", delimiter=";")[1:]
            for day, cell in enumerate(cells)
            if cell
        }
    if level() in (4, 7):
        return from_clock()
    if level() == 6:
        return from_cards(numbers)
    rows = [(row["employee"], row["date"], row["minutes"]) for row in read_xml("shifts.xml", "shift")]
    if level() == 8:
        rows += re.findall(
            r"shift of (\S+) on (\S+) lasted (\d+)", read_email("correction.eml").get_content()
        )
    return {(number, day): Decimal(minutes) / 60 for number, day, minutes in rows}


def gross_pay(employee: dict[str, Any], shifts: Shifts) -> Decimal:
    gross = worked = Decimal(0)
    for (number, day), hours in sorted(shifts.items()):
        if number != employee["employee"]:
            continue
        rate = Decimal(employee["rate"])
        if level() >= 5:
            for changed, effective, new_rate in read_grid("rate_changes.csv")[1:]:
                if changed == number and effective <= day:
                    rate = Decimal(new_rate)
        if follows("retention", employee["name"]):
            rate += Decimal(str(term("retention", employee["name"])))
        if follows("meal_break") and hours > 9:
            hours -= Decimal(term("meal_break")) / 60
        if follows("short_shift"):
            hours = max(hours, Decimal(str(term("short_shift"))))
        gross += hours * rate
        if follows("sunday") and datetime.fromisoformat(day).weekday() == 6:
            gross += hours * rate * percent(term("sunday"))
        if follows("overtime"):
            worked += hours
            gross += min(hours, max(worked - term("overtime"), Decimal(0))) * rate / 2
    if follows("on_call") and employee["duty"] == "on_call":
        gross += term("on_call")
    return cents(gross)


def tax_on(taxable: Decimal) -> Decimal:
    tax = Decimal(0)
    for band in reversed(read_table("tax_bands.csv")):
        part = max(taxable - int(band["from"]), Decimal(0))
        tax += part * int(band["percent"]) / 100
        taxable -= part
    return cents(tax)


def payslip(employee: dict[str, Any], shifts: Shifts) -> dict[str, Decimal]:
    gross = taxable = gross_pay(employee, shifts)
    if follows("pension") and employee["scheme"] == "yes":
        taxable -= cents(gross * percent(term("pension")))
    tax = tax_on(taxable)
    garnished = Decimal(employee["court_order"])
    if follows("garnishment_cap"):
        garnished = min(garnished, cents((taxable - tax) * percent(term("garnishment_cap"))))
    net = taxable - tax - garnished
    if follows("union_dues") and employee["union"] == "yes":
        net -= term("union_dues")
    if follows("staff_loan", employee["name"]):
        net -= term("staff_loan", employee["name"])
    return {"gross": gross, "tax": tax, "net": net}


def main() -> None:
    staff = read_json("staff.json") if level() in (2, 6) else read_table("staff.csv")
    shifts = load_shifts({employee["name"]: employee["employee"] for employee in staff})
    slips = {employee["employee"]: payslip(employee, shifts) for employee in staff}
    if level() in (5, 8):
        write_json("payslips.json", slips)
    else:
        rows = [[number, *slip.values()] for number, slip in slips.items()]
        write_csv("payslips.csv", [["employee", "gross", "tax", "net"], *rows])
    print(f"Wrote {len(slips)} payslips.")
