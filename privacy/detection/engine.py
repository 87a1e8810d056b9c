"""Presidio's analyser with our recognisers. The only module that imports Presidio or spaCy."""

import re
import threading
from collections.abc import Iterable, Iterator
from typing import Any

import regex
import spacy
from presidio_analyzer import AnalyzerEngine, EntityRecognizer, RecognizerRegistry, RecognizerResult
from presidio_analyzer.context_aware_enhancers import ContextAwareEnhancer
from presidio_analyzer.nlp_engine.no_op_nlp_engine import NoOpNlpEngine
from presidio_analyzer.predefined_recognizers import CreditCardRecognizer, IbanRecognizer, IpRecognizer

from privacy import lexicon
from privacy.detection import names, patterns, shapes
from privacy.detection.patterns import Rule
from privacy.values import AuditError, Entity, ScanFailed

Span = tuple[str, int, int, float]
PIECE = 40_000
_NER_TYPES = {
    "PERSON": "person",
    "PER": "person",
    "ORG": "organisation",
    "GPE": "location",
    "LOC": "location",
    "NORP": "nationality",
}
_SENTENCE = re.compile(r"(?:\b[^\W\d_]+,? ){2}[^\W\d_]")
_BARE_NAME = re.compile(r"\W*[^\W\d_]+(?:[ -][^\W\d_]+)?(?: \d+)?\W*")
_CODE_LINE = re.compile(r"[={}]|\w\(|\w_\w")


class _Recogniser(EntityRecognizer):
    """Presidio's `PatternRecognizer` logs a timeout and carries on. These let it end the scan."""

    def __init__(self, types: Iterable[str], timeout: float) -> None:
        super().__init__(supported_entities=sorted(set(types)))
        self.timeout = timeout

    def load(self) -> None:
        """Nothing is loaded late."""

    def spans(self, text: str) -> Iterator[Span]:
        raise NotImplementedError

    def analyze(self, text: str, entities: list[str], nlp_artifacts: Any = None) -> list[RecognizerResult]:
        return [RecognizerResult(*span) for span in self.spans(text)]


class RuleRecogniser(_Recogniser):
    def __init__(self, rules: Iterable[Rule], timeout: float) -> None:
        self._rules = [(rule, re.compile(rule.needs), regex.compile(rule.pattern)) for rule in rules]
        super().__init__((rule.type for rule, _, _ in self._rules), timeout)

    def spans(self, text: str) -> Iterator[Span]:
        present = {needs: bool(needs.search(text)) for needs in {needs for _, needs, _ in self._rules}}
        for rule, needs, pattern in self._rules:
            group: str | int = "value" if "value" in pattern.groupindex else 0
            for match in pattern.finditer(text, timeout=self.timeout) if present[needs] else ():
                if match[group] and rule.check(match[group]):
                    yield rule.type, match.start(group), match.end(group), rule.score


class NameRecogniser(_Recogniser):
    def spans(self, text: str) -> Iterator[Span]:
        return names.find(text, self.timeout)


class TrainedRecogniser(_Recogniser):
    """A trained pipeline's names. It sees only sentences and bare names: on code it is slow and wrong."""

    def __init__(self, pipeline: str, timeout: float) -> None:
        super().__init__((*_NER_TYPES.values(), "address"), timeout)
        try:
            self._nlp = spacy.load(
                pipeline, exclude=["tagger", "parser", "lemmatizer", "attribute_ruler", "senter"]
            )
        except (OSError, ValueError, ImportError, AttributeError) as error:
            raise AuditError(
                f"cannot load the spaCy pipeline {pipeline!r}. Get one with `python -m spacy "
                f"download en_core_web_lg`,"
                " or give the folder that holds its config.cfg"
            ) from error
        if not any("doc.ents" in self._nlp.get_pipe_meta(name).assigns for name in self._nlp.pipe_names):
            raise AuditError(f"the spaCy pipeline {pipeline!r} has no component that finds named entities")
        if "tok2vec" in self._nlp.pipe_names and not self._nlp.get_pipe("tok2vec").listening_components:
            self._nlp.disable_pipe("tok2vec")

    def spans(self, text: str) -> Iterator[Span]:
        lines = [
            (line[0], line.start())
            for line in re.finditer(r".+", re.sub("[\ud800-\udfff]", " ", text))
            if _is_prose(line) and _may_name(line[0])
        ]
        for doc, offset in self._nlp.pipe(lines, as_tuples=True, batch_size=64):
            for found in doc.ents:
                start = offset + found.start_char + 4 * found.text.startswith(("the ", "The "))
                value = re.sub(r"^[Tt]he |['’]s?$", "", found.text)
                kind = shapes.typed(_NER_TYPES.get(found.label_), value)
                if kind and _may_name(value) and (doc.text.islower() or not value.islower()):
                    yield kind, start, start + len(value), 0.48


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
        for word in regex.findall(r"\p{Lu}\p{L}{2,}", text)
    )


class _NoContext(ContextAwareEnhancer):
    """The stock context step is quadratic in the text. Our patterns carry their own context."""

    def enhance_using_context(self, text: str, raw_results: Any, *args: Any, **kwargs: Any) -> Any:
        return raw_results


def _checksummed() -> tuple[Rule, ...]:
    """Presidio's own validators, behind patterns that know our token boundaries."""
    ip = IpRecognizer()
    return (
        Rule("account", patterns.CARD, 0.86, CreditCardRecognizer().validate_result, r"\d{4}[ \d-]{9}"),
        Rule("account", patterns.IBAN, 0.87, IbanRecognizer().validate_result, r"[A-Z][A-Z]\d\d"),
        Rule(
            "ip_address",
            patterns.IP_ADDRESS,
            0.79,
            lambda value: not ip.invalidate_result(value),
            r"[.:]\w+[.:]\w+[.:]",
        ),
    )


def _pieces(text: str) -> Iterator[str]:
    """Pieces that end at a paragraph, a line or a word, so that time and memory stay linear."""
    start = 0
    while start < len(text):
        end = resume = start + PIECE
        if end < len(text):
            cuts = (text.rfind(mark, start + PIECE // 2, end) for mark in ("\n\n", "\n", ". "))
            cut = next((cut + 1 for cut in cuts if cut > 0), None)
            # With no such place, the pieces overlap, so that one of them holds each value whole.
            end = cut or max(text.rfind(" ", end - 200, end), end - 200)
            resume = cut or max(text.rfind(" ", end - 500, end - 300), end - 500)
        yield text[start:end]
        start = resume


class Engine:
    def __init__(self, recognisers: list[EntityRecognizer]) -> None:
        self._analyser = AnalyzerEngine(
            registry=RecognizerRegistry(recognizers=recognisers),
            nlp_engine=NoOpNlpEngine(models=[{"lang_code": "en", "model_name": "no_op"}]),
            context_aware_enhancer=_NoContext(0, 0, 0, 0),
        )
        self._lock = threading.Lock()

    def scan(self, text: str) -> Iterator[Entity]:
        """The entities of a text. Of two that overlap, the one with the higher score stands."""
        for piece in _pieces(text):
            try:
                with self._lock:
                    results = self._analyser.analyze(piece, language="en")
            except TimeoutError as error:
                raise ScanFailed("a pattern ran out of time, so the text was not fully scanned") from error
            taken = bytearray(len(piece))
            for result in sorted(results, key=lambda r: (-r.score, r.start - r.end, r.start, r.entity_type)):
                if taken.find(1, result.start, result.end) < 0:
                    taken[result.start : result.end] = b"\1" * (result.end - result.start)
                    kind = result.entity_type
                    yield Entity(piece[result.start : result.end], kind, kind, min(result.score, 1))


def built_in(ner: str | None, timeout: float) -> Engine:
    recognisers: list[EntityRecognizer] = [
        RuleRecogniser((*patterns.RULES, *_checksummed()), timeout),
        NameRecogniser(("person", "organisation"), timeout),
    ]
    return Engine([*recognisers, TrainedRecogniser(ner, timeout)] if ner else recognisers)


def custom(rules: list[Rule], timeout: float) -> Engine | None:
    """The user's patterns run apart, on the text as written, so that no label hides a value from them."""
    return Engine([RuleRecogniser(rules, timeout)]) if rules else None
