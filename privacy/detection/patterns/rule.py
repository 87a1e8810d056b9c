"""What a rule is, and the pieces of pattern that several rules share."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass

import regex

from privacy.folding import UNSPACED

Span = tuple[int, int]


@dataclass(frozen=True)
class Rule:
    """A pattern whose group `value`, or else whole match, is an entity if `check` agrees.

    `score` is the confidence, and the higher one wins where two overlap. The pattern is tried only within
    `reach` characters of a match of `needs`, which is short and in RE2's syntax.
    """

    type: str
    pattern: str
    score: float
    check: Callable[[str], object] = bool
    needs: str = ""
    _: KW_ONLY
    id: str = "config"
    description: str = ""
    finds: tuple[str, ...] = ()
    """Texts in which the rule must find exactly what stands between ⟦ and ⟧."""
    ignores: tuple[str, ...] = ()
    """Texts in which it must find nothing."""
    reach: int = 200
    locate: "Callable[[regex.Match[str]], Iterable[Span]] | None" = None
    """Takes the place of `value` and `check` where the match only shows where to look."""


def digits(low: int, high: int) -> Callable[[str], bool]:
    return lambda value: low <= sum(map(str.isdigit, value)) <= high


LETTER = rf"[^\W_{UNSPACED}]"
# Underscores and scripts without spaces end a token, which `\b` does not know.
B, E = rf"(?<!{LETTER})", rf"(?!{LETTER})"
FIRST_DIGIT = rf"(?=[\d(]){B}(?<!\d[.,/:-])"
LAST_DIGIT = rf"{E}(?![.,/:-]\d)"
IS = r"(?: ?(?:number|no\.?|nr\.?|id|#))?(?: is| was| of)?[ :=#：]{0,3}\n?"
"""What stands between a word such as `account` and its value."""
