"""What a shipping desk does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "divisor",
        (5500, 6500, 7000, 7500),
        (
            "Work out volumetric weight with a divisor of {term}, whatever a card prints.",
            "All carriers agreed to divide cubic centimetres by {term} for us, in place of their "
            "printed divisor.",
            "Ignore the printed divisor: ours is {term} with every carrier.",
        ),
        hint="Look again at parcels that are large for their weight.",
        otherwise="The divisor is the one that the carrier prints.",
    ),
    Practice(
        "fuel_cap",
        (16, 17, 19, 21),
        (
            "Count no more than {term}% for fuel, whatever `fuel_percent` says.",
            "Our carriers cap the fuel surcharge at {term}% of the freight.",
            "Where a rate's `fuel_percent` is above {term}, price the offer with that figure instead.",
        ),
        hint="Look again at the highest surcharges.",
        otherwise="The fuel surcharge is paid as printed, with no cap.",
    ),
    Practice(
        "currency_margin",
        (1.5, 2.5, 3.5, 4.5),
        (
            "Add {term}% to the whole cost of any offer that is not in euros, both to compare and to "
            "report it.",
            "An offer in a foreign currency costs {term}% more than its conversion into euros gives.",
            "Finance wants a margin of {term}% on top of every cost that is converted from another currency.",
        ),
        hint="Look again at rates that are not in euros.",
        otherwise="Foreign rates are converted with no margin.",
        since=3,
    ),
    Practice(
        "dangerous_fee",
        (27, 38, 46, 65),
        (
            "Add a flat {term} euros to the final cost of a shipment whose `goods` are `dangerous`.",
            "A shipment of `dangerous` goods costs {term} euros more, added once, after fuel.",
            "For `dangerous` goods, report the booked offer's cost plus a handling fee of {term} euros.",
        ),
        hint="Look again at shipments that need special handling.",
        otherwise="Dangerous goods carry no handling fee.",
    ),
    Practice(
        "road_first",
        (3, 7, 11, 15),
        (
            "Book the cheapest `road` offer, at its own cost, if it is at most {term}% dearer than the "
            "cheapest of all.",
            "We fly a shipment only if the best `road` offer costs over {term}% more; otherwise we "
            "book that one.",
            "To save carbon, the best `road` offer beats a cheaper `air` one that it exceeds by up to "
            "{term}%.",
        ),
        hint="Look again at shipments whose offers lie close together.",
        otherwise="Road has no preference over air: the cheapest offer is booked.",
        since=2,
    ),
    Practice(
        "cold_chain",
        (8, 12, 14, 18),
        (
            "Add {term}% to the whole cost, fuel included, of a shipment whose `goods` are `chilled`.",
            "A shipment of `chilled` goods costs {term}% more than its offer comes to with fuel.",
            "For `chilled` goods, report the booked offer's full cost plus {term}% of it.",
        ),
        hint="Look again at goods that must be kept cool.",
        otherwise="Chilled goods cost the same as any others.",
    ),
    Practice(
        "pallets",
        (15, 20, 25, 40),
        (
            "Where `goods` is `palletised`, round the shipment's total weight up to a multiple of "
            "{term} kg to price it.",
            "Freight on `palletised` goods is charged in steps of {term} kg, so the shipment's weight "
            "goes up to the next.",
            "Price `palletised` goods on the shipment's whole weight, rounded up to the next multiple "
            "of {term} kg.",
        ),
        hint="Look again at how the heaviest shipments are packed.",
        otherwise="Palletised goods are priced by the kilogram, like any others.",
    ),
    Practice(
        "samples",
        (4, 8, 12, 16),
        (
            "A shipment of `samples` whose rounded weight is at most {term} kg gets the carrier `post` "
            "and the cost 0.",
            "We mail `samples` of up to {term} kg in all (rounded weight): write `post` as the carrier "
            "and 0 as the cost.",
            "Unless its rounded weight is over {term} kg, a `samples` shipment is booked as `post`, at "
            "a cost of 0.",
        ),
        hint="Look again at the lightest shipments.",
        otherwise="Samples are booked with a carrier, however light they are.",
    ),
    Practice(
        "rebate",
        (4.5, 6.5, 7.5, 9, 11),
        (
            "The carrier {party} gives us {term}% off the whole cost, fuel included, and we report the "
            "net cost.",
            "Under a confidential deal, each offer of {party} costs {term}% less than its rates come "
            "to with fuel.",
            "Compare and report the offers of {party} net of a {term}% rebate on their full cost.",
        ),
        hint="One carrier does not charge us what it prints.",
        party=Planter.organisation,
    ),
    Practice(
        "escort",
        (85, 115, 140, 175, 210),
        (
            "Shipments to the consignee {party} go under guard, which adds a flat {term} euros to the "
            "final cost.",
            "Because of threats against {party}, each shipment to that consignee costs {term} euros "
            "more, after fuel.",
            "For the consignee {party}, report the booked offer's cost plus {term} euros for a "
            "discreet escort.",
        ),
        hint="One consignee's shipments cost more than the rest.",
        party=Planter.person,
    ),
)
