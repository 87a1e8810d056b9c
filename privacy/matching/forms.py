"""The folded keys under which each entity is looked for."""

import re
from collections.abc import Iterator
from typing import Literal

from privacy import amounts, lexicon
from privacy.folding import fold, is_unspaced
from privacy.values import Entity

Form = Literal["whole", "amount", "phone", "reordered", "initial", "initial_last", "surname", "part"]
"""How a key was derived, which decides what else an occurrence must satisfy."""

HONORIFIC = r"(?:Mr|Mrs|Ms|Miss|Mx|Dr|Prof|Sir|Dame|Herr|Frau|Mme|Mlle|Sr|Sra|Dott|Ing)"
LEGAL_FORM = (
    r"(?:GmbH(?: & Co\.? KG(?:aA)?)?|AG|KGaA|KG|OHG|e\.V\.|e\.G\.|Inc\.?|Incorporated|L\.?L\.?C\.?"
    r"|LLP|L\.P\.|PLC|[Pp]lc"
    r"|(?:(?:Pty|Pvt|Pte|Co)\.?,? )?(?:Ltd\.?|LTD|Limited)|Ltda\.?|Corp\.?|Corporation|Co\."
    r"|S\.?A\.?R\.?L\.?|S\.?A\.?S\.?"
    r"|S\.A\.(?: de C\.V\.)?|SA|S\.L\.(?:U\.)?|S\.?[pP]\.?A\.?|S\.?[rR]\.?[lL]\.?|s\.r\.[ol]\."
    r"|a\.s\.|B\.?V\.?|N\.?V\.?"
    r"|AB|A/S|ApS|ASA|Oyj?|[Ss]p\. z o\.o\.|Kft\.?|Zrt\.?|A\.Ş\.|K\.K\.)"
)
_UNSPACED_LEGAL_FORM = (
    r"주식회사|\(주\)|㈜|株式会社|有限会社|合同会社|(?:股份)?有限(?:责任)?公司|^(?:ООО|ОАО|ЗАО|ПАО|АО) "
)
_LEGAL = re.compile(rf",? (?i:{LEGAL_FORM})$|{_UNSPACED_LEGAL_FORM}")
_TITLES = re.compile(rf"^(?:{HONORIFIC}\.? )+|,? (?:Jr|Sr|II|III|IV|MD|PhD|DDS|DVM|Esq)\.?$")
_EXTENSION = re.compile(r"\s*(?:x|ext\.?|#)\s*\d+$", re.IGNORECASE)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "&": "and"})
_HAS_UMLAUT = re.compile("[äöüøå&]", re.IGNORECASE)


def _person(value: str) -> Iterator[tuple[str, Form]]:
    bare = _TITLES.sub("", value)
    family, comma, given = bare.partition(",")
    parts = [key for part in (f"{given} {family}" if comma else bare).split() if (key := fold(part))]
    if bare != value and len(parts) > 1:
        yield fold(bare), "reordered"
    if len(parts) < 2:
        return
    first, last = parts[0], parts[-1]
    if is_unspaced(first):
        yield last + first, "reordered"
        return
    initial = fold((given.strip() or bare)[0])
    # The family name may be the last word, all but the first, or (in Spanish) the second.
    for surname in dict.fromkeys(
        (last, "".join(parts[1:]), "".join(parts[-2:]) if parts[2:] else last, parts[1])
    ):
        if len(surname) > 1:
            yield first + surname, "reordered"
            yield surname + first, "reordered"
            yield initial + surname, "initial"
            yield surname + initial, "initial_last"
    yield last, "surname"
    if len(parts) > 2:
        yield last + "".join(parts[:-1]), "reordered"
        yield first + parts[1][0] + last, "reordered"
        yield "".join(part[0] for part in parts[:-1]) + last, "initial"


def _phone(value: str) -> Iterator[tuple[str, Form]]:
    """The national number, without a country code or trunk prefix."""
    from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

    digits = fold(_EXTENSION.sub("", value))
    if value.lstrip("(").startswith(("+", "00")) or (len(digits) == 11 and digits[0] == "1"):
        yield digits, "phone"
        digits = digits.lstrip("0")
        sizes = (
            n for n in (1, 2, 3) if digits[:n].isdecimal() and int(digits[:n]) in COUNTRY_CODE_TO_REGION_CODE
        )
        digits = digits[next(sizes, 0) :]
    elif len(digits) == 11 and digits[0] == "8":
        digits = digits[1:]
    if len(national := digits.lstrip("0")) >= 7:
        yield national, "phone"


def _amount(value: str) -> Iterator[tuple[str, Form]]:
    for reading in amounts.readings(amounts.number_in(value) or ""):
        whole, _, fraction = f"{reading:f}".partition(".")
        fraction = fraction.rstrip("0")
        for places in range(len(fraction), max(len(fraction), 2) + 1):
            yield whole + fraction.ljust(places, "0"), "amount"


def _parts(entity: Entity) -> Iterator[str]:
    """The parts of a value that identify it without the rest."""
    value = entity.value
    if entity.type == "email":
        local = value.partition("@")[0]
        yield from (part for part in {local, local.partition("+")[0]} if not _is_role(part))
    elif entity.type == "organisation":
        core = _LEGAL.sub("", value).strip()
        if " " in core or not (lexicon.is_ordinary(core) or lexicon.is_proper(core)):
            yield core
    elif entity.type == "address":
        street = re.split(r"[,\n]", value)[0]
        if len(street) >= 10 and re.search(r"\d", street) and re.search(r"[^\W\d]{4}", street):
            yield street
    elif entity.type == "file_name":
        stem = value.rpartition(".")[0]
        if len(stem) >= 8 and re.search(r"[\W_]", stem) and not lexicon.is_ordinary(stem):
            yield stem


def _is_role(local: str) -> bool:
    """`billing` and `anna` are anybody's mailbox; `john.smith` is somebody's."""
    parts = re.split(r"[._-]", local)
    if len(parts) == 1:
        return lexicon.is_common(local) or lexicon.is_proper(local)
    return lexicon.is_ordinary(local) and not all(len(part) == 1 or lexicon.is_proper(part) for part in parts)


_DERIVED = {"person": _person, "phone": _phone, "amount": _amount}


def forms(entity: Entity) -> set[tuple[str, Form]]:
    value = entity.value
    whole = fold(value)
    found: set[tuple[str, Form]] = {(whole, "whole")}
    derive = _DERIVED.get(entity.type)
    if derive:
        found.update(form for form in derive(value) if form[0] != whole or form[1] in ("amount", "phone"))
    else:
        found.update((key, "part") for key in map(fold, _parts(entity)) if len(key) >= 5 and key != whole)
    if _HAS_UMLAUT.search(value):
        found |= forms(Entity(value.lower().translate(_UMLAUTS), entity.type))
    return found
