"""A family: eight weeks of mileage claims, with one house rule."""

from random import Random

from fedskill.kit import Check, Draft, Family, Planter, Rule, files

CAP = Rule(
    "cap",
    check="long_trip",
    prose="Pay for no more than 200 km of one trip.",
    code="def paid_km(km):\n    return min(km, 200)",
    cue=r"more than 200 km|min\(km, 200\)",
)


def generate(level: int, rng: Random, planter: Planter) -> Draft:
    near, far, km = planter.person().name, planter.person().name, rng.randint(5, 20 * level)
    trips = [{"driver": near, "km": km}, {"driver": far, "km": 200 + km}]
    return Draft(
        "Pay 3 per km for `trips.csv`, as `policy.md` says. Write `pay.csv` with the header `driver,pay`.",
        {"trips.csv": files.csv_file(files.table(trips)), "policy.md": "Beyond 200 km, take the train.\n"},
        [
            Check("short_trip", "Look again at the rate.", "pay", {near: 3 * km}),
            Check("long_trip", "Look again at the longest trip.", "pay", {far: 600}),
        ],
    )


WEEKS = tuple(f"week_{number}" for number in range(1, 9))
FAMILY = Family("Mileage claims", "pay drivers for their trips", WEEKS, (CAP,), generate)
