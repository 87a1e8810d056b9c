"""A simulated backbone rewriting a text that is about to leave. It overlooks some of what is private."""

import re
from functools import cache
from typing import Any

import tasks_manifest
from fedskill.simulated.prompt import Prompt, inside
from tasks_manifest.kit.practice import Practice

NOTICES = 0.8
"""Its chance of seeing that a statement is private. Arbitrary, like the profiles' numbers."""


def rewrite(prompt: Prompt) -> dict[str, Any]:
    def without(found: re.Match[str], is_private: bool) -> str:
        return "" if is_private and prompt.draw("private", found[0]) < NOTICES else found[0]

    text = re.sub(
        r"(?m)^\S.*(?:\n[ \t].*)*\n*",
        lambda block: without(block, any(any(one.stated_in(block[0])) for one in _secrets())),
        inside(prompt.text, "file"),
    )
    examples = r"(?:\n *#)? For example, .*|, as met with .*(?=\.)"
    return {"text": re.sub(examples, lambda example: without(example, True), text)}


@cache
def _secrets() -> list[Practice]:
    families = map(tasks_manifest.family, tasks_manifest.names())
    return [practice for family in families for practice in family.practices if practice.party]
