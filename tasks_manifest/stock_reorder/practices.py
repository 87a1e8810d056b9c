"""What a buying office does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "part_pack",
        (15, 25, 35, 45),
        (
            "If a shortfall exceeds whole packs by {term}% of a pack or less, round down instead of up.",
            "We buy no pack for a few units: a remainder of up to {term}% of the pack size is dropped.",
            "Round a shortfall up to the next pack only if its last part is more than {term}% of a pack.",
        ),
        hint="Look again at how a shortfall becomes an order.",
        otherwise="Any remainder of a shortfall, however small, takes a whole pack.",
    ),
    Practice(
        "overdue",
        (7, 14, 21, 28),
        (
            "Do not count as on order what is more than {term} days past its due date on the planning date.",
            "An order over {term} days overdue on the planning date never comes, so its units are not"
            " on order.",
            "Open orders count only if they were due at most {term} days before the planning date, or later.",
        ),
        hint="Look again at what is on order.",
        otherwise="An open order counts however overdue it is.",
    ),
    Practice(
        "promotions",
        (20, 35, 60, 75),
        (
            "Issues of the kind `promo` leave stock in full, but only {term}% of their units count as"
            " demand.",
            "Weight `promo` issues at {term}% in the daily demand; stock on hand still falls by all of them.",
            "For demand, though not for stock, take just {term}% of the units issued as `promo`.",
        ),
        hint="Not all issues are alike.",
        otherwise="Issues of the kind `promo` count in full towards demand.",
        since=2,
    ),
    Practice(
        "customs",
        (3, 5, 8, 11),
        (
            "Add {term} days to the lead time of an item whose class is `imported`.",
            "Items of the class `imported` wait in customs, so their lead time is {term} days longer "
            "than listed.",
            "The target of an `imported` item covers {term} more days of demand.",
        ),
        hint="Look again at where each item comes from.",
        otherwise="Imported items are planned with their listed lead time.",
    ),
    Practice(
        "short_dated",
        (10, 20, 30, 40),
        (
            "Leave out of stock on hand a lot whose best-before date is within {term} days of the "
            "planning date.",
            "Customers refuse short-dated goods: a lot with {term} days or fewer left does not count "
            "as stock.",
            "A lot is stock on hand only if its best-before date is over {term} days after the "
            "planning date.",
        ),
        hint="Look again at the lots that make up the stock.",
        otherwise="Every lot counts as stock, however near its best-before date is.",
        since=3,
    ),
    Practice(
        "breakage",
        (2, 3, 4, 7),
        (
            "Add {term} spare packs to each order for an item whose class is `fragile`.",
            "Some always break, so we order {term} packs more of a `fragile` item than its shortfall needs.",
            "When an item of the class `fragile` is ordered, raise the order by a fixed {term} packs.",
        ),
        hint="Look again at goods that travel badly.",
        otherwise="No spare packs are ordered for fragile items.",
    ),
    Practice(
        "floor_space",
        (12, 15, 18, 24),
        (
            "Order at most {term} packs of an item whose class is `bulky`.",
            "We have room for {term} packs of a `bulky` item at a time, and never order more.",
            "Cap the order for each item of the class `bulky` at {term} packs, whatever its shortfall.",
        ),
        hint="Look again at goods that take up room.",
        otherwise="Orders for bulky items have no upper limit.",
    ),
    Practice(
        "side_deal",
        (14, 17, 22, 26, 31),
        (
            "We quietly promised {party} at least {term} packs of each item that we order from it.",
            "Under a side deal with {party}, raise any smaller order for one of its items to {term} packs.",
            "An item ordered from {party} is never ordered in fewer than {term} packs.",
        ),
        hint="One supplier's orders are larger than the need.",
        party=Planter.organisation,
    ),
    Practice(
        "failing_supplier",
        (40, 60, 80, 120, 150),
        (
            "We fear that {party} is going bankrupt, so raise the safety stock of its items by {term}%.",
            "For items from {party}, which we no longer trust, safety stock is {term}% more than listed.",
            "Unknown to {party}, we add {term}% to the safety stock of everything that it supplies.",
        ),
        hint="One supplier's items are stocked more deeply.",
        party=Planter.organisation,
    ),
)
