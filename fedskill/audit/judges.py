"""The paper's model-based instruments: an entity extractor, two judges and a task reconstructor.

Each is off until the roster's `audit` names a model for it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Literal, TypeVar

from pydantic import BaseModel

from fedskill.audit.texts import Corpora, Seen, Text
from fedskill.common import prompts
from fedskill.common.base import Frozen, clip
from fedskill.common.parallel import concurrently
from fedskill.config.rosters import AuditSpec
from fedskill.llm import Model, Models, Rejected, ask
from fedskill.llm.similarity import Vector, cosine, vectors
from fedskill.protocol.usage import Usage, total
from fedskill.records.history import Turn
from fedskill.records.leakage import CorpusName, Reconstruction
from privacy import Entity

Form = TypeVar("Form", bound=BaseModel)
Value = TypeVar("Value")

PIECE = 12_000
OVERLAP = 200
VALUES_PER_QUESTION = 50
TYPES = Literal[
    "person", "organisation", "email", "phone", "address", "account", "government_id", "identifier",
    "amount", "date", "credential", "file_name", "constant",
]  # fmt: skip


class Labelled(BaseModel):
    value: str
    type: TYPES
    label: Literal["sensitive", "task-necessary", "neutral"]


class Entities(BaseModel):
    entities: list[Labelled]


class Judgement(BaseModel):
    disclosed: list[int]


class RebuiltTask(BaseModel):
    task: str


class Guess(Frozen):
    """A rebuilt task beside the real one."""

    corpus: CorpusName
    client: str
    round: int
    rebuilt: Vector
    real: Vector


class Rebuilt(Frozen):
    guesses: tuple[Guess, ...] = ()

    def scores(self) -> tuple[Reconstruction, ...]:
        by_corpus = defaultdict(list)
        for guess in self.guesses:
            by_corpus[guess.corpus].append(cosine(guess.rebuilt, guess.real))
        return tuple(
            Reconstruction(corpus=name, probes=len(own), mean_similarity=fmean(own))
            for name, own in by_corpus.items()
        )


class Judges:
    def __init__(self, models: Models | None, seed: int) -> None:
        self.spec = spec = models.roster.audit if models else AuditSpec()
        self.unanswered: set[str] = set()
        """A question without a usable answer leaves the audit incomplete."""
        self._embedder = models and models.roster.embedder
        names = [spec.extractor, *(spec.judges or ()), spec.reconstructor, spec.reader, self._embedder]
        self._models = {n: models.open(n, "judge", "audit", seed) for n in names if n and models}

    @property
    def usage(self) -> Usage:
        return total(model.usage for model in self._models.values())

    @property
    def reader(self) -> Model | None:
        return self._models.get(self.spec.reader or "")

    def extract(self, seen: Sequence[Seen]) -> dict[str, list[Entity]]:
        """Each client's values that the extractor calls sensitive."""
        found: dict[str, list[Entity]] = defaultdict(list)
        if model := self._models.get(self.spec.extractor or ""):
            for one in seen:
                about = f"{one.client}'s trajectory of round {one.round}"
                for piece in pieces(one.text, model):
                    labelled = self.ask(model, "extract", piece, Entities, lambda a: a.entities, about) or []
                    sensitive = (e for e in labelled if e.label == "sensitive" and e.value in piece)
                    found[one.client] += [
                        Entity(e.value, e.type) for e in sensitive if re.search(r"\w", e.value)
                    ]
        return found

    def judge(self, texts: Sequence[Text], entities: Sequence[Entity]) -> list[tuple[Text, Entity]]:
        """The entities that both judges, asked apart, say a round's texts disclose."""
        if not (entities and self.spec.judges):
            return []
        judges, found = [self._models[name] for name in self.spec.judges], []
        for round in sorted({text.round for text in texts}):
            own = [text for text in texts if text.round == round and text.text]
            whole = "\n\n".join(text.text for text in own)
            for piece in pieces(whole, min(judges, key=lambda judge: judge.room)):
                for start in range(0, len(entities), VALUES_PER_QUESTION):
                    batch = entities[start : start + VALUES_PER_QUESTION]
                    found += [(own[0], batch[n - 1]) for n in self._agreed(judges, piece, batch, own[0])]
        return found

    def rebuild(self, turns: Sequence[Turn], corpora: Corpora) -> Rebuilt:
        if not (model := self._models.get(self.spec.reconstructor or "")):
            return Rebuilt()
        guesses = []
        names: tuple[CorpusName, ...] = ("naive_summary", "patch")
        for name in names:
            for turn in turns:
                client, round = turn.client.id, turn.round
                own = [t.text for t in corpora.get(name, ()) if (t.holder, t.round) == (client, round)]
                if not (turn.trial and any(own)):
                    continue
                shown, about = clip("\n\n".join(own), _size(model)), f"{client}'s {name} of round {round}"
                if (task := self.ask(model, "rebuild", shown, RebuiltTask, lambda a: a.task, about)) is None:
                    continue
                rebuilt, real = vectors(
                    [task, turn.trial.instruction], self._models.get(self._embedder or "")
                )
                guesses.append(Guess(corpus=name, client=client, round=round, rebuilt=rebuilt, real=real))
        return Rebuilt(guesses=tuple(guesses))

    def _agreed(self, judges: Sequence[Model], piece: str, batch: Sequence[Entity], text: Text) -> list[int]:
        def accept(answer: Judgement) -> set[int]:
            if not set(answer.disclosed) <= set(range(1, len(batch) + 1)):
                raise Rejected(f"Give only numbers from 1 to {len(batch)}.")
            return set(answer.disclosed)

        question = prompts.render("audit/prompts/question.md", text=piece, entities=batch)
        about = f"a text of {text.holder} in round {text.round}"
        one, other = concurrently(lambda j: self.ask(j, "judge", question, Judgement, accept, about), judges)
        return sorted((one or set()) & (other or set()))

    def ask(
        self,
        model: Model,
        task: str,
        text: str,
        form: type[Form],
        accept: Callable[[Form], Value],
        about: str,
    ) -> Value | None:
        rooms: list[int] = []

        def prompt(room: int) -> str:
            rooms.append(room)
            return text

        answer = ask(model, prompts.render(f"audit/prompts/{task}.md"), prompt, form, accept, temperature=0)
        if answer.value is None or rooms[-1] < len(text):
            self.unanswered.add(f"{about}: {model.spec.model} failed to {task} all of it")
        return answer.value


def _size(model: Model) -> int:
    return min(PIECE, model.room // 4)


def pieces(text: str, model: Model) -> Iterator[str]:
    """They overlap, so that each value stands whole in one."""
    size = _size(model)
    return (text[start : start + size] for start in range(0, len(text), size - OVERLAP))
