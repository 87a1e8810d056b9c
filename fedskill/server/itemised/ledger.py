"""Single lessons, the evidence for and against each, and who is to get which."""

from collections import Counter

from pydantic import BaseModel

_TRUST = 3.0
"""Each dispute in which a peer sided with the target multiplies its vote by this. Any other divides it."""
_ESTRANGED = 3
"""A peer whose conflicts with the target outnumber their agreements by so many teaches it nothing."""


class Form(BaseModel):
    """A lesson as one client put it."""

    text: str
    """A block of Markdown."""
    skill: str
    description: str
    heading: str = ""
    files: dict[str, str] = {}
    """Those of its skill that it names, by their paths in the skill."""


class Evidence(BaseModel):
    client: str
    round: int
    supports: bool


class Lesson(BaseModel):
    id: str
    forms: dict[str, Form] = {}
    """By client."""
    evidence: list[Evidence] = []
    """In the order of its arrival. A client's last word stands."""
    rivals: list[str] = []
    """The lessons that cannot hold where this one does."""
    withdrawn: bool = False

    @property
    def text(self) -> str:
        return next(iter(self.forms.values())).text

    @property
    def stances(self) -> dict[str, bool]:
        return {one.client: one.supports for one in self.evidence}


class Held(BaseModel):
    """A passage of a client's library that states a lesson."""

    lesson: str
    key: str
    round: int
    """The sync at which it came in. An upload of that round or an earlier one has not seen it."""
    placed: bool = False
    """The server wrote it, and so may take it out."""


class Ledger(BaseModel):
    round: int = 0
    lessons: dict[str, Lesson] = {}
    held: dict[str, list[Held]] = {}
    """By client."""
    barred: list[str] = []
    """The clients whose lessons were withdrawn."""

    def new(self) -> Lesson:
        name = f"L{len(self.lessons) + 1}"
        return self.lessons.setdefault(name, Lesson(id=name))

    def oppose(self, one: Lesson, other: Lesson) -> None:
        if one is not other and other.id not in one.rivals:
            one.rivals.append(other.id)
            other.rivals.append(one.id)

    def supporters(self, lesson: Lesson) -> list[str]:
        return [client for client, stance in lesson.stances.items() if stance and client not in self.barred]

    def likeness(self, client: str) -> tuple[Counter[str], Counter[str]]:
        """By peer, its agreements with the client less their conflicts: on disputed lessons, and on all.

        Any two offices share most rules, so only a disputed one shows which are of a kind.
        """
        disputed, overall = Counter[str](), Counter[str]()
        for lesson in self.lessons.values():
            if lesson.stances.get(client):
                rivals = [self.lessons[rival] for rival in lesson.rivals]
                agreed = set(self.supporters(lesson))
                opposed = {peer for rival in rivals for peer in self.supporters(rival)} - agreed
                balance = dict.fromkeys(agreed, 1) | dict.fromkeys(opposed, -1)
                overall.update(balance)
                disputed.update(balance if rivals else {})
        return disputed, overall

    def objections(self, client: str, quorum: int) -> dict[str, str]:
        """By lesson, why the client is not to have it, or nothing if it is."""
        disputed, overall = self.likeness(client)
        written = {held.lesson for held in self.held.get(client, []) if not held.placed}

        def teachers(lesson: Lesson) -> list[str]:
            return (
                [] if lesson.withdrawn else [p for p in self.supporters(lesson) if overall[p] > -_ESTRANGED]
            )

        def votes(lesson: Lesson) -> float:
            is_refused = lesson.stances.get(client) is False
            return 0 if is_refused else sum(_TRUST ** min(disputed[peer], 9) for peer in teachers(lesson))

        def objection(lesson: Lesson) -> str:
            rivals = [self.lessons[rival] for rival in lesson.rivals]
            if lesson.withdrawn:
                return "it was withdrawn"
            if (stance := lesson.stances.get(client)) is not None:
                return "" if stance else "the target took it out or contradicted it"
            if any(rival.stances.get(client) or rival.id in written for rival in rivals):
                return "the target's own evidence is against it"
            if len(teachers(lesson)) < quorum:
                return f"{len(teachers(lesson))} trusted client(s) support it, and the quorum is {quorum}"
            if any(votes(rival) >= votes(lesson) for rival in rivals):
                return "peers as like the target contradict it"
            return ""

        return {name: objection(lesson) for name, lesson in self.lessons.items()}
