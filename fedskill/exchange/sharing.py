"""Works out what a team has to offer: its own changes since it last shared or pulled."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fedskill.exchange import threeway
from fedskill.exchange.files import Edit, Tree, by_skill, changes, is_manifest, updated
from fedskill.exchange.home import Home, Offer, State
from fedskill.exchange.records import Share
from fedskill.protocol.skills import skill_of


@dataclass
class Sharing:
    home: Home
    start: State
    files: Tree
    """The folder's, with any new lesson."""
    again: bool = False
    """Also offers what was withdrawn, or held back by a filter."""
    held: list[str] = field(default_factory=list, init=False)

    def edits(self) -> dict[str, Edit]:
        """Made on the exchange's text, so that a line which was once redacted stays so."""
        base, seen = self.start.base, self.start.seen
        # A skill that the team declined is not deleted for others again.
        declined = {skill_of(path) for path in base} - {skill_of(path) for path in (*seen, *self.files)}
        taken_back = {skill_of(path) for path in seen} - {skill_of(path) for path in base}
        local = {}
        for path, edit in changes(base if self.again else seen, self.files).items():
            if self.home.is_apart(path) or skill_of(path) in declined:
                continue
            if self.again or not (skill_of(path) in taken_back or (edit.before and path not in base)):
                local[path] = edit
            elif edit.after:
                self.held.append(path)
        return changes(base, threeway.applied(base, local))

    def whole(self, edits: Mapping[str, Edit]) -> dict[str, Edit]:
        """Without the rest of a new skill whose SKILL.md a filter has withheld."""
        skills = by_skill(updated(self.start.base, {path: edit.after for path, edit in edits.items()}))
        return {
            path: edit
            for path, edit in edits.items()
            if not edit.after or any(map(is_manifest, skills[skill_of(path)]))
        }

    def state(self, share: Share) -> State:
        base = updated(self.start.base, {path: edit.after for path, edit in share.edits.items()})
        seen = updated(self.start.seen, {path: self.files.get(path) for path in share.edits})
        offer = Offer(public=share.edits, local=changes(self.start.seen, seen))
        return self.start.model_copy(
            update={"base": base, "seen": seen, "offers": self.start.offers | {share.name: offer}}
        )
