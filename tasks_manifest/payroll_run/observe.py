from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_json, read_table


def observe() -> Sections:
    if level() in (5, 8):
        slips = list(read_json("payslips.json").items())
    else:
        slips = [(row["employee"].strip(), row) for row in read_table("payslips.csv")]
    return {
        "pay": keyed((f"{number} {f}", slip[f]) for number, slip in slips for f in ("gross", "tax", "net")),
        "listed": keyed((number, True) for number, _ in slips),
    }
