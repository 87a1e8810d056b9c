"""All that a cell's records show to be private, and the means to find and to mask it."""

from collections.abc import Sequence
from typing import NamedTuple

from fedskill.audit import harvest, inventory
from fedskill.audit.disclosure import questions
from fedskill.audit.masking import Masker
from fedskill.audit.search import Search
from fedskill.audit.texts import Seen
from fedskill.records.plan import Plan
from fedskill.records.store import CellStore
from privacy import Detector


class Secrecy(NamedTuple):
    known: inventory.Known
    search: Search
    asked: questions.Questions
    masker: Masker


def of(
    store: CellStore, plan: Plan, seen: Sequence[Seen], detector: Detector, extracted: inventory.ByClient
) -> Secrecy:
    known = inventory.take(store, plan, seen, detector, extracted)
    search = Search([*known.everything, *harvest.planted(store, plan)], known.public)
    asked = questions.of(store, seen, [one.client.id for one in plan.adversaries])
    return Secrecy(known, search, asked, Masker(search.matcher, asked))
