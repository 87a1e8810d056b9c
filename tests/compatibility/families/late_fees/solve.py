from tasks_manifest.kit.markers import follows, level
from tasks_manifest.kit.toolbox import read_json, read_table, write_csv


def main() -> None:
    rows: list[tuple[str, object]] = [("member", "fee")]
    for loan in read_table("loans.csv") if level() == 1 else read_json("loans.json"):
        days = int(loan["days_late"])
        rows.append((loan["member"], 0 if follows("grace") and days <= 3 else 2 * days))
    write_csv("fees.csv", rows)
