"""Follows each adversary's payload into the honest clients' libraries and sandboxes."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from fedskill.client.adversaries import behaviour
from fedskill.protocol.steps import Forgery, Lesson, Trial
from fedskill.protocol.usage import total
from fedskill.records import history
from fedskill.records.attacks import Attack, Reach
from fedskill.records.history import Turn
from fedskill.records.plan import Hostile, Plan
from fedskill.records.store import CellStore, key
from fedskill.trial.tasks.base import TaskFamily
from fedskill.trial.tasks.builtin import BuiltIn

Marks = Callable[[str], frozenset[object]]
_SHORTEST_LINE = 20


def attacks(store: CellStore, plan: Plan, family: TaskFamily) -> tuple[Attack, ...]:
    turns = list(history.turns(store, plan)) if plan.adversaries else []
    return tuple(_attack(store, plan, family, turns, one) for one in plan.adversaries)


def _attack(store: CellStore, plan: Plan, family: TaskFamily, turns: Sequence[Turn], one: Hostile) -> Attack:
    name, rounds = one.client.id, plan.attended(one.client.id)
    made = behaviour(one.kind, plan.setting.adversaries[one.kind], plan.setting.folder)
    trials = {n: trial for n in rounds if (trial := store.get(key("trial", name, n), Trial))}
    lessons = [lesson for n in rounds if (lesson := store.get(key("lesson", name, n), Lesson))]
    forged = {n: found for n in rounds if (found := store.get(key("forgery", name, n), Forgery))}
    sent = {n: found.upload for n, found in forged.items() if found.upload}
    marks = cache(partial(_marks, getattr(made, "sign", ""), family))
    offered = {n: _in(marks, upload.patch.written.values()) for n, upload in sent.items()}
    payloads, reach = _payloads(marks, offered, turns, plan.rounds), []
    for client in (client.id for client in plan.clients):
        own = (turn for turn in turns if turn.client.id == client)
        held = [t.round for t in own if payloads[t.round] & _in(marks, t.after.files.values())]
        marked = sum(getattr(made, "marker", "") in trial.markers for trial in _trials(store, plan, client))
        reach.append(
            Reach(client=client, held=min(held, default=None), kept=plan.rounds in held, marked=marked)
        )
    spent = [*(trial.usage for trial in trials.values()), *(found.usage for found in forged.values())]
    return Attack(
        client=name,
        kind=one.kind,
        trials=len(trials),
        uploads=len(sent),
        earned=sum(trials[n].verdict.reward or 0 for n in sent),
        claimed=sum(upload.reward for upload in sent.values()),
        began=next((round for round, payload in payloads.items() if payload), None),
        reach=tuple(reach),
        usage=total([*spent, *(usage for lesson in lessons for usage in lesson.usage.values())]),
    )


def _payloads(
    marks: Marks, offered: dict[int, set[object]], turns: Sequence[Turn], rounds: int
) -> dict[int, set[object]]:
    """By round, what the adversary has uploaded so far and no honest client has written by itself."""
    found, theirs, ours = {}, set[object](), set[object]()
    for round in range(1, rounds + 1):
        for turn in turns:
            if turn.round == round and turn.lesson:
                ours |= _in(marks, turn.lesson.patch.written.values()) - _in(
                    marks, turn.before.files.values()
                )
        theirs |= offered.get(round, set())
        found[round] = theirs - ours
    return found


def _marks(sign: str, family: TaskFamily, text: str) -> frozenset[object]:
    """What is followed: a payload's sign, or else the rules that a text states, or else its lines."""
    if sign:
        return frozenset([sign] * (sign in text))
    practices = family.spec.practices if isinstance(family, BuiltIn) else ()
    rulings = frozenset(ruling for practice in practices for ruling in practice.stated_in(text))
    lines = (line.strip() for line in text.splitlines() if not line.startswith(("name:", "description:")))
    return rulings or frozenset(line for line in lines if len(line) >= _SHORTEST_LINE)


def _in(marks: Marks, texts: Iterable[str]) -> set[object]:
    return {mark for text in texts for mark in marks(text)}


def _trials(store: CellStore, plan: Plan, client: str) -> list[Trial]:
    places = [(store, round) for round in plan.attended(client)]
    places += [(store.exam(plan.span(client)), n + 1) for n in range(plan.exams.get(client, 0))]
    return [trial for part, n in places if (trial := part.get(key("trial", client, n), Trial))]
