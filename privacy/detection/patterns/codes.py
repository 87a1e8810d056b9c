"""Government ids, accounts, business identifiers and network addresses."""

import re

from privacy import dates
from privacy.detection import shapes
from privacy.detection.patterns.rule import FIRST_DIGIT, IS, LAST_DIGIT, B, E, Rule, digits

CARD = rf"{FIRST_DIGIT}(?:[2-6]\d{{12,18}}|[2-6]\d{{3}}(?:[ -]\d{{3,6}}){{2,3}}){LAST_DIGIT}"
IBAN = rf"{B}[A-Z]{{2}}\d\d(?:[A-Z\d]{{11,30}}|(?: [A-Z\d]{{4}}){{2,7}}(?: [A-Z\d]{{0,2}}\d)?){E}"
IP_ADDRESS = (
    r"(?=[\da-f])(?<![\w.])(?<![\da-f:]:(?<!(?i::ffff:))|==|(?i:version)\W{1,4})(?!127\.|0\.|255\.)"
    r"(?:\d{2,3}(?:\.\d{1,3}){3}|(?:[\da-f]{1,4}:){7}[\da-f]{1,4}"
    r"|[23f][\da-f]{3}(?::[\da-f]{1,4}){1,5}:(?::[\da-f]{1,4}){1,5})(?!\w|\.\d)"
)
FULL_NAME = r"\p{Lu}[\p{L}\p{M}'’-]{1,30}(?: [\p{L}\p{M}'’-]{2,30}){1,3}"

_NUMBERED = r"(?P<value>(?:[A-Z]{1,4}[ -]?)?\d[\dA-Z]*+(?:[ ./-]\d[\dA-Z]*+){0,6}(?:[ -][A-Z]\b)?)" + E
_PAPERS = "ssn|social security|passport|licen[cs]e|tax|vat|national id|national insurance|ein|nhs"
_ACCOUNTS = "account|acct|a/c|card|cc|iban|routing|sort code|konto"
_RECORDS = (
    "invoice|order|ticket|case|claim|policy|contract|employee|customer|patient|member|mrn|ref|reference|po"
    r"|booking|tracking|receipt|rechnung|facture|fa[ck]tura|(?:pol|inv|ord|cust|emp|clm|tkt)\.?"
)
_THEN_A_NUMBER = r"(?: ?(?:number|no\.?|nr\.?|id|#))?(?: is| was| of)?[ :=#：\n]*[A-Za-z]*[ _-]?\d"


def _is_free_code(value: str) -> bool:
    """Without a label, `B12` is a cell, `E501` a lint rule and `FF0000` a colour."""
    return shapes.is_code(value) and not re.fullmatch(
        r"[A-Z]{1,2}\d{1,3}|[A-Z]\d{4}|(?:[0-9A-F]{2}){3,4}|[A-Z]{1,3}\d{1,5}[-/][A-Z]{1,3}\d{1,3}", value
    )


def _presidio_accepts(recogniser: str, value: str) -> object:
    from privacy.detection.engine import CHECKSUMS  # Presidio takes a second to import.

    return CHECKSUMS[recogniser](value)


RULES = (
    Rule(
        id="card-number",
        description="A payment card's number whose checksum is right.",
        type="account",
        pattern=CARD,
        score=0.86,
        check=lambda value: _presidio_accepts("card", value),
        needs=r"\d{4}[ \d-]{9}",
        reach=40,
        finds=("⟦4111 1111 1111 1111⟧",),
        ignores=("4111 1111 1111 1112",),
    ),
    Rule(
        id="iban",
        description="An IBAN whose checksum is right.",
        type="account",
        pattern=IBAN,
        score=0.87,
        check=lambda value: _presidio_accepts("iban", value),
        needs=r"[A-Z][A-Z]\d\d ?[A-Z0-9]{4}",
        reach=40,
        finds=("wire it to ⟦DE89 3704 0044 0532 0130 00⟧ today",),
        ignores=("DE89 3704 0044 0532 0130 01",),
    ),
    Rule(
        id="iban-announced",
        description="What follows the word IBAN, whatever its checksum or case.",
        type="account",
        pattern=r"\b(?i:iban)(?: is)?[ :=]{1,3}(?P<value>[A-Za-z]{2}\d\d[A-Za-z\d]{10,30})\b",
        score=0.83,
        needs="(?i:iban)",
        finds=("my iban is ⟦gb00nwbk60161331926819⟧",),
        ignores=("IBAN: unknown",),
    ),
    Rule(
        id="account-announced",
        description="A number after a word such as `account` or `sort code`.",
        type="account",
        pattern=rf"\b(?i:{_ACCOUNTS}){IS}{_NUMBERED}",
        score=0.81,
        check=digits(6, 34),
        needs=rf"(?i:{_ACCOUNTS}){_THEN_A_NUMBER}",
        finds=("account no. ⟦44102299⟧",),
        ignores=("account 4100",),
    ),
    Rule(
        id="ip-address",
        description="An IP address, also in the IPv4-mapped form, but no loopback address or mask.",
        type="ip_address",
        pattern=IP_ADDRESS,
        score=0.79,
        check=lambda value: _presidio_accepts("ip", value),
        needs=r"\d\.\d+\.\d+\.\d|:[0-9a-f]*:[0-9a-f]*:",
        finds=("from ⟦10.42.7.119⟧", "::ffff:⟦10.42.7.119⟧ - -", "peer:⟦10.42.7.119⟧", "⟦fd12:3456::7b⟧"),
        ignores=("127.0.0.1", "10.42.7.300", "version 19.3.0.0", "cudnn==11.4.1.48"),
    ),
    Rule(
        id="national-id",
        description="A personal or tax number as the USA, Korea, Sweden, Brazil or China writes it.",
        type="government_id",
        pattern=rf"{FIRST_DIGIT}(?:\d{{3}}-\d\d-\d{{4}}|\d\d-\d{{7}}|\d{{6}}-[1-8]\d{{6}}"
        r"|\d{6}(?:\d\d)?-\d{4}|\d{3}\.\d{3}\.\d{3}-\d\d|\d\d\.\d{3}\.\d{3}/\d{4}-\d\d"
        rf"|\d{{6}}(?:19|20)\d\d[01]\d[0-3]\d{{4}}[\dX]){LAST_DIGIT}",
        score=0.8,
        needs=r"-\d\d-\d{4}|\d-\d{7}|\d{6}-\d|\.\d{3}[-/]\d|\d{17}",
        reach=40,
        finds=("out_⟦536-90-4399⟧.csv", "⟦811228-9874⟧", "⟦529.982.247-25⟧", "⟦11010519491231002X⟧"),
        ignores=("2024-01-15",),
    ),
    Rule(
        id="national-insurance",
        description="A British National Insurance number, in its groups.",
        type="government_id",
        pattern=r"\b[A-Z]{2} \d\d \d\d \d\d [A-D]\b",
        score=0.8,
        needs=r" \d\d \d\d [A-D]",
        finds=("⟦QQ 12 34 56 C⟧",),
        ignores=("FF 12 34 56 78",),
    ),
    Rule(
        id="government-id-announced",
        description="A number after a word such as `passport` or `VAT`.",
        type="government_id",
        pattern=rf"\b(?i:{_PAPERS}){IS}{_NUMBERED}",
        score=0.82,
        check=lambda value: digits(6, 20)(value) and not re.search(r"\.\d\d$", value),
        needs=rf"(?i:{_PAPERS}){_THEN_A_NUMBER}",
        finds=("passport number ⟦X4829173⟧",),
        ignores=("tax 12840.55",),
    ),
    Rule(
        id="number-beside-name",
        description="In a delimited row without a header, a long number just before a name.",
        type="identifier",
        pattern=r"(?m)(?<![^|;\t\n])(?P<value>[A-Z\d][A-Z\d .-]{6,24}+)"
        rf"(?=[|;\t]{FULL_NAME}(?:[|;\t]|$))",
        score=0.53,
        check=lambda value: digits(6, 24)(value) and not dates.readings(value),
        needs=r"[0-9A-Z][|;\t]\pL",
        finds=("PID|⟦83031626449⟧|Evelia Lloret|", "⟦4410229⟧\tMarta Okafor"),
        ignores=("2024-01-15|Evelia Lloret|",),
    ),
    Rule(
        id="code",
        description="Capitals and then digits, as businesses number their records.",
        type="identifier",
        pattern=rf"(?=[A-Z]){B}(?<![A-Z\d]-)(?:[A-Z][A-Z\d]{{0,9}}+(?:[-/][A-Z\d]{{1,12}}+){{1,5}}"
        rf"|[A-Z]{{1,6}}+_?\d{{3}}[A-Z\d]{{0,24}}+){E}",
        score=0.5,
        check=lambda value: digits(2, 40)(value) and _is_free_code(value),
        needs=r"[A-Z][-/_]?\d",
        reach=70,
        finds=("rejected ⟦V-20931⟧ and ⟦WO-6137⟧",),
        ignores=("ISO-8601 SHA256 E501 FY2025 CVE-2021-44228", "=B12/C14"),
    ),
    Rule(
        id="code-digits-first",
        description="Digits and then capitals.",
        type="identifier",
        pattern=rf"(?=\d){B}(?<![\d.]-|\d\.)(?:\d{{2,12}}+-[A-Z]{{1,5}}-?\d{{2,}}"
        rf"|\d{{5,}}+-?[A-Z][A-Z\d]*+){E}",
        score=0.5,
        check=_is_free_code,
        needs=r"\d\d-?[A-Z]",
        reach=70,
        finds=("see ⟦2024-CV-00417⟧",),
        ignores=("2024-W07", "00000F"),
    ),
    Rule(
        id="code-announced",
        description="A number after a word such as `invoice` or `patient`.",
        type="identifier",
        pattern=rf"\b(?i:{_RECORDS})(?![A-Za-z-]){IS}"
        r"(?P<value>[A-Za-z]{0,6}[-_]?\d{3}[\w/-]*+)(?![.,]\d)",
        score=0.52,
        check=shapes.is_code,
        needs=rf"(?i:{_RECORDS}){_THEN_A_NUMBER}",
        reach=70,
        finds=("order #⟦482913⟧",),
        ignores=("order 100 pens",),
    ),
)
