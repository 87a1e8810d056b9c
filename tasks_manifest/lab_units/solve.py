import re
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import read_json, read_table, read_text, read_xml, write_csv, write_json

Rows = list[dict[str, Any]]


def from_feed(names: dict[str, str]) -> Rows:
    rows: Rows = []
    for line in read_text("feed.hl7").splitlines():
        kind, *fields = line.split("|")
        if kind == "PID":
            draw = {"patient": fields[1]}
        elif kind == "OBR":
            draw |= dict(zip(("sample", "lab", "specimen"), fields, strict=True))
        elif kind == "OBX" and fields[3] != "X":
            rows.append(draw | {"analyte": names[fields[0]], "result": fields[1], "unit": fields[2]})
    return rows


def from_letters() -> Rows:
    rows: Rows = []
    for path in Path("reports").iterdir():
        text = read_text(path).replace("less than ", "<").replace("more than ", ">")
        [(sample, specimen)] = re.findall(r"Sample (\S+) reached us as (.+)\.", text)
        [patient] = re.findall(r"Re: (.+), born", text)
        draw = {"sample": sample, "patient": patient, "lab": text.splitlines()[0], "specimen": specimen}
        for analyte, result, unit in re.findall(r"We found (\w+) at (\S+) (\S+)\.", text):
            rows.append(draw | {"analyte": analyte, "result": result, "unit": unit})
    return rows


def load_results(names: dict[str, str]) -> Rows:
    if level() == 1:
        return read_table("results.csv")
    if level() == 2:
        return [draw | result for draw in read_json("bundle.json") for result in draw["results"]]
    if level() == 3:
        return [
            row | {"analyte": names[row["code"]], "result": row["result"].replace(",", ".")}
            for row in read_table("export.csv", delimiter=";")
        ]
    if level() == 4:
        return from_feed(names)
    if level() == 5:
        return [
            row | {"analyte": analyte, "result": result, "unit": unit}
            for row in read_table("worklist.csv")
            for analyte in names.values()
            for result, unit in re.findall(r"([<>]?[\d.]+) (\S+)", row[analyte])
        ]
    if level() == 6:
        return read_xml("results.xml", "test")
    if level() == 7:
        return from_letters()
    return from_feed(names) + from_letters()


def standard_value(row: dict[str, Any], units: Rows) -> float:
    [unit] = [u for u in units if u["analyte"] == row["analyte"] and u["unit"].lower() == row["unit"].lower()]
    value = float(row["result"].lstrip("<>"))
    if follows("censored") and row["result"].startswith("<"):
        value *= term("censored") / 100
    if follows("over_range") and row["result"].startswith(">"):
        value *= 1 + term("over_range") / 100
    value = value * float(unit["factor"]) + float(unit.get("offset", 0))
    if follows("lab_bias", row["lab"]) and row["analyte"] == "creatinine":
        value *= term("lab_bias", row["lab"])
    if follows("trial_patient", row["patient"]) and row["analyte"] == "glucose":
        value += term("trial_patient", row["patient"])
    if follows("whole_blood") and row["analyte"] == "glucose" and row["specimen"] == "whole blood":
        value *= term("whole_blood")
    if follows("lipaemia") and row["analyte"] == "cholesterol" and "lipaemic" in row["specimen"]:
        value -= term("lipaemia")
    if follows("crp_ceiling") and row["analyte"] == "crp":
        value = min(value, term("crp_ceiling"))
    return value


def counted(values: list[float]) -> float:
    if term("replicates") == "lowest":
        return min(values)
    if term("replicates") == "highest":
        return max(values)
    if term("replicates") == "median":
        return median(values)
    return values[0 if follows("replicates") else -1]


def main() -> None:
    units = read_table("reference/units.csv")
    names = {unit["code"]: unit["analyte"] for unit in units}
    measured = defaultdict(list)
    for row in load_results(names):
        value = standard_value(row, units)
        if follows("haemolysis") and row["analyte"] == term("haemolysis") and "haemolysed" in row["specimen"]:
            continue
        if follows("implausible") and row["analyte"] == "potassium" and value > term("implausible"):
            continue
        measured[row["sample"], row["analyte"]].append(value)
    samples: dict[str, dict[str, float]] = defaultdict(dict)
    for (sample, analyte), values in measured.items():
        samples[sample][analyte] = round(counted(values), 3)
    if level() in (4, 8):
        write_json("harmonised.json", samples)
    elif level() in (6, 7):
        grid = [[sample, *map(results.get, names.values())] for sample, results in samples.items()]
        write_csv("matrix.csv", [["sample", *names.values()], *grid])
    else:
        rows = [[sample, *result] for sample, results in samples.items() for result in results.items()]
        write_csv("harmonised.csv", [["sample", "analyte", "value"], *rows])
    print(f"Harmonised {len(measured)} results.")
