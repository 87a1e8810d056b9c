"""Whether a value looks like what its label promises. `customer: unknown` holds nothing private."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from privacy import amounts, dates, lexicon
from privacy.detection import foreign, labels, secrets
from privacy.detection.names import BUSINESS_WORDS, is_public
from privacy.folding import is_unspaced, words
from privacy.lexicon import PARTICLES
from privacy.matching.forms import HONORIFIC, LEGAL_FORM

_NAME = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff\u0e00-\u0eff]|[ .,'’·・\-\u3000]){2,70}")
_TITLE = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0eff .,'’&()/!+·・«»\"\-–\u3000]){2,90}")
_LEGAL = re.compile(rf"[ ,]{LEGAL_FORM}$|&|주식회사|会社|公司")
_CODE = re.compile(r"#?[^\W_]+(?:[-_/. ][^\W_]+){0,8}")
_LETTER_CODE = re.compile(r"(?=.{6})[A-Z]{1,8}(?:-[A-Z]{1,12}){1,3}")
_PHONE = re.compile(r"\(?\+?[\d\s()./\-‐-―]{7,26}(?:(?:x|ext\.?) ?\d{1,6})?")
_PROGRAM = re.compile(r"[{}<>\[\]=\\]|\w\(|^[$%*]|^[a-z_]+(?:[._][a-z_]+)+$")
# Standards, places in a document, periods, measures and versions look like identifiers and are nobody's.
_STANDARD = re.compile(
    r"(?:iso|iec|rfc|ieee|ansi|astm|nist|pep|rsa|windows|cp(?=\d)|cve|cwe|epsg)[-_ /]?\d{1,5}(?:-\d{1,7})?"
    r"|[fc]y[-_ ]?(?:20)?\d\d(?:-\d\d|-?q\d)?"
    r"|(?:utf|sha|aes|base|u?int|float|latin|ipv|covid|icd|python|gpt|datetime|sheet|slide|table|section|page"
    r"|row|col|column|step|round|rid|image|line)[-_ ]?\d{1,3}(?:-?[a-z]{2,3})?|v?\d{1,3}(?:\.\d{1,3}){1,2}"
    r"|\d{4}[-_ ]?[qhwm]\d\d?|[qh][1-4][-_ ](?:fy)?\d{2,4}|x86[-_]64|0x[\da-f]{1,8}|\d+x\d+"
    r"|[\d.]{1,4}[a-z]{1,3}"
    r"|(?:19|20)\d\d-[01]\d(?:-\d\d(?:[t ][\d:.]*z?)?)?|\d+\.\d+",
    re.IGNORECASE,
)
_PERIOD = re.compile(r"(?i)(?:[fc]y|[qh][1-4][-_ ]?)(?:20)?\d\d(?!\d)|20\d\d[-_ ]?[qh][1-4]")
_CODE_LIKE = re.compile(r"\d{3}|[A-Z]-?\d\d|\d\D+\d|\d[A-Za-z]")
_SESSION_LOG = re.compile(r"^rollout-|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\.jsonl$")
_NOBODY = lexicon.vocabulary("No Not None Unknown All Other Team Desk Office Support Test Pending Various")
_UNKNOWN = lexicon.vocabulary("unbekannt keine inconnu aucun desconocido ninguno sconosciuto onbekend okänd")
_CAMEL = re.compile(r"\b[a-z]{2,}[A-Z]")
_ABBREVIATIONS = re.compile(r"[A-Z]{1,3}(?:[-/][A-Z]{1,3})+")
_UUID = re.compile(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_ROLES = "(?:Manager|Director|Analyst|Engineer|Officer|Assistant|Specialist|Consultant|President|Nurse)"
_COLOUR = re.compile(r"#[\da-fA-F]{6}")
_TWO_WORDS = re.compile(r"([A-Z][a-z]{2,30}) ([A-Z][a-z]{2,30})")
_LONG_NUMBER = re.compile(r"(?<!\d)(?!20\d\d(?!\d))\d{3}")
_SERIAL = re.compile(r"\d{3}|[A-Z]-\d\d|(?:\d\D*){4}")
_PACKAGE = re.compile(r"(?:com|org|net|io)(?:\.[a-z]+\d?[a-z]*)+")
_DIGIT = re.compile(r"\d")
_FIRM = re.compile(r"([A-Z][a-z]{2,20})(?:(?:,? |-)[A-Za-z]{1,14}){0,4}")
_FILE = re.compile(r"[^/\\\n]{1,120}\.[A-Za-z]\w{1,4}")


def is_code(value: str) -> bool:
    """A particular identifier: `WO-6137` and `C742`, but not `Q3`, `42` or `UTF-8`."""
    digits = sum(map(str.isdigit, value))
    if not digits or len(value) > 64 or not _CODE.fullmatch(value) or _STANDARD.fullmatch(value):
        return False
    if digits == len(value):
        return digits >= 5 and amounts.is_telling(value)
    if (" " in value and re.search("[a-z]{2}", value)) or _is_variable(value) or _PACKAGE.fullmatch(value):
        return False
    return len(value) >= 5 or (len(value) == 4 and digits == 3 and not value.endswith("00"))


def _is_variable(value: str) -> bool:
    """Ordinary words with a period or a small number: `Q3_2024_total`, `scenario_1`, `P1_POWER`."""
    if _LONG_NUMBER.search(value):
        return False
    rest = _PERIOD.sub("", value)
    if rest == value and value.islower():
        rest = re.sub(r"(?<=[a-z]{3}_)20\d\d\b|\b20\d\d(?=_[a-z]{3})", "", value)
    if _CODE_LIKE.search(rest):
        return False
    return (
        rest != value or any(len(word) > 3 for word in words(rest)) or "_" in rest
    ) and lexicon.is_ordinary(rest)


def is_private_file(value: str) -> bool:
    """`payroll_okafor.csv` says something; `payroll_2024.csv` does not."""
    if not _FILE.fullmatch(value) or _SESSION_LOG.search(value):
        return False
    stem = value.rpartition(".")[0]
    parts = words(stem)
    if any(len(part) >= 5 and part.isdigit() for part in parts) or re.search(r"[A-Z]{2}-?\d{3}", stem):
        return True
    return any(_is_unusual(part) for part in parts) and (len(parts) > 1 or not stem.islower())


def _is_unusual(word: str) -> bool:
    if len(word) < 4 or word.isdigit() or lexicon.is_common(word):
        return False
    compound = any(
        lexicon.is_common(word[:i]) and lexicon.is_common(word[i:]) for i in range(4, len(word) - 3)
    )
    return lexicon.is_proper(word) or not compound


def _is_plainly_person(value: str) -> bool:
    """Two capitalised words that are only names, as most of a column of people is."""
    pair = _TWO_WORDS.fullmatch(value)
    return bool(pair and _is_only_a_name(pair[1]) and _is_only_a_name(pair[2]))


def _is_plainly_firm(value: str) -> bool:
    return bool((found := _FIRM.fullmatch(value)) and not lexicon.is_common(found[1]))


@lru_cache(maxsize=65536)
def _is_only_a_name(word: str) -> bool:
    other = labels.type_of(word) or word in BUSINESS_WORDS or _LEGAL.search(f" {word}")
    return not other and (lexicon.is_proper(word) or not lexicon.is_common(word))


def _person(value: str) -> str | None:
    parts = [part for part in re.split(r"[ ,.\-]+", value) if part and part not in PARTICLES]
    if not _NAME.fullmatch(value) or not 1 <= len(parts) <= 6 or (value.islower() and _PROGRAM.search(value)):
        return None
    if is_unspaced(value):
        return "person" if len(value) <= 12 else None
    if len(parts) == 1 and (foreign.is_german_noun(value) or value.lower() in _UNKNOWN):
        return None
    camel = (len(parts) == 1 and len(words(value)) > 1) or _CAMEL.search(value)
    if camel and lexicon.is_ordinary(value):
        return None  # `BuildCache`, `String lastName`
    long = [part for part in parts if len(part) > 1]
    plain = [part for part in long if lexicon.is_common(part) and not lexicon.is_proper(part)]
    if (
        len(plain) == len(long)
        or any(part.islower() for part in plain)
        or len(value) < 3
        or labels.is_caption(value)
    ):
        return None
    everyday = value.islower() and lexicon.is_ordinary(value) and (plain or len(long) == 1)
    return None if everyday else "person"


def may_be_person(value: str) -> bool:
    """Among names, `Diamond Cherry` is one too, but `Not Assigned` and `Sales Team` are not."""
    parts = value.split()
    return bool(re.fullmatch(r"[A-Z][a-z]+ [A-Z][a-z]+", value)) and not any(
        labels.type_of(part) or part in _NOBODY for part in parts
    )


def _organisation(value: str) -> str | None:
    if not _TITLE.fullmatch(value) or len(value.split()) > 9 or not re.search(r"[^\W\d]{2}", value):
        return None
    if _DIGIT.search(value) and is_code(value):
        return "identifier"
    if not lexicon.is_ordinary(value) or (value.count(" ") > 1 and _is_business(value.title())):
        return "organisation"
    parts = [part for part in value.split() if len(part) > 3]
    capitalised = bool(parts) and all(part[0].isupper() or not part[0].isalpha() for part in parts)
    named = len(words(value)) > 1 or lexicon.is_proper(value)
    return "organisation" if capitalised and named and not labels.is_caption(value) else None


def _is_business(value: str) -> bool:
    return bool(_LEGAL.search(value)) or (" " in value and value.rpartition(" ")[2].title() in BUSINESS_WORDS)


def _party(value: str) -> str | None:
    if re.match(r"\d+ \w+ \w|.*, [A-Z]{2} \d{5}", value) and not _is_business(value):
        return _address(value)  # The lines under `Bill to`.
    return _organisation(value) if _is_business(value) else _person(value) or _organisation(value)


def _name(value: str) -> str | None:
    """Under a bare `name`, only what is written as a proper name counts."""
    if value.islower() and (" " not in value or lexicon.is_ordinary(value)):
        return _person(value) if " " in value else None
    if _is_business(value):
        return _organisation(value)
    if lexicon.is_place(value):
        return "location"
    if is_public(value, 0, len(value)) or _ABBREVIATIONS.fullmatch(value):
        return _serial(value)
    if is_unspaced(value):
        return "person" if len(value) <= 5 else _organisation(value) and "name"
    parts = re.findall(r"[^\W\d_]{3,}", value)
    if all(lexicon.is_proper(part) or not lexicon.is_common(part) or part in PARTICLES for part in parts):
        return _person(value) or _serial(value)
    return _organisation(value) and "name" if " " in value else None


def _address(value: str) -> str | None:
    if (
        len(value) > 200
        or "@" in value
        or _PROGRAM.search(value)
        or re.fullmatch(r"[\d.:]{7,}|[A-Z]+\d+", value)
    ):
        return None
    if " " not in value:
        return "location" if value.isdigit() and len(value) > 1 else _location(value)
    if not re.search(r"\d", value):
        return _organisation(value) and "address"
    return "address" if len(value) > 8 else "location"


def _location(value: str) -> str | None:
    """A well-known place is a trait; a village is as good as an address."""
    if not _TITLE.fullmatch(value) or len(value) < 3 or len(value.split()) > 5 or _PROGRAM.search(value):
        return None
    if lexicon.is_place(value):
        return "location"
    parts = words(value)
    if not all(lexicon.is_common(part) or lexicon.is_proper(part) or len(part) < 4 for part in parts):
        return "address"
    return "location" if any(map(lexicon.is_proper, parts)) or not lexicon.is_ordinary(value) else None


def _amount(value: str) -> str | None:
    number = amounts.number_in(value)
    return "amount" if number and amounts.is_telling(number, value) else None


def _key(value: str) -> str | None:
    """A bare `key` is as often a record's. A UUID there is private, but may be no secret."""
    if _UUID.fullmatch(value) or not re.search("[A-Z]", value):
        return _identifier(value) if len(value) >= 20 and secrets.is_random(value) else None
    return (
        "credential" if re.fullmatch(r"[\w+/=-]{20,}", value) and secrets.is_random(value) else _serial(value)
    )


def _identifier(value: str) -> str | None:
    return "identifier" if is_code(value) else None


def _serial(value: str) -> str | None:
    """`name` and `key` also head terms, such as `HbA1c`. A record's code has a number of its own."""
    return _identifier(value) if _SERIAL.search(value) else None


def _numbered(kind: str) -> Callable[[str], str | None]:
    return lambda value: (
        kind if len(value) >= 6 and sum(map(str.isdigit, value)) >= 4 and _CODE.fullmatch(value) else None
    )


def _matching(kind: str, pattern: str) -> Callable[[str], str | None]:
    matches = re.compile(pattern).fullmatch
    return lambda value: kind if matches(value) else None


_SHAPES: dict[str, Callable[[str], str | None]] = {
    "person": lambda value: (
        (_organisation(value) if _LEGAL.search(value) else _person(value)) or _identifier(value)
    ),
    "organisation": _organisation,
    "party": _party,
    "name": _name,
    "email": _matching("email", r"[^\s@<>,;:\"]+@[\w.-]+\w"),
    "phone": lambda value: "phone" if _PHONE.fullmatch(value) and sum(map(str.isdigit, value)) >= 7 else None,
    "address": _address,
    "location": _location,
    "nationality": _matching("nationality", r"[^\W\d_]{3,20}(?:[ -][^\W\d_]{2,20}){0,2}"),
    "job_title": _matching("job_title", r"[^\W\d_][\w ,'/&-]{2,70}"),
    "title": _matching(
        "job_title",
        rf"{HONORIFIC}\.?|[CS]?[EFOTV][OP]|[^\W\d][a-z ,'/-]{{3,60}}(?:[eo]r|ian|ist|ant)"
        rf"|(?:[A-Z]\w+ ){{0,3}}{_ROLES}",
    ),
    "age": _matching("age", r"\d{1,3}"),
    "url": _matching(
        "url", r"(?:https?://)?(?!localhost|127\.)[\w-]+(?:\.[\w-]+)*\.[^\W\d]{2,}(?:[:/?]\S*)?"
    ),
    "ip_address": _matching(
        "ip_address", r"(?!127\.|0\.)\d{1,3}(?:\.\d{1,3}){3}|[\da-fA-F]{1,4}:[\da-fA-F:]{6,}"
    ),
    "account": lambda value: (
        (not _COLOUR.fullmatch(value) and _numbered("account")(value))
        or (_party(value) if _is_business(value) else None)
    ),
    "government_id": _numbered("government_id"),
    "identifier": lambda value: "identifier" if _LETTER_CODE.fullmatch(value) else _identifier(value),
    "username": lambda value: (
        "username" if re.fullmatch(r"@?[\w.-]{4,40}", value) and not lexicon.is_ordinary(value) else None
    ),
    "amount": _amount,
    "date_of_birth": lambda value: "date_of_birth" if len(value) < 36 and dates.readings(value) else None,
    "credential": lambda value: "credential" if secrets.is_credential(value) else None,
    "key": _key,
    "file_name": lambda value: "file_name" if is_private_file(value) else None,
}


# Quick tests that settle the usual cell of a column, and agree with `_SHAPES` wherever they pass.
_PLAINLY: dict[str | None, tuple[str, Callable[[str], object]]] = {
    "person": ("person", _is_plainly_person),
    "party": ("person", _is_plainly_person),
    "account": ("account", re.compile(r"[A-Z]{0,8}\d{6}[A-Z\d]*|[A-Z]{2}\d\d[A-Z]{4}\d{6,30}").fullmatch),
    "government_id": ("government_id", re.compile(r"\d{3,20}(?:-\d{2,20}){1,3}").fullmatch),
    "identifier": (
        "identifier",
        re.compile(rf"(?!(?i:{_STANDARD.pattern})$)[A-Z]{{2,5}}-\d{{4,20}}").fullmatch,
    ),
    "address": ("address", re.compile(r"\d{1,6} [A-Za-z][A-Za-z\d ,.]{6,180}").fullmatch),
    "organisation": ("organisation", _is_plainly_firm),
    "amount": ("amount", re.compile(r"[1-9]\d{2,11}\.\d[1-9]").fullmatch),
    "date_of_birth": ("date_of_birth", dates.ISO.fullmatch),
}


def typed(promised: str | None, value: str) -> str | None:
    """The value's entity type, if it has the shape that a label of the promised type leads one to expect."""
    shape = _SHAPES.get(promised or "")
    return shape(value) if shape else None


def all_typed(promised: str | None, values: Sequence[str]) -> list[str | None]:
    """`typed` for a column."""
    if not (shape := _SHAPES.get(promised or "")):
        return [None] * len(values)
    if promised not in _PLAINLY:
        return list(map(shape, values))
    kind, is_plain = _PLAINLY[promised]
    return [kind if is_plain(value) else shape(value) for value in values]
