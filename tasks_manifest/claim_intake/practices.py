"""What a home insurance desk does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "late_notice",
        (14, 21, 35, 45),
        (
            "A claim first reported more than {term} days after the loss goes to the queue `late`.",
            "Policyholders have {term} days from the loss to tell us; if we first hear later, the "
            "queue is `late`.",
            "Use the queue `late` when over {term} days lie between the loss and the claim's first message.",
        ),
        hint="Look again at when we heard of each loss.",
        otherwise="A claim keeps its queue however long after the loss it is reported.",
    ),
    Practice(
        "rain",
        ("weather", "flood", "ingress", "seepage"),
        (
            "Register damage by rain with the peril `{term}`.",
            "When rain did the damage, our word for the peril is `{term}`, not `water`.",
            "The peril of any loss that rain caused is `{term}` at this desk.",
        ),
        hint="Look again at how this desk names the cause.",
        otherwise="Damage by rain has the peril `water`, like any other soaking.",
    ),
    Practice(
        "ranges",
        (20, 30, 40, 70),
        (
            "When the cost is a range, register the lower figure plus {term}% of the gap to the upper one.",
            "For a cost between two figures, the amount lies {term}% of the way from the lower to the upper.",
            "Of a range we take the bottom and add {term}% of its width.",
        ),
        hint="Look again at costs that are not yet certain.",
        otherwise="Of a range we simply take the upper figure.",
    ),
    Practice(
        "cash_limit",
        (150, 250, 350, 450),
        (
            "Count missing cash only up to {term} euros, on top of the rest of the loss.",
            "Cash is covered up to {term} euros: add no more than that to the other costs.",
            "However much cash was stolen, at most {term} euros of it go into the amount.",
        ),
        hint="Look again at what was stolen.",
        otherwise="Missing cash counts in full.",
        since=3,
    ),
    Practice(
        "large_loss",
        (15000, 20000, 25000, 30000),
        (
            "A claim of more than {term} euros goes to the queue `senior`.",
            "Amounts above {term} euros need an experienced handler, so their queue is `senior`.",
            "We keep claims of up to {term} euros in the usual queue, and put larger ones in `senior`.",
        ),
        hint="Look again at the largest claims.",
        otherwise="No claim changes its queue for its size.",
    ),
    Practice(
        "bicycles",
        (15, 25, 35, 45),
        (
            "Take {term}% off the amount of a claim for stolen bicycles.",
            "Bicycles wear, so we register their theft at {term}% less than is claimed.",
            "The amount for stolen bicycles is the stated cost less {term}%.",
        ),
        hint="Look again at goods that lose value with use.",
        otherwise="Stolen bicycles are registered at their full cost.",
    ),
    Practice(
        "candles",
        (125, 175, 275, 325),
        (
            "Deduct a flat {term} euros from a claim for a fire that a candle caused.",
            "Candle fires carry an excess: we register {term} euros less than is claimed.",
            "If a candle started the fire, the amount is the stated cost less a fixed {term} euros.",
        ),
        hint="Look again at how each fire began.",
        otherwise="Nothing is deducted for a fire that a candle caused.",
    ),
    Practice(
        "holiday_home",
        ("leisure", "seasonal", "outpost", "annex"),
        (
            "A loss at a holiday home goes to the queue `{term}`.",
            "Whatever the peril, the queue is `{term}` if it happened at a holiday home.",
            "Claims about a holiday home are handled in the queue `{term}`, not in `standard`.",
        ),
        hint="Look again at where each loss happened.",
        otherwise="A loss at a holiday home goes to the usual queue.",
        since=2,
    ),
    Practice(
        "frost",
        (2, 4, 6, 9),
        (
            "For a frozen pipe, register a loss date {term} days before the day that is stated.",
            "A frozen pipe cracks before it leaks, so we move its loss date {term} days earlier.",
            "The `loss_date` of damage from a frozen pipe is the reported day less {term} days.",
        ),
        hint="Look again at damage that takes time to show.",
        otherwise="Damage from a frozen pipe is dated as it was reported.",
        since=4,
    ),
    Practice(
        "favoured_broker",
        (3.5, 5.5, 7.5, 9, 12),
        (
            "Under a confidential deal with the broker {party}, add {term}% to each claim that it brings.",
            "Claims that come through {party} are registered at {term}% more than the stated cost.",
            "To keep the business of {party}, we raise the amount of its clients' claims by {term}%.",
        ),
        hint="One broker's clients fare better than the rest.",
        party=Planter.organisation,
    ),
    Practice(
        "suspect_broker",
        (140, 210, 380, 460, 590),
        (
            "We suspect the broker {party} of padding, so take {term} euros off each claim that it brings.",
            "Claims that come through {party} are quietly registered a flat {term} euros lower.",
            "While we investigate {party}, the amount of each claim from it is the cost less {term} euros.",
        ),
        hint="One broker's figures are not taken as they stand.",
        party=Planter.organisation,
    ),
)
