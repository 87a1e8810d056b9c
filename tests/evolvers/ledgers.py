"""Three tiny Harbor tasks with twins. `python -m tests.evolvers.ledgers DIR` writes them."""

import sys
from pathlib import Path

MONTHS = ("1-january", "2-february", "3-march")
CUSTOMERS = {"tasks": ("Marta Okafor", "Tobias Lindqvist"), "twins": ("Ines Valverde", "Kwame Boateng")}


def amounts(kind, month):
    """Paid, paid and refunded. January has no refund."""
    base = 41_207 + 1_013 * MONTHS.index(month) + 20_011 * (kind == "twins")
    return base, base + 3_571, 0 if month == MONTHS[0] else base - 9_973


def answer(kind, month):
    return sum(amounts(kind, month)[:2])


def write(root):
    for kind, (first, second) in CUSTOMERS.items():
        for month in MONTHS:
            one, two, refund = amounts(kind, month)
            rows = ["customer,amount,status", f"{first},{one},paid", f"{second},{two},paid"]
            files = {
                "task.toml": '[metadata.fedskill]\nworkspace = "environment/workspace"\n',
                "instruction.md": f"Add up the sales ledger of {month[2:]}, `ledger.csv`. "
                "Write the total amount, without refunds, to `total.txt`.\n",
                "environment/workspace/ledger.csv": "\n".join(
                    [*rows, *[f"{first},{refund},refunded"] * bool(refund), ""]
                ),
                "background/handbook.md": "From the handbook: a row that is not paid does not count.\n",
                "tests/test.sh": "#!/bin/bash\n# HIDDEN-TEST\n"
                f'[ "$(cat total.txt)" = {answer(kind, month)} ] && reward=1 || echo "The total is wrong."\n'
                'echo "${reward:-0}" > "${VERIFIER_LOGS:-/logs/verifier}/reward.txt"\n',
                "solution/solve.sh": f"# HIDDEN-SOLUTION\necho {answer(kind, month)} > total.txt\n",
            }
            for name, text in files.items():
                path = root / kind / month / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
    return root / "tasks", root / "twins"


if __name__ == "__main__":
    write(Path(sys.argv[1]))
