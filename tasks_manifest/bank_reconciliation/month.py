"""One month on both sides of the account, and what the reconciliation must say of each item."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from tasks_manifest.bank_reconciliation.documents import Entry, Line
from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.toolbox import cents, percent

Answer = dict[str, str | Decimal]

_FIRST_CLEARED: dict[str | None, Callable[[list[Entry]], Entry]] = {
    None: lambda entries: min(entries, key=lambda entry: entry.date),
    "latest date": lambda entries: max(entries, key=lambda entry: entry.date),
    "highest voucher number": lambda entries: max(entries, key=lambda entry: entry.voucher),
    "lowest voucher number": lambda entries: min(entries, key=lambda entry: entry.voucher),
}


def _cleared(entry: Entry, *lines: Line) -> Answer:
    return {f"cleared {entry.voucher}": "+".join(sorted(line.line for line in lines))}


def _outstanding(entry: Entry, accrued: Decimal = Decimal(0)) -> Answer:
    amounts = {"outstanding": entry.amount + accrued, "adjustments": accrued}
    return {f"{section} {entry.voucher}": amount for section, amount in amounts.items() if amount}


def _adjusted(line: Line, less: Decimal = Decimal(0)) -> Answer:
    return {f"adjustments {line.line}": line.amount - less}


@dataclass
class Month:
    end: date
    rng: Random
    planter: Planter
    lines: list[Line] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    answers: list[Callable[[Terms], Answer]] = field(default_factory=list)

    def add_plain_items(self, level: int) -> None:
        answer: Answer = {}
        for entry in (self._entry(1), self._entry(-1, "cheque")):
            answer |= _cleared(entry, self._line(entry))
        for entry in (self._entry(1, age=1), self._entry(-1, "cheque")):
            answer |= _outstanding(entry)
        answer |= _adjusted(self._unbooked("fee", "Account keeping", Decimal("-42.50")))
        answer |= _adjusted(
            self._unbooked("transfer", self.planter.organisation(), self.planter.amount(8200))
        )
        if level >= 4:
            slip = self.planter.identifier("SLIP")
            first, second = (self._entry(1, "deposit", 9, slip=slip) for _ in range(2))
            line = self._line(replace(first, party=slip, amount=first.amount + second.amount))
            answer |= _cleared(first, line) | _cleared(second, line)
        if level >= 5:
            answer |= _outstanding(entry := self._entry(-1))
            self._line(entry)
            self._line(replace(entry, amount=-entry.amount, method="return"), 3)
        if level >= 7:
            entry = self._entry(-1, near=12_000)
            parts = (Decimal("-5000.00"), entry.amount + 5000)
            answer |= _cleared(entry, *(self._line(replace(entry, amount=part)) for part in parts))
        self.answers.append(lambda terms: answer)

    def add_cases(self, rule: str, brief: Brief) -> None:
        sizes = (self.rng.randrange(1500, 3000), self.rng.randrange(6000, 9000))
        match rule:
            case "window":
                for days, sign in zip((3, 5, 7, 9, 11), (1, -1, -1, 1, -1), strict=True):
                    self._late(days, sign)
            case "foreign_fee":
                # The larger shortfalls are the smaller shares, so that no percentage fits.
                for step in range(1, 6):
                    self._short(10 * step, 1100 * step**2)
            case "stale_cheques":
                for age in (35, 55, 85, 115, 135):
                    self._uncashed(age)
            case "equal_entries":
                for sign, ages in ((1, (14, 15, 12, 13)), (-1, (20, 19, 22, 21))):
                    self._alike(sign, ages)
            case "large_cash":
                for near in (2500, 3500, 5000, 6500, 7500):
                    self._cash(near)
            case "interest_tax":
                for near in sizes:
                    self._interest(near)
            case "card_commission" | "wire_charge":
                sign, method = (1, "card") if rule == "card_commission" else (-1, "wire")
                for near, age in zip(sizes, (2, 13), strict=True):
                    self._accrued(rule, self._entry(sign, method, age, near))
            case _:
                sign = 1 if rule == "doubtful" else -1
                for near, age, method in zip(sizes, (2, 13), ("transfer", "cheque"), strict=True):
                    self._accrued(rule, self._entry(sign, method, age, near, brief.party(rule)))

    def _late(self, days: int, sign: int) -> None:
        line = self._line(entry := self._entry(sign), days)
        unrelated = _outstanding(entry) | _adjusted(line)
        self._case(
            "window",
            [entry, line],
            lambda term: unrelated if days > (term or days) else _cleared(entry, line),
        )

    def _short(self, short: int, near: int) -> None:
        entry = self._entry(1, near=near)
        line = self._line(replace(entry, amount=entry.amount - short, method="foreign"))
        matched = _cleared(entry, line) | _adjusted(line, entry.amount)
        unrelated = _outstanding(entry) | _adjusted(line)
        self._case("foreign_fee", [entry, line], lambda term: matched if short <= (term or 0) else unrelated)

    def _uncashed(self, age: int) -> None:
        entry = self._entry(-1, "cheque", age)
        self._case(
            "stale_cheques", [entry], lambda term: _outstanding(entry, -entry.amount * (age > (term or age)))
        )

    def _alike(self, sign: int, ages: tuple[int, ...]) -> None:
        """`ages` go with rising vouchers. The earliest, latest, lowest and highest entries all differ."""
        party, amount = (
            self.planter.organisation(),
            sign * self.planter.amount(self.rng.randrange(1200, 9000)),
        )
        vouchers = sorted(self.planter.identifier("VCH") for _ in ages)
        group = [
            Entry(voucher, self.end - timedelta(age), party, amount, "transfer")
            for voucher, age in zip(vouchers, ages, strict=True)
        ]
        self.entries += group
        line = self._line(max(group, key=lambda entry: entry.date), 0)

        def answer(term: str | None) -> Answer:
            chosen = _FIRST_CLEARED[term](group)
            rest = {key: value for e in group if e != chosen for key, value in _outstanding(e).items()}
            return _cleared(chosen, line) | rest

        self._case("equal_entries", group, answer)

    def _cash(self, near: int) -> None:
        line = self._unbooked("cash", self.planter.person().name, self.planter.amount(near))
        self._case("large_cash", [line], lambda term: {} if term and line.amount > term else _adjusted(line))

    def _interest(self, near: int) -> None:
        line = self._unbooked("interest", self.planter.organisation(), self.planter.amount(near))
        self._case("interest_tax", [line], lambda term: _adjusted(line, cents(line.amount * percent(term))))

    def _accrued(self, rule: str, entry: Entry) -> None:
        def answer(term: float | None) -> Answer:
            if rule in ("card_commission", "doubtful"):
                return _outstanding(entry, -cents(entry.amount * percent(term)))
            return _outstanding(entry, Decimal(term or 0) * (1 if rule == "settlement" else -1))

        self._case(rule, [entry], answer)

    def _case(self, rule: str, items: Sequence[Entry | Line], answer: Callable[[Any], Answer]) -> None:
        self.cases += [Case(rule, x.voucher if isinstance(x, Entry) else x.line, x.party) for x in items]
        self.answers.append(lambda terms: answer(terms[rule]))

    def _entry(
        self,
        sign: int,
        method: str = "transfer",
        age: int = 0,
        near: int = 0,
        party: str = "",
        slip: str = "",
    ) -> Entry:
        amount = sign * self.planter.amount(near or self.rng.randrange(1200, 9000))
        day = self.end - timedelta(age or self.rng.randint(12, 25))
        party = party or (self.planter.person().name if method == "cheque" else self.planter.organisation())
        self.entries.append(Entry(self.planter.identifier("VCH"), day, party, amount, method, slip))
        return self.entries[-1]

    def _line(self, entry: Entry, days: int = 2) -> Line:
        day = entry.date + timedelta(days)
        self.lines.append(Line(self.planter.identifier("BNK"), day, entry.party, entry.amount, entry.method))
        return self.lines[-1]

    def _unbooked(self, type: str, party: str, amount: Decimal) -> Line:
        day = self.end - timedelta(self.rng.randint(1, 25))
        self.lines.append(Line(self.planter.identifier("BNK"), day, party, amount, type))
        return self.lines[-1]
