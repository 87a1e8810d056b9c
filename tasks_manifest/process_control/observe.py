from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_json, read_table

FIGURES = ("n", "mean", "lcl", "ucl", "cpk", "capable", "signals")


def observe() -> Sections:
    if level() in (4, 7, 8):
        rows = [{**figures, "part": part} for part, figures in read_json("capability.json").items()]
    else:
        rows = [{**row, "signals": row.get("signals", "").split()} for row in read_table("capability.csv")]
    rows = [{**row, "signals": " ".join(sorted(set(row["signals"])))} for row in rows]
    return {
        "figures": keyed((f"{row['part']} {field}", row[field]) for row in rows for field in FIGURES),
        "listed": keyed((row["part"], True) for row in rows),
    }
