from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_json, read_table

FIELDS = ("load", "regular", "overtime", "backlog")


def observe() -> Sections:
    if level() in (6, 8):
        weeks = [
            (f"{line} {row['week']}", row) for line, rows in read_json("plan.json").items() for row in rows
        ]
    else:
        weeks = [(row["week"], row) for row in read_table("plan.csv")]
    return {
        "hours": keyed((f"{week} {field}", row[field]) for week, row in weeks for field in FIELDS),
        "listed": keyed((week, True) for week, _ in weeks),
    }
