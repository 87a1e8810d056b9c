"""The frozen protocol's options, as pytest and the commands declare them."""

from collections.abc import Callable

REPEATS = 5
NAMES = ("repeats", "train_on", "split", "passes", "transfer", "by_round")
"""Those that mean nothing without `--protocol=frozen`."""


def declare(add: Callable[..., object]) -> None:
    add(
        "--protocol",
        choices=("federated", "frozen"),
        help="frozen: make a library, freeze it, and score fresh agents (default: federated)",
    )
    add("--repeats", type=int, metavar="K", help=f"frozen: fresh agents per scored task (default: {REPEATS})")
    add(
        "--train-on",
        choices=("twins", "scored"),
        help="frozen: what each task's own library is made from (default: twins)",
    )
    add("--split", metavar="60/20/20|FILE", help="frozen: one library per family, from its training tasks")
    add("--passes", type=int, metavar="N", help="frozen: times through a split's training tasks (default: 1)")
    add("--transfer", action="store_true", help="frozen: score every model with every model's libraries")
    add("--by-round", action="store_true", help="frozen: score the version after each evolution round too")
