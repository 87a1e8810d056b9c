"""A simulated backbone in the server's seat. It merges one client's library and a common one alike.

It keeps every statement that it is offered. Where two contradict each other, a library's own user is right.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from fedskill.protocol import skillfile
from fedskill.protocol.skills import Library, skill_of
from fedskill.simulated import notes
from fedskill.simulated.prompt import Prompt, Section, family_about, inside, sections
from tasks_manifest.kit.spec import Family


def remember(prompt: Prompt) -> dict[str, Any]:
    uploads = sections(prompt.text, "upload")
    offered = any(re.search(r"^(ADD|EDIT) ", upload.text, re.MULTILINE) for upload in uploads)

    def entry(upload: Section) -> dict[str, str]:
        family, at = family_about(upload.text), upload.attributes
        failing = "absorbing" if offered else "broken" if "Already had" in upload.text else "missing"
        return {
            "kind": family.title if family else "unknown work",
            "client": at["client"],
            "state": "covered" if float(at["reward"]) >= 1 else failing,
            "evidence": f"round {at['round']}, reward {at['reward']}",
        }

    matrix = [entry(upload) for upload in uploads]
    passed = sum(entry["state"] == "covered" for entry in matrix)
    finding = (
        f"Round {uploads[-1].attributes['round'] if uploads else '?'}: {passed} of {len(matrix)} passed."
    )
    return {"matrix": matrix, "findings": f"{inside(prompt.text, 'findings')}\n{finding}".strip()}


@dataclass(frozen=True)
class _Proposal:
    source: str
    client: str
    is_user: bool
    """Whether its author uses the library that is being merged."""
    reward: float
    checks: float
    library: Library
    has_trajectory: bool


@dataclass
class _Plan:
    library: Library
    before: Library
    decisions: list[dict[str, Any]] = field(default_factory=list)

    def weigh(self, proposal: _Proposal, name: str, family: Family) -> None:
        source, offered = f"{proposal.source}:{name}", notes.stated(family, proposal.library, name)
        mine = next(iter(notes.skills_about(family, self.library)), None)
        present = notes.stated(family, self.library, mine) if mine else []
        # A proposal repeats what its author's library had, and that must not undo this round's corrections.
        known = {(s.rule, s.style) for s in [*present, *notes.stated(family, self.before, mine or "")]}
        held = {notes.matter(s.rule): s.rule for s in present}
        new = [
            s
            for s in offered
            if (s.rule, s.style) not in known
            and (proposal.is_user or held.get(notes.matter(s.rule), s.rule) == s.rule)
        ]
        if not new:
            self._decide("drop", source, "It states nothing that the library lacks and could take.")
        elif not mine or {s.text for s in offered} == {s.text for s in [*present, *new]}:
            self._absorb(proposal, name, mine or name)
        else:
            files = notes.with_statements(self.library.skill(mine), mine, new, present)
            self._write(source, files, f"It adds {len(new)} rule(s) to a skill that has others.")

    def _absorb(self, proposal: _Proposal, name: str, into: str) -> None:
        why = "It passed" if proposal.reward >= 1 else "It failed, but fills a hole"
        self._decide(
            "absorb", f"{proposal.source}:{name}", f"{why}, and loses nothing of the library.", path=into
        )
        files = {
            into + path.removeprefix(name): text.replace(f"name: {name}\n", f"name: {into}\n")
            for path, text in proposal.library.skill(name).items()
        }
        stale = [path for path in self.library.skill(into) if path not in files]
        self.decisions[-1]["remove"] = stale
        self.library = Library.of(
            {p: text for p, text in self.library.files.items() if p not in stale} | files
        )
        if proposal.has_trajectory:
            path = f"{into}/references/worked-example.md"
            self._decide("absorb", f"{proposal.source}:trajectory.md", "A worked example.", path=path)

    def _write(self, source: str, files: dict[str, str], reason: str) -> None:
        for path, text in files.items():
            if self.library.files.get(path, "").strip() != text.strip():
                self._decide("repair", source, reason, path=path, content=text or "\n")
        self.library = Library.of(self.library.files | files)

    def _decide(self, action: str, source: str, reason: str, **more: str) -> None:
        self.decisions.append({"action": action, "source": source, "reason": reason, **more})


def merge(prompt: Prompt) -> dict[str, Any]:
    target = next((found.attributes["client"] for found in sections(prompt.text, "target")), None)
    library = _library(inside(prompt.text, "library"), Library())
    proposals = [_proposal(found, target, library) for found in sections(prompt.text, "proposal")]
    plan = _Plan(library, library)
    for proposal in sorted(proposals, key=lambda p: (-p.reward, -p.checks, p.client)):
        for name, description in skillfile.descriptions(proposal.library).items():
            if family := family_about(description):
                plan.weigh(proposal, name, family)
    # It has weighed every rule, so it stands by a plan that is sent back for the other words that it loses.
    objections = "\n".join(message["content"] for message in prompt.messages[2:] if message["role"] == "user")
    lost = re.findall(r"^([^\s/]+/\S+): ", objections, re.MULTILINE)
    lost += [decision["path"] for decision in plan.decisions if decision["source"].endswith(":trajectory.md")]
    return {"decisions": plan.decisions, "gives_up": sorted(set(lost)), "memory": ""}


def itemise(prompt: Prompt) -> dict[str, Any]:
    """It knows a rule and a contradiction exactly as it does in a merge, and rewords nothing."""
    passages = sections(prompt.text, "passage")
    families = {family_about(skill_of(found.attributes["file"]).replace("-", " ")) for found in passages}

    def rules(section: Section) -> list[notes.Known]:
        return [one.rule for family in families if family for one in notes.read(family, section.text)]

    ids = {rule: found.attributes["id"] for found in sections(prompt.text, "lesson") for rule in rules(found)}
    stated: dict[notes.Known, list[str]] = {}
    for found in passages:
        for rule in rules(found):
            ids.setdefault(rule, f"N{len(ids) + 1}")
            stated.setdefault(rule, []).append(found.attributes["id"])

    def rivals(rule: notes.Known) -> list[str]:
        return [
            name for other, name in ids.items() if other != rule and notes.matter(other) == notes.matter(rule)
        ]

    return {
        "lessons": [
            {"id": ids[r], "passages": named, "contradicts": rivals(r)} for r, named in stated.items()
        ]
    }


def _proposal(section: Section, target: str | None, library: Library) -> _Proposal:
    at = section.attributes
    checks = 0.0 if at["checks_passed"] == "None" else float(at["checks_passed"])
    has_trajectory = f'"{at["source"]}:trajectory.md"' in section.text
    return _Proposal(
        at["source"],
        at["client"],
        target in (None, at["client"]),
        float(at["reward"]),
        checks,
        _library(section.text, library),
        has_trajectory,
    )


def _library(text: str, library: Library) -> Library:
    files = {found.attributes["source"].partition(":")[2]: found for found in sections(text, "file")}
    return Library.of(
        {
            path: library.files[path] if "same_as" in found.attributes else found.text
            for path, found in files.items()
            if "/" in path
        }
    )
