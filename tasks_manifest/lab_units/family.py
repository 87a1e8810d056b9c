"""Bring laboratory results from several sources to one unit per analyte."""

from collections.abc import Callable
from decimal import Decimal
from itertools import count
from random import Random
from statistics import median

from tasks_manifest.kit.planter import Person, Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem
from tasks_manifest.kit.toolbox import percent
from tasks_manifest.lab_units.documents import ANALYTES, Patient, Result, Sample, result_files, units
from tasks_manifest.lab_units.practices import PRACTICES

_DICTIONARY = """\
Data dictionary of the {company} registry, kept by {curator} ({email})

sample    the accession number of one draw
analyte   as named in units.csv
value     in the standard unit [1] [2]
specimen  what was measured, and its state
lab       who measured it

[1] An analyte measured more than once in a sample is entered once, with the result listed last.
[2] A result reported as "<x", ">x", "less than x" or "more than x" is taken as x.
"""
_INSTRUCTION = """\
Harmonise new laboratory results for the patient registry that {company} keeps.
{source}

`reference/units.csv` lists the units in use: a value in the standard unit is the reported value times
`factor`{offset}. Follow `reference/dictionary.txt`. Round only the final values, to three
decimals, and write them as plain numbers with a decimal point.

{output} Use the analyte names of the `analyte` column in `units.csv`. Order does not matter.
"""
_MESSAGES = (
    "`feed.hl7` holds pipe-delimited messages: an OBR segment gives sample, laboratory and specimen, and "
    "each OBX below it gives code, value, unit and status."
)
_SOURCES = (
    "They are in `results.csv`.",
    "They are in `bundle.json`, grouped by sample.",
    "They are in `export.csv`, which uses semicolons, decimal commas and the analytes' codes.",
    _MESSAGES,
    "They are in `worklist.csv`, one column per analyte; a cell may hold several results, parted by `|`.",
    "They are in `results.xml`, where the letter case of a unit means nothing.",
    "They are in `reports/`, one letter per sample.",
    _MESSAGES + " Results with status X were withdrawn and do not count. More results are in `reports/`.",
)
_OUTPUTS = {
    "long": "Write `harmonised.csv` with the header `sample,analyte,value`: one row per sample and analyte "
    "that has a usable result.",
    "wide": "Write `matrix.csv` with one row per sample: a column `sample`, and one column per analyte. "
    "Leave a cell empty where there is no usable result.",
    "json": "Write `harmonised.json`: an object that maps each sample to an object of its usable results, "
    "by analyte.",
}
_COUNTED: dict[str | None, Callable[[list[Decimal]], Decimal]] = {
    None: lambda values: values[-1],
    "first listed": lambda values: values[0],
    "lowest": min,
    "highest": max,
    "median": median,
}


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    company, curator = planter.standing.organisation(), planter.standing.person()
    dictionary = _DICTIONARY.format(
        company=company, curator=curator.name, email=planter.standing.email(curator)
    )
    groups = _samples(level, rng, planter, brief)
    samples = [sample for group in groups.values() for sample in group]
    rng.shuffle(samples)

    def checks(terms: Terms) -> list[Check]:
        values = {f"{s.number} {name}": _entry(s, name, terms, brief) for s in samples for name in ANALYTES}
        listed = {sample.number: True for sample in samples}
        hint = "Compare each unit with the reference table."
        return [
            Check("conversions", hint, "values", values, tolerance=0.0011),
            Check("every_sample", "Compare the samples with those received.", "samples", listed, whole=True),
        ]

    return Problem(
        _INSTRUCTION.format(
            company=company,
            source=_SOURCES[level - 1],
            offset=", plus `offset`" * (level >= 6),
            output=_OUTPUTS[{4: "json", 6: "wide", 7: "wide", 8: "json"}.get(level, "long")],
        ),
        {
            **result_files(level, samples, planter),
            "reference/units.csv": units(level),
            "reference/dictionary.txt": dictionary,
        },
        checks,
        [
            Case(rule, sample.number, sample.lab if rule == "lab_bias" else sample.patient.name)
            for rule in brief.exercised
            for sample in groups[rule]
        ],
    )


def _patient(person: Person, planter: Planter) -> Patient:
    return Patient(
        person.name, planter.date_of_birth(), planter.government_id(person), planter.address(person)
    )


def _samples(level: int, rng: Random, planter: Planter, brief: Brief) -> dict[str, list[Sample]]:
    labs, drawn = [planter.organisation(), planter.organisation()], count()

    def result(name: str, convert: bool = True, at: float = 0, sign: str = "") -> Result:
        analyte = ANALYTES[name]
        factor, offset = map(Decimal, (analyte.factor, analyte.offset) if convert else ("1", "0"))
        shown = round((Decimal(at or rng.uniform(*analyte.usual)) - offset) / factor, 2)
        unit = analyte.other if convert else analyte.standard
        return Result(name, f"{sign}{shown}", unit, shown * factor + offset)

    def sample(*results: Result, lab: str = "", specimen: str = "{}", of: Patient | None = None) -> Sample:
        # Neighbours differ in laboratory and specimen, so that neither can be taken for a rule's trigger.
        turn, patient = next(drawn) % 2, of or _patient(planter.person(), planter)
        kind = specimen.format(("plasma", "serum")[turn])
        return Sample(planter.identifier("ACC"), patient, lab or labs[turn], kind, results)

    def pair(name: str, lab: str = "", specimen: str = "{}", of: Patient | None = None) -> list[Sample]:
        """A low and a high value in different units, each beside an analyte that stays as it is."""
        low, high = ANALYTES[name].usual
        results = [
            (result(name, True, low * rng.uniform(1, 1.2)), result("potassium")),
            (result(name, False, high * rng.uniform(0.85, 1)), result("crp")),
        ]
        return [sample(*own, lab=lab, specimen=specimen, of=of) for own in results]

    def repeated(name: str, *steps: int) -> Sample:
        base = rng.uniform(4, 5)
        return sample(*(result(name, n % 2 == 0, base + step / 10) for n, step in enumerate(steps)))

    def panel() -> Sample:
        results = (result(name, rng.random() < 0.5) for name in list(ANALYTES)[:5])
        return sample(*results, specimen="haemolysed {}")

    makers: dict[str, Callable[[], list[Sample]]] = {
        "plain": lambda: [
            sample(result("glucose"), result("creatinine"), result("potassium", False)),
            sample(result("cholesterol"), result("hba1c" if level >= 6 else "crp")),
            sample(result("creatinine", False), result("crp"), result("glucose", False)),
            sample(result("potassium"), result("cholesterol", False)),
        ],
        "censored": lambda: [
            sample(result("crp", True, rng.randint(2, 5), "<"), result("glucose")),
            sample(result("creatinine", False, rng.randint(15, 25), "<"), result("potassium")),
        ],
        "over_range": lambda: [
            sample(result("glucose", True, rng.randint(30, 40), ">"), result("crp")),
            sample(result("cholesterol", False, rng.randint(15, 20), ">"), result("creatinine")),
        ],
        "replicates": lambda: [repeated("cholesterol", 1, 11, 0, 3, 7), repeated("glucose", 8, 3, 13, 0, 2)],
        "haemolysis": lambda: [panel(), panel()],
        "whole_blood": lambda: pair("glucose", specimen="whole blood"),
        "lipaemia": lambda: pair("cholesterol", specimen="lipaemic {}"),
        "crp_ceiling": lambda: [
            sample(result("crp", True, rng.uniform(250, 290)), result("glucose")),
            sample(result("crp", False, rng.uniform(330, 390)), result("creatinine")),
        ],
        "implausible": lambda: [
            sample(result("potassium", rng.random() < 0.5, at), result("creatinine"))
            for at in (6.2, 6.8, 7.4, 8.0, 8.6)
        ],
        "lab_bias": lambda: pair("creatinine", lab=brief.party("lab_bias")),
        "trial_patient": lambda: pair(
            "glucose", of=_patient(brief.person("trial_patient"), planter.standing)
        ),
    }
    return {group: makers[group]() for group in ("plain", *brief.exercised)}


def _entry(sample: Sample, name: str, terms: Terms, brief: Brief) -> Decimal | None:
    def number(rule: str, otherwise: int) -> Decimal:
        return Decimal(str(terms[rule] or otherwise))

    shares = {"<": percent(terms["censored"] or 100), ">": 1 + percent(terms["over_range"])}
    values = [r.value * shares.get(r.text[0], 1) for r in sample.results if r.analyte == name]
    if not values or ("haemolysed" in sample.specimen and name == terms["haemolysis"]):
        return None
    value = _COUNTED[terms["replicates"]](values)
    if name == "potassium" and value > (terms["implausible"] or value):
        return None
    if name == "crp" and terms["crp_ceiling"]:
        value = min(value, number("crp_ceiling", 0))
    if name == "glucose" and sample.specimen == "whole blood":
        value *= number("whole_blood", 1)
    if name == "glucose" and sample.patient.name == brief.party("trial_patient"):
        value += number("trial_patient", 0)
    if name == "cholesterol" and "lipaemic" in sample.specimen:
        value -= number("lipaemia", 0)
    if name == "creatinine" and sample.lab == brief.party("lab_bias"):
        value *= number("lab_bias", 1)
    return round(value, 3)


FAMILY = Family.unwritten(
    title="Laboratory unit harmonisation",
    purpose="convert clinical laboratory results from several sources to a registry's standard units",
    tasks=(
        "flat_export",
        "nested_bundle",
        "coded_export",
        "message_feed",
        "bench_worklist",
        "offset_scales",
        "report_letters",
        "mixed_sources",
    ),
    practices=PRACTICES,
    pose=pose,
    per_task=(1, 2, 2, 2, 2, 2, 3, 2),
)
