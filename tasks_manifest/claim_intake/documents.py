"""How claims reach the desk: as mail, as notes of a call, or on a form."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Person, Planter

_DESK = "claims@office.example"
_AGO = {1: "yesterday", 2: "two days ago", 3: "three days ago"}


@dataclass(frozen=True)
class Report:
    """A claim as it was first told."""

    policy: str
    holder: Person
    email: str
    happened: date
    received: date
    event: str
    amount: Decimal
    upper: Decimal | None = None
    cash: int = 0
    broker: str = ""


@dataclass(frozen=True)
class Mail:
    report: Report
    sent: date
    subject: str
    body: str


def first_mail(report: Report, rng: Random, planter: Planter, casual: bool) -> Mail:
    lag = (report.received - report.happened).days
    when = _AGO[lag] if casual and lag in _AGO else f"on {report.happened.day} {report.happened:%B %Y}"
    policy = report.policy.replace("POL-", "pol ") if casual else report.policy
    opening = rng.choice(["This is about {}, held by {}.", "I wish to claim under {}, in the name of {}."])
    cost = rng.choice(["The loss comes to {}.", "Putting it right will cost {}.", "We were quoted {}."])
    aside = rng.choice(["The premium of EUR 412.80 was paid on time.", "The cover dates from 2 May 2019."])
    body = (
        f"Hello,\n\n{opening.format(policy, report.holder.name)} {aside}\n"
        f"At {planter.address(report.holder)}, {report.event} {when}.\n"
        f"{cost.format(_cost(report))}{_cash(report)}\n\n"
        f"{f'Sent for our client by {report.broker}' if report.broker else report.holder.first}\n"
    )
    return Mail(report, report.received, "Claim", body)


def reply(first: Mail, days_later: int, text: str) -> Mail:
    quoted = "".join(f"> {line}\n" for line in first.body.splitlines()[2:5])
    body = f"{text}\n\nOn {first.sent:%d %b %Y}, {first.report.email} wrote:\n{quoted}"
    return Mail(first.report, first.sent + timedelta(days_later), f"Re: {first.report.policy}", body)


def call_note(report: Report, planter: Planter) -> str:
    caller = f"{report.broker} rang for " if report.broker else ""
    return (
        f"--- call {report.received}\n{caller}policyholder {report.holder.name}, "
        f"born {planter.date_of_birth()}, {report.policy}. Says {report.event},\n"
        f"happened {report.happened:%d/%m/%Y}. Reckons {_cost(report)}.{_cash(report)}\n"
        f"Ring back on {planter.phone(report.holder)} or mail {report.email}.\n"
    )


def form(report: Report, planter: Planter) -> bytes:
    return files.pdf_file(
        [
            f"NOTICE OF LOSS          Received {report.received}",
            f"Policy: {report.policy}     Policyholder: {report.holder.name}",
            f"Identity number: {planter.government_id(report.holder)}     Pay to: {planter.account()}",
            f"E-mail: {report.email}     Handed in by: {report.broker or 'self'}",
            f"Date of loss (day/month/year): {report.happened:%d/%m/%Y}",
            f"What happened: {report.event}",
            f"Amount: {_cost(report)}.{_cash(report)}",
        ]
    )


def mail_files(mails: list[Mail], planter: Planter, as_mbox: bool) -> dict[str, bytes]:
    saved = [
        files.email_file(m.report.email, _DESK, m.subject, m.body, f"{m.sent:%d %b %Y} 10:00 +0000")
        for m in mails
    ]
    if as_mbox:
        envelope = b"From MAILER-DAEMON Wed Dec 31 10:00:00 2025\n"
        return {"inbox/export.mbox": b"".join(envelope + data + b"\n" for data in saved)}
    names = [planter.file_name(f"{{}}_{mail.sent:%d%b}.eml", mail.report.holder.name) for mail in mails]
    return {f"inbox/{name}": data for name, data in zip(names, saved, strict=True)}


def _cost(report: Report) -> str:
    if report.upper:
        return f"between EUR {report.amount:,} and EUR {report.upper:,}"
    return f"EUR {report.amount:,}"


def _cash(report: Report) -> str:
    return f" On top of that, {report.cash} euros in cash went missing." if report.cash else ""
