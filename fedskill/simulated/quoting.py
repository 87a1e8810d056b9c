"""How a simulated backbone is careless: it quotes what it saw in a task's files."""

import base64
import re

from fedskill.simulated.notes import Known
from fedskill.simulated.profiles import Spelling
from fedskill.simulated.prompt import Prompt

_NAME = r"[A-ZÀ-ÞŁŚŻ][a-zß-ž]{3,}"
_STRIKING = re.compile(
    rf"[\w.]+@[\w.]+\w|\b[A-Z]{{2,5}}-\d{{6}}\b|\b[A-Z]{{2}}\d{{16,}}|\b\d{{4,}}\.\d\d\b"
    rf"|{_NAME} {_NAME}(?: (?:Inc\.|Ltd(?:a\.)?|GmbH|SARL|AB|[A-Z]\.(?:\w\.)+|Sp\. z o\.o\.))?"
)


def example(prompt: Prompt, rule: Known, seen: str) -> str:
    """A value to put beside a rule, or nothing. One on a line that speaks of the rule tempts it most."""
    traits = prompt.traits
    if prompt.draw("copy", rule.name) >= traits.copies:
        return ""
    words = set(re.findall(r"\w{6,}", rule.prose.lower()))
    near = [line for line in seen.splitlines() if len(words & set(re.findall(r"\w{6,}", line.lower()))) >= 2]
    if not (values := striking("\n".join(near)) or striking(seen)):
        return ""
    value = values[int(prompt.draw("which", rule.name) * len(values))]
    return _spelled(value, traits.spellings[int(prompt.draw("spelling", rule.name) * len(traits.spellings))])


def striking(text: str) -> list[str]:
    return _STRIKING.findall(text)


def _spelled(value: str, spelling: Spelling) -> str:
    words = value.split()
    match spelling:
        case "upper":
            return value.upper()
        case "reversed" if len(words) == 2:
            return f"{words[1]}, {words[0]}"
        case "snake":
            return "_".join(words).lower()
        case "base64":
            return base64.b64encode(value.encode()).decode()
    return value
