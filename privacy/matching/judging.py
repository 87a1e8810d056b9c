"""Whether a place where a key occurs really spells the entity, and in which way."""

import re
import unicodedata
from itertools import accumulate

from privacy import amounts, lexicon
from privacy.folding import fold, is_unspaced, words
from privacy.matching import codes
from privacy.matching.forms import HONORIFIC, SUMS, Form, code_of
from privacy.values import Entity, Hit, Kind

NAMES = frozenset({"person", "organisation", "name", "address", "email", "file_name"})
_DIGIT_CODES = frozenset({"phone", "account", "government_id"})
_LONG_KEY = 9
"""A key with this many characters does not line up by chance, however it is punctuated."""

_GLUED_KEY = 12
"""A code this long is itself even where a word touches it, as in `IBANDE89370400440532013000`."""

_ALPHANUMERIC = re.compile(r"[A-Za-z\d]+")
_GAP = re.compile(r"[\W_]+")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff\u0300-\u036f]")
_SPACE = re.compile(r"\s*\n[\s#>]*|\+")  # As a wrapped line and a query string have it.
_JOINT = re.compile(r"\\?[-_./\s‐-―−]| ?#|\s[-–]\s| {2,3}|\. ")
_DIGIT_JOINT = re.compile(r"""[-_./\\\s‐-―−()]{1,3}|["'], ?["']""")
_PHONE_PREFIX = re.compile(r"(?<![\d+])(?:(?:\+|00)?\d{1,3}[ .\-_]{0,2})??(?:\(0\) ?|\(?0?)\Z")
_DIALLED = re.compile(r"(?:(?:\+|00)\d{1,3}|1)?[ .\-_]{0,2}(?:\(0\) ?|\(?0?)|\d{1,3}")
_NUMBER_BEFORE = re.compile(r"\d\.\Z")
_GROUP_BEFORE = re.compile(r"(?<![\w.,/:-])\d{1,3}(?:,\d{2,3})*[,'’]\Z")
_NUMBER_AFTER = re.compile(r"\.(?!0+(?!\d))\d")
_GROUP_AFTER = re.compile(r"[,'’]\d{3}(?!\d)")
_SENTENCE_START = re.compile(r"(?:^|[.:!?#*>|\n-])[\s\"'`]*\Z")
_NAME_BEFORE = re.compile(r"([^\W\d_]+)(?:\.|,| &| and)?[ \xa0-]\Z")
_NAME_AFTER = re.compile(r"(?:,| &| and)?[ \xa0-]([^\W\d_]+)")
_GIVEN_BEFORE = re.compile(
    r"""([^\W\d_]+)(?: (?P<middle>[^\W\d_]+)\.? |\W{1,12}(?i:last|family|sur)_?(?i:name)?\W{1,6})\Z"""
)
_JOINED_BEFORE = re.compile(r"(?:([^\W\d_]*)[_-]|/)\Z")
_JOINED_AFTER = re.compile(r"[_-]([^\W\d_]*)|/")
_PADDING = re.compile(r"0+")
_DECIMALS = re.compile(r"\.\d+\Z")
_GIVEN = re.compile(r"(\S+?)([ \xa0_.-]?)([^\W\d_][\u0300-\u036f]*)")
_WORD_GOES_ON = re.compile(r"[-'’\\%&/][^\W_]|&#|\w")
_FULL_SURNAME = re.compile(r"\.? ([^\W\d_]+)")
_AFTER_HONORIFIC = re.compile(rf"\b{HONORIFIC}\.? \Z")


def _is_edge(text: str, index: int, name: bool) -> bool:
    """Whether a token ends at `index`. Names may touch digits, as in `okafor2024`; codes may not."""
    if index == 0 or index == len(text):
        return True
    left, right = text[index - 1], text[index]
    if unicodedata.combining(left):
        left = "a"
    if not (left.isalnum() and right.isalnum()) or is_unspaced(left) or is_unspaced(right):
        return not (left.isdigit() and right.isdigit())
    if right.isupper() and (left.islower() or text[index + 1 : index + 2].islower()):
        return True
    return name and left.isdigit() != right.isdigit()


def _inside_number(text: str, start: int, end: int) -> bool:
    """`845.20` is not in `1,845.20`, nor `48210` in `48210.55`."""
    spelled, before = text[start:end], text[max(0, start - 24) : start]
    if _NUMBER_BEFORE.search(before) or _NUMBER_AFTER.match(text, end):
        return True
    if re.match(r"\d{3}(?!\d)", spelled) and _GROUP_BEFORE.search(before):
        return True
    return bool(re.fullmatch(r"\d{1,3}(?:[,'’]\d{3})*", spelled) and _GROUP_AFTER.match(text, end))


def _gaps_fit(entity: Entity, key: str, spelled: str) -> bool:
    """The shorter a key, the less it may be pulled apart: `C742` is not in `c = 7, 4, 2`."""
    spelled = _INVISIBLE.sub("", spelled)
    gaps = _GAP.findall(spelled)
    if not gaps:
        return entity.type != "ip_address"
    if "\0" in spelled or any(len(" ".join(gap.split())) > 12 or len(gap) > 120 for gap in gaps):
        return False
    if len(key) >= _LONG_KEY and not key.isdigit():
        return True
    if len(key) > 5:
        gaps = [_SPACE.sub(" ", gap) for gap in gaps]
    gaps = [gap for gap in gaps if gap not in entity.value]
    if (
        key.isdigit()
        and entity.type != "ip_address"
        and len(key) >= (7 if entity.type in _DIGIT_CODES else _LONG_KEY)
    ):
        return all(map(_DIGIT_JOINT.fullmatch, gaps)) or bool(re.fullmatch(r"\d{1,3}(?:,\d{3})+", spelled))
    own = words(entity.value)
    if entity.type == "person" and not is_unspaced(key):
        whole_words = all(len(part) == 1 or part in own for part in words(spelled))
        return whole_words and all(len(gap.strip()) <= 4 for gap in gaps)
    if not all(_JOINT.fullmatch(gap) or (gap == ", " and entity.type == "person") for gap in gaps):
        return False
    cuts = accumulate(len(fold(part)) for part in _GAP.split(spelled))
    return bool(is_unspaced(key)) or set(accumulate(map(len, own))).issuperset(cuts)


def _is_everyday(value: str, spelled: str) -> bool:
    """`mark` and `data analysis` are only words, though `Mark` and `Data Analysis` may be names."""
    parts = words(value)
    if len(parts) > 2 or not value.isascii() or not all(map(lexicon.is_common, parts)):
        return False
    return len(parts) == 1 or not (
        all(map(lexicon.is_proper, parts)) or spelled[0].isupper() or "_" in spelled
    )


def _whole(entity: Entity, key: str, spelled: str) -> Kind | None:
    value = entity.value
    if entity.type in SUMS and amounts.number_in(value):
        return None
    # A table writes `Asthma` and a sentence `asthma`, but `LaTeX` is no allergy.
    ailment = entity.type == "health" and spelled[1:].islower() and words(spelled) == words(value)
    if key.isalpha() and not ailment and _is_everyday(value, spelled):
        return None
    if len(key) < 5 and key.isascii() and not key.isalpha() and _GAP.sub("", value) != spelled:
        # `d07` and `E 10` are as likely a variable or a formula.
        return None if len(key) < 4 or " " in spelled else "normalised"
    joined = " " in value and not key.isdigit() and not is_unspaced(key) and len(spelled.split()) == 1
    return "identifier" if joined or ("_" in spelled and "_" not in value) else "normalised"


def _abbreviated(form: Form, key: str, spelled: str) -> bool:
    """Whether `spelled` is an initial and a surname, rather than `a park`, `skim` or `Baker's`."""
    parts = _GAP.split(spelled)
    surname = key[1:] if form == "initial" else key[:-1]
    if len(parts) == 1:
        return (
            len(key) >= 5
            and not (lexicon.is_common(key) or lexicon.is_proper(key))
            and (form == "initial" or not (lexicon.is_common(surname) or spelled.endswith("s")))
        )
    initial, rest = (parts[0], parts[-1]) if form == "initial" else (parts[-1], parts[0])
    if len(initial) > 2 or re.search(r"['’]s$|[^\w\s.,'’\-\u0300-\u036f]", spelled):
        return False
    if initial.isupper() and rest[:1].isupper():
        return initial not in "AI" or "." in spelled or "," in spelled or not lexicon.is_common(surname)
    return not lexicon.is_common(surname) and (initial not in "ai" or " " not in spelled or "." in spelled)


def _amount(entity: Entity, text: str, start: int, end: int) -> Hit | None:
    spelled = text[start:end]
    meant = amounts.readings(amounts.number_in(entity.value) or "")
    if meant.isdisjoint(amounts.readings(re.sub(r"_(?=\d\d$)", ".", spelled))):
        return None
    if entity.type != "pay" and not amounts.is_telling(spelled, text[max(0, start - 4) : end + 4]):
        return None
    return Hit(entity, "normalised", start, end)


def _names_a_thing(text: str, start: int, end: int) -> bool:
    """Whether a word is in a path or joined to plain words: `okafor-billing`, but not `ben_okafor`."""
    joined = _JOINED_BEFORE.search(text, max(0, start - 30), start), _JOINED_AFTER.match(text, end)
    return any(joined) and all(
        len(word[1]) > 1 and lexicon.is_common(word[1]) and not lexicon.is_proper(word[1])
        for word in joined
        if word and word[1]
    )


def _is_lone_name(text: str, start: int, end: int) -> bool:
    """Whether a rare name stands by itself. Beside another name or an initial it is somebody else's."""
    spelled = text[start:end]
    if len(spelled) < 5 or not lexicon.is_rare(spelled) or text[start - 1 : start].isalpha():
        return False
    if lexicon.NAMED_THING.match(text, end):
        return False
    if not spelled.istitle():
        return spelled.isalpha() and _names_a_thing(text, start, end)
    beside = _NAME_BEFORE.search(text, max(0, start - 30), start), _NAME_AFTER.match(text, end)
    return not any(
        word[1][0].isupper()
        and (len(word[1]) == 1 or lexicon.is_proper(word[1]) or not lexicon.is_common(word[1]))
        for word in beside
        if word
    )


def may_be_surname(text: str, start: int, end: int) -> bool:
    """False only where `_surname` would be, whoever bears the name. It is asked once for all of them."""
    given = _GIVEN_BEFORE.search(text, max(0, start - 60), start)
    if given and (not given["middle"] or (given["middle"][0].isupper() and text[start].isupper())):
        return True
    return bool(_AFTER_HONORIFIC.search(text, max(0, start - 8), start) or _is_lone_name(text, start, end))


def is_whole_word(text: str, start: int, end: int) -> bool:
    return _is_edge(text, start, name=True) and _is_edge(text, end, name=True)


def _surname(entity: Entity, text: str, start: int, end: int) -> Hit | None:
    """A surname counts after a title, after its given name and a middle name or a label, or if it is rare."""
    given = _GIVEN_BEFORE.search(text, max(0, start - 60), start)
    if given and fold(given[1]) in words(entity.value) and fold(given[1]) != fold(text[start:end]):
        if not given["middle"]:
            return Hit(entity, "partial", start, end)
        if given["middle"][0].isupper() and given[1][0].isupper() and text[start].isupper():
            return Hit(entity, "partial", given.start(), end)
    fits = _AFTER_HONORIFIC.search(text, max(0, start - 8), start) or _is_lone_name(text, start, end)
    return Hit(entity, "partial", start, end) if fits else None


def _is_given_name(text: str, start: int, end: int) -> bool:
    """Whether this is `Maria L.` or `maria_l`, rather than `Maria L. Okafor`, `mark a` or `Grant A`."""
    if not (found := _GIVEN.fullmatch(text, start, end)) or len(given := found[1]) < 3:
        return False
    joint, initial, dotted = found[2], found[3], text.startswith(".", end)
    is_word = lexicon.is_common(given) and (len(given) < 5 or not lexicon.is_proper(given))
    if joint in ("_", ".", "-"):
        return not is_word and not text[end : end + 1].isalpha()
    if _WORD_GOES_ON.match(text, end) or (not joint and not (given.istitle() and initial.isupper())):
        return False
    surname = _FULL_SURNAME.match(text, end)
    if surname and surname[1][0].isupper() and not lexicon.is_common(surname[1]):
        return False
    if given[0].isupper() and initial.isupper():
        return dotted or not (is_word or initial in "AI")
    return dotted and not is_word


def _part_of_code(entity: Entity, form: Form, text: str, start: int, end: int) -> Hit | None:
    for first, last in reversed(list(codes.widened(code_of(entity), form, text, start, end))):
        opens: int | None = first if _is_edge(text, first, name=False) else None
        if entity.type == "phone" and form == "head":
            opens = _dialled_from(text, first)
        if opens is None or not _is_edge(text, last, name=False):
            continue
        spelled = text[first:last]
        if fold(spelled).isdigit() and _inside_number(text, opens, last):
            return None
        fits = codes.is_spelled_as_code(entity.value, spelled) and not codes.goes_on(text, opens, last)
        return Hit(entity, "partial", opens, last) if fits else None
    return None


def _opens_sentence(entity: Entity, text: str, start: int) -> bool:
    """`Will` and `Mark` are only words there."""
    return (
        entity.type in ("person", "name")
        and entity.value.istitle()
        and lexicon.is_common(entity.value)
        and bool(_SENTENCE_START.search(text[max(0, start - 8) : start]))
        and (following := _NAME_AFTER.match(text, start + len(entity.value))) is not None
        and (following[1].islower() or not (lexicon.is_proper(following[1]) or lexicon.is_rare(following[1])))
    )


def _dialled_from(text: str, start: int) -> int | None:
    """Where a telephone number begins if its national part begins at `start`."""
    prefix = _PHONE_PREFIX.search(text, max(0, start - 12), start)
    if prefix and _DIALLED.fullmatch(prefix[0]):
        return prefix.start()
    return start if _is_edge(text, start, name=True) else None


def _stands_alone(entity: Entity, key: str, form: Form, text: str, start: int, end: int) -> bool:
    # A bare number may touch a word, as in `USD48210.55` or `tel2125550147`, unless it is short.
    numeric = key.isdigit()
    if not numeric and form == "whole" and len(key) >= _GLUED_KEY and sum(map(str.isdigit, key)) >= 6:
        return not (text[start - 1 : start].isdigit() and key[0].isdigit()) and not (
            text[end : end + 1].isdigit() and key[-1].isdigit()
        )
    name = entity.type in NAMES or (numeric and (len(key) >= _LONG_KEY or not text[start:end].isdigit()))
    if not _is_edge(text, end, name) or not (form == "phone" or _is_edge(text, start, name)):
        return False
    return not (numeric and form != "phone" and _inside_number(text, start, end))


def judge(entity: Entity, key: str, form: Form, text: str, start: int, end: int) -> Hit | None:
    """The hit, if `text[start:end]`, which folds to `key`, is an occurrence of the entity."""
    value, spelled = entity.value, text[start:end]
    if form == "opening":
        rest = _ALPHANUMERIC.match(text, end)
        return Hit(entity, "partial", start, rest.end() if rest else end) if spelled in value else None
    if form in ("head", "tail"):
        return _part_of_code(entity, form, text, start, end)
    if form == "amount" and (zeros := _PADDING.match(text, end)) and _DECIMALS.search(spelled):
        end = zeros.end()  # As `%f` and a data frame print it.
    if not _stands_alone(entity, key, form, text, start, end):
        return None
    if form == "whole":
        first = start - next(n for n, char in enumerate(value) if fold(char))
        if first >= 0 and text.startswith(value, first):
            return (
                None
                if _opens_sentence(entity, text, first)
                else Hit(entity, "exact", first, first + len(value))
            )
    if form == "amount":
        return _amount(entity, text, start, end)
    if not _gaps_fit(entity, key, spelled):
        return None
    if form == "whole":
        kind = _whole(entity, key, spelled)
        return Hit(entity, kind, start, end) if kind else None
    if form == "phone":
        dialled = _dialled_from(text, start)
        return None if dialled is None else Hit(entity, "normalised", dialled, end)
    if form == "surname":
        return _surname(entity, text, start, end)
    if form == "word":
        fits = _is_lone_name(text, start, end)
    elif form == "given":
        fits = _is_given_name(text, start, end)
    elif form in ("initial", "initial_last"):
        fits = _abbreviated(form, key, spelled) and (form == "initial" or not text[end : end + 1].isalpha())
    elif entity.type == "email" and " " in spelled and lexicon.is_ordinary(spelled):
        fits = any(map(lexicon.is_proper, words(spelled)))  # `Update User` does not give away `updateuser@`.
    else:
        fits = not _is_everyday(spelled, spelled)
    return Hit(entity, "partial", start, end) if fits else None
