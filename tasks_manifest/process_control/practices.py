"""What a plant's quality engineers do without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "gauge_bias",
        (0.02, 0.035, 0.05, 0.065),
        (
            "Subtract {term} mm from each reading of a lot whose gauge is `hand`, before all else.",
            "The `hand` gauge reads {term} mm too high, so we correct its readings before charting.",
            "Readings taken with the `hand` gauge count as {term} mm less than recorded, in every figure.",
        ),
        hint="Look again at how the readings were taken.",
        otherwise="Readings from the `hand` gauge need no correction.",
    ),
    Practice(
        "setup_pieces",
        (1, 2, 3, 4),
        (
            "In a lot of status `setup`, leave pieces numbered {term} or lower out of all figures "
            "and signals.",
            "A `setup` lot counts only after piece {term}: drop that piece and any earlier ones entirely.",
            "We chart a `setup` lot without its pieces up to and including number {term}.",
        ),
        hint="Look again at which readings belong on the chart.",
        otherwise="All pieces of a `setup` lot count, like those of any other.",
    ),
    Practice(
        "runs",
        (4, 5, 6),
        (
            "A reading also signals if it ends {term} or more in a row on one side of the mean, across lots.",
            "In a run on one side of the mean, across lots, reading number {term} and each later one signal.",
            "Also flag each reading that makes at least {term} consecutive ones on the same side "
            "of the mean.",
        ),
        hint="Look again at what counts as a signal here.",
        otherwise="A run on one side of the mean is no signal, however long.",
        since=2,
    ),
    Practice(
        "safety_parts",
        (1.45, 1.6, 1.75, 1.9),
        (
            "A part of class `safety` is capable only if its `cpk` is at least {term}.",
            "For the `safety` class the required Cpk is {term}, not the usual one.",
            "Write `no` under `capable` for a `safety` part whose Cpk is below {term}.",
        ),
        hint="Look again at what is required of each class.",
        otherwise="Parts of class `safety` need no higher Cpk than others.",
        since=3,
    ),
    Practice(
        "prototype_limits",
        (2.4, 2.6, 3.4, 3.8),
        (
            "For class `prototype`, control limits lie {term} sigma from the mean. Cpk still uses 3 sigma.",
            "We chart `prototype` parts, signals too, with limits at {term} sigma; `cpk` is unchanged.",
            "A `prototype` has `lcl` and `ucl` at the mean less and plus {term} sigma, and its usual Cpk.",
        ),
        hint="Look again at the control limits of each class.",
        otherwise="A `prototype` has the usual control limits at 3 sigma.",
    ),
    Practice(
        "coating",
        (0.008, 0.012, 0.018, 0.024),
        (
            "For a part of class `coated`, lower `usl` by {term} mm before working out Cpk.",
            "Coating adds size, so the upper specification limit of a `coated` part counts as "
            "{term} mm less.",
            "The Cpk of `coated` parts is taken against `usl` less {term} mm; `lsl` stays.",
        ),
        hint="Look again at the specification of each class.",
        otherwise="The limits of a `coated` part are used as they stand.",
    ),
    Practice(
        "rework",
        ("provisional", "conditional", "requalify", "pending"),
        (
            "If any lot of a part has the status `reworked`, write `{term}` under `capable`, "
            "whatever its Cpk.",
            "A part with a `reworked` lot gets no yes or no: its `capable` is `{term}`. The lot "
            "still counts.",
            "We chart `reworked` lots as usual, but give their part the verdict `{term}` in `capable`.",
        ),
        hint="Look again at the verdicts, and at the history of the lots.",
        otherwise="A `reworked` lot has no bearing on whether its part is capable.",
    ),
    Practice(
        "cpk_cap",
        (3.2, 3.6, 4.2, 4.5),
        (
            "Report a `cpk` of more than {term} as exactly that number.",
            "We cap the reported Cpk at {term}, since nobody believes higher ones.",
            "No `cpk` is given as higher than {term}: a larger one is cut down to that.",
        ),
        hint="Look again at the most capable parts.",
        otherwise="Cpk is reported as it comes out, however high.",
    ),
    Practice(
        "concession",
        (0.01, 0.015, 0.025, 0.03, 0.04),
        (
            "The customer {party} quietly lets us exceed `usl` by {term} mm: raise it so for their Cpk.",
            "Under a side letter with {party}, Cpk is taken against `usl` plus {term} mm; `lsl` stays.",
            "For parts of {party}, add {term} mm to the upper specification limit before working out Cpk.",
        ),
        hint="One customer's drawings are not the last word.",
        party=Planter.organisation,
    ),
    Practice(
        "waiver",
        (0.7, 0.85, 1.05, 1.2),
        (
            "The customer {party} has privately agreed that a part is capable from a Cpk of {term}.",
            "Under a confidential waiver from {party}, its parts need a `cpk` of only {term}.",
            "Parts for {party} get `yes` under `capable` if their Cpk is at least {term}.",
        ),
        hint="One customer asks less than the rest.",
        party=Planter.organisation,
    ),
)
