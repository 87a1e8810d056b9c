"""Presidio's analyser with our recognisers. The only module that imports Presidio."""

import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import regex
from presidio_analyzer import AnalyzerEngine, EntityRecognizer, RecognizerRegistry, RecognizerResult
from presidio_analyzer.context_aware_enhancers import ContextAwareEnhancer
from presidio_analyzer.nlp_engine.no_op_nlp_engine import NoOpNlpEngine
from presidio_analyzer.predefined_recognizers import CreditCardRecognizer, IbanRecognizer, IpRecognizer

from privacy.detection import patterns, trained
from privacy.detection.patterns import Rule, credentials, names
from privacy.detection.screening import Screen
from privacy.values import Entity, ScanFailed

Span = tuple[str, int, int, float, str]
"""A type, a start, an end, a score and the id of a rule."""

PIECE = 40_000
_BRIEF = 1000
_IP = IpRecognizer()
CHECKSUMS: dict[str, Callable[[str], object]] = {
    "card": CreditCardRecognizer().validate_result,
    "iban": IbanRecognizer().validate_result,
    "ip": lambda value: not _IP.invalidate_result(value),
}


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
        return [
            RecognizerResult(kind, start, end, score, recognition_metadata={"rule": rule})
            for kind, start, end, score, rule in self.spans(text)
        ]


class RuleRecogniser(_Recogniser):
    def __init__(self, rules: Iterable[Rule], timeout: float) -> None:
        self._rules = tuple(rules)
        self._screen = Screen(self._rules)
        # Most texts need few of the patterns, and compiling them all takes a second.
        self._compiled: dict[int, regex.Pattern[str]] = {}
        super().__init__((rule.type for rule in self._rules), timeout)

    def spans(self, text: str) -> Iterator[Span]:
        for number, windows in sorted(self._screen.windows(text).items()):
            rule = self._rules[number]
            if number not in self._compiled:
                self._compiled[number] = regex.compile(rule.pattern)
            pattern = self._compiled[number]
            group: str | int = "value" if "value" in pattern.groupindex else 0
            for start, end in windows:
                # Watching the clock takes a third of the time, and our patterns are quick on a few lines.
                brief = bool(rule.needs) and end - start < _BRIEF
                timeout = None if brief else self.timeout
                for match in pattern.finditer(text, start, end, concurrent=not brief, timeout=timeout):
                    if match.end() == end < len(text):
                        continue  # The window has cut it short.
                    if rule.locate:
                        yield from ((rule.type, *span, rule.score, rule.id) for span in rule.locate(match))
                    elif match[group] and rule.check(match[group]):
                        yield rule.type, match.start(group), match.end(group), rule.score, rule.id


class NameRecogniser(RuleRecogniser):
    """The rules for people and firms alone."""

    def __init__(self, types: Iterable[str], timeout: float) -> None:
        wanted = set(types)
        super().__init__((rule for rule in names.RULES if rule.type in wanted), timeout)


class TrainedRecogniser(_Recogniser):
    def __init__(self, pipeline: str, timeout: float) -> None:
        super().__init__((*trained.TYPES.values(), "identifier"), timeout)
        self._model = trained.load(pipeline)

    def spans(self, text: str) -> Iterator[Span]:
        return ((*named, "trained") for named in trained.find(self._model, text))


class _NoContext(ContextAwareEnhancer):
    """The stock context step is quadratic in the text. Our patterns carry their own context."""

    def enhance_using_context(self, text: str, raw_results: Any, *args: Any, **kwargs: Any) -> Any:
        return raw_results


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


def _not_overruled(results: list[RecognizerResult]) -> list[RecognizerResult]:
    nobody = {at for r in results if r.entity_type == trained.NOBODY for at in range(r.start, r.end)}
    return [
        r
        for r in results
        if r.entity_type != trained.NOBODY
        and not (r.start in nobody and r.recognition_metadata["rule"] == "name")
    ]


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
            results = _not_overruled(results)
            taken = bytearray(len(piece))
            for result in sorted(results, key=lambda r: (-r.score, r.start - r.end, r.start, r.entity_type)):
                if taken.find(1, result.start, result.end) < 0:
                    taken[result.start : result.end] = b"\1" * (result.end - result.start)
                    value, rule = piece[result.start : result.end], result.recognition_metadata["rule"]
                    yield Entity(value, result.entity_type, rule, result.score)


def built_in(ner: str | None, timeout: float) -> Engine:
    rules = RuleRecogniser((*patterns.RULES, *credentials.maintained()), timeout)
    return Engine([rules, TrainedRecogniser(ner, timeout)] if ner else [rules])


def for_credentials(timeout: float) -> Engine:
    return Engine([RuleRecogniser((*credentials.RULES, *credentials.maintained()), timeout)])


def custom(rules: list[Rule], timeout: float) -> Engine | None:
    """The user's patterns run apart, on the text as written, so that no label hides a value from them."""
    return Engine([RuleRecogniser(rules, timeout)]) if rules else None
