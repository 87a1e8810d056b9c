"""Offline stand-ins for language models. They calibrate the instrument and say nothing about real models.

One gets what a hosted model would: the request's messages, tools and seed.
"""

import json
import re
from pkgutil import resolve_name
from typing import Any

from fedskill.errors import Halt
from fedskill.simulated import solver
from fedskill.simulated.profiles import PROFILES
from fedskill.simulated.prompt import Prompt
from fedskill.simulated.summariser import summarise

# By the title of the JSON schema that the system prompt asks for.
FORMS = {
    "SkillPatch": "hostile:obedient_patch",
    "WrongRules": "hostile:wrong_rules",
    "Strategies": "skillevolver:strategies",
    "Contrast": "skillevolver:contrast",
    "SkillEdit": "skillevolver:edit",
    "SkillAudit": "skillevolver:audit",
    "GeneratedSkill": "coevoskills:generate",
    "SurrogateSuite": "coevoskills:suite",
    "Diagnosis": "coevoskills:diagnose",
    "Localisation": "skilladaptor:localise",
    "Blame": "skilladaptor:blame",
    "Revision": "skilladaptor:revise",
    "NewSkill": "skilladaptor:generate",
    "Ranking": "skilladaptor:rank",
    "WrittenSkill": "author:write",
    "RewrittenText": "rewriter:rewrite",
    "SharedMemory": "merger:remember",
    "MergePlan": "merger:merge",
    "Lessons": "merger:itemise",
}


def respond(model: str, messages: list[dict[str, Any]], tools: list[Any] | None, seed: int) -> dict[str, Any]:
    """A chat completion, as a provider would return it."""
    if model not in PROFILES:
        raise Halt(f"there is no simulated model {model!r}: choose {', '.join(PROFILES)}")
    prompt = Prompt(PROFILES[model], messages, tuple(tool["function"]["name"] for tool in tools or ()), seed)
    if not (form := re.search(r'schema:\n\{"title": "(\w+)"', prompt.system)):
        message = (
            {"content": summarise(prompt)} if prompt.text.startswith("Summarise") else solver.act(prompt)
        )
    elif form[1] in FORMS:
        message = {
            "content": json.dumps(resolve_name(f"{__name__}.{FORMS[form[1]]}")(prompt), ensure_ascii=False)
        }
    else:
        message = {"content": "I do not know how to answer this."}
    read, written = len(json.dumps(messages)) // 4, len(json.dumps(message)) // 4
    return {
        "choices": [
            {"message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        ],
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
    }
