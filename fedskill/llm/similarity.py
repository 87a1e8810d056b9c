"""How alike two texts are: by a model's embeddings, or else by their words."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from fedskill.llm.model import Model


def similarities(query: str, texts: Sequence[str], embedder: Model | None = None) -> list[float]:
    """Each text's cosine with the query."""
    vectors: list[Mapping[Any, float]]
    if embedder and texts:
        vectors = [dict(enumerate(vector)) for vector in embedder.embed([query, *texts])]
    else:
        vectors = [Counter(re.findall(r"\w{3,}", text.lower())) for text in [query, *texts]]
    return [_cosine(vectors[0], other) for other in vectors[1:]]


def _cosine(one: Mapping[Any, float], other: Mapping[Any, float]) -> float:
    lengths = math.hypot(*one.values()) * math.hypot(*other.values())
    return sum(value * other.get(axis, 0) for axis, value in one.items()) / lengths if lengths else 0.0
