from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_json, read_table


def observe() -> Sections:
    if level() in (4, 8):
        cells = [(s, a, v) for s, results in read_json("harmonised.json").items() for a, v in results.items()]
    elif level() in (6, 7):
        cells = [(row["sample"], a, row[a]) for row in read_table("matrix.csv") for a in row if a != "sample"]
    else:
        cells = [(row["sample"], row["analyte"], row["value"]) for row in read_table("harmonised.csv")]
    return {
        "values": keyed((f"{sample.strip()} {analyte.strip()}", value) for sample, analyte, value in cells),
        "samples": {sample.strip(): True for sample, _, _ in cells},
    }
