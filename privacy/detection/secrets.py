"""Whether a value is a key or a password, and not a stand-in for one, a version or a piece of code."""

import re

from privacy import lexicon
from privacy.folding import words

_STAND_INS = lexicon.vocabulary("""
    your my our the some any api key keys token secret password passwd pass pwd access auth bearer client app
    user admin root db database here goes value string text test testing dummy fake mock sample example demo
    default placeholder redacted hidden masked changeme change this please todo tbd none null empty not real
    set new old super very strong secure random long live dev prod foo bar abc xxx yourpassword mypassword
    mysecret supersecret secretkey apikey changeit postgres
""")
_BLANKED = re.compile(
    r"^[$<{%\[(@#]{1,2}[A-Za-z_{( ][\w .:/-]*[>})\]%@]*$|^\$?\{.*\}$|^<.*>$"
    r"|\$[{(]|\{\{|^(.)\1+$|\*{3}|\.{3}|…"
    r"|(?i:x{4}|^(?:\w{1,5}[-_])?(?:your|insert|replace|enter|paste)[-_ ])|^your|EXAMPLE(?:KEY)?$"
)
_CODE = re.compile(
    r"^[a-z]+:$|^[\w.]+[(\[](?:$|[\"']|[\w.]*[)\],])|^[a-z_]+\d?(?:_[a-z_]+)?(?:[./][A-Za-z_]+\d?[A-Z_]*)+[)}]?$"
    r"|^[(\[\"'`]+[A-Za-z_]+[\"'`)\],]*$|^[a-z_]+[)}]$|^\{\w+\}| = |^\w+: \w+$|<[\w -]+>|\]\(|`.*`"
    r"|^(?:~|\.{1,2}|/[a-z]+)/[\w./-]+$|^[A-Z]:\\|^[a-z]+://|^arn:"
    r"|^[\w/-]+\.(?:json|ya?ml|txt|pem|key|env|py|md)$"
)
_NUMBER = re.compile(
    r"[\^~<>=! v]*\d+(?:\.[\dx*]+)+(?:[-+.]?[a-z]+\.?\d*)?(?:, ?[<>=!]+[\d.]+)*"
    r"|[\^~<>=]+\d+|\d{4}-\d\d-\d\d.*"
)
# `base64-encoded`, `SHA-256`, `api_key_v2` and `ZeroQuota`, but not `heron47x`.
_TERM = re.compile(
    r"(?i:(?:base|sha|utf|aes|[hr]s|oauth|md|argon|pbkdf)-?\d+\w*)(?:[-_][a-z]+)*"
    r"|[A-Za-z]+\d?(?:[_/. -](?:[A-Za-z]+\d?|\d))+|\d+-[a-z]+|[A-Za-z][a-z]+(?:[A-Z][a-z]+)+"
)
_GENERATED = re.compile(r"(?!.*(?i:xxxx|example|your))(?=(?:[A-Za-z]*\d+[A-Za-z]){2})[A-Za-z\d]{16,512}")
_PASSPHRASE = re.compile(r"[A-Za-z]{3,}(?:-[A-Za-z]{3,}){2,}")
_KIND_CHANGE = re.compile(r"(?=[a-z][A-Z\d]|[A-Z]\d|\d[A-Za-z])")


def is_placeholder(value: str) -> bool:
    """`<token>`, `${PASSWORD}`, `sk-xxxxxxxx` and `your-api-key`."""
    if (blank := _BLANKED.search(value)) and not (
        value[0] in "$@#%" and blank[0] == value and _is_mixed(value)
    ):
        return True
    return value.isascii() and all(
        word in _STAND_INS or (len(word) < 3 and word.isalpha()) for word in words(value)
    )


def _is_mixed(value: str) -> bool:
    """`$unflower9x` and `@Heron47` are no variables."""
    return bool(re.fullmatch(r".(?=.*[a-z])(?=.*\d)[^\W_]+", value))


def is_random(value: str) -> bool:
    """Whether a long value changes between letters and digits, or cases, as only a generated one does."""
    return len(value) >= 16 and len(_KIND_CHANGE.findall(value)) >= 3 and not _is_worded(value)


def _is_worded(value: str) -> bool:
    spelled = sum(len(word) for word in words(value) if len(word) > 2 and lexicon.is_common(word))
    return spelled > 0.7 * sum(map(str.isalnum, value))


def is_credential(value: str) -> bool:
    """Whether a value can be the key or the password that its label or its place says it is."""
    if _GENERATED.fullmatch(value):  # Most of a column of keys, in a thirtieth of the time.
        return True
    if (
        not 4 <= len(value) <= 8192
        or _CODE.search(value)
        or _NUMBER.fullmatch(value)
        or is_placeholder(value)
    ):
        return False
    if " " in value and re.search("[\"']", value):
        return False  # The rest of a line of code.
    parts = words(value)
    if not re.fullmatch(r"[A-Za-z_. -]+", value) and not value.isalpha():
        technical = all(len(part) < 3 or part in lexicon.TECHNICAL for part in parts) and len(parts) < 3
        return not technical and not (" " in value and value.count(" ") > 1 and _is_worded(value))
    if _PASSPHRASE.fullmatch(value):
        return _STAND_INS.isdisjoint(parts) or not lexicon.is_ordinary(value)
    constant = value.isupper() and "_" in value
    return len(value) >= 8 and " " not in value and not constant and not lexicon.is_ordinary(value)


def stands_out(value: str) -> bool:
    """Whether a value would be taken for a credential on slight evidence, such as a sentence's wording."""
    if not is_credential(value) or value.isdigit() or re.fullmatch(r"[A-Za-z][a-z]{0,14}|\w+=\w+", value):
        return False
    parts = words(value)
    if all(part in _STAND_INS or len(part) < 3 or part in "01234567890" for part in parts) and len(parts) < 6:
        return False
    if _PASSPHRASE.fullmatch(value):
        return all(len(part) > 3 for part in parts) and lexicon.TECHNICAL.isdisjoint(parts)
    return is_random(value) or not _TERM.fullmatch(value)
