"""Sums of money in the spellings of different countries."""

import re
import unicodedata
from decimal import Decimal

SIGNS = "$€£¥₩₹₽₺₪₫₦฿₴￥￦"
CODES = (
    "USD|EUR|GBP|CHF|JPY|CNY|RMB|KRW|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|RUB|TRY|AED|SGD|HKD"
    r"|NGN|Rs\.?|kr|zł|Kč|руб"
)
CURRENCY = rf"(?:(?:US|AU|CA|NZ|HK|[RACS])\$|[{SIGNS}]|(?<![A-Za-z])(?:{CODES})(?![A-Za-z]))"
UNIT_WORDS = r"[원円元]|(?:dollars|euros?|pounds|francs|yen|rupees)\b"
UNIT = rf"(?:{CURRENCY}|{UNIT_WORDS})"
NUMBER = (
    r"(?:\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d+)?|\d{1,3}(?:\.\d{3})+(?:,\d+)?"
    r"|\d{1,3}(?:[ \u00a0\u202f\u2009'’_]\d{3})+(?:[.,]\d+)?|\d+(?:\.\d+|,\d{1,2})?)(?!\d)"
)
SCALES = {"k": 3, "thousand": 3, "m": 6, "mm": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
SCALE = rf"(?: ?(?i:{'|'.join(SCALES)})\b)"
_SCALED = re.compile(rf"(.*\d)({SCALE})")
_AMOUNT = re.compile(rf"[-−+(]?\s?(?:{CURRENCY}\s?)?[-−]?({NUMBER}{SCALE}?)(?:[.,]-)?\s?(?:{UNIT})?[-)]?")
_HAS_UNIT = re.compile(UNIT)
_PLAIN = re.compile(r"\d+(?:\.\d\d?)?")
_FRACTION = re.compile(r"(.*?)(?:[.,](\d+))?")


def number_in(amount: str) -> str | None:
    """The number of `€ 1.234,50`; None if the text is not an amount."""
    match = _AMOUNT.fullmatch(amount)
    return match[1] if match else None


def readings(number: str) -> set[Decimal]:
    """What a number may mean. `1.234` has two readings."""
    if _PLAIN.fullmatch(number):
        return {Decimal(number)}
    if scaled := _SCALED.fullmatch(number):
        return {reading * 10 ** SCALES[scaled[2].strip().lower()] for reading in readings(scaled[1])}
    match = _FRACTION.fullmatch(unicodedata.normalize("NFKC", number))
    if not match or (
        not re.fullmatch(r"\d{1,3}(?:\D\d{2,3})*\D\d{3}|\d+", match[1]) and not _grouped(number)
    ):
        return set()
    whole, fraction = re.sub(r"\D", "", match[1]), match[2] or ""
    found = set()
    if not fraction or number[-len(fraction) - 1] not in match[1]:
        found.add(Decimal(f"{whole}.{fraction}"))
    if _grouped(number):
        found.add(Decimal(whole + fraction))
    return found


def _grouped(number: str) -> bool:
    return bool(re.fullmatch(r"[1-9]\d{0,2}(?=(\D))(?:\1\d{2,3})*\1\d{3}", number))


def is_telling(number: str, surroundings: str = "") -> bool:
    """Whether a number is too particular to turn up by chance, as `$1,500` and `1512.40` are."""
    digits = re.sub(r"\D", "", number).lstrip("0")
    significant = len(digits.rstrip("0"))
    if number[-1:].isalpha():
        return significant >= 2 and bool(_HAS_UNIT.search(surroundings))
    if (len(digits) >= 5 and significant >= 3) or (len(digits) >= 7 and significant >= 2):
        return True
    if significant == 4 and not number.isdigit() and len(number.partition(".")[0]) >= 2:
        return True
    return len(digits) >= 3 and digits.rstrip("0") != "1" and bool(_HAS_UNIT.search(surroundings))
