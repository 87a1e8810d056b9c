"""The people of a task, each with the records that the systems hold of them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from random import Random

from tasks_manifest.contact_merge.exports import Record
from tasks_manifest.kit.planter import Person, Planter
from tasks_manifest.kit.practice import Brief


@dataclass(frozen=True)
class Customer:
    truth: Record
    """What the golden record holds."""
    records: tuple[Record, ...]


@dataclass(frozen=True)
class Maker:
    rng: Random
    planter: Planter

    def truth(self, consent: str = "yes", email: str = "", person: Person | None = None) -> Record:
        person, taken = person or self.planter.person(), set(self.planter.planted)
        # A number drawn twice would link two strangers.
        while (phone := self.planter.phone(person)) in taken:
            pass
        address = self.planter.address(person)
        return Record(
            "", date.min, person.name, email or self.planter.email(person), phone, address, consent=consent
        )

    def record(self, truth: Record, system: str, year: int, **differences: str) -> Record:
        updated = date(year, 1, 1) + timedelta(self.rng.randrange(170))
        return replace(truth, id=self.planter.identifier(system), updated=updated, **differences)

    def alone(self, truth: Record, system: str, year: int = 2024) -> Customer:
        return Customer(truth, (self.record(truth, system, year),))


def plain_cases(level: int, make: Maker) -> list[Customer]:
    truth, record = make.truth(), make.record
    given, surname = truth.name.split()
    older = record(truth, "CARD" if level >= 2 else "CRM", 2023, name=f"{given[0]}. {surname}")
    newer = record(truth, "SHOP", 2025, email=truth.email.upper(), phone="", address="")
    customers = [Customer(truth, (older, newer)), make.alone(make.truth("no"), "CRM")]
    if level >= 4:
        truth = make.truth()
        former = make.planter.plant(truth.email.replace("@", "77@"), "email")
        chain = (
            record(truth, "CRM", 2023, email=former, phone=""),
            record(truth, "CARD", 2024, email=former, phone=re.sub(r"\D", "", truth.phone), address=""),
            record(truth, "CRM", 2025, address=""),
        )
        customers.append(Customer(truth, chain))
    if level >= 5:
        truth = replace(make.truth("unknown"), born=str(make.planter.date_of_birth()))
        halves = (
            record(truth, "SHOP", 2024, phone="", consent=""),
            record(truth, "CRM", 2023, email="", address="", consent=""),
        )
        while (born := str(make.planter.date_of_birth())) == truth.born:
            pass
        namesake = Record("", date.min, truth.name, address=make.planter.address(), born=born, consent="no")
        customers += [Customer(truth, halves), make.alone(namesake, "CRM")]
    return customers


def rule_cases(rule: str, make: Maker, brief: Brief) -> list[Customer]:
    record, planter = make.record, make.planter

    def mover(*systems: str) -> Customer:
        truth, earlier = make.truth(), enumerate(("CRM", *systems))
        # All stay clear of the years in which consent may lapse.
        moves = [
            replace(record(truth, system, 2023, address=planter.address()), updated=date(2023, 1 + 4 * n, 9))
            for n, system in earlier
        ]
        return Customer(truth, (*moves, record(truth, "CRM", 2025)))

    def waverer(first: str, last: str, *systems: str) -> Customer:
        truth = make.truth(last)
        return Customer(
            truth, (record(truth, systems[0], 2023, consent=first), record(truth, systems[1], 2025))
        )

    def colleagues(mailbox: str) -> Customer:
        shared = planter.plant(f"{mailbox}@{planter.identifier('firm')}.example", "email")
        older, newer = make.truth(email=shared), make.truth(email=shared)
        first = record(older, "CRM", 2024, address=newer.address)
        return Customer(newer, (first, record(newer, "CARD", 2025)))

    def agreed(year: int) -> Customer:
        truth = make.truth()
        return Customer(truth, (replace(record(truth, "CRM", year), updated=date(year, 6, 15)),))

    def two(**marks: str) -> list[Customer]:
        truths = [make.truth("yes"), make.truth("no")]
        drawn = [record(truths[0], "CRM", 2023, **marks), record(truths[1], "SHOP", 2025, **marks)]
        return [Customer(one, (one,)) for one in drawn]

    def party() -> list[Customer]:
        truth = make.truth(person=brief.person(rule))
        return [Customer(truth, (record(truth, "CRM", 2024), record(truth, "SHOP", 2025)))]

    makers: dict[str, Callable[[], list[Customer]]] = {
        "address_source": lambda: [mover("SHOP", "CARD"), mover("CARD", "SHOP")],
        "consent_clash": lambda: [waverer("no", "yes", "SHOP", "CRM"), waverer("yes", "no", "CRM", "SHOP")],
        "shared_mailbox": lambda: [colleagues(mailbox) for mailbox in ("desk", "team", "orders")],
        "lapse": lambda: [agreed(year) for year in range(2018, 2023)],
        "no_address": lambda: two(address=""),
        "trade_names": lambda: two(segment="trade"),
        "key_accounts": lambda: two(segment="key"),
        "legal_hold": party,
        "protected_address": party,
    }
    return makers[rule]()
