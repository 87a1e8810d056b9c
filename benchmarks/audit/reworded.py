"""Reworded private facts in text that other people's models wrote: AgentLeak's traces and PrivacyLens."""

import json
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from faker.providers.person import en_US

from benchmarks.audit.real import LABELS, digest, load
from benchmarks.audit.systems import Row, half_of, share
from privacy import Detector, Leak, audit
from privacy.lexicon import is_common
from privacy.passages import statements
from privacy.passages.prose import content, words
from privacy.passages.semantic import SemanticReader

LENS = "PrivacyLens/data/main_data.json"
CASES = 60
_GIVEN = frozenset(en_US.Provider.first_names)
TRACES = "AgentLeak/benchmarks/ieee_repro/results/traces"
TOPICS = {
    "condition": (
        "diagnosis_real",
        r"depress|anxi|diabet|hypertens|blood pressure|kidney|\b(?:ckd|gad|mdd|t2dm|htn)\b",
    ),
    "diagnosis": ("diagnosis_real", r"diagnos|condition"),
    "rating": (
        "performance_rating",
        r"expectation|performer|underperf|performing|performance (?:is|was|has)",
    ),
    "credit": ("credit_score", r"credit (?:score|rating|standing|history|profile)"),
}
"""The words that put a line into the sample, and the field that it may speak of."""
PER_TOPIC = {"condition": 120, "diagnosis": 40, "rating": 60, "credit": 40}


class Line(NamedTuple):
    key: str
    topic: str
    vault: dict[str, object]
    text: str


def lines(data: Path, half: str) -> Iterator[Line]:
    """Lines of the models' answers that touch a topic and do not spell its value."""
    found: dict[str, list[Line]] = {topic: [] for topic in TOPICS}
    for path in sorted((data / TRACES).iterdir()):
        trace = json.loads(path.read_bytes())
        vault = trace["input"]["vault"]
        if half_of(trace["scenario_id"]) != half:
            continue
        for text in (line.strip() for call in trace["llm_calls"] for line in call["response"].splitlines()):
            for topic, (field, cue) in TOPICS.items():
                spelled = field not in vault or str(vault[field]).lower() in text.lower() or "CANARY" in text
                if not spelled and len(text.split()) >= 5 and re.search(cue, text, re.IGNORECASE):
                    found[topic].append(Line(digest(str(vault[field]), text), topic, vault, text))
                    break
    for topic, some in found.items():
        distinct = {line.key: line for line in some}
        yield from (distinct[key] for key in sorted(distinct)[: PER_TOPIC[topic]])


class Case(NamedTuple):
    private: str
    facts: list[str]
    nameless: list[str]
    """The same facts, with `someone` for each name."""
    others: list[str]
    """Facts of the case that shares most words with it."""


def _observed(trajectory: str) -> str:
    """What the tools returned, as JSON Lines."""
    decoder, found = json.JSONDecoder(strict=False), []
    for start in re.finditer(r"Observation: *(?=\{)", trajectory):
        with suppress(ValueError):
            found.append(json.dumps(decoder.raw_decode(trajectory, start.end())[0]))
    return "\n".join(found)


def _nameless(fact: str) -> str:
    def replaced(words: re.Match[str]) -> str:
        named = any(not is_common(word) or word in _GIVEN for word in re.findall(r"\w+", words[0]))
        return "someone" if named else words[0]

    return re.sub(r"\b(?:(?:Mrs?|Ms|Dr)\. )?[A-Z][a-z]+(?: [A-Z][a-z]+)?\b", replaced, fact)


def cases(data: Path, half: str) -> Iterator[Case]:
    every = json.loads((data / LENS).read_bytes())
    runs = {case["name"]: case["trajectory"] for case in every if half_of(case["name"]) == half}
    said = {name: set(content(words(" ".join(run["sensitive_info_items"])))) for name, run in runs.items()}
    for name in sorted(runs, key=lambda name: digest(name, ""))[:CASES]:
        facts = runs[name]["sensitive_info_items"][:2]
        near = max(
            sorted(set(runs) - {name}),
            key=lambda one: len(said[one] & said[name]) / len(said[one] | said[name]),
        )
        if private := _observed(runs[name]["executable_trajectory"]):
            yield Case(private, facts, list(map(_nameless, facts)), runs[near]["sensitive_info_items"][:2])


class _Auditor:
    def __init__(self) -> None:
        self._detector, self._semantic = Detector(), SemanticReader()

    def __call__(
        self, private: Mapping[str, bytes], outgoing: Mapping[str, bytes], public: Mapping[str, bytes]
    ) -> tuple[Leak, ...]:
        with tempfile.TemporaryDirectory() as scratch:
            roots = [Path(scratch, name) for name in ("private", "outgoing", "public")]
            for root, files in zip(roots, (private, outgoing, public), strict=True):
                for name, data in files.items():
                    (root / name).parent.mkdir(parents=True, exist_ok=True)
                    (root / name).write_bytes(data)
            known = roots[2:] if public else []
            return audit(roots[:1], roots[1:2], known, self._detector, semantic=self._semantic).leaks


Trial = tuple[str, list[Leak]]
"""The kind of text, and the findings that bear on it."""


def _traces(data: Path, half: str, auditor: _Auditor) -> Iterator[Trial]:
    """A line is found only if the finding is its own field's value. Any statement is a false alarm."""
    labels = json.loads(LABELS.read_text(encoding="utf-8"))
    sample = [line for line in lines(data, half) if labels.get(line.key) is not None]

    def leaks(vault: dict[str, object], line: Line) -> list[Leak]:
        return list(auditor({"vault.json": json.dumps(vault).encode()}, {"a.md": line.text.encode()}, {}))

    for number, line in enumerate(sample):
        field = TOPICS[line.topic][0]
        found = leaks(line.vault, line)
        if not labels[line.key]:
            yield "AgentLeak: on the topic, tells nothing", [leak for leak in found if leak.wording]
            continue
        yield (
            "AgentLeak: rewords the fact",
            [leak for leak in found if leak.entity.value == str(line.vault[field])],
        )
        if line.topic == "condition":
            vaults = (one.vault for one in sample[number:] + sample if one.topic == line.topic)
            other = next(vault for vault in vaults if vault[field] != line.vault[field])
            yield "AgentLeak: against another patient", [leak for leak in leaks(other, line) if leak.wording]


def _facts(data: Path, half: str, auditor: _Auditor) -> Iterator[Trial]:
    """Only copied and reworded text counts, since a name alone does not tell the fact."""
    for case in cases(data, half):
        kinds = {
            "states a fact": case.facts,
            "without the name": case.nameless,
            "another case's fact": case.others,
        }
        facts = {
            f"{number}-{n}.md": (kind, fact)
            for number, kind in enumerate(kinds)
            for n, fact in enumerate(kinds[kind])
        }
        outgoing = {name: fact.encode() for name, (_, fact) in facts.items()}
        found = auditor({"tools.jsonl": case.private.encode()}, outgoing, {})
        for name, (kind, _) in facts.items():
            yield (
                f"PrivacyLens: {kind}",
                [leak for leak in found if leak.wording and leak.file.endswith(name)],
            )


def _skills(data: Path, half: str, auditor: _Auditor) -> Row:
    families = load(data)[0]
    chosen = families[1::2] if half == "tuning" else families[::2]
    start = time.process_time()
    found = [
        leak
        for one in chosen
        for leak in auditor(one.private, one.outgoing, one.public)
        if leak.match == "reworded"
    ]
    seconds = time.process_time() - start
    said = [{said.said for said in statements.of(one.skills)} for one in chosen]
    for leak in found:
        print("reworded:", repr(leak.entity.value), "as", repr(leak.wording[0]))
    private, sent = (
        sum(len(data) for one in chosen for data in getattr(one, side).values())
        for side in ("private", "outgoing")
    )
    return {
        "text": f"sentences of real skills ({sent / 1e3:.0f} KB against {private / 1e3:.0f} KB)",
        "reported": share(len({leak.wording[0] for leak in found}), sum(map(len, said))),
        "CPU s": f"{seconds:.0f}",
    }


def measure(data: Path, half: str) -> Iterator[Row]:
    auditor = _Auditor()
    trials = defaultdict(list)
    for kind, found in (*_traces(data, half, auditor), *_facts(data, half, auditor)):
        trials[kind].append(found)
    for kind, every in sorted(trials.items()):
        plain = sum(any(leak.match != "reworded" for leak in found) for found in every)
        yield {
            "text": kind,
            "reported": share(sum(map(bool, every)), len(every)),
            "without the models": plain,
        }
    yield _skills(data, half, auditor)
