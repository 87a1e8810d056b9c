"""Sums of money, ages and birthdays."""

from privacy import amounts, dates
from privacy.detection import shapes
from privacy.detection.patterns.codes import FULL_NAME
from privacy.detection.patterns.rule import FIRST_DIGIT, IS, B, E, Rule

_BORN = r"born(?: on)?|dob|d\.o\.b\.|date of birth|birth ?da(?:te|y)|geboren am|née? le"
_UNSPACED_BORN = "生日|생년월일|生年月日"
_SIGN = rf"[{amounts.SIGNS}]|{amounts.CODES}"


def _is_amount(value: str) -> bool:
    return shapes.typed("amount", value) is not None


RULES = (
    Rule(
        id="amount-after-currency",
        description="A currency and then a sum that is too particular to turn up by chance.",
        type="amount",
        pattern=rf"(?=[{amounts.SIGNS}A-Zkzр]){amounts.CURRENCY}[ \xa0]?{amounts.NUMBER}{amounts.SCALE}?{E}",
        score=0.72,
        check=_is_amount,
        needs=rf"(?:{_SIGN})[ \xa0]?\d",
        reach=30,
        finds=("for ⟦$48,210.55⟧", "we offered ⟦€23.4M⟧", "⟦CHF 1'250.40⟧"),
        ignores=("$1 $100",),
    ),
    Rule(
        id="amount-before-currency",
        description="Such a sum and then its currency.",
        type="amount",
        pattern=rf"{FIRST_DIGIT}{amounts.NUMBER}[ \xa0]?{amounts.UNIT}(?! ?\d)",
        score=0.71,
        check=_is_amount,
        needs=rf"\d[ \xa0]?(?:[A-Z]*\$|{_SIGN}|{amounts.UNIT_WORDS})",
        reach=30,
        finds=("⟦1.234,50 €⟧", "⟦48500 euros⟧"),
        ignores=("5 EUR",),
    ),
    Rule(
        id="amount-bare",
        description="A thousand or more with two decimals and no unit.",
        type="amount",
        pattern=rf"(?=[1-9]){B}(?<!\d[./:-])(?:\d{{1,3}}(?:,\d{{3}})+\.\d\d|\d{{1,3}}(?:\.\d{{3}})+,\d\d"
        rf"|\d{{4,9}}\.\d\d){E}(?![.:]\d| ?(?:m?s|[kKMG]B|kg|%){E})",
        score=0.4,
        check=_is_amount,
        needs=r"\d{3}[.,]\d\d",
        reach=30,
        finds=("left ⟦1,512.40⟧",),
        ignores=("took 1512.40 ms", "arXiv 2104.08691"),
    ),
    Rule(
        id="age",
        description="An age in years.",
        type="age",
        pattern=r"\b(?:(?P<value>\d\d?)(?=[ -](?:years?|yrs?)[ -]old| y/?o\b)"
        r"|[Aa]ged?(?: of)? (?P<value>\d\d?)\b(?![.,]\d))",
        score=0.5,
        needs=r"\d[ -]y|[Aa]ged?(?: of)? \d",
        reach=30,
        finds=("a ⟦47⟧-year-old", "aged ⟦62⟧"),
        ignores=("page 12",),
    ),
    Rule(
        id="birthday-announced",
        description="A date after a word such as `born`.",
        type="date_of_birth",
        pattern=rf"(?i)(?:\b(?:{_BORN})|{_UNSPACED_BORN}){IS}(?P<value>{dates.DATE})",
        score=0.88,
        check=dates.readings,
        needs=rf"(?i:{_BORN})|{_UNSPACED_BORN}",
        finds=("she was born on ⟦2 May 1971⟧",),
        ignores=("sent on 2 May 1971",),
    ),
    Rule(
        id="birthday-beside-name",
        description="In a delimited row without a header, an old date just after a name.",
        type="date_of_birth",
        pattern=rf"[|;,\t](?=\d)(?<=[|;,\t]{FULL_NAME}.)"
        r"(?P<value>(?:19\d\d|200\d)-\d\d-\d\d|\d\d?[./]\d\d?[./](?:19\d\d|200\d))(?![^|;,\t\n])",
        score=0.53,
        check=dates.readings,
        needs=r"[|;,\t](?:\d\d?[./]\d\d?[./])?(?:19|200)",
        finds=("7|Evelia Lloret|⟦1951-04-09⟧", "7,Marta Okafor,⟦09.04.1951⟧,open"),
        ignores=("7|Evelia Lloret|2024-04-09",),
    ),
)
