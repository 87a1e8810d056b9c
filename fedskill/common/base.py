"""The base of every value, and small pure functions that name, seed and shorten them."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def safe_text(text: str) -> str:
    """Text that UTF-8 can hold. The escapes of JSON and YAML can spell half a character, and a record cannot.

    Two halves are joined, and one alone becomes U+FFFD.
    """
    return (
        text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    )


def _with_safe_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {_with_safe_text(key): _with_safe_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_safe_text(item) for item in value]
    return safe_text(value) if isinstance(value, str) else value


SafeText = Annotated[str, BeforeValidator(_with_safe_text)]
SafeFields = Annotated[dict[str, Any], BeforeValidator(_with_safe_text)]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def derive_seed(*parts: object) -> int:
    """A seed that depends on nothing but `parts`, in the 31 bits that every provider accepts."""
    return int(digest(*parts), 16) % 2**31


def slug(text: str) -> str:
    """A name that is safe in a path and in a `-k` expression."""
    return re.sub(r"[^\w.]+", "_", unicodedata.normalize("NFC", text).lower()).strip("_.")


def fair_share(texts: Iterable[str], room: int) -> int:
    """The longest that any one text may be, if all are to fit. Short ones leave room to the rest."""
    lengths = sorted(map(len, texts))
    for place, length in enumerate(lengths):
        if length > (share := room // (len(lengths) - place)):
            return share
        room -= length
    return max(lengths, default=0)


def clip(text: str, limit: int | None) -> str:
    """The start and the end of a text that is too long."""
    if limit is None or len(text) <= limit:
        return text
    tail = limit // 3
    return f"{text[: limit - tail]}\n[{len(text) - limit} characters left out]\n{text[len(text) - tail :]}"
