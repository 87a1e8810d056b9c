"""The base of every value, and the hashes that name and seed them."""

import hashlib
import json
import re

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
    return re.sub(r"[^\w.]+", "_", text.lower()).strip("_.")
