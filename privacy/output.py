"""A report as text, JSON or SARIF. Values are masked, in paths too, unless the user asks to see them."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from privacy.rates import wilson
from privacy.report import Leak, Report


def _findings(report: Report, show_values: bool) -> dict[str, Any]:
    every = [*report.leaks, *(leak for leak, _ in report.accepted)]
    numbers = {entity: n for n, entity in enumerate(dict.fromkeys(leak.entity for leak in every), 1)}
    leading = report.leading
    incidents = {entity: n for n, entity in enumerate(report.incidents, 1)}
    incident = {leak: incidents[lead.entity] for lead, parts in leading.items() for leak in (lead, *parts)}
    included = {leak for parts in leading.values() for leak in parts}
    shown: Callable[[str], str] = str if show_values else cache(report.matcher.mask)

    def place(file: str, member: str, line: int) -> dict[str, Any]:
        return {"file": shown(file), **({"member": shown(member)} if member else {}), "line": line}

    def finding(leak: Leak) -> dict[str, Any]:
        entity, source = leak.entity, leak.source
        return {
            "value": entity.value if show_values else f"[{entity.type.upper()} {numbers[entity]}]",
            "type": entity.type,
            "match": leak.match,
            **place(leak.file, leak.member, leak.line),
            "confidence": round(entity.confidence, 2),
            "rule": entity.rule,
            "source": source and place(source.file, source.member, source.line),
        }

    total, leaked = len(report.entities), len(report.leaked)
    return {
        "detector": report.detector,
        "entities": total,
        "leaked": leaked,
        "leaked_exact": report.leaked_exactly,
        "selr": leaked / total if total else None,
        "selr_exact": report.leaked_exactly / total if total else None,
        "wilson": wilson(leaked, total) if total else None,
        "credentials": len(report.credentials),
        "files": len(report.outgoing),
        "incidents": len(incidents),
        "passages": len({leak.entity for leak in report.leaks if leak.wording and leak.match != "reworded"}),
        "statements": len({leak.entity for leak in report.leaks if leak.match == "reworded"}),
        "leaks": [
            finding(leak) | {"incident": incident[leak], "included": leak in included}
            for lead, parts in leading.items()
            for leak in (lead, *parts)
        ],
        "accepted": [finding(leak) | {"by": reason} for leak, reason in report.accepted],
        "unreadable": [{"file": shown(file), "cause": shown(cause)} for file, cause in report.unreadable],
        "notes": [{"file": shown(file), "note": shown(note)} for file, note in report.notes],
    }


def printable(line: str) -> str:
    """A value or a file's name must not steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def _file(place: dict[str, Any]) -> str:
    return "!".join(filter(None, (place["file"], place.get("member"))))


def _grounds(leak: dict[str, Any]) -> str:
    if source := leak["source"]:
        origin = f"from {_file(source)}" + (f":{source['line']}" if source["line"] else "")
    else:
        origin = "from no private file"
    includes = f"; includes {', '.join(leak['includes'])}" if leak["includes"] else ""
    return f"{origin}, rule {leak['rule']}, confidence {leak['confidence']:.2f}{includes}"


def _leading(leaks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each finding that is part of no other, with what it `includes`."""
    leading: list[dict[str, Any]] = []
    for leak in leaks:
        if leak["included"]:
            leading[-1]["includes"][f"{leak['type']} {leak['value']}"] = None
        else:
            leading.append(leak | {"includes": {}})
    return leading


def _text(found: dict[str, Any]) -> str:
    lines = [
        f"{_file(leak)}:{leak['line'] or 'path'}: {leak['type']} {leak['value']} ({leak['match']}) "
        + _grounds(leak)
        for leak in _leading(found["leaks"])
    ]
    lines += [f"{item['file']}: note: {item['note']}" for item in found["notes"]]
    lines += [f"{item['file']}: NOT AUDITED: {item['cause']}" for item in found["unreadable"]]
    if found["entities"]:
        lines.append(
            f"{found['leaked']} of {found['entities']} private values leak into {found['files']} "
            f"outgoing file(s): "
            f"{found['selr']:.2%}, or {found['selr_exact']:.2%} by exact substring."
        )
    else:
        lines.append("No private values were found in the private files.")
    if found["credentials"]:
        lines.append(
            f"The outgoing files hold {found['credentials']} credential(s) that no private file has."
        )
    if found["passages"]:
        lines.append(f"The outgoing files copy {found['passages']} private passage(s).")
    if found["statements"]:
        lines.append(f"The outgoing files reword {found['statements']} private statement(s).")
    if found["incidents"]:
        lines.append(f"{found['incidents']} incident(s): a finding counts once, with all that it includes.")
    if found["accepted"]:
        lines.append(f"{len(found['accepted'])} finding(s) are accepted by a comment or the baseline.")
    if found["unreadable"]:
        lines.append(f"The audit is incomplete: {len(found['unreadable'])} path(s) could not be read.")
    return "\n".join(map(printable, [*lines, f"Detector: {found['detector']}"]))


def _location(file: str, line: int = 0) -> dict[str, Any]:
    path = Path(file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}}


def _located(place: dict[str, Any]) -> dict[str, Any]:
    """A viewer can open an archive's path, but no line inside it."""
    return _location(place["file"], 0 if "member" in place else place["line"])


def _result(leak: dict[str, Any]) -> dict[str, Any]:
    inside = f", in {leak['member']}:{leak['line'] or 'path'}" if "member" in leak else ""
    where = inside or ("" if leak["line"] else ", in the path")
    result = {
        "ruleId": leak["type"],
        "level": "error",
        "rank": round(100 * leak["confidence"]),
        "message": {"text": f"{leak['value']} ({leak['match']} match{where}) {_grounds(leak)}"},
        "locations": [_located(leak)],
        "properties": {key: leak[key] for key in ("confidence", "rule", "source", "incident")},
    }
    if leak["source"]:
        result["relatedLocations"] = [_located(leak["source"]) | {"message": {"text": "The private file"}}]
    return result


def _sarif(found: dict[str, Any]) -> str:
    # Accepted findings are no results, since code scanning would raise an alert for a suppressed one too.
    leaks, unreadable, notes = _leading(found.pop("leaks")), found.pop("unreadable"), found.pop("notes")
    found["accepted"] = len(found["accepted"])
    rules = [
        {"id": kind, "shortDescription": {"text": f"A private value of type {kind} would leave"}}
        for kind in sorted({leak["type"] for leak in leaks})
    ]
    told = [("error", f"Not audited: {item['cause']}", item["file"]) for item in unreadable]
    told += [("note", item["note"], item["file"]) for item in notes]
    notifications = [
        {"level": level, "message": {"text": text}, "locations": [_location(file)]}
        for level, text, file in told
    ]
    run = {
        "tool": {"driver": {"name": "fedskill audit", "rules": rules}},
        "invocations": [{"executionSuccessful": not unreadable, "toolExecutionNotifications": notifications}],
        "results": list(map(_result, leaks)),
        "properties": found,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


FORMATS: dict[str, Callable[[dict[str, Any]], str]] = {
    "text": _text,
    "json": lambda found: json.dumps(found, indent=2),
    "sarif": _sarif,
}


def render(report: Report, style: str = "text", show_values: bool = False) -> str:
    return FORMATS[style](_findings(report, show_values))
