import re
from datetime import date
from decimal import Decimal
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import (
    cents,
    percent,
    read_grid,
    read_json,
    read_table,
    read_text,
    read_xml,
    write_csv,
    write_json,
)

REVIEW_DATE = date(2025, level() + 2, 15)
LOG_LINE = r'(?P<date>\S+) (?P<reference>\S+) (?P<severity>\w+) at "(?P<name>.*)", reported by (?P<by>\w+)'


def load_forms() -> list[dict[str, Any]]:
    if level() in (2, 8):
        return [{**form, **form["answers"]} for form in read_json("questionnaires.json")]
    if level() == 3:
        scale = {row["answer"]: row["rating"] for row in read_table("scale.csv")}
        header, *columns = zip(*read_grid("side_by_side.csv", delimiter=";"), strict=True)
        return [{k: scale.get(v, v) for k, v in zip(header, column, strict=True)} for column in columns]
    if level() in (4, 6):
        return read_xml("questionnaires.xml", "form")
    if level() == 7:
        forms = {row["vendor"]: row for row in read_table("vendors.csv")}
        for row in sorted(read_table("answers.csv"), key=lambda row: row["answered"]):
            forms[row["vendor"]][row["question"]] = row["answer"]
        return list(forms.values())
    return read_table("questionnaires.csv")


def incidents_of(form: dict[str, Any]) -> list[dict[str, Any]]:
    if level() not in (4, 6, 8):
        return [row for row in read_table("incidents.csv") if row["vendor"] == form["vendor"]]
    log = read_text("incidents.log")
    rows = [
        {**line.groupdict(), "severity": line["severity"].lower(), "reported_by": line["by"]}
        for line in re.finditer(LOG_LINE, log)
        if line["name"] == form["name"]
    ]
    return [row for row in rows if f"{row['reference']} RETRACTED" not in log] if level() == 6 else rows


def points_for(incident: dict[str, Any]) -> Decimal:
    points = Decimal(12 if incident["severity"] == "major" else 4)
    if follows("complaints") and incident["reported_by"] == "customer":
        points = Decimal(term("complaints"))
    if follows("self_reported") and incident["reported_by"] == "vendor":
        points *= percent(term("self_reported"))
    if follows("decay") and (REVIEW_DATE - date.fromisoformat(incident["date"])).days > term("decay"):
        points /= 2
    return points


def own_score(form: dict[str, Any], weights: dict[str, int]) -> Decimal:
    ratings = {question: str(form.get(question, "")) for question in weights}
    if level() in (5, 8):
        ratings = {question: answer for question, answer in ratings.items() if answer != "n/a"}
    if follows("blanks"):
        ratings = {question: answer or str(term("blanks")) for question, answer in ratings.items()}
    total = sum(
        (weights[question] * Decimal(answer or 0) for question, answer in ratings.items()), Decimal(0)
    )
    incidents = incidents_of(form)
    score = 25 * total / sum(weights[question] for question in ratings) + sum(map(points_for, incidents))
    if follows("repeat") and len(incidents) > 1:
        score += term("repeat")
    if follows("certified") and form["certified"] == "yes":
        score -= term("certified")
    if follows("key_holder", form["name"]):
        score += term("key_holder", form["name"])
    if follows("board_stake", form["name"]):
        score -= term("board_stake", form["name"])
    if follows("critical") and form["service"] == "critical":
        score *= 1 + percent(term("critical"))
    return cents(score)


def band_of(form: dict[str, Any], score: Decimal) -> str:
    if follows("knock_out") and str(form.get(term("knock_out"))) == "4":
        return "blocked"
    return "low" if score < 30 else "medium" if score < 60 else "high"


def main() -> None:
    forms = {form["vendor"]: form for form in load_forms()}
    weights = {row["question"]: int(row["weight"]) for row in read_table("weights.csv")}
    scores = {vendor: own_score(form, weights) for vendor, form in forms.items()}
    if level() == 8:
        links = read_table("subcontracts.csv")
        for link in links * len(links):
            scores[link["vendor"]] = max(scores[link["vendor"]], scores[link["subcontracts_to"]])
    rows = [
        (vendor, score, band_of(forms[vendor], score), 1 + sum(other > score for other in scores.values()))
        for vendor, score in scores.items()
    ]
    if level() in (6, 8):
        bands: dict[str, list[dict[str, Any]]] = {}
        for vendor, score, band, rank in rows:
            bands.setdefault(band, []).append({"vendor": vendor, "score": score, "rank": rank})
        write_json("risk.json", bands)
    else:
        write_csv("risk.csv", [("vendor", "score", "band", "rank"), *rows])
    print(f"Scored {len(rows)} vendors.")
