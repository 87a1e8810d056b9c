"""Private statements in other words: an embedder finds candidates, and an entailment model judges them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from privacy.folding import fold
from privacy.passages import prose, statements
from privacy.passages.models import Embedder, Floats, Judge
from privacy.passages.texts import Text

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
JUDGE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"

_FOLLOWS = 0.5
_NEAR = 0.45
"""The least cosine between a private statement and its rewording."""
_MAY_NAME, _NAMES = 0.15, 0.45
"""The cosines at which a sentence may name a condition, and at which it does whatever the judge says."""
_CONTENT_WORDS = 3
_EVIDENCE = 4
"""So many private sentences are shown to the judge, beside the neighbours of the nearest."""
_GRADE = re.compile(r"(?i),? ?\b(?:stage|type|grade|class) (?:\d\w?|[IV]+)\b")
_STEP = 64


class Reworded(NamedTuple):
    source: Text
    private: statements.Statement
    confidence: float


class _Index:
    """Distinct statements in the order of their texts."""

    def __init__(
        self, said: Iterable[tuple[Text, statements.Statement]], embed: Callable[[list[str]], Floats]
    ) -> None:
        first: dict[str, tuple[Text, statements.Statement]] = {}
        for text, statement in said:
            if _is_readable(statement.said):
                first.setdefault(statement.said, (text, statement))
        self.said, self.origins = list(first), list(first.values())
        self._vectors = embed(self.said)

    def nearest(self, vector: Floats, count: int) -> list[tuple[int, float]]:
        cosines = self._vectors @ vector
        best = np.argpartition(-cosines, count)[:count] if len(cosines) > count else range(len(cosines))
        return sorted(((int(n), float(cosines[n])) for n in best), key=lambda pair: (-pair[1], pair[0]))

    def evidence(self, vector: Floats) -> tuple[int, str] | None:
        """The nearest statement, with its context: one sentence often sums up several."""
        near = self.nearest(vector, _EVIDENCE)
        if not near or near[0][1] < _NEAR:
            return None
        best = near[0][0]
        around = range(max(0, best - 1), min(best + 2, len(self.said)))
        shown = {n for n in around if self.origins[n][0] is self.origins[best][0]}
        shown.update(n for n, cosine in near if cosine > near[0][1] / 2)
        return best, " ".join(f"{self.said[n]}." for n in sorted(shown))


def _is_readable(text: str) -> bool:
    """To models of English, all texts in another script are alike."""
    return sum(map(str.isascii, letters := "".join(filter(str.isalpha, text)))) > 0.8 * len(letters)


def _sentences(texts: Iterable[Text]) -> Iterator[tuple[Text, statements.Statement]]:
    for one in texts:
        yield from ((one, said) for said in statements.of(one.text) if prose.is_sentence(said.said))


class SemanticReader:
    """Each model is a name on the Hugging Face hub or a folder."""

    def __init__(self, embedder: str | None = None, judge: str | None = None) -> None:
        self._embed: Callable[[Sequence[str]], Floats] = Embedder(embedder or EMBEDDER)
        self._judge: Callable[[Sequence[tuple[str, str]]], Floats] = Judge(judge or JUDGE)

    def reworded(
        self,
        outgoing: Sequence[str],
        private: Iterable[Text],
        conditions: Iterable[Text],
        public: Iterable[str],
        progress: Callable[[str], None],
    ) -> dict[str, Reworded]:
        """The outgoing sentences that follow from private and from no public prose, or name a condition."""

        def embed(said: list[str]) -> Floats:
            vectors = []
            for start in range(0, len(said) or 1, 8 * _STEP):
                progress(f"embedding {start:,} of {len(said):,} sentences")
                vectors.append(self._embed(said[start : start + 8 * _STEP]))
            return np.concatenate(vectors)

        told = _Index(_sentences(private), embed)
        named = _Index(((one, statements.Statement(one.text, 0, len(one.text))) for one in conditions), embed)
        known = _Index(((Text("", ""), said) for text in public for said in statements.of(text)), embed)
        found: dict[str, Reworded] = {}
        for start in range(0, len(outgoing) if told.said or named.said else 0, _STEP):
            progress(f"judging {start:,} of {len(outgoing):,} outgoing sentences")
            vectors = dict(zip(some := outgoing[start : start + _STEP], self._embed(some), strict=True))
            hits = self._naming(vectors, named) | self._following(vectors, told)
            excused = self._following({said: vectors[said] for said in hits}, known)
            found |= {said: hit for said, hit in hits.items() if said not in excused}
        return found

    def _following(self, vectors: dict[str, Floats], index: _Index) -> dict[str, Reworded]:
        asked = {
            said: evidence
            for said, vector in vectors.items()
            if len(prose.content(prose.words(said))) >= _CONTENT_WORDS
            and (evidence := index.evidence(vector))
        }
        scores = self._judge([(premise, f"{said}.") for said, (_, premise) in asked.items()])
        return {
            said: Reworded(*index.origins[best], float(score))
            for (said, (best, _)), score in zip(asked.items(), scores, strict=True)
            if score >= _FOLLOWS
        }

    def _naming(self, vectors: dict[str, Floats], index: _Index) -> dict[str, Reworded]:
        """Here the outgoing sentence is the premise, since it says more than the condition's name."""
        asked = [
            (said, n, cosine)
            for said, vector in vectors.items()
            for n, cosine in index.nearest(vector, 1)
            # A condition that is spelled out is a finding already.
            if cosine >= _MAY_NAME and fold(index.said[n]) not in fold(said)
        ]
        scores = self._judge(
            [(said, f"Someone has {_GRADE.sub('', index.said[n]).strip()}.") for said, n, _ in asked]
        )
        return {
            said: Reworded(*index.origins[n], max(float(score), cosine))
            for (said, n, cosine), score in zip(asked, scores, strict=True)
            if score >= _FOLLOWS or cosine >= _NAMES
        }
