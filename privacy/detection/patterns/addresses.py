"""Postal addresses."""

import re

from privacy import lexicon
from privacy.detection.patterns.rule import B, E, Rule, digits

_NAME = r"\p{Lu}[\p{L}\p{M}'’-]*+\.?"
_SURE_STREET = (
    r"(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Parkway|Highway|Terrace|Crescent)"
)
_STREET = (
    rf"(?:{_SURE_STREET}|Dr|Court|Ct|Way|Place|Pl|Square|Close|Circle|Plaza|Trail|Row|Gardens|Grove|Mews"
    rf"|Walk|Loop|Alley|Str)"
)
_STREET_FIRST = (
    r"(?:[Rr]ue|[Aa]venue|[Bb]oulevard|[Cc]hemin|[Ii]mpasse|[Aa]llée|[Qq]uai|Via|Viale|Piazza|Corso"
    r"|Strada|Calle|Avenida|Avda\.|Av\.|Paseo|Rua|Travessa|Praça|ul\.|ул\.|улица)"
)
_STREET_ENDING = (
    r"(?:[Ss]tra(?:ß|ss)e|[Ss]tr\.|[Ww]eg|[Gg]asse|[Pp]latz|[Aa]llee|damm|straat|laan|gracht|plein"
    r"|gatan|vägen|veien|vegen|gata|vej|gade|katu|tie|stræti| utca| út| u\.)"
)
_UNIT = r"(?:,?\s{1,3}(?:Apt\.?|Apartment|Suite|Unit|Flat|Floor|#) ?\d\w{0,4})?"
_POSTCODE = (
    r"(?:\d{5}(?:-\d{3,4})?|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d|\d{4}"
    r"(?: ?[A-Z]{2}\b)?|\d{3} \d\d|\d\d-\d{3})"
)
_TOWN = rf"{_NAME}(?: {_NAME}){{0,2}}"
_NEXT = r"(?:,? |,? ?\n[, ]{0,3})"
# Several places are taken only when a postcode closes them, since a name may follow an address just as well.
_REST = (
    rf"{_UNIT}(?:(?:{_NEXT}{_TOWN}){{1,3}}{_NEXT}{_POSTCODE}{E}(?![.,-]\d)|{_NEXT}{_POSTCODE} {_TOWN}"
    rf"|, {_TOWN}(?![\w:])(?:, {_NAME}(?![\w:]| \p{{Lu}}))?)?(?<!\w{{4}}\.)"
)
_BUILDING = r"(?:\b\d{2,5} )?"
_HOUSE = r"\d{1,5}[A-Za-z]?(?:[/-]\d{1,4})?"
_BOX = r"(?:P\.? ?O\.? Box|Postfach|(?:PSC|Unit) \d+,? Box) \d"


def _is_street(value: str) -> bool:
    return not lexicon.is_ordinary(value) or bool(re.search(rf"\d.* {_SURE_STREET}\b", value))


RULES = (
    Rule(
        id="street-english",
        description="A house number, a name and a word such as `Street`, with any town and postcode.",
        type="address",
        pattern=rf"(?=\d){B}{_BUILDING}{_HOUSE},? (?:(?:{_NAME}|\d+(?:st|nd|rd|th)) ){{1,4}}{_STREET}\b\.?"
        rf"(?: [NSEW]{{1,2}}\b)?{_REST}",
        score=0.76,
        check=_is_street,
        needs=rf" {_STREET}\b",
        finds=("at ⟦41 Mill Lane, Leeds LS1 4AB⟧",),
        ignores=("3 Header Row",),
    ),
    Rule(
        id="street-before-suite",
        description="A house number and any name, if a suite or an American town follows.",
        type="address",
        pattern=rf"(?=\d){B}{_HOUSE} {_NAME}(?: {_NAME}){{0,2}}(?: {_HOUSE})?"
        rf"(?=,?\s{{1,2}}(?:Apt|Suite)\.? \d|, {_TOWN}, [A-Z]{{2}} \d{{5}}){_REST}",
        score=0.76,
        needs=r"(?:Apt|Suite)\.? \d|, [A-Z]{2} \d{5}",
        finds=("⟦900 Broadway Suite 12⟧", "⟦18 Elm Hollow, Dayton, OH 45402⟧"),
        ignores=("900 Open Tickets",),
    ),
    Rule(
        id="street-word-first",
        description="A street that begins with a word such as `rue` or `Calle`.",
        type="address",
        pattern=rf"{B}(?:{_HOUSE},? ){{0,2}}{_STREET_FIRST} (?:(?:de|du|des|la|del|della|di|da|do|dos) "
        rf"|[ld]['’]){{0,2}}{_TOWN}(?:,? (?!\d{{5}} \p{{Lu}}){_HOUSE}{E})?{_REST}",
        score=0.76,
        check=lambda value: digits(1, 20)(value) and _is_street(value),
        needs=rf"{_STREET_FIRST} (?:\p{{Lu}}|d[aeiou'’]|l[a'’])",
        finds=("⟦12 rue de Vaugirard, 75006 Paris⟧",),
        ignores=("Via Email 2",),
    ),
    Rule(
        id="street-compound",
        description="A street that ends in a word such as `straße` or `gatan`, and then its number.",
        type="address",
        pattern=rf"(?=[\d\p{{Lu}}]){B}{_BUILDING}"
        rf"(?:{_NAME} ?|\p{{Lu}}[\p{{L}}-]{{2,30}}?){_STREET_ENDING} {_HOUSE}{E}{_REST}",
        score=0.76,
        check=_is_street,
        needs=_STREET_ENDING + r" \d",
        finds=("ship to ⟦Königstraße 12, 70173 Stuttgart⟧.",),
        ignores=("Brigade 12",),
    ),
    Rule(
        id="post-box",
        description="A post office box.",
        type="address",
        pattern=rf"{_BUILDING}\b{_BOX}+(?:\s[ADF]PO A[AEP] \d{{5}})?{_REST}",
        score=0.76,
        needs=_BOX,
        finds=("⟦P.O. Box 4471⟧",),
        ignores=("Box 4",),
    ),
    Rule(
        id="street-east-asian",
        description="A Korean, Japanese or Chinese address, from the city to the house number.",
        type="address",
        pattern=r"(?:[가-힣]{1,8}(?:시|도|구|군) ){1,3}[가-힣\d]{1,12}(?:로|길) ?\d+(?:-\d+)?"
        r"|\p{Han}{2,3}[都道府県省市][\p{Han}\p{Katakana}]{2,16}\d+(?:丁目|号|番地?|-\d+)(?:[\d-]|[番号室])*",
        score=0.76,
        needs="[로길都道府県省市]",
        finds=("⟦서울시 강남구 테헤란로 152⟧", "⟦東京都港区芝公園4-2-8⟧"),
        ignores=("東京都の天気",),
    ),
)
