"""Tickets' histories, laid out on a calendar and exported as a help desk would."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone

from tasks_manifest.kit import files

STEP = 5
"""Every time and duration is a multiple of this many minutes."""
_AGENT_ZONES = (UTC, timezone(timedelta(hours=-5)), timezone(timedelta(hours=5, minutes=30)))


@dataclass(frozen=True)
class Ticket:
    id: str
    customer: str
    requester: str
    priority: str
    events: Sequence[tuple[datetime, str]]
    minutes: int
    """What its clock shows under the stated terms."""


def after_business_minutes(moment: datetime, minutes: int, holidays: Sequence[date]) -> datetime:
    while minutes:
        if moment.weekday() < 5 and 9 <= moment.hour < 17 and moment.date() not in holidays:
            minutes -= STEP
        moment += timedelta(minutes=STEP)
    return moment


def log_files(level: int, tickets: list[Ticket]) -> dict[str, str]:
    heads = [
        {"ticket": t.id, "customer": t.customer, "requester": t.requester, "priority": t.priority}
        for t in tickets
    ]
    if level in (2, 7):
        histories = [[{"at": _utc(at), "status": status} for at, status in t.events] for t in tickets]
        nested = [{**head, "history": history} for head, history in zip(heads, histories, strict=True)]
        return {"tickets.json": files.json_file(nested)}
    events = [(at, t.id, status) for t in tickets for at, status in t.events]
    events.sort(key=lambda event: event[0])
    listing = {"tickets.csv": files.csv_file(files.table(heads))}
    if level in (3, 8):
        lines = [
            f"[{at.astimezone(_AGENT_ZONES[index % 3]):%d/%b/%Y:%H:%M %z}] {key} status -> {status}\n"
            for index, (at, key, status) in enumerate(events)
        ]
        return {"desk.log": "".join(lines), **listing}
    if level == 6:
        delivered = [*events[1::2], *events[::2], *events[::6]]
        hooks = [
            f'{{"unix": {at.timestamp():.0f}, "ticket": "{k}", "status": "{s}"}}\n' for at, k, s in delivered
        ]
        return {"webhooks.jsonl": "".join(hooks), **listing}
    rows = [(f"{at:%Y-%m-%d %H:%M}", key, status) for at, key, status in events]
    return {"events.csv": files.csv_file([("desk_time", "ticket", "status"), *rows]), **listing}


def calendar_file(holiday: date) -> str:
    lines = [
        *("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Service desk//Holidays//EN"),
        *("BEGIN:VEVENT", "UID:holiday-1", "DTSTAMP:20250101T000000Z", "SUMMARY:Desk closed"),
        *(f"DTSTART;VALUE=DATE:{holiday:%Y%m%d}", "END:VEVENT", "END:VCALENDAR"),
    ]
    return "".join(f"{line}\r\n" for line in lines)


def _utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%MZ}"
