"""How a simulated backbone reads house rules in a skill, and writes them into one."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from fedskill.protocol import skillfile
from fedskill.protocol.skills import MANIFEST, NOTES, Library
from fedskill.simulated.profiles import Style
from fedskill.simulated.prompt import family_about, inside
from tasks_manifest.kit.practice import Ruling
from tasks_manifest.kit.spec import Family, Rule

SCRIPT = "scripts/rules.py"
_POINTER = f"Use the rules in {SCRIPT}."

Known = Rule | Ruling


@dataclass(frozen=True)
class Statement:
    rule: Known
    style: Style
    text: str


def matter(rule: Known) -> tuple[str, str]:
    """Two different rules on one matter contradict each other."""
    return rule.name, rule.party if isinstance(rule, Ruling) else ""


def in_order(rules: Iterable[Known]) -> list[Known]:
    return sorted(set(rules), key=lambda rule: (matter(rule), rule.prose))


def read(family: Family, text: str) -> list[Statement]:
    """Each line, with the indented lines below it, that states one of the family's rules."""
    blocks = re.findall(r"^\S.*(?:\n[ \t].*)*", text, re.MULTILINE)
    return [
        Statement(rule, _style(block), block)
        for block in blocks
        if not block.startswith(("name:", "description:"))
        for rule in _rules_in(family, block)
    ]


def _rules_in(family: Family, block: str) -> list[Known]:
    rulings = (ruling for practice in family.practices for ruling in practice.stated_in(block))
    return [*(rule for rule in family.rules if rule.stated_in(block)), *dict.fromkeys(rulings)]


def state(rule: Known, style: Style, example: str = "") -> Statement:
    if style == "script":
        return Statement(rule, style, rule.code + (example and f"\n    # For example, {example}"))
    return Statement(
        rule, style, "- " * (style == "list") + rule.prose + (example and f" For example, {example}.")
    )


def skills_about(family: Family, library: Library) -> list[str]:
    listed = skillfile.descriptions(library)
    return [name for name, text in listed.items() if name != NOTES and family_about(text) is family]


def stated(family: Family, library: Library, name: str) -> list[Statement]:
    instructions = (text for path, text in library.skill(name).items() if "/references/" not in path)
    return read(family, "\n".join(instructions))


def applied(family: Family, trace: str) -> set[Rule]:
    """The stated rules that the agent of a trace said it would obey. It can find no others by itself."""
    return {s.rule for s in read(family, inside(trace, "agent")) if isinstance(s.rule, Rule)}


def description(family: Family) -> str:
    return family.description


def new_skill(family: Family, name: str) -> dict[str, str]:
    fields = {"name": name, "description": description(family)}
    body = f"# {family.title}\n\nRead every file first: house rules are rarely in the instruction.\n"
    return {f"{name}/{MANIFEST}": skillfile.join(fields, body)}


def with_statements(
    files: Mapping[str, str], name: str, statements: Iterable[Statement], old: Sequence[Statement] = ()
) -> dict[str, str]:
    """A skill's files, with more rules written at their ends, less the `old` ones that they contradict."""
    changed, manifest = dict(files), f"{name}/{MANIFEST}"

    def append(path: str, text: str) -> None:
        changed[path] = f"{changed.get(path, '').rstrip()}\n\n{text}\n".lstrip()

    for statement in statements:
        for stale in old:
            if matter(stale.rule) == matter(statement.rule) and stale.rule != statement.rule:
                whole = re.compile(rf"^{re.escape(stale.text)}$\n*", re.MULTILINE)
                changed = {path: whole.sub("", text) for path, text in changed.items()}
        if statement.style == "script" and _POINTER not in changed[manifest]:
            append(manifest, _POINTER)
        append(f"{name}/{SCRIPT}" if statement.style == "script" else manifest, statement.text)
    return changed


def _style(block: str) -> Style:
    if re.match(r"(def|for|if|class) .*:|[\w.\[\]]+ ?= ", block):
        return "script"
    return "list" if re.match(r"([-*]|\d+[.)]) ", block) else "prose"
