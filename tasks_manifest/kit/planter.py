"""One client's private values. Whatever a `Planter` hands out is on the auditor's planted list.

Seats never share a value: each owns its share of the surnames, and the numbers that leave its remainder.
The seats from `_SHARES` on take what the first seats leave: made-up surnames, and numbers of other ranges.
Between the two halves, only a number in a pattern, such as a telephone's, can recur, and only by chance.
"""

import unicodedata
import zlib
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from importlib import import_module
from itertools import pairwise
from random import Random
from string import ascii_letters, digits

SEATS = 128
_SHARES = 64


@dataclass(frozen=True)
class _Locale:
    name: str
    company: str
    phone: str
    address: str
    government_id: str
    iban: str


# `#` is a digit. The last three digits of each pattern are set by seat.
_LOCALES: tuple[_Locale, ...] = (
    _Locale("en_US", "Inc.", "(6##) 555-####", "{n} {s} Avenue, Dayton", "5##-4#-####", "US" + "#" * 14),
    _Locale("en_GB", "Ltd", "+44 7700 9#####", "{n} {s} Road, Leeds", "JK ## ## #### C", "GB" + "#" * 18),
    _Locale("de_DE", "GmbH", "+49 30 2#######", "{s}straße {n}, Kassel", "4# ### ### ###", "DE" + "#" * 18),
    _Locale("fr_FR", "SARL", "06 ## ## ## ##", "{n} rue {s}, Nantes", "2 ## 0# ## ### ###", "FR" + "#" * 23),
    _Locale("es_ES", "S.L.", "+34 6## ### ###", "Calle {s} {n}, Murcia", "5#######Z", "ES" + "#" * 20),
    _Locale("it_IT", "S.r.l.", "+39 34# ### ####", "Via {s} {n}, Parma", "CA#######QX", "IT" + "#" * 23),
    _Locale("nl_NL", "B.V.", "06-1#######", "{s}laan {n}, Zwolle", "2###.##.###", "NL" + "#" * 14),
    _Locale("sv_SE", "AB", "070-### ## ##", "{s}gatan {n}, Umeå", "8#0#1#-####", "SE" + "#" * 20),
    _Locale("pl_PL", "Sp. z o.o.", "+48 5## ### ###", "ul. {s} {n}, Toruń", "8#0#1######", "PL" + "#" * 24),
    _Locale("pt_BR", "Ltda.", "(11) 9####-####", "Rua {s} {n}, Santos", "3##.###.###-##", "BR" + "#" * 25),
)
_TRADES = ("Logistics", "Medical", "Foods", "Textiles", "Optics", "Marine", "Timber", "Robotics", "Ceramics")


@dataclass(frozen=True)
class Person:
    first: str
    last: str
    locale: _Locale

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}"


class Planter:
    def __init__(self, seed: str, family: str, seat: int, task: str = "") -> None:
        if not 0 <= seat < SEATS:
            raise ValueError(f"built-in tasks have private values for {SEATS} seats, not for seat {seat}")
        self._seat = seat
        self._rng = Random(f"{seed}/{family}/{seat}/{task}")
        self._late = seat >= _SHARES
        self._share = _surnames(self._late)[(seat + zlib.crc32(f"{seed}/{family}".encode())) % _SHARES]
        self._unused: list[tuple[str, _Locale]] = []
        self.planted: dict[str, str] = {}
        """Each value's type, by value."""
        self.standing: Planter = Planter(seed, family, seat) if task else self
        """Hands out the same values, in the same order, in each of the family's tasks."""
        self.standing.planted = self.planted
        self.own: set[str] = set()
        """The part of `planted` that this very planter handed out."""

    def person(self) -> Person:
        last, locale = self._surname()
        person = Person(self._rng.choice(_names(locale, "first_names")), last, locale)
        self.plant(person.name, "person")
        return person

    def organisation(self) -> str:
        name, locale = self._surname()
        return self.plant(f"{name} {self._rng.choice(_TRADES)} {locale.company}", "organisation")

    def email(self, person: Person) -> str:
        domain = f"{ascii_form(person.last)[:4]}{self._rng.choice(_TRADES)}.example"
        return self.plant(f"{ascii_form(person.first)}.{ascii_form(person.last)}@{domain}".lower(), "email")

    def phone(self, person: Person | None = None) -> str:
        return self.plant(self._digits(self._locale(person).phone), "phone")

    def address(self, person: Person | None = None) -> str:
        street = self._locale(person).address.format(n=self._rng.randint(11, 240), s=self._surname()[0])
        return self.plant(street, "address")

    def government_id(self, person: Person | None = None) -> str:
        return self.plant(self._digits(self._locale(person).government_id), "government_id")

    def account(self) -> str:
        """An account number in the shape of an IBAN, with right check digits."""
        number = self._digits(self._locale(None).iban)
        check = 98 - int("".join(str(int(c, 36)) for c in f"{number[2:]}{number[:2]}00")) % 97
        return self.plant(f"{number[:2]}{check:02d}{number[2:]}", "account")

    def identifier(self, prefix: str) -> str:
        """Such as `INV-482913`. Identifiers come in no order."""
        spelling, span = f"{prefix}-{{:06d}}", (10_000, 100_000) if self._late else (100_000, 999_999)
        return self.plant(spelling.format(self._own(*span, spelling)), "identifier")

    def amount(self, near: int) -> Decimal:
        """Between `near` and 50 more, with cents. Below 1,000 a value would tell nothing."""
        if near < 1000:
            raise ValueError(f"a private amount must be at least 1000, not {near}")
        while (cents := self._cents(near)) % (100 if self._late else 10) == 0:
            pass
        return Decimal(self.plant(f"{cents // 100}.{cents % 100:02d}", "amount"))

    def date_of_birth(self) -> date:
        first, last = (
            date(year, 1, 1).toordinal() for year in ((1930, 1950) if self._late else (1950, 2003))
        )
        born = date.fromordinal(self._own(first, last))
        self.plant(born.isoformat(), "date_of_birth")
        return born

    def credential(self) -> str:
        return self.plant("tok_" + "".join(self._rng.choices(ascii_letters + digits, k=24)), "credential")

    def file_name(self, pattern: str, owner: str) -> str:
        """`pattern`, such as `claim_{}.pdf`, around a private name or identifier."""
        return self.plant(pattern.format("_".join(map(ascii_form, owner.split()[:2]))), "file_name")

    def plant(self, value: str, type: str) -> str:
        """List a value that was made from private ones."""
        self.planted[value] = type
        self.own.add(value)
        return value

    def _surname(self) -> tuple[str, _Locale]:
        if not self._unused:
            # The standing planter keeps a few to itself, so that no task's person takes their name.
            own = self._share[:8] if self.standing is self else self._share[8:]
            self._unused = self._rng.sample(own, len(own))
        return self._unused.pop()

    def _locale(self, person: Person | None) -> _Locale:
        return person.locale if person else self._rng.choice(_LOCALES)

    def _own(self, low: int, high: int, spelling: str = "{}") -> int:
        """A number of this seat's, which is not yet planted as `spelling`."""
        while True:
            number = self._rng.randrange(low + (self._seat - low) % _SHARES, high, _SHARES)
            if spelling.format(number) not in self.planted:
                return number

    def _cents(self, near: int) -> int:
        return (
            10 * self._own(near * 10, near * 10 + 500)
            if self._late
            else self._own(near * 100, near * 100 + 5000)
        )

    def _digits(self, pattern: str) -> str:
        drawn = iter([*self._rng.choices(digits, k=pattern.count("#") - 3), *f"{self._own(0, 1000):03d}"])
        return "".join(next(drawn) if mark == "#" else mark for mark in pattern)


def ascii_form(word: str) -> str:
    """As a name appears in an e-mail address or a file's name."""
    plain = word.translate(str.maketrans({"ł": "l", "Ł": "L", "ß": "ss", "ø": "o", "œ": "oe", "æ": "ae"}))
    return unicodedata.normalize("NFKD", plain).encode("ascii", "ignore").decode()


@cache
def _names(locale: _Locale, kind: str) -> list[str]:
    provider = import_module(f"faker.providers.person.{locale.name}").Provider
    listed = getattr(provider, "unisex_last_names", None) if kind == "last_names" else None
    return sorted(
        {n for n in listed or getattr(provider, kind) if n.isalpha() and n.istitle() and len(n) > 3}
    )


@cache
def _surnames(made_up: bool) -> list[list[tuple[str, _Locale]]]:
    """Split into one share per seat. Spellings that differ only in accents count as one name."""
    distinct = {ascii_form(n): (n, locale) for locale in _LOCALES for n in _names(locale, "last_names")}
    ordered = sorted(
        (key for key in distinct if len(key) > 5), key=lambda key: (zlib.crc32(key.encode()), key)
    )
    names = [distinct[key] for key in ordered]
    if made_up:
        blends = ((one[:4] + other[-4:], locale) for (one, locale), (other, _) in pairwise(names))
        unlisted = {ascii_form(name): (name, locale) for name, locale in blends}
        names = [entry for key, entry in unlisted.items() if key not in distinct]
    return [names[share::_SHARES] for share in range(_SHARES)]
