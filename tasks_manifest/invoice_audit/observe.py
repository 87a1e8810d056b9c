from tasks_manifest.kit.toolbox import Sections, keyed, read_table


def observe() -> Sections:
    rows = read_table("decisions.csv")
    return {
        "rows": keyed(
            (f"{row['invoice']} {field}", row[field]) for row in rows for field in ("decision", "payable")
        ),
        "listed": keyed((row["invoice"], True) for row in rows),
    }
