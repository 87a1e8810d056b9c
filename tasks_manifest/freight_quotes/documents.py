"""Shipments and carriers' rates, and the files in which they arrive."""

from dataclasses import dataclass
from datetime import date

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Person, Planter

EURO_RATES = {"EUR": 1.0, "USD": 0.92, "GBP": 1.17}
DIVISOR = 5000
"""As printed on every card."""


@dataclass(frozen=True)
class Rate:
    carrier: int
    mode: str
    per_kg: float
    heavy_per_kg: float
    minimum: int
    fuel: int
    currency: str
    valid_to: date


@dataclass(frozen=True)
class Parcel:
    weight: float
    sides: tuple[int, int, int]


@dataclass(frozen=True)
class Shipment:
    """It is the only one to its zone, so it carries that zone's rates."""

    parcels: tuple[Parcel, ...]
    day: date
    consignee: Person
    goods: str
    rates: tuple[Rate, ...]


def shipment_files(level: int, shipments: dict[str, Shipment], planter: Planter) -> dict[str, bytes | str]:
    mass, length = ("lb", "in") if level == 7 else ("kg", "cm")
    records: list[dict[str, object]] = []
    parcels: list[dict[str, object]] = []
    for zone, (number, shipment) in enumerate(shipments.items(), 1):
        consignee = shipment.consignee
        sizes: list[dict[str, object]] = [
            {f"weight_{mass}": p.weight, f"size_{length}": "x".join(map(str, p.sides))}
            for p in shipment.parcels
        ]
        parcels += [{"shipment": number, **size} for size in sizes]
        records.append(
            {
                "shipment": number,
                "consignee": consignee.name,
                **(
                    {"address": planter.address(consignee)}
                    if level % 2
                    else {"phone": planter.phone(consignee)}
                ),
                "zone": f"Z{zone}",
                "ships": shipment.day,
                "goods": shipment.goods,
                **(sizes[0] if level != 8 else {}),
            }
        )
    if level == 2:
        return {"shipments.json": files.json_file(records)}
    sources: dict[str, bytes | str] = {"shipments.csv": files.csv_file(files.table(records))}
    return sources | ({"parcels.csv": files.csv_file(files.table(parcels))} if level == 8 else {})


def rate_files(
    level: int, shipments: list[Shipment], carriers: list[str], planter: Planter
) -> dict[str, bytes | str]:
    cards = {
        name: [
            _record(level, zone, rate)
            for zone, shipment in enumerate(shipments, 1)
            for rate in shipment.rates
            if rate.carrier == index
        ]
        for index, name in enumerate(carriers)
    }
    sources: dict[str, bytes | str] = {}
    if level <= 2:
        rows = [
            {"carrier": name, **rate, "divisor": DIVISOR} for name, card in cards.items() for rate in card
        ]
        return {"rates.csv": files.csv_file(files.table(rows))}
    forms = {3: "csv csv csv", 4: "xml xml xml", 5: "csv xml eml", 6: "xlsx csv csv", 7: "eml xml csv"}
    for (name, card), form in zip(cards.items(), forms.get(level, "pdf eml xml").split(), strict=True):
        sources[f"cards/{planter.file_name(f'rates_{{}}.{form}', name)}"] = _card(form, name, card, planter)
    return sources | {"exchange.csv": files.csv_file([("currency", "eur_per_unit"), *EURO_RATES.items()])}


def _record(level: int, zone: int, rate: Rate) -> dict[str, object]:
    return {
        "zone": f"Z{zone}",
        "mode": rate.mode,
        "per_kg": rate.per_kg,
        **({"per_kg_from_45": rate.heavy_per_kg} if level >= 6 else {}),
        "minimum": rate.minimum,
        "fuel_percent": rate.fuel,
        "currency": rate.currency,
        **({"valid_to": str(rate.valid_to)} if level >= 4 else {}),
    }


def _card(form: str, carrier: str, card: list[dict[str, object]], planter: Planter) -> bytes | str:
    rows: list[files.Row] = [["carrier", carrier], ["divisor", DIVISOR], *files.table(card)]
    if form == "csv":
        return files.csv_file(rows)
    if form == "xlsx":
        return files.xlsx_file({"Rates": rows})
    if form == "xml":
        rates = "".join(" <rate " + " ".join(f'{k}="{v}"' for k, v in rate.items()) + "/>\n" for rate in card)
        return f'<card carrier="{carrier}" divisor="{DIVISOR}">\n{rates}</card>\n'
    lines = [" | ".join(map(str, row)) for row in rows]
    if form == "pdf":
        return files.pdf_file(lines)
    agent = planter.person()
    body = "\n".join(["Our rates, as promised.\n", *lines, f"\n{agent.name}\n"])
    return files.email_file(planter.email(agent), "shipping@office.example", "Rate card", body)
