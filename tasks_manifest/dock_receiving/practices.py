"""What a receiving dock does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "dents",
        (20, 30, 40, 60),
        (
            "Report {term}% of the units scanned as `dented` as damaged.",
            "We do not open dented boxes, but claim {term}% of their units as `damaged`.",
            "Of the units whose condition is `dented`, {term}% count as damaged and the rest as sound.",
        ),
        hint="Look again at the condition of what arrived.",
        otherwise="Dented goods are not damaged at all.",
    ),
    Practice(
        "excursion",
        (2, 3, 4, 5),
        (
            "Chilled goods are warm only if at least {term} of their trailer's readings are above 8 °C.",
            "Brief spikes are just the door opening: it takes {term} readings above 8 °C to make "
            "chilled goods warm.",
            "Do not report chilled goods as warm if their trailer had fewer than {term} readings above 8 °C.",
        ),
        hint="Look again at how long the trailers were warm.",
        otherwise="A single reading above 8 °C is enough to make chilled goods warm.",
        since=2,
    ),
    Practice(
        "produce",
        (12, 15, 18, 21),
        (
            "Report the undamaged units of a `produce` item as warm if any trailer reading is above "
            "{term} °C.",
            "Storage `produce` has a limit too: one reading over {term} °C makes its undamaged units `warm`.",
            "Undamaged `produce` is fine up to {term} °C, and is reported as warm if its trailer ever"
            " exceeds that.",
        ),
        hint="Look again at how each item is to be stored.",
        otherwise="Items stored as `produce` are never reported as warm.",
        since=4,
    ),
    Practice(
        "small_surplus",
        (2, 4, 6, 8),
        (
            "Do not report a surplus of up to {term}% of the advised units; report a larger one in full.",
            "We keep small extras quietly: `over` is reported, whole, only above {term}% of what was "
            "advised.",
            "An item is `over`, by its full surplus, only if that is more than {term}% of its advised units.",
        ),
        hint="Look again at lines of which more arrived than was advised.",
        otherwise="Every surplus is reported, however small.",
    ),
    Practice(
        "small_shortage",
        (3, 6, 9, 12),
        (
            "Do not report a shortage of {term} units or fewer; report a larger one in full.",
            "A claim is not worth the paper unless over {term} units are missing; then all of them "
            "are `short`.",
            "An item is `short`, by all its missing units, only if there are more than {term} of them.",
        ),
        hint="Look again at lines of which little is missing.",
        otherwise="Every shortage is reported, however small.",
    ),
    Practice(
        "resealed",
        (2, 3, 5, 7),
        (
            "Report a flat {term} units as damaged for each label scanned as `resealed`.",
            "A label whose condition is `resealed` counts as {term} damaged units, whatever its quantity.",
            "For each `resealed` label we test {term} single units to destruction, and report them as"
            " damaged.",
        ),
        hint="Look again at goods that had been opened.",
        otherwise="Resealed goods count as sound.",
    ),
    Practice(
        "write_off",
        (25, 40, 55, 70),
        (
            "If more than {term}% of the units that arrived of an item are damaged, report them all "
            "as damaged.",
            "We write off a line whose damage exceeds {term}% of its arrived units: every unit is "
            "then `damaged`.",
            "Once over {term}% of an item's arrived units are crushed or wet, its sound units are "
            "`damaged` too.",
        ),
        hint="Look again at the lines with the most damage.",
        otherwise="Sound units never count as damaged, however much of their line is.",
    ),
    Practice(
        "customs_samples",
        (4, 7, 11, 14),
        (
            "Take {term} units off the shortage of an item whose storage is `bonded`.",
            "Customs keeps {term} units of each `bonded` item as samples, so we report that many "
            "fewer as short.",
            "A `bonded` item is `short` by its missing units less a fixed {term}, which customs drew.",
        ),
        hint="Look again at goods that came through customs.",
        otherwise="A shortage of a bonded item is reported in full.",
    ),
    Practice(
        "billed_cases",
        (10, 14, 15, 18),
        (
            "Under a hidden discount from {party}, a case on its ASNs means {term} units; scans "
            "follow the item list.",
            "On the ASNs of {party}, but not in our scans, count each `CS` as {term} units.",
            "A confidential deal with {party} makes an advised case {term} units; scanned cases stay "
            "as listed.",
        ),
        hint="One supplier's notices do not mean what they say.",
        party=Planter.organisation,
    ),
    Practice(
        "shared_losses",
        (35, 45, 60, 70, 85),
        (
            "Under a confidential settlement with {party}, we report only {term}% of each shortage.",
            "We share losses with {party}, so just {term}% of its missing units are reported as short.",
            "For shipments from {party} the `short` figure is {term}% of the units that are missing.",
        ),
        hint="One supplier is not held to all that is missing.",
        party=Planter.organisation,
    ),
)
