"""The merge that needs no model: every share, in order, merged three ways into one library.

It starts from nothing each time. So a withdrawn share leaves no trace, and a second run changes nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fedskill.exchange import threeway
from fedskill.exchange.files import Edit, File, Tree, by_skill, clash, folded, is_manifest, is_prose, updated
from fedskill.exchange.records import Conflict, Outcome, Share
from fedskill.exchange.threeway import Merged
from fedskill.protocol.merging import Action, Decision
from fedskill.protocol.skills import skill_of

NAME = "three_way"
_BASE_IS_GONE = "it builds on a share that is withdrawn or refused"


def replay(shares: Mapping[str, Share]) -> Outcome:
    work = _Replay()
    for name, share in shares.items():
        for skill, edits in by_skill(share.edits).items():
            work.take(name, share, skill, edits)
    return Outcome(files=work.files, decisions=tuple(work.decisions), conflicts=tuple(work.conflicts))


def rebased(path: str, edit: Edit, current: File | None) -> Merged:
    """With no current file, what the edit started from is gone, and only what it added may stay."""
    if current or not (edit.before and edit.after):
        return threeway.cautious(path, edit.before, current, edit.after)
    if edit.after.text is None and edit.after.data != edit.before.data:
        return Merged(edit.after, edit.after)
    if is_prose(path):
        shell = threeway.front_matter(path, edit.before)
        if (merged := threeway.merge(path, edit.before, shell, edit.after)).file != shell:
            return merged
    return Merged(None, None, _BASE_IS_GONE)


@dataclass
class _Replay:
    files: Tree = field(default_factory=dict)
    authors: dict[str, set[str]] = field(default_factory=dict)
    """The teams that wrote in each skill."""
    decisions: list[Decision] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)

    def take(self, name: str, share: Share, skill: str, edits: Mapping[str, Edit]) -> None:
        merges = {path: rebased(path, edit, self.files.get(path)) for path, edit in edits.items()}
        files = updated(self.files, {path: merged.file for path, merged in merges.items()})
        authors = self.authors.setdefault(skill, set())
        peers = ", ".join(sorted(authors - {share.team}))
        if why := self._objection(skill, edits, merges, files, peers):
            merges = {p: Merged(None, None, why, m.ours, m.theirs) for p, m in merges.items()}
        else:
            authors.update(
                [share.team] * (files != self.files or not any(m.conflict for m in merges.values()))
            )
            if not any(skill_of(path) == skill for path in files):
                authors.clear()
        for path, merged in merges.items():
            action, reason = _decided(edits[path], self.files.get(path), merged)
            self.decisions.append(
                Decision(
                    action=action, path=path, source=share.team, source_round=share.number, reason=reason
                )
            )
            if merged.conflict:
                reason = merged.conflict + (f" (the skill also rests on {peers})" if peers else "")
                self.conflicts.append(
                    Conflict(share=name, path=path, reason=reason, kept=merged.ours, offered=merged.theirs)
                )
        if not why:
            self.files = files

    def _objection(
        self, skill: str, edits: Mapping[str, Edit], merges: Mapping[str, Merged], files: Tree, peers: str
    ) -> str | None:
        """Why none of a share's edits to this skill may be taken."""
        namesakes = [path for path in files if folded(skill_of(path)) == folded(skill)]
        if why := clash(namesakes):
            return why
        for path in filter(is_manifest, edits):
            if edits[path].before is None and merges[path].conflict:
                return "another skill has this name"
        if any(map(is_manifest, namesakes)):
            return None
        if peers:
            return "a skill that other teams wrote in is deleted only for the team that asks"
        return "the skill would have no SKILL.md" if namesakes else None


def _decided(edit: Edit, current: File | None, merged: Merged) -> tuple[Action, str]:
    if merged.conflict:
        return "drop", f"conflict: {merged.conflict}"
    if current == edit.before:
        return "absorb", "added" if current is None else "changed" if edit.after else "deleted"
    if merged.file == current:
        return "absorb", "the library had this already"
    if current is None:
        return "repair", f"{_BASE_IS_GONE}, so only its own lines and the front matter stay"
    if merged.joined:
        return "absorb", "another share added lines at the same place, and both stay: check that they agree"
    return "absorb", "merged with other changes to the file"
