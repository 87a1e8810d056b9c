"""People and organisations in running text, told from other capitalised words without a trained model."""

import re
from collections.abc import Iterator
from itertools import takewhile

import regex

from privacy import lexicon
from privacy.detection import labels
from privacy.folding import UNSPACED, fold, words
from privacy.lexicon import PARTICLES, vocabulary
from privacy.matching.forms import HONORIFIC, LEGAL_FORM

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
    north south east west best the a an in on of to no so do be he we us as at by or if it is new old key
    page price field major low long white black green red brown gray grey day good start
""")
_LEAD_IN = vocabulary(
    "the a an dear hi hello from to for by at in on of and with per attn invoice call ask pay"
)

_WORD = (
    r"(?:(?:Mc|Mac|De|Di|La|Le|[ODLdl]['’])?\p{Lu}[\p{Ll}\p{M}]+(?:-\p{Lu}?[\p{Ll}\p{M}]+)*"
    r"|(?:[OD]['’])?\p{Lu}[\p{Lu}\p{M}]+(?:-\p{Lu}{2,})*)"
)
_END = rf"(?![^\W_{UNSPACED}])"
_START = rf"(?=\p{{Lu}})(?<![^\W_{UNSPACED}])"
_PART = rf"(?:{_WORD}{_END}|\p{{Lu}}\.|\p{{Lu}}{_END})"
_RUN = regex.compile(
    rf"{_START}{_PART}(?:[ _\xa0](?:(?:{'|'.join(sorted(PARTICLES))}) ){{0,2}}{_PART}){{1,7}}"
)
_TOKEN = regex.compile(r"[^ _\xa0]+")
_LEGAL = regex.compile(rf" (?:{LEGAL_FORM}|(?:&|and) (?:Sons|Co\.?|Partners|Associates))(?![\w-])")
_FIRM_BEFORE = regex.compile(
    rf"(?r)(?<![\w-])(?:\p{{Lu}}[\p{{L}}\p{{M}}\d'’-]*"
    rf"(?: | & | (?:{'|'.join(sorted(PARTICLES))}) )){{0,4}}\p{{Lu}}[\p{{L}}\p{{M}}\d'’-]*,?"
)
_CUED = regex.compile(
    rf"\b(?:{HONORIFIC}\.?|Dear|Hi|Hello|[Nn]ame is|named(?: him| her)?|calls? me|I am|I'm"
    rf"|[Ss]igned by|said|says|[Tt]hanks,?"
    rf"|[Rr]egards,\s?|[Ss]incerely,\s?)\s(?!{HONORIFIC}\b)({_WORD}){_END}(?! \p{{Lu}})"
)
_INTRODUCED = regex.compile(
    r"\b(?:(?:[Mm]y|[Hh]is|[Hh]er) (?:\w+ )?name is|calls me) (\p{Ll}+(?: \p{Ll}+){0,2})"
)
_EMPLOYER = regex.compile(
    rf"\b(?:work(?:s|ed|ing)? (?:for|at)|employed (?:by|at)) ({_WORD}(?: {_WORD}){{0,3}}){_END}"
)
_PAIR = regex.compile(rf"{_START}(?<!\p{{Lu}}\w* )({_WORD}) ({_WORD}){_END}(?! \p{{Lu}})")
_PERSONAL_BEFORE = re.compile(
    r"(?:\b(?:[Cc]all|[Aa]sk|[Cc]ontact|Dear|Re:|(?:signed|approved|held|presented|paid) by|name of)"
    r"|\d:\d\d\]?) \Z"
)
_PERSONAL_AFTER = re.compile(
    r",? \(?(?:born|DOB|said|says|wrote|(?:on |at )?[+0]\d[\d -]{7})| <[\w.]+@"
    r"|[|;,\t](?:19\d\d|200\d)-"
)
_SIGN_OFF = re.compile(r"(?i:regards|sincerely|faithfully),?\s+\Z")
_WRAPPED = regex.compile(rf"(?<=[\p{{Ll}},] )({_WORD}) ?\n({_WORD})(?=[,.]| \p{{Ll}})")
_INVERTED = regex.compile(rf"\"({_WORD}), ({_WORD})(?: \p{{Lu}}\.?)?\"")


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


def _people(tokens: list["regex.Match[str]"]) -> Iterator[tuple[int, int]]:
    """The stretches of a capitalised run that consist of names and initials."""
    stretch: list[regex.Match[str]] = []
    for token in (*tokens, None):
        word = token[0] if token else ""
        initial = len(word.rstrip(".")) == 1
        if (
            token
            and (initial or word in PARTICLES or _is_namelike(word))
            and not re.fullmatch(rf"{HONORIFIC}", word)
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


def _firms(text: str, timeout: float) -> Iterator[tuple[int, int]]:
    for form in _LEGAL.finditer(text, timeout=timeout):
        if name := _FIRM_BEFORE.match(text, max(0, form.start() - 120), form.start(), timeout=timeout):
            start = _without_lead_in(text, *name.span())
            core = text[start : name.end()]
            ambiguous = len(form[0]) <= 3 or form[0] == " Limited"
            if core.lower() not in _LEAD_IN and not (
                ambiguous and (core.isupper() or not _is_namelike(core))
            ):
                yield start, form.end()


def _half_ordinary(text: str, timeout: float) -> Iterator[tuple[int, int]]:
    """`Tilde Forsman` is written like `Pearson Correlation`, so only its surroundings make it a name."""
    mailboxes = (
        {fold(local) for local in re.findall(r"(?<!\w)\w+[._]\w+(?=@)", text)} if "@" in text else set()
    )
    for pair in _PAIR.finditer(text, timeout=timeout):
        start, end = pair.span()
        if pair[1].lower() in _LEAD_IN or not pair[0].istitle() or labels.type_of(pair[1]):
            continue
        before = text[max(0, start - 16) : start]
        cued = _PERSONAL_BEFORE.search(before) or _PERSONAL_AFTER.match(text, end) or not pair[0].isascii()
        if fold(pair[0]) in mailboxes or (
            (cued and any(map(_is_namelike, pair.groups())))
            or (_SIGN_OFF.search(before) and not labels.type_of(pair[2]) and pair[2] != "Team")
        ):
            yield start, end


def find(text: str, timeout: float) -> Iterator[tuple[str, int, int, float]]:
    """The type, span and score of each name."""
    yield from (("organisation", *span, 0.75) for span in _firms(text, timeout))
    for run in _RUN.finditer(text, timeout=timeout):
        tokens = list(_TOKEN.finditer(text, *run.span()))
        if "_" in run[0] and run[0].isupper():
            continue
        last = max((n for n, token in enumerate(tokens) if token[0] in BUSINESS_WORDS), default=0)
        before = words(text[run.start() : tokens[last].start()])
        if any(lexicon.is_proper(word) or not lexicon.is_common(word) for word in before):
            yield (
                "organisation",
                _without_lead_in(text, run.start(), tokens[last].end()),
                tokens[last].end(),
                0.6,
            )
        else:
            yield from (("person", *span, 0.55) for span in _people(tokens))
    yield from (("person", *span, 0.5) for span in _half_ordinary(text, timeout))
    for match in _CUED.finditer(text, timeout=timeout):
        if _is_namelike(match[1]) and match[1].lower() not in _NOT_NAMES:
            yield "person", match.start(1), match.end(1), 0.45
    for match in _INTRODUCED.finditer(text, timeout=timeout):
        if name := " ".join(
            takewhile(lambda word: _is_namelike(word) and word not in _NOT_NAMES, match[1].split())
        ):
            yield "person", match.start(1), match.start(1) + len(name), 0.45
    for match in _EMPLOYER.finditer(text, timeout=timeout):
        if lexicon.TECHNICAL.isdisjoint(words(match[1])):
            yield "organisation", match.start(1), match.end(1), 0.46
    for pattern, score in ((_INVERTED, 0.55), (_WRAPPED, 0.47)):
        for match in pattern.finditer(text, timeout=timeout):
            if _is_namelike(match[1]) and _is_namelike(match[2]) and _is_person([match[1], match[2]]):
                yield "person", match.start(1), match.end(2), score
