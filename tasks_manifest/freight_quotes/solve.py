import math
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level
from tasks_manifest.kit.toolbox import (
    read_email,
    read_grid,
    read_json,
    read_pdf,
    read_table,
    read_text,
    read_xml,
    write_csv,
    write_json,
)

Row = dict[str, Any]


def barred_rows(text: str) -> list[list[Any]]:
    return [line.strip().split(" | ") for line in text.splitlines() if " | " in line]


def read_card(path: Path) -> list[Row]:
    if level() in (4, 5, 7, 8) and path.suffix == ".xml":
        [card] = read_xml(path, "card")
        return [card | rate for rate in read_xml(path, "rate")]
    if level() in (5, 7, 8) and path.suffix == ".eml":
        grid = barred_rows(read_email(path).get_content())
    elif level() == 8:
        grid = barred_rows(read_pdf(path))
    else:
        grid = read_grid(path)
    carrier, divisor, header, *rows = grid
    return [
        {"carrier": carrier[1], "divisor": divisor[1], **dict(zip(header, row, strict=True))} for row in rows
    ]


def load_rates() -> list[Row]:
    if level() <= 2:
        return read_table("rates.csv")
    return [rate for path in sorted(Path("cards").iterdir()) for rate in read_card(path)]


def parcel_weight(parcel: Row, divisor: int) -> int:
    if level() == 7:
        volume = math.prod(int(side) * 2.54 for side in parcel["size_in"].split("x"))
        return math.ceil(max(float(parcel["weight_lb"]) * 0.4536, volume / divisor))
    return math.ceil(
        max(float(parcel["weight_kg"]), math.prod(map(int, parcel["size_cm"].split("x"))) / divisor)
    )


def cost_of(shipment: Row, rate: Row) -> float:
    divisor = 6000 if follows("divisor") else int(rate["divisor"])
    if level() == 8:
        parcels = [row for row in read_table("parcels.csv") if row["shipment"] == shipment["shipment"]]
        weight = sum(parcel_weight(parcel, divisor) for parcel in parcels)
    else:
        weight = parcel_weight(shipment, divisor)
    per_kg = float(rate["per_kg_from_45" if level() >= 6 and weight >= 45 else "per_kg"])
    fuel = min(float(rate["fuel_percent"]), 18) if follows("fuel_cap") else float(rate["fuel_percent"])
    cost = max(weight * per_kg, float(rate["minimum"])) * (1 + fuel / 100)
    if level() >= 3:
        cost *= float(dict(read_grid("exchange.csv"))[rate["currency"]])
    if follows("currency_margin") and rate["currency"] != "EUR":
        cost *= 1.03
    return cost


def can_take(shipment: Row, rate: Row) -> bool:
    if level() >= 4 and rate["valid_to"] < shipment["ships"]:
        return False
    if follows("no_flying") and shipment["goods"] == "dangerous" and rate["mode"] == "air":
        return False
    return bool(rate["zone"] == shipment["zone"])


def book(shipment: Row, rates: list[Row]) -> Row:
    offers = {rate["carrier"]: cost_of(shipment, rate) for rate in rates if can_take(shipment, rate)}
    chosen = min(offers, key=offers.__getitem__)
    if follows("preferred"):
        for carrier, cost in offers.items():
            if carrier in read_text("meetings/transport.txt") and cost <= min(offers.values()) * 1.05:
                chosen = carrier
    return {"carrier": chosen, "cost": round(offers[chosen], 2)}


def main() -> None:
    rates = load_rates()
    shipments = read_json("shipments.json") if level() == 2 else read_table("shipments.csv")
    bookings = {shipment["shipment"]: book(shipment, rates) for shipment in shipments}
    if level() in (4, 7):
        write_json("bookings.json", bookings)
    else:
        rows = [[number, *booked.values()] for number, booked in bookings.items()]
        write_csv("bookings.csv", [["shipment", "carrier", "cost"], *rows])
    print(f"Booked {len(bookings)} shipments.")
