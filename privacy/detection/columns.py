"""What a whole column holds."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from privacy import lexicon
from privacy.detection import secrets, shapes
from privacy.detection.names import KOREAN_FAMILIES
from privacy.folding import fold
from privacy.values import Field

if TYPE_CHECKING:
    from privacy.detection.engine import Engine

_SAMPLE = 40
_TRIVIAL = re.compile(r"[-+]?\d{0,6}(?:\.\d+)?%?|[\d:TZ .+-]{0,9}\d-\d\d-\d\d(?:[T ][\d:.+Z-]+)?")
_MONEY = re.compile(r"-?(?:\d{4,}[.,]\d\d|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d\d)?)")
_OPAQUE = re.compile(r"(?:[a-z]|col|column|field|f|var|attr|unnamed|key|value)?\d*")
_EAST_ASIAN_NAME = re.compile(
    f"[{KOREAN_FAMILIES}][가-힣]{{2}}"
    "|[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗][一-鿿]{1,2}|[一-鿿]{1,3}[ \u3000][一-鿿ぁ-ヿ]{1,4}"
)
_TOKEN = re.compile(r"[A-Za-z\d][\w-]{7,63}")


def guess(field: Field, engine: "Engine") -> str | None:
    """What a column with an unknown header holds, if most of a sample agrees."""
    sample = field.values[:: max(1, len(field.values) // _SAMPLE)]
    if len(sample) < 3 or max(map(len, sample)) > 200:
        return None
    if sum(bool(_MONEY.fullmatch(value)) for value in sample) > len(sample) / 2:
        return "amount"
    if all(_TRIVIAL.fullmatch(value) for value in sample):
        return None
    if sum(map(lexicon.is_place, sample)) > max(2, len(sample) / 5):
        return "location"
    votes: Counter[str] = Counter()
    for entity in engine.scan("\n\n".join(sample)):
        # Only addresses and firms are recognised by a part, such as the street.
        whole = entity.value in sample or (entity.type == "address" and sum(map(_is_sentence, sample)) < 2)
        votes[entity.type] += whole
    kind, count = max(votes.items(), key=lambda vote: vote[1], default=(None, 0))
    if count >= max(2, len(sample) * (0.25 if kind in ("address", "organisation", "phone") else 0.4)):
        return kind
    if sum(bool(_EAST_ASIAN_NAME.fullmatch(value)) for value in sample) > len(sample) * 0.6:
        return "person"
    if sum(shapes.is_code(value) and not value.isdigit() for value in sample) > len(sample) * 0.8:
        return "identifier"
    unusual = sum(
        value[0].isupper() and not _is_sentence(value) and not lexicon.is_ordinary(value) for value in sample
    )
    opaque = _OPAQUE.fullmatch(fold(field.label)) or not lexicon.is_ordinary(field.label)
    return "name" if opaque and len(sample) >= 8 and unusual > len(sample) * 0.7 else None


def _is_sentence(value: str) -> bool:
    return sum(word.islower() and len(word) > 2 and lexicon.is_common(word) for word in value.split()) >= 2


def typed(promised: str | None, values: Sequence[str], trusted: bool) -> list[str | None]:
    """Each value's type. A cell may owe it to its neighbours, or to a header that is `trusted`."""
    kinds = shapes.all_typed(promised, values)
    if kinds.count("person") > max(1, 0.7 * len(kinds)):
        return [
            "person" if kind == "location" or (not kind and shapes.may_be_person(value)) else kind
            for value, kind in zip(values, kinds, strict=True)
        ]
    if promised == "name" and kinds.count("location") > len(kinds) / 3:
        return shapes.all_typed("location", values)
    if trusted and promised in ("government_id", "account", "phone") and None in kinds:
        # A number that was replaced by a token still stands for its owner.
        return [
            kind or ("identifier" if _is_token(v) else None) for v, kind in zip(values, kinds, strict=True)
        ]
    return kinds


def _is_token(value: str) -> bool:
    opaque = (
        _TOKEN.fullmatch(value)
        and not value.isalpha()
        and (shapes.is_code(value) or not lexicon.is_ordinary(value))
    )
    return bool(opaque) and not value.islower() and not secrets.is_placeholder(value)


def may_hide_something(promised: str | None, value: str) -> bool:
    """Whether a cell that its column does not explain is worth a scan."""
    if promised == "plain" and value.istitle() and lexicon.is_ordinary(value) and not re.search(r"\d", value):
        return False  # A colour such as Forest Green would pass for a name.
    return promised != "technical" and (
        not _TRIVIAL.fullmatch(value) or (promised is None and bool(_MONEY.fullmatch(value)))
    )
