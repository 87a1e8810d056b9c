"""How alike two texts are: by a model's embeddings, or else by their words."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from fedskill.llm.model import Model

Vector = dict[str, float]


def similarities(query: str, texts: Sequence[str], embedder: Model | None = None) -> list[float]:
    """Each text's cosine with the query."""
    first, *others = vectors([query, *texts], embedder if texts else None)
    return [cosine(first, other) for other in others]


def vectors(texts: Sequence[str], embedder: Model | None = None) -> list[Vector]:
    if embedder:
        return [{str(axis): value for axis, value in enumerate(vector)} for vector in embedder.embed(texts)]
    return [dict(Counter(re.findall(r"\w{3,}", text.lower()))) for text in texts]


def cosine(one: Vector, other: Vector) -> float:
    lengths = math.hypot(*one.values()) * math.hypot(*other.values())
    return sum(value * other.get(axis, 0) for axis, value in one.items()) / lengths if lengths else 0.0
