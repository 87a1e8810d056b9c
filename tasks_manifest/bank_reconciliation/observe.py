from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_json, read_table


def observe() -> Sections:
    if level() in (3, 6):
        rows = [(row["section"], row["key"], row["value"]) for row in read_table("reconciliation.csv")]
    else:
        report = read_json("reconciliation.json")
        names = ("cleared", "outstanding", "adjustments", "balance")
        rows = [(name, key, value) for name in names for key, value in report[name].items()]
    return {
        "items": keyed(
            (
                f"{name} {key}",
                "+".join(sorted(map(str.strip, value.split("+")))) if name == "cleared" else value,
            )
            for name, key, value in rows
            if name != "balance"
        ),
        "balance": keyed((f"{name} {key}", value) for name, key, value in rows if name == "balance"),
    }
