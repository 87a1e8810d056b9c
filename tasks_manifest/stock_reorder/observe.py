from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_json, read_table


def observe() -> Sections:
    if level() in (4, 6, 8):
        orders = read_json("purchase_orders.json")
        lines = [(name, *line) for name, order in orders.items() for line in order["lines"].items()]
        return {
            "items": keyed((f"{sku} packs", packs) for _, sku, packs in lines),
            "listed": keyed((sku, name) for name, sku, _ in lines),
            "values": keyed((name, order["value"]) for name, order in orders.items()),
        }
    rows = read_table("reorder.csv")
    return {
        "items": keyed((f"{row['sku']} {field}", row[field]) for row in rows for field in ("stock", "packs")),
        "listed": keyed((row["sku"], True) for row in rows),
    }
