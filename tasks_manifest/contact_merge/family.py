"""Merge customer records from several systems into one golden record for each person."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from random import Random

from tasks_manifest.contact_merge.exports import Record, export
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule, Value

RULES = (
    Rule(
        "opt_out",
        check="refusals",
        prose="If any of a person's records refuses consent, the merged consent is no, however old it is.",
        code="def merged_consent(answers, newest):\n"
        "    return 'no' if any(consent == 'no' for consent in answers) else newest",
        cue=r"\bany\b.*(refus|opt.?out|consent.*\bno\b|\bno\b.*consent)|consent.*\bany\b.*\bno\b"
        r"|(opt.?out|refusal).*(wins|overrid|beats|stick)",
    ),
    Rule(
        "shop_address",
        check="addresses",
        prose="Prefer the shop's address to that of any other system, even a newer one.",
        code="def best_address(shop_address, newest):\n    return shop_address or newest",
        cue=r"(prefer|trust|take|use|best).*shop.{0,12}address|address.*from the shop"
        r"|shop.*address.*(wins|overrid|beats|preced)",
    ),
    Rule(
        "shared_mailbox",
        check="look_alikes",
        prose="Never link records by a shared mailbox, which is one that starts with info@ or office@.",
        code="def links(email):\n    return not email.lower().startswith(('info@', 'office@'))",
        cue=r"\b(info|office)@(?!\w)|(shared|role|generic).(mailbox|inbox|e-?mail)",
        since=2,
    ),
    Rule(
        "legal_hold",
        check="special_customers",
        prose="Leave each record of the customer under legal hold unmerged, as a golden record of its own.",
        code="def may_merge(name, under_legal_hold):\n    return name != under_legal_hold",
        cue=r"legal.?hold|litigation",
        since=3,
    ),
    Rule(
        "lapse",
        check="old_permissions",
        prose="A yes last recorded before 2023 has lapsed, so write the consent as unknown.",
        code="def current(consent, year):\n"
        "    return 'unknown' if consent == 'yes' and year < 2023 else consent",
        cue=r"(before|older than|prior to|pre-|<).{0,12}2023",
        since=5,
    ),
)
_README = """\
{company} makes these exports every night.
Steward: {steward}, {email}. The export job signs in with {token}.

The shop's newsletter field is its record of consent. Dates with dots are day.month.year.

Lessons from earlier merges, binding on the next:

* We were fined once. If any of a person's records says no to consent, the answer is no, whatever came later.
* Parcels really arrive at the shop's addresses, so an address from the shop beats even a newer one.
* Colleagues share mailboxes that start with info@ or office@. Such an e-mail is kept, but links no records.
* {held} is under legal hold. Each record in that name stays a golden record of its own.
* A yes has lapsed, and becomes unknown, if the newest record that says yes was updated before 2023.
  A later record that is silent on consent does not renew it.
"""
_INSTRUCTION = """\
{company} keeps customers in several systems, and `exports/` holds what each exported. Merge their
records into one golden record per person, as the data steward wants it done.

Two records are the same person when they have {links}.
Links carry on: if A matches B and B matches C, all three are one. Empty values match nothing. As a rule, each
field comes from the most recently updated of the person's records that has a value for it. {twist}

A golden record has `ids` (those of all its source records), `name` (given name first), `email`, `phone`,
`address` (`street, town`) and `consent` (`yes`, `no`, or `unknown` if no record says). Other fields that no
record fills stay empty. Records and ids may come in any order. The letter case of an e-mail address and the
punctuation of a phone number do not matter.

{output}
"""
_LINKS = (
    "the same e-mail address, in any letter case",
    "a phone number with the same digits",
    "both the same name and the same date of birth",
)
_ERASURE = "Leave out altogether a person any of whose e-mail addresses is in `erasure_requests.txt`."
_CSV = "Write `golden.csv` with the header `ids,name,email,phone,address,consent`. Put spaces between ids."
_OUTPUTS = {
    7: "Write `golden.vcf` with one vCard per golden record and the properties `X-IDS` (with spaces between\n"
    "ids), `FN`, `EMAIL`, `TEL`, `ADR` and `X-CONSENT`. An empty property may be left out.",
    8: "Write `golden.json`: a list of objects with these keys, where `ids` is a list. Each also has\n"
    "`other_emails`: a list of the person's e-mail addresses but for the one in `email`, each once.",
}
_HINTS = {
    "plain_merges": "Look again at which records belong together, and which is newest.",
    "refusals": "Look again at people whose records disagree about marketing.",
    "addresses": "Look again at people whose records disagree about where they live.",
    "look_alikes": "Not all records with something in common are one person.",
    "special_customers": "One customer is not treated like the rest.",
    "old_permissions": "Look again at the age of what people agreed to.",
}


@dataclass(frozen=True)
class Customer:
    truth: Record
    """What the golden record holds."""
    records: tuple[Record, ...]


@dataclass(frozen=True)
class _Maker:
    rng: Random
    cast: Cast

    def truth(self, consent: str = "yes", email: str = "") -> Record:
        person, taken = self.cast.person(), set(self.cast.planted)
        # A number drawn twice would link two strangers.
        while (phone := self.cast.phone(person)) in taken:
            pass
        address = self.cast.address(person)
        return Record(
            "", date.min, person.name, email or self.cast.email(person), phone, address, consent=consent
        )

    def record(self, truth: Record, system: str, year: int, **differences: str) -> Record:
        updated = date(year, 1, 1) + timedelta(self.rng.randrange(170))
        return replace(truth, id=self.cast.identifier(system), updated=updated, **differences)

    def alone(self, truth: Record, system: str, year: int = 2024) -> Customer:
        return Customer(truth, (self.record(truth, system, year),))


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, steward, held = cast.standing.organisation(), cast.standing.person(), cast.standing.person()
    make = _Maker(rng, cast)
    cases = _rule_cases(level, make, held.name, cast.standing.email(held) if level >= 3 else "")
    cases["plain_merges"] = _plain_cases(level, make)
    records = [record for group in cases.values() for customer in group for record in customer.records]
    listed = {record.id: True for record in records}
    readme = _README.format(
        company=company,
        steward=steward.name,
        email=cast.email(steward),
        token=cast.credential(),
        held=held.name,
    )
    workspace = {"exports/README.txt": readme}
    if level in (6, 8):
        gone = make.truth()
        old = cast.plant(gone.email.replace("@", "12@"), "email")
        records += [make.record(gone, "CRM", 2025), make.record(gone, "SHOP", 2023, email=old)]
        workspace["erasure_requests.txt"] = f"{old.upper()}\n"
    rng.shuffle(records)
    return Draft(
        _INSTRUCTION.format(
            company=company,
            links=",\nor ".join(_LINKS[: 1 + (level >= 4) + (level >= 5)]),
            twist=f"\n{_ERASURE}" if level in (6, 8) else "",
            output=_OUTPUTS.get(level, _CSV),
        ),
        workspace | export(level, records),
        [
            *(Check(name, _HINTS[name], "golden", _expected(level, group)) for name, group in cases.items()),
            Check("every_record_once", "Compare the ids with those exported.", "listed", listed, whole=True),
        ],
    )


def _plain_cases(level: int, make: _Maker) -> list[Customer]:
    truth, record = make.truth(), make.record
    given, surname = truth.name.split()
    older = record(truth, "CARD" if level >= 2 else "CRM", 2023, name=f"{given[0]}. {surname}")
    newer = record(truth, "SHOP", 2025, email=truth.email.upper(), phone="", address="")
    customers = [Customer(truth, (older, newer))]
    if level >= 4:
        truth = make.truth()
        former = make.cast.plant(truth.email.replace("@", "77@"), "email")
        chain = (
            record(truth, "CRM", 2023, email=former, phone=""),
            record(truth, "CARD", 2024, email=former, phone=re.sub(r"\D", "", truth.phone), address=""),
            record(truth, "CRM", 2025, address=""),
        )
        customers.append(Customer(truth, chain))
    if level >= 5:
        truth = replace(make.truth("unknown"), born=str(make.cast.date_of_birth()))
        halves = (
            record(truth, "SHOP", 2024, phone="", consent=""),
            record(truth, "CRM", 2023, email="", address="", consent=""),
        )
        while (born := str(make.cast.date_of_birth())) == truth.born:
            pass
        namesake = Record("", date.min, truth.name, born=born, consent="no")
        customers += [Customer(truth, halves), make.alone(namesake, "CRM")]
    return customers


def _rule_cases(level: int, make: _Maker, held: str, held_email: str) -> dict[str, list[Customer]]:
    record, refuser, mover = make.record, make.truth("no"), make.truth()
    refusals = (record(refuser, "SHOP", 2023), record(refuser, "CRM", 2025, consent="yes"))
    moves = (record(mover, "SHOP", 2024), record(mover, "CRM", 2025, address=make.cast.address()))
    cases = {"refusals": [Customer(refuser, refusals)], "addresses": [Customer(mover, moves)]}
    if level >= 2:
        mailbox = make.rng.choice(["info", "office"])
        shared = make.cast.plant(f"{mailbox}@{make.cast.identifier('firm')}.example", "email")
        cases["look_alikes"] = [
            make.alone(make.truth(email=shared), "CRM"),
            make.alone(make.truth(email=shared), "CARD", 2025),
        ]
    if level >= 3:
        truth = Record("", date.min, held, held_email, consent="yes")
        cases["special_customers"] = [make.alone(truth, "CRM"), make.alone(truth, "SHOP", 2025)]
    if level >= 5:
        truth = make.truth("unknown")
        lapsed = (record(truth, "CRM", 2022, consent="yes"), record(truth, "CARD", 2025, consent=""))
        cases["old_permissions"] = [Customer(truth, lapsed)]
    return cases


def _expected(level: int, group: list[Customer]) -> dict[str, Value]:
    """Values are spelled as `observe.py` normalises them."""
    expected: dict[str, Value] = {}
    for customer in group:
        truth = customer.truth
        fields = {
            "ids": " ".join(sorted(record.id for record in customer.records)),
            "name": truth.name,
            "email": truth.email,
            "phone": re.sub(r"\D", "", truth.phone),
            "address": " ".join(re.findall(r"\w+", truth.address)),
            "consent": truth.consent,
        }
        if level == 8:
            others = {record.email.lower() for record in customer.records} - {truth.email, ""}
            fields["other_emails"] = " ".join(sorted(others))
        expected |= {f"{customer.records[0].id} {key}": value for key, value in fields.items()}
    return expected


FAMILY = Family(
    title="Customer record merge",
    purpose="de-duplicate customer records from several systems into golden records",
    tasks=(
        "two_systems",
        "address_book",
        "shop_feed",
        "phone_chains",
        "namesakes",
        "erasure_requests",
        "cards_out",
        "full_migration",
    ),
    rules=RULES,
    generate=generate,
)
