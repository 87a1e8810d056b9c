"""A value without what a terminal or a spreadsheet did to it."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_UNSEEN = {0xA0: " ", 0x202F: " ", 0x200B: None, 0x200E: None, 0x200F: None, 0xFEFF: None}
_CODES = frozenset({"account", "identifier", "government_id", "phone"})
_GROUPED = re.compile(r"\d{1,3}(?:[,'’]\d{3})+")
_FLOAT = re.compile(r"\d{5,20}[.,]0{1,2}|\d[.,]\d{1,20}[eE]\+?\d\d?")
_TEXT_FORMULA = re.compile(r'="(.*)"|\'(\+?\d+)')
_BETWEEN = re.compile(r" [/|] |; ?|, |\r?\n")
_SERIAL = re.compile(r"[1-4]\d{4}(?:\.0)?")
_NEVER = re.compile(r"\A(?!)")
_DAMAGED = {
    **dict.fromkeys(_CODES, re.compile(rf"\n(?:[=']|(?:{_GROUPED.pattern}|{_FLOAT.pattern})\n)")),
    "amount": re.compile("[eE]"),
    "date_of_birth": re.compile(rf"\n{_SERIAL.pattern}\n"),
}
_SERIAL_ZERO = date(1899, 12, 30)


def uncoloured(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def listed(promised: str | None, value: str) -> list[str]:
    """The items of a cell that holds several codes, as `20-45-77 / 83920174` does."""
    return items if promised in _CODES and len(items := _BETWEEN.split(value)) > 1 else []


def all_restored(promised: str | None, values: Sequence[str]) -> Sequence[str]:
    """`restored` for a column, most of which need nothing."""
    column = "\n".join(values)
    if (
        column.isascii()
        and "\x1b" not in column
        and not _DAMAGED.get(promised or "", _NEVER).search(f"\n{column}\n")
    ):
        return values
    return [restored(promised, value) for value in values]


def restored(promised: str | None, value: str) -> str:
    """An account that became `44102299.0`, or a birthday that became `32256`, is given back its form."""
    value = uncoloured(value)
    if not value.isascii():
        value = value.translate(_UNSEEN).strip()
        if re.search("[０-９]", value):
            value = unicodedata.normalize("NFKC", value)
    if promised in _CODES:
        if quoted := _TEXT_FORMULA.fullmatch(value):
            return quoted[1] or quoted[2] or ""
        if _GROUPED.fullmatch(value):
            return re.sub(r"\D", "", value)
    if (promised in _CODES or (promised == "amount" and "e" in value.lower())) and _FLOAT.fullmatch(value):
        return f"{Decimal(value.replace(',', '.')).normalize():f}"
    if promised == "date_of_birth" and _SERIAL.fullmatch(value):
        return (_SERIAL_ZERO + timedelta(int(value[:5]))).isoformat()
    return value
