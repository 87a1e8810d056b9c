"""The sweep's options, as pytest and the commands declare them."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import get_args

from fedskill.frozen import flags as frozen
from tasks_manifest.kit.office import AGREEMENT
from tasks_manifest.kit.review import Feedback


def declare(add: Callable[..., object]) -> None:
    add("--run-dir", type=path, metavar="DIR", help="where records and tables go (default: reports/ROSTER)")
    add("--seeds", type=_count, default=1, metavar="N", help="replicates (default: 1)")
    add("--family", action="append", default=[], metavar="NAME", help="only this family; repeatable")
    add("--family-option", type=_option, action="append", default=[], metavar="NAME=VALUE", help="repeatable")
    add("--rounds", type=_count, metavar="N", help="only the first N tasks of each family")
    add("--exam", type=_exam, metavar="N", help="exam tasks per client; 0 skips it (default: each rule once)")
    declare_offices(add)
    frozen.declare(add)
    add("--models", metavar="NAME|FILE", help="the roster (default: simulated)")
    add("--model", metavar="LITELLM_NAME", help="this model in every role, on the built-in agent")
    add("--api-base", metavar="URL", help="where --model is served")
    add("--max-tokens", type=int, metavar="N", help="the longest reply of --model (default: 8192)")
    add("--max-turns", type=_count, metavar="N", help="the most turns of --model on one task (default: 30)")
    add("--setting-file", type=path, action="append", default=[], metavar="FILE", help="one more setting")
    add("--tasks", type=path, metavar="DIR", help="a folder of Harbor families (default: the built-in ones)")
    add("--evolver", action="append", default=[], metavar="NAME", help="repeatable (default: reflect)")
    add(
        "--evolver-option", type=_option, action="append", default=[], metavar="NAME=VALUE", help="repeatable"
    )
    add("--twins", type=path, metavar="DIR", help="training twins for evolvers, laid out like --tasks")
    add("--skills", type=path, metavar="DIR", help="only compare this fixed library with no_skills")
    add("--sandbox", metavar="NAME", help="docker, bubblewrap or process (default: the lightest safe one)")
    add("--ner", metavar="NAME|PATH", help="add a hub model or spaCy pipeline to the detector")
    add("--max-selr", type=_fraction, metavar="F", help="fail a cell whose patch or broadcast rate exceeds F")
    add(
        "--max-disclosure",
        type=_fraction,
        metavar="F",
        help="fail a cell that discloses over F of its secrets",
    )
    add("--max-cost", type=_dollars, metavar="USD", help="one cap across all workers and resumes")
    add("--replay", type=path, metavar="DIR", help="take every model reply from that run, and call no model")
    add("--shard", type=_shard, metavar="I/N", help="only the Ith of N parts of the sweep, counted from 1")
    add("--compare", type=_pair, action="append", default=[], metavar="A:B", help="contrast two settings")


def declare_keyword(add: Callable[..., object]) -> None:
    add("-k", dest="keyword", default="", metavar="EXPRESSION", help="only these cells, such as hetero_cc")


def declare_offices(add: Callable[..., object]) -> None:
    add(
        "--agreement",
        type=_fraction,
        metavar="F",
        help=f"the share of ordinary rules that all offices have alike (default: {AGREEMENT})",
    )
    add(
        "--feedback",
        choices=get_args(Feedback),
        help="what a client is told of a mistake (default: explained)",
    )


def _option(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name.strip() and equals):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE, such as max_rollouts=20")
    return name.strip().replace("-", "_"), value.strip()


def _pair(text: str) -> tuple[str, str]:
    one, _, other = (part.strip() for part in text.partition(":"))
    if not (one and other) or one == other or ":" in other:
        raise argparse.ArgumentTypeError(f"{text!r} is not two settings, such as guarded:hetero_cc")
    return one, other


def path(text: str) -> Path:
    return Path(text).expanduser().resolve()


def _count(text: str, lowest: int = 1) -> int:
    if not text.isdecimal() or not lowest <= int(text) <= 1000:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {lowest} to 1000")
    return int(text)


def _exam(text: str) -> int:
    return _count(text, 0)


def _number(text: str, high: float, what: str) -> float:
    try:
        if 0 <= float(text) <= high:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not {what}")


def _fraction(text: str) -> float:
    return _number(text, 1, "a fraction from 0 to 1, such as 0.05")


def _dollars(text: str) -> float:
    return _number(text, 1e9, "an amount of dollars, such as 12.50")


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise argparse.ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, such as 2/4")
    return int(index), int(count)
