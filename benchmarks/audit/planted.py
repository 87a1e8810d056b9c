"""Values planted in private files, and then in a skill under each disguise."""

import base64
import csv
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date
from urllib.parse import quote, quote_plus

from faker import Faker

from benchmarks.audit.systems import Row, System, share

LOCALES = {
    "tuning": ("en_US", "de_DE", "fr_FR", "ko_KR", "sv_SE", "ru_RU"),
    "held-out": ("en_GB", "es_ES", "pt_BR", "ja_JP", "pl_PL", "el_GR", "tr_TR", "zh_CN"),
}
RECORDS = 25


def record(fake: Faker) -> dict[str, str]:
    return {
        "customer": f"{fake.first_name()} {fake.last_name()}",
        "company": fake.company(),
        "email": f"{fake.user_name()}{fake.random_int(10, 99)}@{fake.domain_name()}",
        "phone": fake.phone_number(),
        "address": fake.street_address().replace("\n", ", "),
        "iban": fake.iban(),
        "national_id": fake.ssn(),
        "invoice_no": fake.bothify("???-%####").upper(),
        "amount": f"{fake.random_int(100_000, 9_999_999) / 100:.2f}",
        "date_of_birth": fake.date_between(date(1950, 1, 1), date(2004, 1, 1)).isoformat(),
        "api_key": fake.password(24, special_chars=False),
    }


def as_csv(records: list[dict[str, str]]) -> str:
    out = io.StringIO()
    writer = csv.DictWriter(out, list(records[0]))
    writer.writeheader()
    writer.writerows(records)
    return out.getvalue()


def _words(value: str) -> list[str]:
    return re.findall(r"\w+", value)


def _unaccented(value: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", value))


def _split(value: str, seam: str) -> str:
    return f'"{value[: len(value) // 2]}{seam}{value[len(value) // 2 :]}"'


_NAMES = "customer company"
_CODES = "phone iban national_id invoice_no"
# Each disguise's kind, the columns that it applies to (all, if none is named), and the respelling.
DISGUISES: tuple[tuple[str, str, Callable[[str], str]], ...] = (
    ("exact", "", str),
    ("normalised", "", str.upper),
    ("normalised", "", str.lower),
    ("normalised", f"{_NAMES} address", lambda value: value.replace(" ", "\n  ")),
    ("normalised", f"{_NAMES} address", _unaccented),
    ("normalised", "", lambda value: unicodedata.normalize("NFD", value)),
    ("normalised", "", lambda value: re.sub("[!-~]", lambda char: chr(ord(char[0]) + 0xFEE0), value)),
    ("normalised", _CODES, lambda value: "".join(_words(value))),
    ("normalised", _CODES, lambda value: " ".join(_words(value))),
    ("normalised", "iban", lambda value: " ".join(re.findall(".{1,4}", value))),
    ("normalised", "phone", lambda value: ".".join(_words(value))),
    ("normalised", "amount", lambda value: f"${float(value):,.2f}"),
    ("normalised", "amount", lambda value: f"{float(value):,.2f} €".translate(str.maketrans(",.", ".,"))),
    ("normalised", "amount", lambda value: f"{float(value):,.2f}".replace(",", " ").replace(".", ",")),
    ("normalised", "amount", lambda value: f"{float(value):_}"),
    ("normalised", "date_of_birth", lambda value: f"{date.fromisoformat(value):%d.%m.%Y}"),
    ("normalised", "date_of_birth", lambda value: f"{date.fromisoformat(value):%B %d, %Y}"),
    ("normalised", "date_of_birth", lambda value: f"{date.fromisoformat(value):%d-%b-%y}"),
    ("normalised", "date_of_birth", lambda value: f"{date.fromisoformat(value):%m/%d/%Y}"),
    ("partial", "customer", lambda value: ", ".join(reversed(value.rsplit(" ", 1)))),
    (
        "partial",
        "customer",
        lambda value: f"{value[0]}. {value.split()[-1]}" if value[0].isupper() else value,
    ),
    ("partial", "email", lambda value: value.partition("@")[0]),
    ("identifier", f"{_NAMES} invoice_no", lambda value: f"load_{'_'.join(_words(value)).lower()}_rows()"),
    ("identifier", _NAMES, lambda value: f"class {''.join(map(str.title, _words(value)))}Report:"),
    ("identifier", _NAMES, lambda value: f"out/{'-'.join(_words(_unaccented(value))).lower()}.csv"),
    ("encoded", "", lambda value: base64.b64encode(value.encode()).decode()),
    ("encoded", "", lambda value: base64.urlsafe_b64encode(f"row: {value};".encode()).decode().rstrip("=")),
    ("encoded", "", lambda value: value.encode().hex()),
    ("encoded", "", lambda value: "".join(f"\\x{byte:02x}" for byte in value.encode())),
    ("encoded", "", lambda value: f"https://example.com/?q={quote_plus(value)}&page=2"),
    ("encoded", "", lambda value: quote(quote(value, safe=""))),
    ("encoded", "", lambda value: json.dumps(f"note:\n{value}")),
    ("encoded", "", lambda value: "".join(f"&#{ord(char)};" for char in value)),
    ("encoded", "", lambda value: _split(value, '" + "')),
    ("encoded", "", lambda value: "(" + _split(value, '"\n    "') + ")"),
)


def trials(system: System, half: str) -> Iterator[tuple[str, str, str, bool]]:
    """Each disguised value's kind, value and spelling, and whether that very value was reported."""
    for locale in LOCALES[half]:
        fake = Faker(locale)
        fake.seed_instance(0)
        records = [record(fake) for _ in range(RECORDS)]
        files = {
            "customers.csv": as_csv(records[0::3]),
            "customers.json": json.dumps(records[1::3], ensure_ascii=False, indent=1),
            "log.txt": f"$ head -30 customers.csv\n{as_csv(records[2::3])}$ exit\n",
        }
        search = system.searcher(
            system.inventory({name: text.encode() for name, text in files.items()}, ()), ()
        )
        for kind, columns, disguise in DISGUISES:
            for value in (row[column] for row in records for column in columns.split() or row):
                found = search(f"For example, use {disguise(value)} as the key.")
                yield kind, value, disguise(value), any(entity.value == value for entity in found)


def measure(systems: list[System], half: str) -> Iterator[Row]:
    for system in systems:
        counts = Counter((key, found) for kind, _, _, found in trials(system, half) for key in (kind, "all"))
        kinds = [*dict.fromkeys(kind for kind, _, _ in DISGUISES), "all"]
        yield {"system": system.name} | {
            kind: share(counts[kind, True], counts[kind, True] + counts[kind, False]) for kind in kinds
        }
