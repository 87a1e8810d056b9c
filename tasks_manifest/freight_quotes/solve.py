import math
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import (
    read_email,
    read_grid,
    read_json,
    read_pdf,
    read_table,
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


def weight_of(shipment: Row, rate: Row) -> int:
    divisor = term("divisor") if follows("divisor") else int(rate["divisor"])
    if level() == 8:
        parcels = [row for row in read_table("parcels.csv") if row["shipment"] == shipment["shipment"]]
        return sum(parcel_weight(parcel, divisor) for parcel in parcels)
    return parcel_weight(shipment, divisor)


def cost_of(shipment: Row, rate: Row) -> float:
    weight = weight_of(shipment, rate)
    if follows("pallets") and shipment["goods"] == "palletised":
        weight = math.ceil(weight / term("pallets")) * term("pallets")
    per_kg = float(rate["per_kg_from_45" if level() >= 6 and weight >= 45 else "per_kg"])
    fuel = float(rate["fuel_percent"])
    if follows("fuel_cap"):
        fuel = min(fuel, term("fuel_cap"))
    cost = max(weight * per_kg, float(rate["minimum"])) * (1 + fuel / 100)
    if level() >= 3:
        cost *= float(dict(read_grid("exchange.csv"))[rate["currency"]])
    if follows("currency_margin") and rate["currency"] != "EUR":
        cost *= 1 + term("currency_margin") / 100
    if follows("rebate", rate["carrier"]):
        cost *= 1 - term("rebate", rate["carrier"]) / 100
    return cost


def can_take(shipment: Row, rate: Row) -> bool:
    if level() >= 4 and rate["valid_to"] < shipment["ships"]:
        return False
    return bool(rate["zone"] == shipment["zone"])


def book(shipment: Row, rates: list[Row]) -> Row:
    usable = [rate for rate in rates if can_take(shipment, rate)]
    offers = sorted((cost_of(shipment, rate), rate["carrier"], rate["mode"]) for rate in usable)
    if (
        follows("samples")
        and shipment["goods"] == "samples"
        and weight_of(shipment, usable[0]) <= term("samples")
    ):
        return {"carrier": "post", "cost": 0}
    if follows("road_first"):
        limit = offers[0][0] * (1 + term("road_first") / 100)
        offers = [offer for offer in offers if offer[2] == "road" and offer[0] <= limit] or offers
    cost, carrier, _ = offers[0]
    if follows("cold_chain") and shipment["goods"] == "chilled":
        cost *= 1 + term("cold_chain") / 100
    if follows("dangerous_fee") and shipment["goods"] == "dangerous":
        cost += term("dangerous_fee")
    if follows("escort", shipment["consignee"]):
        cost += term("escort", shipment["consignee"])
    return {"carrier": carrier, "cost": round(cost, 2)}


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
