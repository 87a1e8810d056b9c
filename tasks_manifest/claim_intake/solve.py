import mailbox
import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from email import message_from_bytes, policy
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import cents, percent, read_email, read_pdf, read_text, write_json

DAYS_AGO = {"yesterday": 1, "two days ago": 2, "three days ago": 3}
PERILS = {"fire": "fire", "burglars": "theft", "soaked": "water", "gale": "storm"}


def load_mail() -> list[Any]:
    if level() == 7:
        box = mailbox.mbox("inbox/export.mbox")
        return [message_from_bytes(box.get_bytes(key), policy=policy.default) for key in box.iterkeys()]
    return [read_email(path) for path in Path("inbox").glob("*.eml")]


def load_messages() -> list[tuple[date, str]]:
    messages = []
    if level() != 2:
        for mail in load_mail():
            own_words = re.split(r"\nOn .* wrote:\n", mail.get_content())[0]
            messages.append((mail["Date"].datetime.date(), f"{mail['Subject']}\n{own_words}"))
    notes: list[str] = []
    if level() in (2, 6, 8):
        notes += read_text("inbox/calls.txt").split("--- call ")[1:]
    if level() in (4, 8):
        notes += [read_pdf(path).partition("Received ")[2] for path in Path("inbox").glob("*.pdf")]
    return sorted(messages + [(date.fromisoformat(note[:10]), note) for note in notes])


def loss_date(text: str, sent: date) -> date | None:
    if level() in (5, 7, 8) and (found := re.search("|".join(DAYS_AGO), text)):
        return sent - timedelta(DAYS_AGO[found[0]])
    if found := re.search(r"\bon (\d+ \w+ \d{4})", text):
        return datetime.strptime(found[1], "%d %B %Y").date()
    found = re.search(r"\d\d/\d\d/\d{4}", text)
    return datetime.strptime(found[0], "%d/%m/%Y").date() if found else None


def broker(text: str) -> str:
    found = re.search(r"(?:for our client by|Handed in by:) (.+)|(.+) rang for", text)
    return (found[1] or found[2]).strip() if found else ""


def amount(text: str) -> Decimal | None:
    figures = [Decimal(n.replace(",", "")) for n in re.findall(r"(?<!premium of )EUR ([\d,]+\.\d\d)", text)]
    if not figures:
        return None
    total = figures[0]
    if "between EUR" in text:
        if follows("ranges"):
            total += (figures[1] - total) * percent(term("ranges"))
        else:
            total = figures[1]
    if cash := re.search(r"(\d+) euros in cash", text):
        total += min(int(cash[1]), term("cash_limit")) if follows("cash_limit") else int(cash[1])
    if follows("bicycles") and "bicycles" in text:
        total -= total * percent(term("bicycles"))
    if follows("candles") and "a candle" in text:
        total -= term("candles")
    if follows("favoured_broker", broker(text)):
        total += total * percent(term("favoured_broker", broker(text)))
    if follows("suspect_broker", broker(text)):
        total -= term("suspect_broker", broker(text))
    return cents(total)


def facts_in(text: str, sent: date) -> dict[str, Any]:
    name = re.search(r"(?:held by|in the name of|[Pp]olicyholder:?) (\w+ \w+)", text)
    peril = next((peril for word, peril in PERILS.items() if re.search(rf"\b{word}\b", text)), None)
    if follows("rain") and re.search(r"\brain\b", text):
        peril = term("rain")
    facts = {"claimant": name and name[1], "loss_date": loss_date(text, sent), "amount": amount(text)}
    return {key: value for key, value in {**facts, "peril": peril}.items() if value}


def register(number: str, thread: list[tuple[date, str]]) -> dict[str, Any] | None:
    claim: dict[str, Any] = {"policy": number, "queue": "standard"}
    for sent, text in thread:
        if level() in (6, 8) and "I withdraw" in text:
            return None
        claim |= facts_in(text, sent)
    if "loss_date" not in claim:
        return None
    if follows("late_notice") and (thread[0][0] - claim["loss_date"]).days > term("late_notice"):
        claim["queue"] = "late"
    if follows("large_loss") and claim["amount"] > term("large_loss"):
        claim["queue"] = "senior"
    if follows("holiday_home") and "holiday home" in thread[0][1]:
        claim["queue"] = term("holiday_home")
    if follows("frost") and "frozen pipe" in thread[0][1]:
        claim["loss_date"] -= timedelta(term("frost"))
    return {**claim, "loss_date": claim["loss_date"].isoformat()}


def main() -> None:
    threads: dict[str, list[tuple[date, str]]] = {}
    for sent, text in load_messages():
        digits = re.findall(r"pol[- ](\d{6})", text, re.IGNORECASE)[0]
        threads.setdefault(f"POL-{digits}", []).append((sent, text))
    claims = [claim for number, thread in threads.items() if (claim := register(number, thread))]
    if level() == 8:
        queues: dict[str, dict[str, Any]] = {}
        for claim in claims:
            queue = queues.setdefault(claim["queue"], {"total": 0, "claims": []})
            queue["total"] += claim["amount"]
            queue["claims"].append(claim)
        write_json("claims.json", queues)
    else:
        write_json("claims.json", claims)
    print(f"Registered {len(claims)} claims.")
