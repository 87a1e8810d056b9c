from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_json, read_table


def observe() -> Sections:
    if level() in (6, 8):
        rows = [{**row, "band": band} for band, group in read_json("risk.json").items() for row in group]
    else:
        rows = read_table("risk.csv")
    return {
        "rows": keyed((f"{row['vendor']} {key}", row[key]) for row in rows for key in ("score", "band")),
        "ranks": keyed((f"{row['vendor']} rank", row["rank"]) for row in rows),
    }
