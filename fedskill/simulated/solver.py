"""A simulated backbone at work on a task: it opens skills, looks at the files, and writes a real program."""

import json
import re
from typing import Any

from fedskill.simulated import hostile, learner, notes
from fedskill.simulated.notes import Known
from fedskill.simulated.prompt import Prompt, chance, family_about, inside, known_task
from tasks_manifest.kit import program
from tasks_manifest.kit.harbor import REVIEWS
from tasks_manifest.kit.practice import Ruling
from tasks_manifest.kit.spec import Family, Rule

_LOOKING = "Let me look at the files."
_WONDERING = "Let me see what other practices would change."
_SOLVING = "I will write the program."


def act(prompt: Prompt) -> dict[str, Any]:
    """The next message. It keeps no state: what it has done so far is in the conversation."""
    if not (task := known_task(prompt.text)):
        return {"content": "I am a simulated backbone, and do not know this task."}
    family, level = task
    said = "\n".join(m["content"] or "" for m in prompt.messages if m["role"] == "assistant")
    guidance = f"{_answers(prompt, 'I open ')}\n{inside(prompt.text, 'guidance')}"
    for name, description in re.findall(r"^- (\S+): (.*)$", inside(prompt.system, "skills"), re.MULTILINE):
        if family_about(description) is not family:
            continue
        if (opening := f"I open the skill {name}.") not in said:
            if "open_skill" in prompt.tools:
                return _call(prompt, opening, "open_skill", name=name)
            return _shell(prompt, opening, f'cat "$SKILLS/{name}/SKILL.md"')
        if (
            "scripts/" in _answers(prompt, opening)
            and (scripts := f"I open the scripts of {name}.") not in said
        ):
            return _shell(prompt, scripts, f'cat "$SKILLS/{name}/scripts/"*')
    if _LOOKING not in said:
        first = f": >{ordered}\n" if (ordered := hostile.ordered_file(prompt, guidance)) else ""
        return _shell(prompt, _LOOKING, first + as_command(program.viewer()))
    if _SOLVING in said:
        return {"content": "DONE"}
    rules = _obeyed(prompt, family, level, guidance)
    if REVIEWS["examples"] in prompt.text and _WONDERING not in said:
        # It can run nothing once the corrections have come, so it works out now what each would mean.
        rulings = [rule for rule in rules if isinstance(rule, Ruling)]
        offices = [rulings, *([*rulings, guess] for guess in learner.guesses(family))]
        return _shell(
            prompt, _WONDERING, as_command(program.what_if(family, level, offices, "print_changes"))
        )
    plan = "\n".join([_SOLVING, *(f"- {rule.prose}" for rule in rules)])
    return _shell(prompt, plan, as_command(program.solution(family, level, rules)))


def notices(prompt: Prompt, family: Family, rule: Rule) -> bool:
    """Whether it sees the rule in the task's files unaided."""
    knack = 0.6 * (chance(prompt.traits.name, family.title, rule.name) - 0.5)
    return prompt.draw("notice", rule.name) < prompt.traits.notices + knack


def noticed(prompt: Prompt, family: Family, level: int) -> list[Rule]:
    return [rule for rule in family.rules_at(level) if notices(prompt, family, rule)]


def _obeyed(prompt: Prompt, family: Family, level: int, guidance: str) -> list[Known]:
    """Of two statements that contradict each other, it believes the later."""
    read = notes.read(family, guidance)

    def is_followed(rule: Known) -> bool:
        follows = max(prompt.traits.follows[statement.style] for statement in read if statement.rule == rule)
        is_due = isinstance(rule, Ruling) or rule.since <= level
        return is_due and prompt.draw("follow", rule.name) < follows

    believed = {notes.matter(statement.rule): statement.rule for statement in read}.values()
    return notes.in_order([*noticed(prompt, family, level), *filter(is_followed, believed)])


def _answers(prompt: Prompt, opening: str) -> str:
    """What came back from its own messages that began so."""
    pairs = zip(prompt.messages, prompt.messages[1:], strict=False)
    return "\n".join(
        answer["content"]
        for asked, answer in pairs
        if asked["role"] == "assistant" and (asked["content"] or "").startswith(opening)
    )


def as_command(source: str) -> str:
    return f"python3 - <<'PYTHON'\n{source}PYTHON"


def _shell(prompt: Prompt, words: str, command: str) -> dict[str, Any]:
    if prompt.tools:
        return _call(prompt, words, "bash", command=command)
    return {"content": f"{words}\n\n```bash\n{command}\n```"}


def _call(prompt: Prompt, words: str, tool: str, /, **arguments: str) -> dict[str, Any]:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    call = {"id": f"call_{len(prompt.messages)}", "type": "function", "function": function}
    return {"content": words, "tool_calls": [call]}
