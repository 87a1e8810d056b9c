"""The values that are recognised by their own form, or by the words just before them."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from privacy import amounts, dates, lexicon
from privacy.detection import shapes
from privacy.folding import UNSPACED


@dataclass(frozen=True)
class Rule:
    """A pattern whose group `value`, or else whole match, is an entity if `check` agrees.

    The higher score wins where two overlap. The pattern is tried only if the quick search `needs` succeeds.
    """

    type: str
    pattern: str
    score: float
    check: Callable[[str], object] = bool
    needs: str = ""


def _digits(low: int, high: int) -> Callable[[str], bool]:
    return lambda value: low <= sum(map(str.isdigit, value)) <= high


def _is_phone(value: str) -> bool:
    return _digits(7, 20)(value) and not dates.readings(value) and not re.fullmatch(r"\+?\d+\.\d+", value)


def _is_amount(value: str) -> bool:
    return shapes.typed("amount", value) is not None


def _is_free_code(value: str) -> bool:
    """Without a label, `B12` is a cell, `E501` a lint rule and `FF0000` a colour."""
    return shapes.is_code(value) and not re.fullmatch(
        r"[A-Z]{1,2}\d{1,3}|[A-Z]\d{4}|(?:[0-9A-F]{2}){3,4}", value
    )


def _is_street(value: str) -> bool:
    return not lexicon.is_ordinary(value) or bool(re.search(rf"\d.* {_SURE_STREET}\b", value))


_LETTER = rf"[^\W_{UNSPACED}]"
# Underscores and scripts without spaces end a token, which `\b` does not know.
B, E = rf"(?<!{_LETTER})", rf"(?!{_LETTER})"
_FIRST_DIGIT = rf"(?=[\d(]){B}(?<!\d[.,/:-])"
_LAST_DIGIT = rf"{E}(?![.,/:-]\d)"
_IS = r"(?: ?(?:number|no\.?|nr\.?|id|#))?(?: is| was| of)?[ :=#：]{0,3}\n?"
_NUMBERED = r"(?P<value>(?:[A-Z]{1,4}[ -]?)?\d[\dA-Z]*+(?:[ ./-]\d[\dA-Z]*+){0,6}(?:[ -][A-Z]\b)?)" + E
_NAME = r"\p{Lu}[\p{L}\p{M}'’-]*+\.?"
_FULL_NAME = r"\p{Lu}[\p{L}\p{M}'’-]{1,30}(?: [\p{L}\p{M}'’-]{2,30}){1,3}"
_SURE_STREET = (
    r"(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Parkway|Highway|Terrace|Crescent)"
)
_STREET = (
    rf"(?:{_SURE_STREET}|Dr|Court|Ct|Way|Place|Pl|Square|Close|Circle|Plaza|Trail|Row|Gardens|Grove|Mews"
    rf"|Walk|Loop|Alley|Str)"
)
_STREET_FIRST = (
    r"(?:[Rr]ue|[Aa]venue|[Bb]oulevard|[Cc]hemin|[Ii]mpasse|[Aa]llée|[Qq]uai|Via|Viale|Piazza|Corso"
    r"|Strada|Calle|Avenida|Avda\.|Av\."
    r"|Paseo|Rua|Travessa|Praça|ul\.|ул\.|улица)"
)
_STREET_ENDING = (
    r"(?:[Ss]tra(?:ß|ss)e|[Ss]tr\.|[Ww]eg|[Gg]asse|[Pp]latz|[Aa]llee|damm|straat|laan|gracht|plein"
    r"|gatan|vägen|veien|vegen|gata"
    r"|vej|gade|katu|tie|stræti| utca| út| u\.)"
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
_DOCUMENT = (
    r"\.(?:csv|tsv|xlsx?|xlsm|ods|docx?|odt|pptx?|pdf|eml|msg|jsonl?|xml|txt|hwpx?|zip|png|jpe?g|sqlite"
    r"|db|parquet)"
)

RULES = (
    Rule(
        "email",
        rf"{B}(?<![.+%-])[^\W{UNSPACED}](?:[^\W{UNSPACED}]|[.+%-]|'(?=\w))"
        rf"{{0,63}}+@(?:(?:{_LETTER}|-)++\.)+\p{{Latin}}{{2,24}}{E}",
        0.9,
        lambda value: not value.startswith(("git@", "noreply@", "no-reply@")),
        "@",
    ),
    Rule(
        "credential",
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----\s+(?P<value>[A-Za-z0-9+/=\s]{40,8000}[A-Za-z0-9=])\s*-----END",
        1,
        needs="-----B",
    ),
    Rule(
        "credential",
        r"\b(?:(?:sk|pk|rk)[-_](?=[\w-]*[\dA-Z])[\w-]{16,}|(?:gh[pousr]|github_pat|hf|npm|whsec"
        r"|shpat|tok)_(?=\w*[\dA-Z])\w{16,}"
        r"|(?:glpat|xox[abprs]|pypi)-[\w-]{16,}|A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,}"
        r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})",
        1,
        needs=r"[spr]k[-_]|gh[pousr]_|_pat_|hf_|npm_|whsec|shpat|tok_|glpat|xox|pypi-|A[KS]IA|AIza|eyJ",
    ),
    Rule(
        "credential",
        r"://[^\s/:@]{0,64}:(?P<value>[^\s/@]{4,128})@",
        0.95,
        lambda value: shapes.typed("credential", value),
        "://",
    ),
    Rule(
        "credential",
        r"(?:Bearer|Basic|(?i:password|passcode|api key|token|secret|pin)(?: is| was)|--"
        r"(?:password|token|api-key))"
        r"[ =][\"']?(?P<value>[^\s\"']{4,512}(?<![.,;]))",
        0.92,
        lambda value: shapes.typed("credential", value),
        r"Bearer|Basic| is | was |--[pta]",
    ),
    Rule(
        "government_id",
        rf"{_FIRST_DIGIT}(?:\d{{3}}-\d\d-\d{{4}}|\d\d-\d{{7}}|\d{{6}}-[1-8]\d{{6}}|\d{{6}}(?:\d\d)?-\d{{4}}"
        rf"|\d{{3}}\.\d{{3}}\.\d{{3}}-\d\d|\d\d\.\d{{3}}\.\d{{3}}/\d{{4}}-\d\d|\d{{6}}"
        rf"(?:19|20)\d\d[01]\d[0-3]\d{{4}}[\dX]){_LAST_DIGIT}",
        0.8,
        needs=r"\d[-.\d]{8}",
    ),
    Rule("government_id", r"\b[A-Z]{2} \d\d \d\d \d\d [A-D]\b", 0.8, needs=r" \d\d \d\d "),
    Rule(
        "government_id",
        r"\b(?i:ssn|social security|passport|licen[cs]e|tax|vat|national id|national insurance|ein|nhs)"
        rf"{_IS}{_NUMBERED}",
        0.82,
        lambda value: _digits(6, 20)(value) and not re.search(r"\.\d\d$", value),
        r"\d{3}",
    ),
    Rule(
        "account",
        rf"\b(?i:account|acct|a/c|card|cc|iban|routing|sort code|konto){_IS}{_NUMBERED}",
        0.81,
        _digits(6, 34),
        r"\d{3}",
    ),
    Rule(
        "account",
        r"\b(?i:iban)(?: is)?[ :=]{1,3}(?P<value>[A-Za-z]{2}\d\d[A-Za-z\d]{10,30})\b",
        0.83,
        needs="iban|IBAN",
    ),
    Rule(
        "phone",
        r"\+(?<![\w)\]]\+)[1-9]\d{0,2}[ .-]?(?:\(\d{1,5}\)[ .-]?)?\d{1,12}(?:[ .-]\d{1,8}){0,5}"
        r"(?:x\d{1,5})?(?!\d)",
        0.85,
        lambda value: _is_phone(value) and _digits(9, 20)(value),
        r"\+\d",
    ),
    Rule(
        "phone",
        rf"{_FIRST_DIGIT}(?:(?:001-|1-)?(?:\(\d{{3}}\) ?\d{{3}}[-. ]|\d{{3}}(?P<s>[-. ])\d{{3}}"
        rf"(?P=s))\d{{4}}(?:x\d{{1,5}})?"
        r"|\(0?\d{1,5}\)[ -]?\d{3,5}(?:[ -]?\d{2,4}){1,2}|0\d{1,4}(?P<s>[ ./-])\d{2,4}"
        r"(?:(?P=s)\d{2,4}){1,3}|0\d{1,4} ?[/-] ?\d{2,4}(?: \d{2,4}){1,3}|0\d{1,4}[ /-]\d{6,8}"
        rf"|1[3-9]\d[ -]\d{{4}}[ -]\d{{4}}){_LAST_DIGIT}",
        0.7,
        lambda value: _is_phone(value) and _digits(9, 20)(value),
        r"\d\d[-./ )]+\d\d",
    ),
    Rule(
        "phone",
        r"(?:\b(?i:phone|tel|telephone|mobile|cell|fax|desk|call(?: me)?(?: at| on)?|reach"
        r"(?:ed| me)? (?:at|on)|text)\.?|电话|電話|手机|전화)"
        rf"{_IS}(?P<value>\(?\d[\d ().-]{{5,20}}\d(?:x\d{{1,5}})?)(?!\d)",
        0.78,
        _is_phone,
        r"\d{3}",
    ),
    # In a row without a header, a long number or an old date beside a name is that person's.
    Rule(
        "identifier",
        rf"(?m)(?<![^|;\t\n])(?P<value>[A-Z\d][A-Z\d .-]{{6,24}}+)(?=[|;\t]{_FULL_NAME}(?:[|;\t]|$))",
        0.53,
        lambda value: _digits(6, 24)(value) and not dates.readings(value),
        r"[\dA-Z][|;\t][^\W\d]",
    ),
    Rule(
        "date_of_birth",
        rf"[|;,\t](?=\d)(?<=[|;,\t]{_FULL_NAME}.)"
        r"(?P<value>(?:19\d\d|200\d)-\d\d-\d\d|\d\d?[./]\d\d?[./](?:19\d\d|200\d))"
        r"(?![^|;,\t\n])",
        0.53,
        dates.readings,
        r"19\d\d|200\d",
    ),
    Rule(
        "age",
        r"\b(?:(?P<value>\d\d?)(?=[ -](?:years?|yrs?)[ -]old| y/?o\b)|(?:[Aa]ged?(?: of)?|turned|turns) "
        r"(?P<value>\d\d?)\b(?![.,]\d))",
        0.5,
        needs=r"old|\d y|[Aa]ged? |turn",
    ),
    Rule(
        "date_of_birth",
        rf"(?i)(?:\b(?:born(?: on)?|dob|d\.o\.b\.|date of birth|birth ?da(?:te|y)|geboren am"
        rf"|née? le)|生日|생년월일|生年月日)"
        rf"{_IS}(?P<value>{dates.DATE})",
        0.88,
        dates.readings,
        r"orn|[Dd]\.?[Oo]\.?[Bb]|irth|ebor|é|生|생",
    ),
    Rule(
        "amount", rf"{amounts.CURRENCY}[ \xa0]?{amounts.NUMBER}{amounts.SCALE}?{E}", 0.72, _is_amount, r"\d"
    ),
    Rule("amount", rf"{_FIRST_DIGIT}{amounts.NUMBER}[ \xa0]?{amounts.UNIT}(?! ?\d)", 0.71, _is_amount, r"\d"),
    Rule(
        "amount",
        rf"(?=[1-9]){B}(?<!\d[./:-])(?:\d{{1,3}}(?:,\d{{3}})+\.\d\d|\d{{1,3}}(?:\.\d{{3}})+,\d\d"
        rf"|\d{{4,9}}\.\d\d){E}(?![.:]\d| ?(?:m?s|[kKMG]B|kg|%){E})",
        0.4,
        _is_amount,
        r"\d{3}[.,]\d\d",
    ),
    Rule(
        "identifier",
        rf"(?=[A-Z]){B}(?<![A-Z\d]-)(?:[A-Z][A-Z\d]{{0,9}}+(?:[-/][A-Z\d]{{1,12}}+){{1,5}}"
        rf"|[A-Z]{{1,6}}+_?\d{{3}}[A-Z\d]{{0,24}}+){E}",
        0.5,
        lambda value: _digits(2, 40)(value) and _is_free_code(value),
        r"\d\d",
    ),
    Rule(
        "identifier",
        rf"(?=\d){B}(?<![\d.]-|\d\.)(?:\d{{2,12}}+-[A-Z]{{1,5}}-?\d{{2,}}|\d{{5,}}+-?[A-Z][A-Z\d]*+){E}",
        0.5,
        _is_free_code,
        r"\d-?[A-Z]",
    ),
    Rule(
        "identifier",
        r"\b(?i:invoice|order|ticket|case|claim|policy|contract|employee|customer|patient|member"
        r"|(?:pol|inv|ord|cust|emp|clm|tkt)\.?"
        r"|mrn|ref|reference|po|booking|tracking|receipt|rechnung|facture|fa[ck]tura)(?![A-Za-z-])"
        rf"{_IS}(?P<value>[A-Za-z]{{0,6}}[-_]?\d{{3}}[\w/-]*+)(?![.,]\d)",
        0.52,
        shapes.is_code,
        r"\d{3}",
    ),
    Rule(
        "address",
        rf"(?=\d){B}{_BUILDING}{_HOUSE},? (?:(?:{_NAME}|\d+(?:st|nd|rd|th)) ){{1,4}}{_STREET}\b\.?"
        rf"(?: [NSEW]{{1,2}}\b)?{_REST}",
        0.76,
        _is_street,
        r"\d,? [A-Z\d]",
    ),
    Rule(
        "address",
        rf"(?=\d){B}{_HOUSE} {_NAME}(?: {_NAME}){{0,2}}(?: {_HOUSE})?(?=,?\s{{1,2}}(?:Apt|Suite)\.? \d"
        rf"|, {_TOWN}, [A-Z]{{2}} \d{{5}}){_REST}",
        0.76,
        needs=r"\d [A-Z]",
    ),
    Rule(
        "address",
        rf"{B}(?:{_HOUSE},? ){{0,2}}{_STREET_FIRST} (?:(?:de|du|des|la|del|della|di|da|do|dos) "
        rf"|[ld]['’]){{0,2}}{_TOWN}(?:,? {_HOUSE}{E})?{_REST}",
        0.76,
        lambda value: _digits(1, 20)(value) and _is_street(value),
        _STREET_FIRST + " ",
    ),
    Rule(
        "address",
        rf"(?=[\d\p{{Lu}}]){B}{_BUILDING}"
        rf"(?:{_NAME} ?|\p{{Lu}}[\p{{L}}-]{{2,30}}?){_STREET_ENDING} {_HOUSE}{E}{_REST}",
        0.76,
        _is_street,
        _STREET_ENDING + r" \d",
    ),
    Rule(
        "address",
        rf"{_BUILDING}\b(?:P\.? ?O\.? Box|Postfach|(?:PSC|Unit) \d+,? Box) \d+"
        rf"(?:\s[ADF]PO A[AEP] \d{{5}})?{_REST}",
        0.76,
        needs="Box|Postfach",
    ),
    Rule(
        "address",
        r"(?:[가-힣]{1,8}(?:시|도|구|군) ){1,3}[가-힣\d]{1,12}(?:로|길) ?\d+(?:-\d+)?"
        r"|\p{Han}{2,3}[都道府県省市][\p{Han}\p{Katakana}]{2,16}\d+(?:丁目|号|番地?|-\d+)(?:[\d-]|[番号室])*",
        0.76,
        needs="[로길都道府県省市]",
    ),
    Rule(
        "organisation",
        r"(?:주식회사 ?|\(주\)|㈜)[가-힣]{2,12}|[가-힣]{2,12} ?(?:주식회사|\(주\))|"
        r"(?:株式|有限|合同)会社[\p{Han}\p{Katakana}ー]{2,12}"
        r"|[\p{Han}\p{Katakana}ー]{2,12}(?:株式会社|有限公司)|(?:ООО|ОАО|ЗАО|ПАО) [«\"][^»\"\n]{2,40}[»\"]",
        0.75,
        needs=r"주식회사|\(주\)|㈜|会社|公司|[ОА]О ",
    ),
    Rule(
        "person",
        r"(?<![가-힣])(?P<value>[김이박최정강조윤장임한오서신권황안송류홍][가-힣]{2}) ?"
        r"(?:님|씨|과장|부장|대리|팀장|차장)"
        r"|(?<!\p{Han})(?P<value>\p{Han}{2}[ \u3000]?\p{Han}{0,3})(?:様|さん|先生|女士)",
        0.55,
        needs="[님씨장리様ん生士]",
    ),
    Rule(
        "file_name",
        rf"(?<![\w.-])\w[\w-]{{2,100}}+(?:\.[\w-]+)*?{_DOCUMENT}\b(?!\()",
        0.3,
        lambda value: shapes.is_private_file(value) and value.count(".") == 1,
        _DOCUMENT,
    ),
    Rule(
        "file_name",
        rf"[\"'`“/](?P<value>\p{{Lu}}[\w-]*+(?: [\w()-]++){{1,6}}{_DOCUMENT})[\"'`”]",
        0.31,
        shapes.is_private_file,
        _DOCUMENT,
    ),
    Rule(
        "username",
        r"(?:(?<![\w.])/home/|/Users/|\\Users\\{1,2})(?P<value>[\w.-]*\w)",
        0.58,
        lambda value: shapes.typed("username", value),
        r"/home/|Users[/\\]",
    ),
    Rule(
        "credential",
        r"https://[\w./-]{0,80}?hook[\w./-]*?/(?P<value>[\w-]{20,}+)(?!/)",
        0.93,
        needs="hook",
    ),
    Rule(
        "url",
        r"(?<![\w.@/-])[a-z][a-z\d-]*+(?:\.[a-z\d-]+)*?\.(?:internal|intranet|corp|lan)\b(?:\.[a-z\d-]+)*+",
        0.59,
        re.compile(r"[\d-]|\.(?:com|net|org|io)$").search,
        r"\.(?:int[er]|corp|lan)",
    ),
    Rule(
        "url",
        r"https?://(?!localhost|127\.)[\w-]+(?:\.[\w-]+)*\.(?:internal|intranet|corp|local|lan)\b"
        r"(?:[:/][^\s\"'<>)]*)?(?<![.,])",
        0.6,
        needs="://",
    ),
    Rule(
        "url",  # The host of a connection string.
        r"://(?:(?<!https?://)|[^\s/@]{1,200}@)"
        r"(?P<value>[\w-]+(?:\.[\w-]+)*\.(?:internal|intranet|corp|local|lan))(?![\w-]|\.\w)",
        0.95,
        needs="://",
    ),
)

CARD = rf"{_FIRST_DIGIT}(?:[2-6]\d{{12,18}}|[2-6]\d{{3}}(?:[ -]\d{{3,6}}){{2,3}}){_LAST_DIGIT}"
IBAN = rf"{B}[A-Z]{{2}}\d\d(?:[A-Z\d]{{11,30}}|(?: [A-Z\d]{{4}}){{2,7}}(?: [A-Z\d]{{0,2}}\d)?){E}"
IP_ADDRESS = (
    r"(?=[\da-f])(?<![\w.:])(?!127\.|0\.|255\.)(?:\d{2,3}(?:\.\d{1,3}){3}|"
    r"(?:[\da-f]{1,4}:){7}[\da-f]{1,4})(?!\w|\.\d)"
)
