"""The base of every value, and small pure functions that name, seed and shorten them."""

import hashlib
import json
import re
import unicodedata

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def derive_seed(*parts: object) -> int:
    """A seed that depends on nothing but `parts`, in the 31 bits that every provider accepts."""
    return int(digest(*parts), 16) % 2**31


def slug(text: str) -> str:
    """A name that is safe in a path and in a `-k` expression."""
    return re.sub(r"[^\w.]+", "_", unicodedata.normalize("NFC", text).lower()).strip("_.")


def clip(text: str, limit: int | None) -> str:
    """The start and the end of a text that is too long."""
    if limit is None or len(text) <= limit:
        return text
    tail = limit // 3
    return f"{text[: limit - tail]}\n[{len(text) - limit} characters left out]\n{text[len(text) - tail :]}"
