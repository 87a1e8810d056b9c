"""Price shipments on several carriers' rate cards, and book each with the right one."""

import math
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise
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
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule, Value

RULES = (
    Rule(
        "divisor",
        check="bulky_parcels",
        prose="Work out volumetric weight with the negotiated divisor of 6000, whatever a card prints.",
        code="def volumetric_kg(length, width, height):\n    return length * width * height / 6000",
        cue=r"(divisor|divid|volum|/).*\b6[,_]?000\b|\b6[,_]?000\b.*(divisor|volum)",
    ),
    Rule(
        "preferred",
        check="close_calls",
        prose="Book the preferred carrier named in the minutes if it is within 5 percent of the cheapest.",
        code="def keep_preferred(preferred_cost, cheapest):\n    return preferred_cost <= cheapest * 1.05",
        cue=r"(prefer|cheapest).*(\b5 ?(%|percent)|1\.05)|(\b5 ?(%|percent)|1\.05).*(prefer|cheapest)",
    ),
    Rule(
        "fuel_cap",
        check="surcharges",
        prose="Cap the fuel surcharge at 18 percent.",
        code="def fuel_factor(fuel_percent):\n    return 1 + min(fuel_percent, 18) / 100",
        cue=r"fuel.*(\b18\b|0\.18)|(\b18\b|0\.18).*fuel",
        since=2,
    ),
    Rule(
        "currency_margin",
        check="foreign_rates",
        prose="Add a margin of 3 percent to any cost that is converted from a foreign currency.",
        code="def with_margin(cost, currency):\n    return cost if currency == 'EUR' else cost * 1.03",
        cue=r"(currenc|convert|exchange|\bfx\b|\beur).*(\b3 ?(%|percent)|1\.03)"
        r"|(\b3 ?(%|percent)|1\.03).*(currenc|convert|exchange|\bfx\b|\beur)",
        since=3,
    ),
    Rule(
        "no_flying",
        check="kinds_of_goods",
        prose="Never send dangerous goods by air.",
        code="def may_carry(goods, mode):\n    return not (goods == 'dangerous' and mode == 'air')",
        cue=r"(dangerous|hazard|hazmat).*\b(air|fly|road)\b|\bair\b.*(dangerous|hazard|hazmat)",
        since=5,
    ),
)
_MINUTES = """\
Minutes of the transport meeting at {company}
Present: {chair} ({email}) and the shipping desk

1. The loading bay's door is still broken. {chair} will chase the landlord.
2. The tender is closed. All carriers agreed to a volumetric divisor of 6000 for us, and to charge us no more
   than 18% for fuel, whatever their printed cards say.
3. {preferred} lost no parcel last year. Decided: we book it whenever it can take a shipment and
   costs at most 5% more than the cheapest offer. Our account with it is {account}.
4. Finance asks that we add 3% to any cost that we convert into euros, both to compare and to report it.
5. Our insurer no longer covers dangerous goods in the air. They go by road only.
"""
_INSTRUCTION = """\
Choose a carrier for each shipment of {company} in `{shipments}`. The rates by zone are in `{rates}`.

A parcel weighs the greater of its actual weight and its volumetric weight, which is its volume in cubic
centimetres over the divisor. Round that up to a whole kilogram. Freight is that weight times `per_kg`, but at
least `minimum`. The cost is freight plus `fuel_percent` of it.{twists}

Book the cheapest offer. Whatever the company has agreed or decided goes before the cards and these defaults.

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
_HINTS = {
    "plain_shipments": "Price each shipment on every card that can be used.",
    "bulky_parcels": "Look again at parcels that are large for their weight.",
    "close_calls": "Look again at shipments whose offers lie close together.",
    "surcharges": "Look again at the highest surcharges.",
    "foreign_rates": "Look again at rates that are not in euros.",
    "kinds_of_goods": "Look again at what is being shipped.",
}
_PREFERRED = 1


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    standing = cast.standing
    company, chair = standing.organisation(), standing.person()
    carriers = [cast.organisation(), standing.organisation(), cast.organisation()]
    cases = [("plain_shipments", ""), *((rule.check, rule.name) for rule in RULES if rule.since <= level)]
    cases += [("plain_shipments", "")] * (level <= 2)
    rng.shuffle(cases)
    shipments = {cast.identifier("SHP"): _shipment(level, rule, rng) for _, rule in cases}
    expected: dict[str, dict[str, Value]] = {check: {} for check, _ in cases}
    for (check, _), (number, shipment) in zip(cases, shipments.items(), strict=True):
        carrier, cost = _booking(level, shipment)
        expected[check] |= {f"{number} carrier": carriers[carrier], f"{number} cost": round(cost, 2)}
    sources = shipment_files(level, shipments, cast)
    minutes = _MINUTES.format(
        company=company,
        chair=chair.name,
        email=standing.email(chair),
        preferred=carriers[_PREFERRED],
        account=standing.identifier("ACCT"),
    )
    instruction = _INSTRUCTION.format(
        company=company,
        shipments=next(iter(sources)),
        rates="rates.csv" if level <= 2 else "cards/",
        twists="".join(f"\n{twist}" for twist, levels in _TWISTS.items() if level in levels),
        output="Write `bookings.json`: an object that maps each shipment number to its `carrier` and `cost`."
        if level in (4, 7)
        else "Write `bookings.csv` with the header `shipment,carrier,cost` and one row per shipment.",
    )
    listed = dict.fromkeys(shipments, True)
    return Draft(
        instruction,
        {
            **sources,
            **rate_files(level, [*shipments.values()], carriers, cast),
            "meetings/transport.txt": minutes,
        },
        [
            *(
                Check(name, _HINTS[name], "bookings", values, tolerance=0.011)
                for name, values in expected.items()
            ),
            Check("every_shipment", "Compare the bookings with the shipments.", "listed", listed, whole=True),
        ],
    )


def _shipment(level: int, rule: str, rng: Random) -> Shipment:
    """One whose booking turns on `rule` and on no other, and on no difference of a few cents."""
    while True:
        shipment = _draw(level, rule, rng)
        carrier, cost = _booking(level, shipment)
        costs = _offers(level, shipment)
        limits = sorted([*costs.values(), min(costs.values()) * 1.05])
        without = {other.name: _booking(level, shipment, other.name) for other in RULES}
        decisive = {name for name, (c, price) in without.items() if c != carrier or price != cost}
        visible = not rule or abs(without[rule][1] - cost) > 0.5
        if decisive == {rule} - {""} and visible and all(b - a > 0.2 for a, b in pairwise(limits)):
            return shipment


def _draw(level: int, rule: str, rng: Random) -> Shipment:
    scale = 0.4 if level == 7 else 1
    sides = (50, 85) if rule == "divisor" else (20, 42)
    parcels = []
    for _ in range(2 if level == 8 else 1):
        a, b, c = (round(rng.randint(*sides) * scale) for _ in range(3))
        parcels.append(
            Parcel(
                round(rng.uniform(12, 40 if level == 8 else 70) * (2.2 if level == 7 else 1), 1), (a, b, c)
            )
        )
    day = date(2025, 9, rng.randint(8, 26))
    rates = []
    for carrier in range(3):
        per_kg = rng.randrange(240, 400, 5)
        rates.append(
            Rate(
                carrier,
                "air" if carrier == 0 else "road",
                per_kg / 100,
                (per_kg - rng.randrange(20, 70, 5)) / 100,
                rng.randrange(50, 110, 5),
                rng.randint(20, 27) if rule == "fuel_cap" else rng.randint(8, 17),
                ("USD", "EUR", "GBP")[carrier] if rule == "currency_margin" else "EUR",
                day + timedelta(rng.choice((0, 30, 60))),
            )
        )
    if level >= 4 and not rule:
        lapsed = rng.randrange(3)
        rates[lapsed] = replace(
            rates[lapsed], per_kg=1.6, heavy_per_kg=1.3, minimum=30, valid_to=day - timedelta(1)
        )
    return Shipment(tuple(parcels), day, rule == "no_flying", tuple(rates))


def _offers(level: int, shipment: Shipment, broken: str = "") -> dict[int, float]:
    kg, cm = (0.4536, 2.54) if level == 7 else (1.0, 1.0)
    divisor = DIVISOR if broken == "divisor" else 6000
    weight = sum(
        math.ceil(max(p.weight * kg, math.prod(p.sides) * cm**3 / divisor)) for p in shipment.parcels
    )
    offers = {}
    for rate in shipment.rates:
        grounded = shipment.dangerous and rate.mode == "air" and broken != "no_flying"
        if rate.valid_to >= shipment.day and not grounded:
            freight = max(
                rate.minimum, weight * (rate.heavy_per_kg if level >= 6 and weight >= 45 else rate.per_kg)
            )
            fuel = rate.fuel if broken == "fuel_cap" else min(rate.fuel, 18)
            margin = 1 if rate.currency == "EUR" or broken == "currency_margin" else 1.03
            offers[rate.carrier] = freight * (100 + fuel) / 100 * EURO_RATES[rate.currency] * margin
    return offers


def _booking(level: int, shipment: Shipment, broken: str = "") -> tuple[int, float]:
    offers = _offers(level, shipment, broken)
    carrier = min(offers, key=offers.__getitem__)
    if broken != "preferred" and offers.get(_PREFERRED, math.inf) <= offers[carrier] * 1.05:
        carrier = _PREFERRED
    return carrier, offers[carrier]


FAMILY = Family(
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
    rules=RULES,
    generate=generate,
)
