"""A provider's words, made fit for the terminal and for `cell.json`.

A provider may quote the key or the prompt, whole or in part. All that it knows of a private value came from
the request, so a word is shown only if the request lacks it, or if error messages are made of it.
"""

import json
import os
import re

_COMMON = """
    a aborted access account after again all allowed an and any api are argument arguments as assistant at
    auth authentication available bad balance be been before billing block blocks body but by call calls can
    cannot check choice code completion content context could credit current data denied does empty enable
    enabled error exceed exceeded exceeds exhausted expected failed field filter flagged for format found
    from function has have header id in incomplete input inspection instead insufficient internal invalid is
    it its json key large least length less limit list long malformed max maximum message messages minimum
    missing mode model moderation more most must name network no not now number object of on one only option
    or other output overloaded parameter parameters per permission please policy position prohibited prompt
    property provider quota range rate reason reasoning refusal request requested required requires resource
    response result role safety schema seed sensitive server service set should stream string support
    supported system temperature text than that the thinking this timeout to token tokens too tool tools try
    type unavailable unexpected unknown unsupported use used user valid value was when which with you your
"""
_VOCABULARY = frozenset(_COMMON.split())
_SHOWN = 300
_MASK = "…"
_WORD = re.compile(r"""([("'`\[<{]*)(.*?)([)"'`\]>}.,:;!?]*)$""")
_PLAIN = re.compile(r"\d{1,6}|[A-Za-z][A-Za-z_]{0,40}(?:\.[A-Za-z_]{1,30}|\.\d{1,3}|\[\d{1,3}\])*")


def masked(said: str, sent: object = None) -> str:
    """A provider's sentence about the request `sent`."""
    known = _known(sent)
    words = [_WORD.findall(chunk)[0] for chunk in said[: 4 * _SHOWN].split()]
    quoted = {
        at + step
        for at in range(len(words) - 3)
        if " ".join(map("".join, words[at : at + 4])).casefold().strip("\"'`.,") in known
        for step in range(4)
    }
    shown = []
    for at, (before, word, after) in enumerate(words):
        opens = at == 0 or words[at - 1][2].endswith(".")
        is_name = not (opens or word.islower() or word.isdecimal()) and (
            word.casefold() not in _VOCABULARY or (word.istitle() and word.casefold() in known)
        )
        fit = at not in quoted and not is_name and _is_harmless(word, known)
        shown.append(f"{before}{word if fit or not word else _MASK}{after}")
    text = re.sub(rf"{_MASK}(?:\W*{_MASK})+", _MASK, " ".join(shown))
    return text if len(text) <= _SHOWN else text[:_SHOWN] + _MASK


def masked_code(code: str, sent: object = None) -> str:
    """A provider's name for an error or an ending."""
    return code if _is_harmless(code, _known(sent)) else _MASK


def _is_harmless(word: str, known: str) -> bool:
    pieces = re.findall(r"[^\W_]+", word.casefold())
    return bool(_PLAIN.fullmatch(word)) and all(
        piece in _VOCABULARY or piece not in known or (piece.isdecimal() and len(pieces) > 1)
        for piece in pieces
    )


def _known(sent: object) -> str:
    """The names of a request's own fields are not private, and a refusal often gives one."""
    keys = [value for name, value in os.environ.items() if re.search("KEY|TOKEN|SECRET", name)]
    parts = list(sent.values()) if isinstance(sent, dict) else sent
    return json.dumps([parts, keys], ensure_ascii=False, default=str).casefold()
