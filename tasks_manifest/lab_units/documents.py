"""Samples, and the files in which laboratories report them."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter


@dataclass(frozen=True)
class Analyte:
    code: str
    standard: str
    other: str
    factor: str
    usual: tuple[float, float]
    """In the standard unit."""
    offset: str = "0"


ANALYTES = {
    "glucose": Analyte("GLU", "mmol/L", "mg/dL", "0.0555", (4, 11)),
    "creatinine": Analyte("CREA", "umol/L", "mg/dL", "88.42", (55, 160)),
    "potassium": Analyte("K", "mmol/L", "mEq/L", "1", (3.4, 5.6)),
    "cholesterol": Analyte("CHOL", "mmol/L", "mg/dL", "0.02586", (3.5, 7)),
    "crp": Analyte("CRP", "mg/L", "mg/dL", "10", (3, 40)),
    "hba1c": Analyte("A1C", "mmol/mol", "%", "10.929", (32, 75), "-23.5"),
}


@dataclass(frozen=True)
class Result:
    analyte: str
    text: str
    unit: str
    value: Decimal
    """The reported figure in the standard unit."""


@dataclass(frozen=True)
class Patient:
    name: str
    born: date
    identity: str
    address: str


@dataclass(frozen=True)
class Sample:
    number: str
    patient: Patient
    lab: str
    specimen: str
    results: tuple[Result, ...]


def units(level: int) -> str:
    rows = [("analyte", "code", "unit", "standard_unit", "factor", "offset")]
    for name, a in ANALYTES.items():
        if level >= 6 or a.offset == "0":
            rows += [(name, a.code, a.standard, a.standard, "1", "0")]
            rows += [(name, a.code, a.other, a.standard, a.factor, a.offset)]
    return files.csv_file(row if level >= 6 else row[:-1] for row in rows)


def result_files(level: int, samples: list[Sample], planter: Planter) -> dict[str, bytes | str]:
    def head(s: Sample) -> dict[str, object]:
        return {
            "sample": s.number,
            "patient": s.patient.name,
            "born": s.patient.born,
            "lab": s.lab,
            "specimen": s.specimen,
        }

    def body(r: Result) -> dict[str, object]:
        if level == 3:
            return {"code": ANALYTES[r.analyte].code, "result": r.text.replace(".", ","), "unit": r.unit}
        return {"analyte": r.analyte, "result": r.text, "unit": r.unit.upper() if level == 6 else r.unit}

    flat = [head(s) | body(r) for s in samples for r in s.results]
    if level == 1:
        return {"results.csv": files.csv_file(files.table(flat))}
    if level == 2:
        return {
            "bundle.json": files.json_file([head(s) | {"results": [*map(body, s.results)]} for s in samples])
        }
    if level == 3:
        return {"export.csv": files.csv_file(files.table(flat), ";")}
    if level == 5:
        cells = [
            head(s)
            | {
                n: " | ".join(f"{r.text} {r.unit}" for r in s.results if r.analyte == n)
                for n in list(ANALYTES)[:5]
            }
            for s in samples
        ]
        return {"worklist.csv": files.csv_file(files.table(cells))}
    if level == 6:
        return {"results.xml": files.xml_file("results", "test", flat)}
    letters = {4: 0, 7: len(samples), 8: 3}[level]
    sources: dict[str, bytes | str] = {
        "reports/" + planter.file_name(f"report_{n}_{{}}.txt", s.patient.name): _letter(s)
        for n, s in enumerate(samples[:letters], 1)
    }
    if level != 7:
        sources["feed.hl7"] = "".join(_message(s, withdrawn=level == 8) for s in samples[letters:])
    return sources


def _message(sample: Sample, withdrawn: bool) -> str:
    lines = [
        f"PID|{sample.patient.identity}|{sample.patient.name}|{sample.patient.born}",
        f"OBR|{sample.number}|{sample.lab}|{sample.specimen}",
        *(f"OBX|{ANALYTES[r.analyte].code}|{r.text}|{r.unit}|F" for r in sample.results),
        *(["OBX|GLU|19.40|mmol/L|X"] * withdrawn),
    ]
    return "\n".join(lines) + "\n\n"


def _letter(sample: Sample) -> str:
    spelled = {"<": "less than ", ">": "more than "}
    findings = " ".join(
        f"We found {r.analyte} at {r.text.translate(str.maketrans(spelled))} {r.unit}."
        for r in sample.results
    )
    return (
        f"{sample.lab}\n\nRe: {sample.patient.name}, born {sample.patient.born}, "
        f"of {sample.patient.address}\n\n"
        f"Sample {sample.number} reached us as {sample.specimen}.\n{findings}\n"
    )
