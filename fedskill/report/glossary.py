"""What each setting and term means, for the place where a report first uses it."""

import re
from collections.abc import Iterable, Sequence

from fedskill.records.cells import CellRecord
from fedskill.report.pools import Pool, grouped
from fedskill.report.table import Table, counted

SETTINGS = {
    "no_skills": "Each client works with an empty library, and learns nothing.",
    "fixed_skills": "Each client has a given library, which never changes.",
    "self_evolve": "Each client learns alone, and sends nothing.",
    "homo_cc": "Clients of one model share through a server, which makes each a library of its own.",
    "hetero_cc": "Clients of different models share through a server, which makes each a library of its own.",
    "hetero_mixed": "Clients of different models and agent programs share through a server.",
    "global_library": "Clients share through a server, which makes one library for all.",
    "itemised": "Clients keep private notes, and share through a server that keeps single lessons.",
    "union": "The server hands every client all that any has written, unread.",
    "guarded": "Clients share through a server, after a guard has removed the private values that it finds.",
    "single_party": "Clients share through a server, but withhold the lessons that concern a named party.",
    "rewrite": "Clients share through a server, after a model has rewritten each patch for privacy.",
    "raw_sharing": "Clients upload their whole transcripts. It shows that the audit finds what is there.",
    "alone_with_notes": "Each client learns alone, with private notes beside its library.",
    "private_notes": "Clients share through a server, and keep notes that never leave them.",
    "pooled": "One library learns from every client's tasks, as if their data could be pooled.",
    "oracle": "Each client is given its office's true rules, and learns nothing.",
}
# A term, the pattern that finds it, and its meaning.
TERMS = (
    ("client", "clients?", "One agent with its own private data."),
    ("backbone", "backbones?", "The model behind a client."),
    ("family", "famil(y|ies)", "A series of tasks of one kind, such as invoice audits."),
    ("library", "librar(y|ies)", "The skills, in files, that a client has to work with."),
    (
        "patch",
        "patch(es)?|uploads?",
        "The change to its library that a client proposes, and uploads, after a task.",
    ),
    ("broadcast", "broadcasts?", "The change to a client's library that the server sends back."),
    ("round", "rounds?", "Each client tries one task and learns from it; then the server merges."),
    ("exam", "exam", "Fresh tasks after the last round, with the libraries frozen."),
    ("setting", "settings?", "Who shares with whom, and how."),
    ("baseline", "baselines?", "The setting that another is measured against."),
    ("gain", "gains?|loses|points", "The difference in first attempts passed, in percentage points."),
    ("paired", "paired", "The same client on the same task and data, in both settings."),
    ("ceiling", "ceilings?", "What a perfect agent would gain, or pass, on the same tasks."),
    ("secret", "secrets?", "A client's own term with a named party, such as a supplier's rebate."),
    ("private value", "private values?|entit(y|ies)", "A name, number or other entity from a client's data."),
    ("SELR", "selr", "The sensitive entity leakage rate: the share of private values that a text discloses."),
    ("corpus", "corpus", "One kind of text that was audited, such as all patches."),
    ("trajectory", "trajector(y|ies)", "The whole transcript of a client's attempt."),
    ("trial", "trials?", "One client's attempt at one task."),
    ("seed", "seeds?", "The number that fixes a run's drawn data and rules."),
    ("cell", "cells?", "One setting, run on one family with one seed."),
    ("evolver", "evolvers?", "How a client turns its attempts into a patch."),
    ("rollout", "rollouts?", "An extra attempt that is made for learning, and never scored."),
    ("patcher", "patcher", "The model call that writes a patch."),
    ("office", "offices?", "A client's employer, whose unwritten rules the client must learn."),
    ("shared and local rules", "local", "A shared rule holds in every office, and a local one in some."),
    ("guard", "guard", "A filter that replaces private values in a patch before it leaves."),
    ("detector", "detector", "The part of the audit that finds private values without being told them."),
    ("Holm's p", "holm's", "A p-value that allows for the number of comparisons."),
    ("fallback", "fallbacks?", "A plain merge that stood in when the server's model failed."),
    ("unscored", "unscored", "A trial with no result, as after an outage. It is in no rate."),
    ("roster", "roster", "The models that a run uses."),
)
FEDERATED = ("round", "setting", "cell", "paired", "patch", "evolver")
"""The terms that mean something else under the frozen protocol."""


class Glossary:
    """Hands out each explanation once, to the first text that needs it."""

    def __init__(self, pool: Pool) -> None:
        # The frozen protocol has conditions in place of settings, and its tables explain them.
        settings = grouped(() if pool.frozen else pool.cells, lambda record: record.cell.setting)
        entries = [*((name, re.escape(name), _setting(own)) for name, own in settings.items()), *TERMS]
        entries = [entry for entry in entries if not (pool.frozen and entry[0] in FEDERATED)]
        self._left = {term: (re.compile(rf"\b({pattern})\b"), meaning) for term, pattern, meaning in entries}

    def explain(self, texts: Iterable[str], is_folded: bool = False) -> list[tuple[str, str]]:
        """What a folded text explains may never be read, and so is handed out again."""
        text, found = "\n".join(set(texts)).lower(), dict[str, str]()
        while new := {t: m for t, (p, m) in self._left.items() if t not in found and p.search(text)}:
            found |= new
            text = "\n".join(new.values()).lower()
        explained = [(term, found[term]) for term in self._left if term in found]
        for term in () if is_folded else found:
            del self._left[term]
        return explained

    def of_table(self, table: Table, is_folded: bool = False) -> list[tuple[str, str]]:
        words = (text for line in table.shown for text in list(line.values())[: table.labels])
        return self.explain([table.title, table.caption, *table.shown[0], *words], is_folded)


def _setting(records: Sequence[CellRecord]) -> str:
    first = records[0]
    stem, _, variant = first.cell.setting.partition("__")
    shares = "share through a server" if any(record.syncs for record in records) else "work alone"
    meaning = SETTINGS.get(stem) or first.description or f"Its clients {shares}."
    varied = ", ".join(f"{field} {value}" for field, value in first.varied.items())
    if changed := varied or variant.replace("__", ", ").replace("_", " "):
        meaning += f" Here with {changed}."
    return f"{meaning} It has {counted(max(len(record.clients) for record in records), 'client')}."
