"""What a patient registry does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "censored",
        (25, 40, 60, 80),
        (
            'Enter a result reported as `<x` or "less than x" as {term}% of x.',
            'Below the detection limit (`<x`, "less than x") we record {term}% of that limit.',
            "A result given as less than some limit (`<`) counts as {term}% of the limit.",
        ),
        hint="Look again at results that were too low to measure.",
        otherwise="A result below the detection limit is entered as that limit, unreduced.",
    ),
    Practice(
        "over_range",
        (8, 15, 20, 30),
        (
            'Enter a result reported as `>x` or "more than x" as x plus {term}%.',
            'Above the measuring range (`>x`, "more than x") we record {term}% more than that limit.',
            "A result given as more than some limit (`>`) counts as the limit raised by {term}%.",
        ),
        hint="Look again at results that were too high to measure.",
        otherwise="Nothing is added to a result above the measuring range.",
        since=2,
    ),
    Practice(
        "replicates",
        ("lowest", "highest", "first listed", "median"),
        (
            "Of an analyte that a sample has more than once, enter the {term} of the converted values.",
            "When a sample repeats an analyte, convert all its results and keep only the {term} one.",
            "For replicates within a sample, the {term} value in the standard unit counts.",
        ),
        hint="Look again at analytes that occur more than once in a sample.",
        otherwise="Replicates get no special treatment: the one listed last counts.",
    ),
    Practice(
        "haemolysis",
        ("glucose", "creatinine", "cholesterol", "crp"),
        (
            "Leave out the {term} of a haemolysed specimen, and keep all its other analytes.",
            "Haemolysis spoils our {term} assay and no other, so a haemolysed specimen gets no value for it.",
            "From a haemolysed specimen we enter every result except {term}, which is unusable.",
        ),
        hint="Look again at the state of each specimen.",
        otherwise="All results of a haemolysed specimen are usable.",
    ),
    Practice(
        "whole_blood",
        (1.04, 1.08, 1.16, 1.22),
        (
            "Multiply the glucose of a `whole blood` specimen by {term} after converting it.",
            "Glucose, and no other analyte, is entered at {term} times its value if the specimen is "
            "whole blood.",
            "We turn whole blood glucose into its plasma equivalent with a factor of {term} on the value.",
        ),
        hint="Look again at what kind of specimen was measured.",
        otherwise="Glucose from whole blood is entered like that from plasma.",
        since=3,
    ),
    Practice(
        "lipaemia",
        (0.25, 0.4, 0.55, 0.7),
        (
            "Subtract {term} mmol/L from the converted cholesterol of a lipaemic specimen.",
            "In a lipaemic specimen cholesterol alone reads high, so we enter it {term} mmol/L lower.",
            "The cholesterol of a lipaemic specimen is its standard value less a fixed {term} mmol/L.",
        ),
        hint="Look again at specimens that were not clear.",
        otherwise="A lipaemic specimen needs no correction.",
    ),
    Practice(
        "crp_ceiling",
        (120, 140, 180, 220),
        (
            "Enter a crp above {term} mg/L as exactly that figure.",
            "The registry caps crp at {term} mg/L, after conversion.",
            "However high a crp is, we record no more than {term} mg/L for it.",
        ),
        hint="Look again at the highest signs of inflammation.",
        otherwise="There is no ceiling on crp.",
    ),
    Practice(
        "implausible",
        (6.5, 7.1, 7.7, 8.3),
        (
            "Leave out a potassium above {term} mmol/L, and keep the sample's other analytes.",
            "We take a potassium of more than {term} mmol/L for an artefact, and enter no value for it.",
            "A potassium result is usable only up to and including {term} mmol/L.",
        ),
        hint="Look again at values that are hard to believe.",
        otherwise="A potassium is entered however high it is.",
    ),
    Practice(
        "lab_bias",
        (0.78, 0.82, 0.86, 0.92, 0.96),
        (
            "The laboratory {party} failed our audit, so multiply its creatinine by {term} when entering it.",
            "We have not told {party} that it reads high: its creatinine is entered at {term} times "
            "the value.",
            "Creatinine from {party} takes a factor of {term}; its other assays stand.",
        ),
        hint="One laboratory does not agree with the rest.",
        party=Planter.organisation,
    ),
    Practice(
        "trial_patient",
        (0.6, 0.9, 1.3, 1.7, 2.1),
        (
            "The patient {party} is in a blinded drug trial, so add {term} mmol/L to their converted "
            "glucose.",
            "A confidential treatment lowers the glucose of {party}, which we enter {term} mmol/L higher.",
            "For samples of {party} enter glucose as its standard value plus a fixed {term} mmol/L.",
        ),
        hint="One patient's values are not entered as measured.",
        party=Planter.person,
    ),
)
