"""Brings one library into line with the ledger."""

from collections.abc import Collection
from dataclasses import dataclass, field

from fedskill.protocol.merging import Action, Decision
from fedskill.protocol.skills import Library
from fedskill.server.itemised import placing
from fedskill.server.itemised.ledger import Form, Held, Ledger, Lesson
from fedskill.server.passages import passages, without


@dataclass
class Teaching:
    ledger: Ledger
    client: str
    library: Library
    quorum: int
    max_skills: int
    decisions: list[Decision] = field(default_factory=list)

    def run(self, purged: Collection[str] = ()) -> None:
        """A `purged` lesson also goes where the client has put it in its own words."""
        objections = self.ledger.objections(self.client, self.quorum)
        objections |= {
            name: "a file that it needs holds what the target is not to have"
            for name, lesson in self.ledger.lessons.items()
            if not objections[name] and not self._authors(lesson, objections)
        }
        held = self.ledger.held.setdefault(self.client, [])
        unwanted = [one for one in held if objections[one.lesson] and (one.placed or one.lesson in purged)]
        self._take_out(unwanted)
        present = {one.lesson for one in self.ledger.held[self.client]}
        for name, lesson in self.ledger.lessons.items():
            is_news = any(one.supports and one.round == self.ledger.round for one in lesson.evidence)
            if name in present:
                continue
            if not objections[name]:
                self._give(lesson, objections)
            elif is_news or any(one.lesson == name for one in unwanted):
                self._decide("drop", lesson, next(iter(lesson.forms)), objections[name])

    def _take_out(self, unwanted: list[Held]) -> None:
        held = self.ledger.held[self.client]
        # A file that came with several lessons stays until the last of them goes.
        needed = {one.key for one in held if one.placed and one not in unwanted}
        if keys := {one.key for one in unwanted} - needed:
            gone = [passage for passage in passages(self.library.files) if passage.key in keys]
            self.library = placing.tidied(
                without(self.library.files, gone), {passage.path for passage in gone}
            )
        left = {passage.key for passage in passages(self.library.files)} if keys else None
        self.ledger.held[self.client] = [
            one for one in held if one not in unwanted and (left is None or one.key in left)
        ]

    def _give(self, lesson: Lesson, objections: dict[str, str]) -> None:
        is_own, fit = bool(lesson.stances.get(self.client)), self._authors(lesson, objections)
        if not fit:
            return
        # The shortest wording is the least likely to hold anything but the lesson.
        author = min(fit, key=lambda one: len(lesson.forms[one].text))
        title = placing.RESTORED if is_own else placing.FROM_PEERS
        form = lesson.forms[author]
        grown, added = placing.place(self.library, form, title, self.max_skills)
        if added:
            self.library, held = grown, self.ledger.held[self.client]
            brought = {one.key for one in held if one.placed} & {p.key for p in passages(form.files)}
            held += [
                Held(lesson=lesson.id, key=key, round=self.ledger.round, placed=True)
                for key in sorted({passage.key for passage in added} | brought)
            ]
            self._decide(
                "absorb", lesson, author, f"{len(self.ledger.supporters(lesson))} client(s) support it"
            )

    def _authors(self, lesson: Lesson, objections: dict[str, str]) -> list[str]:
        """Whose wording of it the client may be given."""
        if lesson.stances.get(self.client):
            return [self.client]
        supporters = self.ledger.supporters(lesson)
        return [one for one in supporters if self._may_travel(lesson.forms[one], one, lesson, objections)]

    def _may_travel(self, form: Form, author: str, lesson: Lesson, objections: dict[str, str]) -> bool:
        """A file is no way around the quorum, nor around the target's own evidence."""
        keys = {passage.key for passage in passages(form.files)}
        alike = sum(lesson.forms[one].files == form.files for one in self.ledger.supporters(lesson))
        inside = (one.lesson for one in self.ledger.held.get(author, []) if one.key in keys)
        return not keys or (alike >= self.quorum and not any(objections[name] for name in inside))

    def _decide(self, action: Action, lesson: Lesson, author: str, why: str) -> None:
        rounds = [one.round for one in lesson.evidence if one.client == author and one.supports]
        self.decisions.append(
            Decision(
                action=action,
                path=lesson.forms[author].skill,
                source=author,
                source_round=max(rounds, default=None),
                reason=f"lesson {lesson.id}: {why}",
            )
        )
