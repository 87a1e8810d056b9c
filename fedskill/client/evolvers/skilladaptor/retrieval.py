"""Which skills an agent is given: those that are near its instruction, and at most three."""

import re
from dataclasses import dataclass, field

from pydantic import BaseModel

from fedskill.client.context import EvolverContext
from fedskill.client.evolvers.consulting import Question
from fedskill.common.base import clip, digest
from fedskill.llm import Rejected
from fedskill.protocol import skillfile
from fedskill.protocol.skills import Library

BY_EMBEDDINGS, BY_WORDS = 0.5, 0.1
RETRIEVED, INJECTED = 10, 3
_EMBEDDED_CHARACTERS = 8000
_FILLER = re.compile(
    "about|also|asked|been|before|each|every|from|have|into|must|only|other|should|some|that|their|them|"
    "then|there|these|they|this|used|using|what|when|where|which|will|with|your"
)


class Ranking(BaseModel):
    skills: list[str]


@dataclass
class Retriever:
    context: EvolverContext
    threshold: float | None = None
    _injected: dict[str, list[str]] = field(default_factory=dict)

    def retrieve(self, instruction: str, library: Library) -> list[str]:
        """The nearest skills that pass the gate, nearest first."""
        listed = skillfile.descriptions(library)
        texts = [self._key(f"{name.replace('-', ' ')}: {about}") for name, about in listed.items()]
        near = dict(zip(listed, self.context.similarities(self._key(instruction), texts), strict=True))
        default = BY_EMBEDDINGS if self.context.embeds else BY_WORDS
        passing = [
            name for name in near if near[name] >= (default if self.threshold is None else self.threshold)
        ]
        return sorted(passing, key=lambda name: -near[name])[:RETRIEVED]

    def inject(self, instruction: str, library: Library) -> Library:
        mark = digest(instruction, skillfile.descriptions(library))
        if mark not in self._injected:
            names = self.retrieve(instruction, library)
            reranked = self._rerank(instruction, library, names) if len(names) > INJECTED else names
            self._injected[mark] = (names if reranked is None else reranked)[:INJECTED]
        return Library.of(
            {path: text for name in self._injected[mark] for path, text in library.skill(name).items()}
        )

    def _rerank(self, instruction: str, library: Library, names: list[str]) -> list[str] | None:
        def accept(form: Ranking) -> list[str]:
            if not set(form.skills) <= set(names):
                raise Rejected(f"Choose only from {', '.join(names)}.")
            return list(dict.fromkeys(form.skills))

        listed = skillfile.descriptions(library)
        values = {"instruction": instruction, "skills": {n: listed[n] for n in names}, "count": INJECTED}
        return Question("skilladaptor", "rerank").put(
            self.context, self.context.model, Ranking, accept, **values
        )

    def _key(self, text: str) -> str:
        """Counted words would be mostly filler, so they are cut down to the stems of the others."""
        if self.context.embeds:
            return clip(text, _EMBEDDED_CHARACTERS)
        return " ".join(
            word[:5] for word in re.findall(r"[^\W\d_]{4,}", text.lower()) if not _FILLER.fullmatch(word)
        )
