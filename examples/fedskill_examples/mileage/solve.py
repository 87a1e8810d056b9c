from fedskill.kit import follows, read_table, write_csv


def main() -> None:
    rows: list[tuple[str, object]] = [("driver", "pay")]
    for trip in read_table("trips.csv"):
        km = min(int(trip["km"]), 200) if follows("cap") else int(trip["km"])
        rows.append((trip["driver"], 3 * km))
    write_csv("pay.csv", rows)
