from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_json, read_table


def observe() -> Sections:
    if level() in (4, 7):
        bookings = list(read_json("bookings.json").items())
    else:
        bookings = [(row["shipment"].strip(), row) for row in read_table("bookings.csv")]
    return {
        "bookings": keyed(
            (f"{number} {f}", booked[f]) for number, booked in bookings for f in ("carrier", "cost")
        ),
        "listed": keyed((number, True) for number, _ in bookings),
    }
