"""Enters a sync's uploads in the ledger, and each patch in its author's own library."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fedskill.protocol import skillfile
from fedskill.protocol.merging import Decision
from fedskill.protocol.messages import Upload
from fedskill.protocol.skills import Library, Patch, skill_of
from fedskill.server.itemised.ledger import Evidence, Held, Ledger, Lesson
from fedskill.server.itemised.reading import Found, Offer
from fedskill.server.passages import passages

MOST_PASSAGES = 200
"""Of one upload's new passages, so many can become lessons. The rest stay with their author."""


@dataclass
class Intake:
    ledger: Ledger
    libraries: dict[str, Library]
    decisions: dict[str, list[Decision]]
    offers: list[Offer] = field(default_factory=list)
    """The new passages, which are yet to be read."""
    _gone: list[tuple[Upload, Held]] = field(default_factory=list)
    _stated: list[tuple[Upload, Lesson]] = field(default_factory=list)

    def take(self, upload: Upload) -> None:
        """A client's own patch is applied as it is, but for a skill that it would leave invalid."""
        client, old = upload.client.id, self.libraries[upload.client.id]
        patched = old.apply(upload.patch)
        touched = dict.fromkeys(skill_of(change.path) for change in upload.patch.changes)
        faults = {
            name: skillfile.problems(patched, name) if name in patched.skills else [] for name in touched
        }
        new = old.apply(Patch(changes=tuple(c for c in upload.patch.changes if not faults[skill_of(c.path)])))
        self.libraries[client] = new
        self.decisions[client] += [
            Decision(
                action="drop" if problems else "absorb",
                path=name,
                source=client,
                source_round=upload.round,
                reward=upload.reward,
                reason="; ".join(problems) or "the target's own patch",
            )
            for name, problems in faults.items()
        ]
        before, after = {p.key for p in passages(old.files)}, {p.key: p for p in passages(new.files)}
        held = self.ledger.held.get(client, [])
        self._gone += [(upload, one) for one in held if one.key not in after]
        self.ledger.held[client] = [one for one in held if one.key in after]
        if client not in self.ledger.barred:
            added = [Offer(upload, passage, new) for key, passage in after.items() if key not in before]
            self.offers += added[:MOST_PASSAGES]

    def enter(self, offers: dict[str, Offer], reading: Sequence[Found]) -> None:
        lessons = dict(self.ledger.lessons)
        for found in reading:
            if found.passages and found.id not in lessons:
                lessons[found.id] = self.ledger.new()
            for name in dict.fromkeys(found.passages):
                self._state(offers[name], lessons[found.id], found.text)
        for found in reading:
            for rival in found.contradicts:
                if found.id in lessons and rival in lessons:
                    self.ledger.oppose(lessons[found.id], lessons[rival])

    def settle(self) -> None:
        """A client contradicts a lesson by stating a rival, or by taking out its last passage on it."""
        for client, library in self.libraries.items():
            # A later upload of the same sync may have written over an earlier one.
            keys = {passage.key for passage in passages(library.files)}
            self.ledger.held[client] = [one for one in self.ledger.held.get(client, []) if one.key in keys]
        for upload, gone in self._gone:
            is_held = any(one.lesson == gone.lesson for one in self.ledger.held[upload.client.id])
            if upload.round > gone.round and not is_held:
                _testify(self.ledger.lessons[gone.lesson], upload, supports=False)
        for upload, lesson in sorted(self._stated, key=lambda stated: stated[0].round):
            _testify(lesson, upload, supports=True)
            for rival in lesson.rivals:
                _testify(self.ledger.lessons[rival], upload, supports=False)

    def _state(self, offer: Offer, lesson: Lesson, text: str) -> None:
        client, held = offer.upload.client.id, self.ledger.held[offer.upload.client.id]
        had = [*held, *(one for upload, one in self._gone if upload.client.id == client)]
        # To repeat what one was given is no evidence, or one client's word would soon make any quorum.
        is_echo = not lesson.stances.get(client) and any(
            one.lesson == lesson.id and one.round < offer.upload.round for one in had
        )
        since = min((one.round for one in had if one.lesson == lesson.id), default=self.ledger.round)
        held.append(Held(lesson=lesson.id, key=offer.passage.key, round=since))
        if not is_echo:
            if not any(upload is offer.upload and one is lesson for upload, one in self._stated):
                lesson.forms[client] = offer.form(text)
            self._stated.append((offer.upload, lesson))


def _testify(lesson: Lesson, upload: Upload, supports: bool) -> None:
    evidence = Evidence(client=upload.client.id, round=upload.round, supports=supports)
    lesson.evidence = [*(one for one in lesson.evidence if one != evidence), evidence]
