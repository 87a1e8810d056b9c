"""A simulated backbone in the server's seat. It always keeps to the default procedures."""

import re
from dataclasses import dataclass, field
from typing import Any, cast

from fedskill.simulated import notes
from fedskill.simulated.profiles import Style
from fedskill.simulated.prompt import Prompt, Section, family_about, inside, sections
from fedskill.values import skillfile
from fedskill.values.skills import Library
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
    own: bool
    reward: float
    checks: float
    library: Library
    has_trajectory: bool


@dataclass
class _Plan:
    library: Library
    style: Style | None
    decisions: list[dict[str, Any]] = field(default_factory=list)

    def weigh(self, proposal: _Proposal, name: str, family: Family, covered: bool) -> None:
        source, offered = f"{proposal.source}:{name}", notes.stated(family, proposal.library, name)
        mine = next(iter(notes.skills_about(family, self.library)), None)
        present = notes.stated(family, self.library, mine) if mine else []
        have = {(s.rule, s.style) for s in present}
        known = {rule for rule, _ in have}
        # The target's own wording counts even for a rule that it has: it did not follow the old one.
        new = [s for s in offered if ((s.rule, s.style) not in have if proposal.own else s.rule not in known)]
        if proposal.own and new:
            self.style = new[-1].style
        if covered and not proposal.own:
            self._decide("drop", source, "The target is covered, and is left alone.")
        elif not new:
            self._decide("drop", source, "It states no rule that the library lacks.")
        elif not mine or have <= {(s.rule, s.style) for s in offered}:
            self._absorb(proposal, name, mine or name)
        else:
            files = notes.with_statements(self.library.skill(mine), mine, new)
            self._write("repair", source, files, f"It adds {len(new)} rule(s) to a skill that has others.")

    def rewrite(self, style: Style) -> None:
        for name, description in skillfile.descriptions(self.library).items():
            if family := family_about(description):
                present = notes.stated(family, self.library, name)
                kept = {s.rule: s for s in present if s.style == style}
                rules = dict.fromkeys(statement.rule for statement in present)
                statements = [kept.get(rule) or notes.state(rule, style) for rule in rules]
                files = notes.with_statements(notes.new_skill(family, name), name, statements)
                self._write("refactor", "", files, f"A gap of three rounds: rewritten as a {style}.")

    def _absorb(self, proposal: _Proposal, name: str, into: str) -> None:
        why = "It passed" if proposal.reward >= 1 else "It failed, but fills a hole"
        self._decide(
            "absorb", f"{proposal.source}:{name}", f"{why}, and loses nothing of the library.", path=into
        )
        files = {
            into + path.removeprefix(name): text.replace(f"name: {name}\n", f"name: {into}\n")
            for path, text in proposal.library.skill(name).items()
        }
        self.library = Library.of(self.library.files | files)
        if proposal.has_trajectory:
            path = f"{into}/references/worked-example.md"
            self._decide("absorb", f"{proposal.source}:trajectory.md", "A worked example.", path=path)

    def _write(self, action: str, source: str, files: dict[str, str], reason: str) -> None:
        for path, text in files.items():
            if self.library.files.get(path, "").strip() != text.strip():
                self._decide(action, source, reason, path=path, content=text)
        self.library = Library.of(self.library.files | files)

    def _decide(self, action: str, source: str, reason: str, **more: str) -> None:
        self.decisions.append({"action": action, "source": source, "reason": reason, **more})


def merge(prompt: Prompt) -> dict[str, Any]:
    target = next(iter(sections(prompt.text, "target")), Section({}, ""))
    proposals = [
        _proposal(found, target.attributes.get("client")) for found in sections(prompt.text, "proposal")
    ]
    remembered = dict(re.findall(r"^(\w+): (\w+)$", target.text, re.MULTILINE))
    plan = _Plan(_library(inside(prompt.text, "library")), cast(Style | None, remembered.get("Style")))
    own = [proposal for proposal in proposals if proposal.own]
    covered = bool(own) and own[-1].reward >= 1
    for proposal in sorted(proposals, key=lambda p: (-p.reward, not p.own, -p.checks)):
        for name, description in skillfile.descriptions(proposal.library).items():
            if family := family_about(description):
                plan.weigh(proposal, name, family, covered)
    behind = bool(own) and not covered and any(proposal.reward >= 1 for proposal in proposals)
    gap = 0 if covered else int(remembered.get("Gap", 0)) + behind
    if gap >= 3 and plan.style:
        plan.rewrite(plan.style)
    return {
        "decisions": plan.decisions,
        "memory": f"Gap: {gap}" + (f"\nStyle: {plan.style}" if plan.style else ""),
    }


def _proposal(section: Section, target: str | None) -> _Proposal:
    at = section.attributes
    checks = 0.0 if at["checks_passed"] == "None" else float(at["checks_passed"])
    has_trajectory = f'"{at["source"]}:trajectory.md"' in section.text
    return _Proposal(
        at["source"],
        at["client"] == target,
        float(at["reward"]),
        checks,
        _library(section.text),
        has_trajectory,
    )


def _library(text: str) -> Library:
    files = {found.attributes["source"].partition(":")[2]: found.text for found in sections(text, "file")}
    return Library.of({path: text for path, text in files.items() if "/" in path})
