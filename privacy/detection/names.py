"""People and organisations in running text, told from other capitalised words without a trained model."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import TypeAlias

import regex

from privacy import lexicon
from privacy.detection import foreign, labels
from privacy.folding import UNSPACED, fold, words
from privacy.lexicon import PARTICLES, vocabulary
from privacy.matching.forms import HONORIFIC

Match: TypeAlias = "regex.Match[str]"
Spans = Iterator[tuple[int, int]]

KOREAN_FAMILIES = "김이박최정강조윤장임한오서신권황안송류홍"
BUSINESS_WORDS = vocabulary("""
    Group Holdings Partners Associates Industries Enterprises Logistics Systems Solutions Services
    Technologies Technology Consulting Capital Ventures Bank Insurance Hospital Clinic University Institute
    Foundation Labs Laboratories Pharma Pharmaceuticals Commerce Trading Supplies Supply Manufacturing Motors
    Airlines Foods Energy Media Software Analytics Freight Shipping Transport Healthcare Health Medical
    Financial Investments Properties Construction Engineering Electronics Company Agency International Global
    Sons Brothers Networks Robotics Biosciences Biotech Therapeutics Dental Pharmacy Realty Textiles Mining
    Metals Chemicals Plastics Packaging Wholesale Retail Distribution Imports Exports Farms Bakery Brewing
    Studios Publishing Telecom Aerospace Automotive Hotels Advisors Securities Trust College Academy
""")
_NOT_NAMES = vocabulary("""
    north south east west best the a an in on of to no so do be he we us as at by or if it is new old key page
    price field major low long white black green red brown gray grey day good start central national federal
    general western eastern northern southern
""")
_LEAD_IN = vocabulary(
    "the a an dear hi hello from to for by at in on of and with per attn invoice call ask pay"
)

WORD = (
    r"(?:(?:Mc|Mac|De|Di|La|Le|[ODLdl]['’])?\p{Lu}[\p{Ll}\p{M}]+(?:-\p{Lu}?[\p{Ll}\p{M}]+)*"
    r"|(?:[OD]['’])?\p{Lu}[\p{Lu}\p{M}]+(?:-\p{Lu}{2,})*)"
)
END = rf"(?![^\W_{UNSPACED}])"
START = rf"(?=\p{{Lu}})(?<![^\W_{UNSPACED}])"
_PART = rf"(?:{WORD}{END}|\p{{Lu}}\.|\p{{Lu}}{END})"
RUN = rf"{START}{_PART}(?:[ _\xa0](?:(?:{'|'.join(sorted(PARTICLES))}) ){{0,2}}{_PART}){{1,7}}"
"""Two or more capitalised words or initials."""

_TOKEN = regex.compile(r"[^ _\xa0]+")
_HONORIFIC = re.compile(HONORIFIC)
_FIRM_BEFORE = regex.compile(
    rf"(?r)(?<![\w-])(?:\p{{Lu}}[\p{{L}}\p{{M}}\d'’-]*"
    rf"(?: | & | (?:{'|'.join(sorted(PARTICLES))}) )){{0,4}}\p{{Lu}}[\p{{L}}\p{{M}}\d'’-]*,?"
)
_MAILBOX = re.compile(r"(?<!\w)\w+[._]\w+(?=@)")
_PERSONAL_BEFORE = re.compile(
    r"(?:\b(?:[Cc]all|[Aa]sk|[Cc]ontact|Dear|Re:|(?:signed|approved|held|presented|paid) by|name of)"
    r"|\d:\d\d\]?) \Z"
)
_PERSONAL_AFTER = re.compile(
    r",? \(?(?:born|DOB|said|says|wrote|(?:on |at )?[+0]\d[\d -]{7})| <[\w.]+@"
    r"|[|;,\t](?:19\d\d|200\d)-"
)
_SIGN_OFF = re.compile(r"(?i:regards|sincerely|faithfully),?\s+\Z")


@lru_cache(maxsize=65536)
def _is_namelike(word: str) -> bool:
    parts = re.split(r"[-'’]", word)
    return any(len(part) > 1 and (lexicon.is_proper(part) or not lexicon.is_common(part)) for part in parts)


def _is_person(parts: list[str]) -> bool:
    full = [part for part in parts if len(part.rstrip(".")) > 1 and part not in PARTICLES]
    if not full or len(full) > 5 or (len(full) == 1 and not parts[0].endswith(".")):
        return False
    if any(part.isupper() for part in full):
        # Capitals are usually abbreviations and constants.
        shouted = [part for part in full if part.isupper()]
        return all(len(part) > 3 or lexicon.is_proper(part) for part in shouted) and any(
            len(part) > 4 and not lexicon.is_common(part) for part in full
        )
    if any(not lexicon.is_common(part) and len(part) > 2 for part in full):
        return True
    return len(full) > 1 and not any(part.lower() in _NOT_NAMES for part in full[:-1])


def _is_nobodys_name(word: str) -> bool:
    return lexicon.is_namesake(word) or (lexicon.is_common(word) and not lexicon.is_proper(word))


def is_public(text: str, start: int, end: int) -> bool:
    """Whether a name is a well-known method's or program's, or is followed by a word such as `algorithm`."""
    parts = words(text[start:end])
    if parts and lexicon.is_namesake(parts[0]) and all(map(_is_nobodys_name, parts[1:])):
        return True
    if len(parts) == 2 and lexicon.is_software(parts[0]) and not lexicon.is_proper(parts[1]):
        return True  # No list could hold every product of a maker.
    return bool(lexicon.NAMED_THING.match(text, end)) and not (parts[1:] and lexicon.is_proper(parts[0]))


def _stands_for_somebody(text: str, start: int, end: int) -> bool:
    return not is_public(text, start, end) and not lexicon.is_place(text[start:end])


def _people(text: str, tokens: list[Match], language: str | None) -> Spans:
    """The stretches of a capitalised run that consist of names and initials."""
    stretch: list[Match] = []
    for token in (*tokens, None):
        word = token[0] if token else ""
        initial = len(word.rstrip(".")) == 1
        if (
            token
            and (initial or word in PARTICLES or _is_namelike(word))
            and not _HONORIFIC.fullmatch(word)
            and not (language and word not in PARTICLES and foreign.is_word(language, text, *token.span()))
        ):
            stretch.append(token)
            continue
        while stretch and (stretch[0][0] in PARTICLES or stretch[0][0].lower() in _LEAD_IN | {"i"}):
            stretch.pop(0)
        while stretch and (stretch[-1][0] in PARTICLES or len(stretch[-1][0].rstrip(".")) == 1):
            stretch.pop()
        if len(stretch) > 1 and _is_person([part[0] for part in stretch]):
            yield stretch[0].start(), stretch[-1].end()
        stretch = []


def _without_lead_in(text: str, start: int, end: int) -> int:
    """Where a firm's name begins, past a word that is capitalised only because it opens the sentence."""
    while True:
        word, space, _ = text[start:end].partition(" ")
        if not space or not (word.lower() in _LEAD_IN or (word.isalpha() and _is_caption(word))):
            return start
        start += len(word) + 1


def _is_caption(word: str) -> bool:
    return labels.type_of(word) in ("organisation", "party", "identifier") and not lexicon.is_proper(word)


def firm(form: Match) -> Spans:
    """The name before a legal form."""
    text = form.string
    if name := _FIRM_BEFORE.match(text, max(0, form.start() - 120), form.start()):
        start = _without_lead_in(text, *name.span())
        core = text[start : name.end()]
        ambiguous = len(form[0]) <= 3 or form[0] == " Limited"
        if core.lower() not in _LEAD_IN and not (ambiguous and (core.isupper() or not _is_namelike(core))):
            yield start, form.end()


def _tokens(run: Match) -> list[Match]:
    constant = "_" in run[0] and run[0].isupper()
    return [] if constant else list(_TOKEN.finditer(run.string, *run.span()))


def business(run: Match) -> Spans:
    text = run.string
    if last := next((token for token in _tokens(run)[:0:-1] if token[0] in BUSINESS_WORDS), None):
        before = [word for word in words(text[run.start() : last.start()]) if word not in _NOT_NAMES]
        if any(_is_namelike(word) and not lexicon.is_place(word) for word in before):
            start = _without_lead_in(text, run.start(), last.end())
            if not is_public(text, start, last.end()) and not lexicon.is_place(text[start : run.end()]):
                yield start, last.end()


def people(run: Match) -> Spans:
    text, tokens = run.string, _tokens(run)
    is_firm = any(token[0] in BUSINESS_WORDS for token in tokens) and any(business(run))
    if not is_firm and (spans := list(_people(text, tokens, None))):
        if language := foreign.language_at(text, run.start()):
            spans = list(_people(text, tokens, language))
        if not lexicon.is_place(run[0]):
            yield from (span for span in spans if _stands_for_somebody(text, *span))


def half_ordinary(pair: Match) -> Spans:
    """`Tilde Forsman` is written like `Pearson Correlation`, so only its surroundings make it a name."""
    text, (start, end) = pair.string, pair.span()
    if pair[1].lower() in _LEAD_IN or not pair[0].istitle():
        return
    before = text[max(0, start - 16) : start]
    cued = _PERSONAL_BEFORE.search(before) or _PERSONAL_AFTER.match(text, end) or not pair[0].isascii()
    fits = (
        (cued and any(map(_is_namelike, pair.groups())))
        or (_SIGN_OFF.search(before) and not labels.type_of(pair[2]) and pair[2] != "Team")
        or fold(pair[0]) in _mailboxes(text)
    )
    if fits and not labels.type_of(pair[1]) and _stands_for_somebody(text, start, end):
        language = foreign.language_at(text, start)
        if not language or not any(foreign.is_word(language, text, *pair.span(n)) for n in (1, 2)):
            yield start, end


@lru_cache(maxsize=1)
def _mailboxes(text: str) -> set[str]:
    return {fold(local) for local in _MAILBOX.findall(text)} if "@" in text else set()


def is_lone_name(word: str) -> bool:
    return _is_namelike(word) and word.lower() not in _NOT_NAMES


def is_employer(name: str) -> bool:
    return lexicon.TECHNICAL.isdisjoint(words(name)) and not is_public(name, 0, len(name))


def introduced(match: Match) -> Spans:
    if name := " ".join(takewhile(is_lone_name, match[1].split())):
        yield match.start(1), match.start(1) + len(name)


def two_words(match: Match) -> Spans:
    """From the first group to the second, if both are names."""
    pair, span = [match[1], match[2]], (match.start(1), match.end(2))
    if all(map(_is_namelike, pair)) and _is_person(pair) and not all(map(lexicon.is_place, pair)):
        yield from [span] * (not is_public(match.string, *span))


def find(text: str, timeout: float) -> Iterator[tuple[str, int, int, float]]:
    """The type, span and score of each name."""
    # The engine's rules import this module.
    from privacy.detection.engine import NameRecogniser

    return (span[:4] for span in NameRecogniser(("person", "organisation"), timeout).spans(text))
