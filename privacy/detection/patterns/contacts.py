"""E-mail addresses and telephone numbers."""

import re

from privacy import dates
from privacy.detection.patterns.rule import FIRST_DIGIT, IS, LAST_DIGIT, LETTER, B, E, Rule, digits
from privacy.folding import UNSPACED

_CALL = r"phone|tel|telephone|mobile|cell|fax|call|reach|text"
_UNSPACED_CALL = "电话|電話|手机|전화"


def _is_phone(value: str) -> bool:
    return digits(7, 20)(value) and not dates.readings(value) and not re.fullmatch(r"\+?\d+\.\d+", value)


def _is_long_phone(value: str) -> bool:
    return digits(9, 20)(value) and _is_phone(value)


RULES = (
    Rule(
        id="email",
        description="An e-mail address, at any domain.",
        type="email",
        pattern=rf"{B}(?<![.+%-])[^\W{UNSPACED}](?:[^\W{UNSPACED}]|[.+%-]|'(?=\w))"
        rf"{{0,63}}+@(?:(?:{LETTER}|-)++\.)+\p{{Latin}}{{2,24}}{E}",
        score=0.9,
        check=lambda value: not value.startswith(("git@", "noreply@", "no-reply@")),
        needs="@",
        finds=("write to ⟦ana@acme.internal⟧.", "邮箱⟦ana@example.com⟧"),
        ignores=("git@github.com:team/repo", "lodash@4.17.21"),
    ),
    Rule(
        id="phone-international",
        description="A telephone number with its country code.",
        type="phone",
        pattern=r"\+(?<![\w)\]]\+)[1-9]\d{0,2}[ .-]?(?:\(\d{1,5}\)[ .-]?)?\d{1,12}(?:[ .-]\d{1,8}){0,5}"
        r"(?:x\d{1,5})?(?!\d)",
        score=0.85,
        check=_is_long_phone,
        needs=r"\+\d",
        reach=40,
        finds=("on ⟦+44 20 7946 0958⟧",),
        ignores=("x+1700000456", "+12.34567891"),
    ),
    Rule(
        id="phone-national",
        description="Digits that are grouped as some country writes its telephone numbers.",
        type="phone",
        pattern=rf"{FIRST_DIGIT}(?:(?:001-|1-)?(?:\(\d{{3}}\) ?\d{{3}}[-. ]|\d{{3}}(?P<s>[-. ])\d{{3}}"
        rf"(?P=s))\d{{4}}(?:x\d{{1,5}})?"
        r"|\(0?\d{1,5}\)[ -]?\d{3,5}(?:[ -]?\d{2,4}){1,2}|0\d{1,4}(?P<s>[ ./-])\d{2,4}"
        r"(?:(?P=s)\d{2,4}){1,3}|0\d{1,4} ?[/-] ?\d{2,4}(?: \d{2,4}){1,3}|0\d{1,4}[ /-]\d{6,8}"
        rf"|1[3-9]\d[ -]\d{{4}}[ -]\d{{4}}){LAST_DIGIT}",
        score=0.7,
        check=_is_long_phone,
        needs=r"\d\d[-./ )]+\d\d+[-./ ]\d\d|\d[-/ )]+\d{5}",
        reach=40,
        finds=("⟦(212) 555-0147⟧", "ring ⟦070-503 62 58⟧", "⟦030 12345678⟧"),
        ignores=("01.02.2024", "ts=1700000456"),
    ),
    Rule(
        id="phone-announced",
        description="A number after a word such as `phone` or `call`.",
        type="phone",
        pattern=rf"(?:\b(?i:(?:{_CALL})(?:ed)?(?: me)?(?: at| on)?)\.?|{_UNSPACED_CALL})"
        rf"{IS}(?P<value>\(?\d[\d ().-]{{5,20}}\d(?:x\d{{1,5}})?)(?!\d)",
        score=0.78,
        check=_is_phone,
        needs=rf"(?i:{_CALL}|{_UNSPACED_CALL})[a-z .:=#：\n(]*\d",
        reach=40,
        finds=("call me on ⟦5550147⟧",),
        ignores=("call 2024-01-15",),
    ),
)
