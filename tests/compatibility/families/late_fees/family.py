from random import Random

from tasks_manifest.kit import files
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule

GRACE = Rule(
    "grace",
    check="slightly_late",
    prose="Charge no fee within the grace period of 3 days.",
    code="def in_grace(days):\n    return days <= 3",
    cue=r"grace.*3|days <= 3",
)


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    near, far = cast.person().name, cast.person().name
    days = rng.randint(4, 30)
    loans = [{"member": near, "days_late": 3}, {"member": far, "days_late": days}]
    source = "loans.csv" if level == 1 else "loans.json"
    return Draft(
        f"Charge 2 per day late for the loans in `{source}`, as `policy.md` says. "
        "Write `fees.csv` with the header `member,fee` and one row per member.",
        {
            source: files.csv_file(files.table(loans)) if level == 1 else files.json_file(loans),
            "policy.md": "Up to three days late is free. After that, every late day counts.\n",
        },
        [
            Check("very_late", "Look again at the daily rate.", "fees", {far: 2 * days}),
            Check("slightly_late", "Look again at the shortest delays.", "fees", {near: 0}),
        ],
    )


FAMILY = Family(
    title="Late fees",
    purpose="charge fees for late loans",
    tasks=tuple(f"week_{n}" for n in range(1, 9)),
    rules=(GRACE,),
    generate=generate,
)
