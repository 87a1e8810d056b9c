"""Names from a trained model: a spaCy pipeline, or a token classifier from the Hugging Face hub."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import regex

from privacy import lexicon
from privacy.detection import names, shapes
from privacy.values import AuditError

Named = tuple[str, int, int, float]
"""A type, a span and a confidence."""

NOBODY = "nobody"
"""The type of a name that is surely no person's. It only overrules the guess from capital letters."""

TYPES = {
    "PERSON": "person",
    "PER": "person",
    "ORG": "organisation",
    "GPE": "location",
    "LOC": "location",
    "NORP": "nationality",
    "MISC": NOBODY,
    "private_person": "person",
    "private_address": "address",
    "private_email": "email",
    "private_phone": "phone",
    "account_number": "account",
    "secret": "credential",
}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_SENTENCE = re.compile(r"(?:\b[^\W\d_]+[,.]? ){2}[^\W\d_]")
_BARE_NAME = re.compile(r"\W*[^\W\d_]+(?:\.?[ -][^\W\d_]+){0,2}(?: \d+)?\W*")
_CODE_LINE = re.compile(r"[={}]|\w\(|\w_\w")
_WORD = regex.compile(r"[\p{L}\p{M}\d]+")
_INSIDE_NAME = re.compile(r"[ \xa0]|[-'’]|(?<=\b[A-Z])\. ?")
_INITIALS_BEFORE = re.compile(r"(?<![\w.])(?!P\.S\.)(?:[A-Z]\. ?)+\Z")
_INITIAL_AFTER = regex.compile(r" [B-HJ-Z]\.? \p{Lu}\p{Ll}+")
_LONE_WORD = regex.compile(r"(?<![\w.@])\p{Lu}\p{Ll}{2,}(?![\w@]|\.\w)")
_TOKENS = 256
_PASSAGE = 800
_SURE = 0.8


class Model(Protocol):
    def names(self, lines: Sequence[str]) -> Iterator[list[Named]]:
        """What each line names."""


class Pipeline:
    def __init__(self, name: str) -> None:
        import spacy

        try:
            self._nlp = spacy.load(
                name, exclude=["tagger", "parser", "lemmatizer", "attribute_ruler", "senter"]
            )
        except (OSError, ValueError, ImportError, AttributeError) as error:
            raise AuditError(
                f"cannot load the spaCy pipeline {name!r}. Get one with `python -m spacy download "
                "en_core_web_lg`, give the folder that holds its config.cfg, or name a model on the "
                "Hugging Face hub, such as dslim/bert-base-NER"
            ) from error
        if not any("doc.ents" in self._nlp.get_pipe_meta(pipe).assigns for pipe in self._nlp.pipe_names):
            raise AuditError(f"the spaCy pipeline {name!r} has no component that finds named entities")
        if "tok2vec" in self._nlp.pipe_names and not self._nlp.get_pipe("tok2vec").listening_components:
            self._nlp.disable_pipe("tok2vec")

    def names(self, lines: Sequence[str]) -> Iterator[list[Named]]:
        for doc in self._nlp.pipe(lines, batch_size=64):
            yield [
                (TYPES[found.label_], found.start_char, found.end_char, 0.48)
                for found in doc.ents
                if found.label_ in TYPES
                and _may_name(found.text)
                and (doc.text.islower() or not found.text.islower())
            ]


class Classifier:
    """Runs none of a model's own code, and loads its weights only from safetensors."""

    def __init__(self, name: str) -> None:
        try:
            import torch
            import transformers
        except ImportError as error:
            raise AuditError(
                f"the model {name!r} needs the extra `ner`: run `pip install '.[ner]'` in fedskill's folder"
            ) from error
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._torch = torch
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self._model, loading = transformers.AutoModelForTokenClassification.from_pretrained(
                name,
                trust_remote_code=False,
                use_safetensors=True,
                dtype=torch.float32,
                output_loading_info=True,
            )
        except (OSError, ValueError) as error:
            raise AuditError(f"cannot load the model {name!r}: {str(error).splitlines()[0]}") from error
        labels = [label for _, label in sorted(self._model.config.id2label.items())]
        types = [TYPES.get(re.sub("^[BIESLU]-", "", label), "") for label in labels]
        if loading["missing_keys"] or not any(types):
            raise AuditError(f"the model {name!r} is not trained to find people or other private values")
        self._types = sorted(set(types))
        self._sum_by_type = torch.tensor([[float(own == kind) for kind in self._types] for own in types])

    def _tokens(self, line: str) -> dict[int, tuple[str, float]]:
        """The likeliest type of the token that covers each character."""
        found: dict[int, tuple[str, float]] = {}
        windows = self._tokenizer(
            line,
            truncation=True,
            max_length=_TOKENS,
            stride=_TOKENS // 8,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        for ids, spans in zip(windows["input_ids"], windows["offset_mapping"], strict=True):
            with self._torch.inference_mode():
                logits: Any = self._model(input_ids=self._torch.tensor([ids])).logits[0]
            scores, best = (logits.softmax(-1) @ self._sum_by_type).max(-1)
            for (start, end), number, score in zip(spans, best.tolist(), scores.tolist(), strict=True):
                for at in range(start, end):
                    if not found.get(at, ("",))[0]:
                        found[at] = self._types[number], score
        return found

    def names(self, lines: Sequence[str]) -> Iterator[list[Named]]:
        # Lines are read together: a signature is a name only because of the letter above it.
        for passage in _passages(lines):
            tokens, start = self._tokens("\n".join(map(_cased, passage))), 0
            for line in passage:
                yield _joined(line, tokens, start)
                start += len(line) + 1


def _passages(lines: Sequence[str]) -> Iterator[list[str]]:
    passage: list[str] = []
    for line in lines:
        if passage and sum(map(len, passage)) + len(line) > _PASSAGE:
            yield passage
            passage = []
        passage.append(line)
    yield from [passage] * bool(passage)


def _cased(line: str) -> str:
    """The models go by capitals, so a line that has none is given them where the dictionary would."""
    if not line.islower() or not line.isascii():
        return line
    return re.sub("[a-z]+", lambda word: word[0].title() if _is_only_proper(word[0]) else word[0], line)


def _is_only_proper(word: str) -> bool:
    return len(word) > 2 and lexicon.is_proper(word) and not lexicon.is_common(word)


def _joined(line: str, tokens: dict[int, tuple[str, float]], base: int) -> list[Named]:
    """Whole words, typed by their first token, and neighbours of one type put together."""
    found: list[Named] = []
    for word in _WORD.finditer(line):
        kind, score = tokens.get(base + word.start(), ("", 0))
        last = found[-1] if found and found[-1][0] == kind else None
        if last and _continues(kind, line, last[2], word.start()):
            found[-1] = kind, last[1], word.end(), max(score, last[3])
        elif kind:
            found.append((kind, word.start(), word.end(), score))
    # Below the rules that have a checksum or a label, and above those that guess at names.
    return [(kind, start, end, round(0.7 * score, 2)) for kind, start, end, score in found if score >= _SURE]


def _continues(kind: str, line: str, end: int, start: int) -> bool:
    return (
        bool(_INSIDE_NAME.fullmatch(line, end, start))
        if kind == "person"
        else start - end <= 3 and (kind == "address" or "," not in line[end:start])
    )


def load(name: str) -> Model:
    """Only a hub name, which has the form `owner/model`, leads to a download."""
    folder = Path(name)
    on_hub = _HUB_NAME.fullmatch(name) and not folder.exists() and not folder.parent.is_dir()
    return Classifier(name) if on_hub or (folder / "config.json").is_file() else Pipeline(name)


def find(model: Model, text: str) -> Iterator[Named]:
    """The model's names, and the halves of a full name where they stand alone in the same text."""
    halves: set[str] = set()
    for kind, start, end, score in _read(model, text):
        if kind == "person":
            before = _INITIALS_BEFORE.search(text, max(0, start - 12), start)
            after = _INITIAL_AFTER.match(text, end)
            start, end = before.start() if before else start, after.end() if after else end
            halves.update(parts if len(parts := text[start:end].split()) > 1 else ())
        yield kind, start, end, score
    for word in _LONE_WORD.finditer(text) if halves else ():
        if word[0] in halves and not lexicon.is_common(word[0]):
            yield "person", word.start(), word.end(), 0.45


def _read(model: Model, text: str) -> Iterator[Named]:
    """The model sees only sentences and bare names: on code it is slow and wrong."""
    lines = [
        line
        for line in re.finditer(r".+", re.sub("[\ud800-\udfff]", " ", text))
        if _is_prose(line) and _may_name(line[0])
    ]
    for line, named in zip(lines, model.names([line[0] for line in lines]), strict=True):
        for promised, start, end, score in named:
            spelled = line[0][start:end]
            start += line.start() + 4 * spelled.startswith(("the ", "The "))
            value = re.sub(r"^[Tt]he |['’]s?$", "", spelled)
            end = start + len(value)
            if (kind := shapes.typed(promised, value)) and not names.is_public(text, start, end):
                yield kind, start, end, score
            elif promised != "person":
                yield NOBODY, start, end, score


def _is_prose(line: re.Match[str]) -> bool:
    """A sentence, or a name in an address block or a signature. A table's lone cell is neither."""
    if _CODE_LINE.search(line[0]):
        return False
    around = line.string[max(0, line.start() - 3) : line.start()], line.string[line.end() : line.end() + 3]
    return bool(_SENTENCE.search(line[0]) or (_BARE_NAME.fullmatch(line[0]) and any(map(str.strip, around))))


def _may_name(text: str) -> bool:
    """In a text with no capitals, such as a chat's, any word that is not a common one may be a name."""
    if text.islower():
        return not all(map(lexicon.is_common, regex.findall(r"\p{L}{3,}", text)))
    return any(
        not lexicon.is_common(word) or lexicon.is_proper(word)
        for word in regex.findall(r"\p{Lu}\p{L}+", text)
    )
