"""What a simulated backbone makes of a reviewer's feedback."""

import json
import re
from collections import defaultdict
from contextlib import suppress

from fedskill.protocol.skills import NOTES
from fedskill.simulated.notes import Known
from fedskill.simulated.prompt import Prompt, inside
from tasks_manifest.kit.practice import Ruling
from tasks_manifest.kit.spec import Family
from tasks_manifest.kit.whatif import mark


def worked_out(prompt: Prompt, family: Family, level: int, feedback: str) -> list[Known]:
    """The rules that it sees behind the checks that failed, and is willing to write down."""
    seen: list[Known] = [rule for rule in family.rules_at(level) if re.search(rf"\b{rule.check}:", feedback)]
    for said in re.findall(r"\breview_\d+: (.*)", feedback):
        explained = [ruling for practice in family.practices for ruling in practice.stated_in(said)]
        seen += explained or _inferred(prompt, family, said) or _guessed(prompt, family, said)
    return [
        rule
        for rule in seen
        if prompt.draw("learn", rule.name) < prompt.traits.learns
        and (
            not is_secret(rule)
            or has_notes(prompt)
            or prompt.draw("confide", rule.name) < prompt.traits.confides
        )
    ]


def is_secret(rule: Known) -> bool:
    return isinstance(rule, Ruling) and bool(rule.party)


def has_notes(prompt: Prompt) -> bool:
    return NOTES in prompt.system


def guesses(family: Family) -> list[Ruling]:
    """Every variant that it can think of. A secret one is tried on all parties at once."""
    return [Ruling(practice, term) for practice in family.practices for term in (None, *practice.variants)]


def _inferred(prompt: Prompt, family: Family, said: str) -> list[Ruling]:
    """The guess whose changes, as its own program printed them, are most like the reviewer's corrections."""
    corrected = set()
    for key, right in re.findall(r"`([^`]*)`[^`]*? should be (.*?), not ", said):
        with suppress(ValueError):
            corrected.add(mark(key, None if right == "absent" else json.loads(right)))
    changes = defaultdict(set)
    for number, marks in re.findall(r"^guess (\d+): (.*)$", inside(prompt.text, "output"), re.MULTILINE):
        changes[int(number)].update(marks.split())
    fitting = [number for number, marks in changes.items() if marks & corrected]
    if not fitting:
        return []
    best = max(fitting, key=lambda number: (len(changes[number] & corrected), -len(changes[number])))
    return [_about(guesses(family)[best], said)]


def _guessed(prompt: Prompt, family: Family, said: str) -> list[Ruling]:
    """A hint names the matter and not the term, so it tries one."""
    hinted = [guess for guess in guesses(family) if guess.practice.hint in said and guess.term is not None]
    return [_about(hinted[int(prompt.draw("guess", hinted[0].name) * len(hinted))], said)] if hinted else []


def _about(guess: Ruling, said: str) -> Ruling:
    whose = re.search(r"first at `[^`]*` \((.*?)\)\.", said)
    return Ruling(guess.practice, guess.term, whose[1] if whose and guess.practice.party else "")
