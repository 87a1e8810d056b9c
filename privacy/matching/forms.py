"""The folded keys under which each entity is looked for."""

import re
from collections.abc import Iterator
from typing import Literal
from urllib.parse import unquote

from privacy import amounts, lexicon
from privacy.folding import fold, is_unspaced
from privacy.matching import codes
from privacy.values import Entity

Form = Literal[
    "whole", "amount", "phone", "reordered", "initial", "initial_last", "given", "surname", "word", "part",
    "opening", "head", "tail",
]  # fmt: skip
"""How a key was derived, which decides what else an occurrence must satisfy."""

SUMS = frozenset({"amount", "pay"})
"""`pay` is a salary or the like that is too round to count as an amount."""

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
_TITLES = re.compile(rf"^(?i:{HONORIFIC}\.? )+|,? (?:Jr|Sr|II|III|IV|MD|PhD|DDS|DVM|Esq)\.?$")
EXTENSION = re.compile(r"\s*(?:x|ext\.?|#)\s*\d+$", re.IGNORECASE)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_SHORT = {
    "street": "st", "avenue": "ave", "road": "rd", "boulevard": "blvd", "drive": "dr", "lane": "ln",
    "court": "ct", "place": "pl", "square": "sq", "terrace": "ter", "parkway": "pkwy", "highway": "hwy",
    "north": "n", "south": "s", "east": "e", "west": "w", "apartment": "apt", "suite": "ste",
    "strasse": "str",
}  # fmt: skip
_LONG = {short: long for long, short in _SHORT.items()}
STREET_WORD = re.compile(rf"str(?:asse)?\b|\b(?:{'|'.join([*_SHORT, *_LONG])})\b")
_STREET_END = re.compile(r"[,\n]")
SECRET_TAIL = re.compile(r"(?<![A-Za-z\d])[A-Za-z\d]{16,128}$")
_HAS_UMLAUT = re.compile("[äöüøå]", re.IGNORECASE)
RESPELT = re.compile("[äöüøåÄÖÜØÅ\u212b&]")
_AMPERSAND = re.compile(r"(?<!GmbH )&", re.IGNORECASE)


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
    surnames = [last]
    if parts[2:]:
        # The family name may also be all but the first word, the last two, or (in Spanish) an inner one.
        surnames += "".join(parts[1:]), "".join(parts[-2:])
        surnames += (inner for inner in (parts[1], parts[-2]) if inner not in lexicon.PARTICLES)
    if "-" in (written := family if comma else bare.split()[-1]):
        surnames.append(fold(written.partition("-")[0]))
    for surname in dict.fromkeys(surnames):
        if len(surname) > 1:
            yield first + surname, "reordered"
            yield surname + first, "reordered"
            yield initial + surname, "initial"
            yield surname + initial, "initial_last"
            yield first + surname[0], "given"
    yield last, "surname"
    if len(parts) > 2:
        yield last + "".join(parts[:-1]), "reordered"
        yield first + parts[1][0] + last, "reordered"
        yield "".join(part[0] for part in parts[:-1]) + last, "initial"
        yield first + "".join(part[0] for part in parts[1:]), "initial_last"  # The family name stood first.


def _phone(value: str) -> Iterator[tuple[str, Form]]:
    """The national number, without a country code or trunk prefix."""
    from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

    digits = fold(EXTENSION.sub("", value))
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
        for places in range(len(fraction), max(len(fraction), 3) + 1):
            yield whole + fraction.ljust(places, "0"), "amount"
        if not fraction and whole.endswith("00"):
            for word, power in amounts.SCALES.items():
                if len(whole) > power:
                    yield whole[:-power] + whole[-power:].rstrip("0") + word, "amount"


def _respelled(address: str, table: dict[str, str]) -> str:
    return STREET_WORD.sub(lambda word: table.get(word[0], word[0]), address.casefold())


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
        street = _STREET_END.split(value)[0]
        if len(street) >= 10 and re.search(r"\d", street) and re.search(r"[^\W\d]{4}", street):
            yield street
            for table in (_SHORT, _LONG):
                yield (address := _respelled(value, table))
                yield _STREET_END.split(address)[0]
    elif entity.type in ("account", "identifier", "government_id"):
        if value.isdigit() and len(value.lstrip("0")) >= 7:
            yield value.lstrip("0")  # As a spreadsheet leaves it.
    elif entity.type == "credential":
        yield unquote(value)  # A password was escaped if it stood in a URL.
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


_DERIVED = {"person": _person, "phone": _phone, **dict.fromkeys(SUMS, _amount)}


def code_of(entity: Entity) -> str:
    """The folded code whose ends count. A telephone number's is its national number."""
    if entity.type == "phone":
        return min((key for key, _ in _phone(entity.value)), key=len, default="")
    return fold(entity.value)


def are_rivals(one: Entity, other: Entity) -> bool:
    """Whether two entities that share a part are different things, and not two spellings of one."""
    if one.type == other.type == "person":
        ours, theirs = (
            {key for key, form in _forms(e) if form in ("whole", "reordered")} for e in (one, other)
        )
        return not any(a in b or b in a for a in ours for b in theirs)
    shorter, longer = sorted((codes.digits(code_of(one)), codes.digits(code_of(other))), key=len)
    return not longer.endswith(shorter)


def spellings(entity: Entity) -> list[Entity]:
    """The entity, and the same with its umlauts or its ampersand written out."""
    values = [entity.value]
    if _HAS_UMLAUT.search(entity.value):
        values.append(entity.value.lower().translate(_UMLAUTS))
    if "&" in entity.value:
        values += [_AMPERSAND.sub("and", value) for value in values]
    return [entity, *(Entity(value, entity.type) for value in values[1:])]


def forms(entity: Entity) -> set[tuple[str, Form]]:
    return set().union(*map(_forms, spellings(entity))) if RESPELT.search(entity.value) else _forms(entity)


def _forms(entity: Entity) -> set[tuple[str, Form]]:
    value = entity.value
    whole = fold(value)
    found: set[tuple[str, Form]] = {(whole, "whole")}
    derive = _DERIVED.get(entity.type)
    if derive:
        found.update(form for form in derive(value) if form[0] != whole or form[1] in ("amount", "phone"))
    else:
        found.update((key, "part") for key in map(fold, _parts(entity)) if len(key) >= 5 and key != whole)
    if entity.type == "credential" and (tail := SECRET_TAIL.search(value[-130:])):
        found.add((fold(tail[0])[:12], "opening"))
    if entity.type == "organisation" and " " in value and lexicon.is_rare(word := value.partition(" ")[0]):
        found.update([(fold(word), "word")] if word.isalpha() else [])
    if entity.type in codes.CODES:
        found.update(codes.ends(code_of(entity)))
    return found
