"""Price shipments on several carriers' rate cards, and book each with the right one."""

import math
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from itertools import cycle
from random import Random

from tasks_manifest.freight_quotes.documents import (
    DIVISOR,
    EURO_RATES,
    Parcel,
    Rate,
    Shipment,
    rate_files,
    shipment_files,
)
from tasks_manifest.freight_quotes.practices import PRACTICES
from tasks_manifest.kit.planter import Person, Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem, Value

_MINUTES = """\
Minutes of the transport meeting at {company}
Present: {chair} ({email}) and the shipping desk

1. The loading bay's door is still broken. {chair} will chase the landlord.
2. The tender is closed. Quote our customer number, {account}, when booking.
"""
_INSTRUCTION = """\
Choose a carrier for each shipment of {company} in `{shipments}`. The rates by zone are in `{rates}`.

A parcel weighs the greater of its actual weight and its volumetric weight, which is its volume in cubic
centimetres over the divisor. Round that up to a whole kilogram. Freight is that weight times `per_kg`, but at
least `minimum`. The cost is freight plus `fuel_percent` of it.{twists}

Book the cheapest offer.

{output} `carrier` is the full name of the one booked, and `cost` is its cost in euros as a plain number,
rounded to cents only at the end. Order does not matter.
"""
_TWISTS = {
    "Convert other currencies with `exchange.csv`.": range(3, 9),
    "A rate can be used only if the shipment ships on or before its `valid_to`.": range(4, 9),
    "From a rounded weight of 45 kg, `per_kg_from_45` applies instead, to the whole weight.": range(6, 9),
    "The warehouse measured in pounds (0.4536 kg) and inches (2.54 cm).": (7,),
    "`parcels.csv` lists each shipment's parcels. Round each one's weight up, and price the sum as one.": (
        8,
    ),
}
_AIR, _REBATED, _ROAD = range(3)
"""The carriers. The second goes by road too."""


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    standing = planter.standing
    company, chair = standing.organisation(), standing.person()
    minutes = _MINUTES.format(
        company=company, chair=chair.name, email=standing.email(chair), account=standing.identifier("ACCT")
    )
    second = brief.party("rebate") if "rebate" in brief else planter.organisation()
    carriers = [planter.organisation(), second, planter.organisation()]
    made = _shipments(level, rng, planter, brief)
    rng.shuffle(made)
    shipments = {planter.identifier("SHP"): shipment for _, shipment in made}
    sources = shipment_files(level, shipments, planter)

    def checks(terms: Terms) -> list[Check]:
        bookings: dict[str, Value] = {}
        for number, shipment in shipments.items():
            carrier, cost = _booking(level, shipment, carriers, terms, brief)
            bookings |= {f"{number} carrier": carrier, f"{number} cost": round(cost, 2)}
        listed, hint = dict.fromkeys(shipments, True), "Price each shipment on every card that can be used."
        return [
            Check("bookings", hint, "bookings", bookings, tolerance=0.011),
            Check("every_shipment", "Compare the bookings with the shipments.", "listed", listed, whole=True),
        ]

    instruction = _INSTRUCTION.format(
        company=company,
        shipments=next(iter(sources)),
        rates="rates.csv" if level <= 2 else "cards/",
        twists="".join(f"\n{twist}" for twist, levels in _TWISTS.items() if level in levels),
        output="Write `bookings.json`: an object that maps each shipment number to an object with "
        "`carrier` and `cost`."
        if level in (4, 7)
        else "Write `bookings.csv` with the header `shipment,carrier,cost` and one row per shipment.",
    )
    return Problem(
        instruction,
        {
            **sources,
            **rate_files(level, [*shipments.values()], carriers, planter),
            "meetings/transport.txt": minutes,
        },
        checks,
        [
            Case(rule, number, second if rule == "rebate" else shipment.consignee.name)
            for (rule, shipment), number in zip(made, shipments, strict=True)
            if rule
        ],
    )


def _shipments(level: int, rng: Random, planter: Planter, brief: Brief) -> list[tuple[str, Shipment]]:
    """Each with the rule whose case it is, if any."""
    winners = cycle(rng.sample([_AIR, _ROAD], 2) + [_REBATED] * ("rebate" not in brief))

    def ship(
        kg: int,
        goods: str = "general",
        winner: int | None = None,
        to: Person | None = None,
        bulky: bool = False,
    ) -> Shipment:
        day, cheapest = date(2025, 9, rng.randint(8, 26)), next(winners) if winner is None else winner
        rates = _rates(rng, day, cheapest)
        return Shipment(_parcels(level, rng, kg, bulky), day, to or planter.person(), goods, rates)

    def two(goods: str = "general", winner: int | None = None, to: Person | None = None) -> list[Shipment]:
        return [ship(rng.randint(low, low + 12), goods, winner, to) for low in (28, 55)]

    def rated(shipment: Shipment, change: Callable[[Rate], Rate]) -> Shipment:
        return replace(shipment, rates=tuple(map(change, shipment.rates)))

    def fuelled(shipment: Shipment, more: int) -> Shipment:
        return rated(shipment, lambda rate: replace(rate, fuel=rate.fuel + more))

    def foreign(shipment: Shipment) -> Shipment:
        return rated(shipment, lambda rate: replace(rate, currency=("USD", "EUR", "GBP")[rate.carrier]))

    def close_call(dearer: int) -> Shipment:
        shipment, price = ship(rng.randint(30, 70), winner=_AIR), rng.choice((3, 4))
        air, other, road = shipment.rates
        prices = [whole * (100 + dearer) / 100 for whole in (price, price - 1)]
        road = replace(road, per_kg=prices[0], heavy_per_kg=prices[1], minimum=air.minimum, fuel=air.fuel)
        other = replace(other, per_kg=price + 2.35, heavy_per_kg=price + 1.6)
        air = replace(air, per_kg=float(price), heavy_per_kg=price - 1.0)
        return replace(shipment, rates=(air, other, road))

    def lured(kg: int, minimum: int, days_left: int) -> Shipment:
        """The lowest price per kilogram loses, by its minimum or its date."""
        shipment, lure = ship(kg, winner=(winner := next(winners))), (winner + 1) % 3
        until = shipment.day + timedelta(days_left)
        bait = replace(shipment.rates[lure], per_kg=1.6, heavy_per_kg=1.3, minimum=minimum, valid_to=until)
        return rated(shipment, lambda rate: bait if rate.carrier == lure else rate)

    makers: dict[str, Callable[[], list[Shipment]]] = {
        "divisor": lambda: [ship(kg, bulky=True) for kg in (19, 34)],
        "fuel_cap": lambda: [fuelled(one, more) for one, more in zip(two(), (15, 22), strict=True)],
        "currency_margin": lambda: [foreign(ship(33, winner=_AIR)), foreign(ship(62, winner=_ROAD))],
        "dangerous_fee": lambda: two("dangerous"),
        "road_first": lambda: [close_call(dearer) for dearer in (1, 5, 9, 13, 17)],
        "cold_chain": lambda: two("chilled"),
        "pallets": lambda: [ship(kg, "palletised") for kg in (121, 203)],
        "samples": lambda: [ship(kg, "samples") for kg in (2, 6, 10, 14, 18)],
        "rebate": lambda: two(winner=_REBATED),
        "escort": lambda: two(to=brief.person("escort")),
    }
    plain = [ship(rng.randint(5, 9)), lured(45, 420, 30)]
    plain.append(lured(rng.randint(50, 130), 30, -1) if level >= 4 else ship(rng.randint(50, 130)))
    return [("", one) for one in plain] + [(rule, one) for rule in brief.exercised for one in makers[rule]()]


def _parcels(level: int, rng: Random, kg: int, bulky: bool) -> tuple[Parcel, ...]:
    """Their actual weights, each rounded up, come to `kg`."""
    kilos, centimetres = _units(level)
    parcels = []
    for whole in (kg // 2, kg - kg // 2) if level == 8 else (kg,):
        weight = whole - rng.uniform(0.2, 0.7)
        side = 115 if bulky else (weight * DIVISOR * 0.9) ** (1 / 3)
        a, b, c = (int(side * rng.uniform(0.8, 1) / centimetres) for _ in range(3))
        parcels.append(Parcel(round(weight / kilos, 1), (a, b, c)))
    return tuple(parcels)


def _rates(rng: Random, day: date, cheapest: int) -> tuple[Rate, ...]:
    """One is so far below the others that no practice changes which it is."""
    per_kg, minimum, rates = rng.randrange(240, 400, 5), rng.randrange(35, 60, 5), []
    for carrier in range(3):
        scale = 1 if carrier == cheapest else rng.uniform(1.6, 1.9)
        rates.append(
            Rate(
                carrier,
                "air" if carrier == _AIR else "road",
                round(per_kg * scale) / 100,
                round(per_kg * scale * 0.85) / 100,
                round(minimum * scale),
                rng.randint(8, 14),
                "EUR",
                day + timedelta(rng.choice((0, 30, 60))),
            )
        )
    return tuple(rates)


def _units(level: int) -> tuple[float, float]:
    return (0.4536, 2.54) if level == 7 else (1.0, 1.0)


def _booking(
    level: int, shipment: Shipment, carriers: list[str], terms: Terms, brief: Brief
) -> tuple[str, float]:
    def share(rule: str, applies: bool = True) -> float:
        return float(terms[rule] or 0) / 100 * applies

    (kg, cm), divisor = _units(level), terms["divisor"] or DIVISOR
    weight = sum(
        math.ceil(max(p.weight * kg, math.prod(p.sides) * cm**3 / divisor)) for p in shipment.parcels
    )
    if shipment.goods == "samples" and weight <= (terms["samples"] or 0):
        return "post", 0
    if shipment.goods == "palletised":
        weight += -weight % (terms["pallets"] or 1)
    offers = {
        rate: max(rate.minimum, weight * (rate.heavy_per_kg if level >= 6 and weight >= 45 else rate.per_kg))
        * (1 + min(rate.fuel, terms["fuel_cap"] or 100) / 100)
        * EURO_RATES[rate.currency]
        * (1 + share("currency_margin", rate.currency != "EUR"))
        * (1 - share("rebate", carriers[rate.carrier] == brief.party("rebate")))
        for rate in shipment.rates
        if rate.valid_to >= shipment.day
    }
    booked = min(offers, key=lambda rate: offers[rate] * (1 + share("road_first", rate.mode == "air")))
    cost = offers[booked] * (1 + share("cold_chain", shipment.goods == "chilled"))
    cost += (terms["dangerous_fee"] or 0) * (shipment.goods == "dangerous")
    cost += (terms["escort"] or 0) * (shipment.consignee.name == brief.party("escort"))
    return carriers[booked.carrier], cost


FAMILY = Family.unwritten(
    title="Freight quote comparison",
    purpose="price shipments on carriers' rate cards and choose a carrier for each",
    tasks=(
        "one_rate_table",
        "order_feed",
        "three_cards",
        "lapsed_rates",
        "mixed_cards",
        "weight_breaks",
        "pounds_and_inches",
        "several_parcels",
    ),
    practices=PRACTICES,
    pose=pose,
)
