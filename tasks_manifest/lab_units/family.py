"""Bring laboratory results from several sources to one unit per analyte."""

from dataclasses import replace
from decimal import Decimal
from random import Random

from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule
from tasks_manifest.lab_units.documents import ANALYTES, Result, Sample, result_files, units

RULES = (
    Rule(
        "censored",
        check="limits_of_measurement",
        prose="Enter a result below the detection limit as half of that limit.",
        code="def uncensored(text):\n"
        "    return float(text[1:]) / 2 if text[0] == '<' else float(text.lstrip('>'))",
        cue=r"(half|halve|/ ?2\b).*(limit|\blod\b|censor|['\"`]<)"
        r"|(limit|\blod\b|censor|['\"`]<).*(half|halve|/ ?2\b)",
    ),
    Rule(
        "replicates",
        check="repeated_measurements",
        prose="Take the mean of the converted values of an analyte that a sample has more than once.",
        code="def mean_of_replicates(values):\n    return sum(values) / len(values)",
        cue=r"(\bmean|averag).*(replicat|repeat|duplicat|twice|more than once|rerun)"
        r"|(replicat|repeat|duplicat|twice|more than once|rerun).*(\bmean\b|averag)",
    ),
    Rule(
        "haemolysis",
        check="specimen_quality",
        prose="Leave out the potassium of a haemolysed specimen, but keep its other analytes.",
        code="def usable(analyte, specimen):\n"
        "    return not (analyte == 'potassium' and 'haemolysed' in specimen)",
        cue=r"ha?emoly.*(potassium|\bK\b)|(potassium|\bK\b).*ha?emoly",
        since=2,
    ),
    Rule(
        "lab_bias",
        check="between_laboratories",
        prose="Multiply creatinine from the laboratory named in the footnotes by 0.92, since it reads high.",
        code="def recalibrated(creatinine, lab, biased_lab):\n"
        "    return creatinine * 0.92 if lab == biased_lab else creatinine",
        cue=r"creatinine.*(0\.92|\b8 ?(%|percent)|reads? high|bias)|(0\.92|bias).*creatinine",
        since=3,
    ),
    Rule(
        "whole_blood",
        check="specimen_types",
        prose="Multiply glucose that was measured in whole blood by 1.11 to give its plasma equivalent.",
        code="def plasma_equivalent(glucose, specimen):\n"
        "    return glucose * 1.11 if specimen == 'whole blood' else glucose",
        cue=r"(glucose|whole.blood).*(1\.11|\b11 ?(%|percent))|1\.11.*(glucose|whole.blood)",
        since=5,
    ),
)
_DICTIONARY = """\
Data dictionary of the {company} registry, kept by {curator} ({email})

sample    the accession number of one draw
analyte   as named in units.csv [1]
value     in the standard unit [2] [3]
specimen  what was measured, and its state [4]
lab       who measured it [5]

[1] An analyte measured more than once in a sample is entered once, as the mean of the converted values.
[2] A result reported as "<x" is entered as half of x, and one reported as ">x" as x.
[3] Glucose measured in whole blood is multiplied by 1.11, which gives the plasma equivalent.
[4] The potassium of a haemolysed specimen is left out. Its other analytes stand.
[5] Creatinine from {biased} reads high and is multiplied by 0.92. Its other assays agree with ours.
"""
_INSTRUCTION = """\
Harmonise new laboratory results for the patient registry that {company} keeps.
{source}

`reference/units.csv` lists the units in use: a value in the standard unit is the reported value times
`factor`{offset}. Follow the registry's conventions throughout. Round only the final values, to three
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
_HINTS = {
    "conversions": "Compare each unit with the reference table.",
    "limits_of_measurement": "Look again at results that are not plain numbers.",
    "repeated_measurements": "Look again at analytes that occur more than once in a sample.",
    "specimen_quality": "Look again at the state of each specimen.",
    "between_laboratories": "Look again at who measured what.",
    "specimen_types": "Look again at what kind of specimen was measured.",
}


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    standing = cast.standing
    company, biased, curator = standing.organisation(), standing.organisation(), standing.person()
    usual_lab = cast.organisation()

    def result(name: str, convert: bool = True, times: str = "1", sign: str = "", at: float = 0) -> Result:
        analyte = ANALYTES[name]
        factor, offset = map(Decimal, (analyte.factor, analyte.offset) if convert else ("1", "0"))
        shown = round((Decimal(at or rng.uniform(*analyte.usual)) - offset) / factor, 2)
        unit = analyte.other if convert else analyte.standard
        return Result(name, f"{sign}{shown}", unit, (shown * factor + offset) * Decimal(times))

    def sample(*results: Result, lab: str = usual_lab, specimen: str = "plasma") -> Sample:
        return Sample(
            cast.identifier("ACC"), cast.person().name, cast.date_of_birth(), lab, specimen, results
        )

    first = rng.uniform(4, 6)
    cases = {
        "conversions": [
            sample(result("glucose"), result("creatinine"), result("potassium", False)),
            sample(
                result("cholesterol"), result("hba1c" if level >= 6 else "crp"), result("creatinine", False)
            ),
        ],
        "limits_of_measurement": [
            sample(
                result("crp", times="0.5", sign="<", at=rng.randint(1, 5)),
                result("glucose", sign=">", at=33.3),
            )
        ],
        "repeated_measurements": [
            sample(
                result("cholesterol", at=first),
                result("crp", False),
                result("cholesterol", False, at=first + 0.3),
            )
        ],
    }
    if level >= 2:
        spoilt = replace(result("potassium", at=6.4), value=None)
        cases["specimen_quality"] = [sample(spoilt, result("creatinine"), specimen="haemolysed plasma")]
    if level >= 3:
        cases["between_laboratories"] = [
            sample(result("creatinine", times="0.92"), result("crp"), lab=biased)
        ]
    if level >= 5:
        cases["specimen_types"] = [
            sample(result("glucose", times="1.11"), result("potassium"), specimen="whole blood")
        ]
    samples = [found for group in cases.values() for found in group]
    rng.shuffle(samples)
    dictionary = _DICTIONARY.format(
        company=company, curator=curator.name, email=standing.email(curator), biased=biased
    )
    checks = [
        Check(name, _HINTS[name], "values", _entries(group), tolerance=0.0011)
        for name, group in cases.items()
    ]
    allowed = {found.number: True for found in samples}
    checks.append(
        Check("every_sample", "Compare the samples with those received.", "samples", allowed, whole=True)
    )
    return Draft(
        _INSTRUCTION.format(
            company=company,
            source=_SOURCES[level - 1],
            offset=", plus `offset`" * (level >= 6),
            output=_OUTPUTS[{4: "json", 6: "wide", 7: "wide", 8: "json"}.get(level, "long")],
        ),
        {
            **result_files(level, samples, cast),
            "reference/units.csv": units(level),
            "reference/dictionary.txt": dictionary,
        },
        checks,
    )


def _entries(group: list[Sample]) -> dict[str, Decimal | None]:
    entries = {}
    for sample in group:
        for name in ANALYTES:
            values = [r.value for r in sample.results if r.analyte == name and r.value is not None]
            entries[f"{sample.number} {name}"] = (
                round(Decimal(sum(values)) / len(values), 3) if values else None
            )
    return entries


FAMILY = Family(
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
    rules=RULES,
    generate=generate,
)
