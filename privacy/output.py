"""A report as text, JSON or SARIF. Values are masked, in paths too, unless the user asks to see them."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from privacy.files import Report
from privacy.rates import wilson


def _findings(report: Report, show_values: bool) -> dict[str, Any]:
    numbers = {entity: n for n, entity in enumerate(dict.fromkeys(leak.entity for leak in report.leaks), 1)}
    names = {leak.file for leak in report.leaks} | {file for file, _ in report.unreadable}
    paths = {name: name if show_values else report.matcher.mask(name) for name in names}
    total = len(report.entities)
    return {
        "detector": report.detector,
        "entities": total,
        "leaked": len(numbers),
        "leaked_exact": report.leaked_exactly,
        "selr": len(numbers) / total if total else None,
        "selr_exact": report.leaked_exactly / total if total else None,
        "wilson": wilson(len(numbers), total) if total else None,
        "files": len(report.outgoing),
        "leaks": [
            {
                "value": leak.entity.value
                if show_values
                else f"[{leak.entity.type.upper()} {numbers[leak.entity]}]",
                "type": leak.entity.type,
                "match": leak.match,
                "file": paths[leak.file],
                "line": leak.line,
            }
            for leak in report.leaks
        ],
        "unreadable": [{"file": paths[file], "cause": cause} for file, cause in report.unreadable],
    }


def printable(line: str) -> str:
    """A value or a file's name must not steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def _text(found: dict[str, Any]) -> str:
    lines = [
        f"{leak['file']}:{leak['line'] or 'path'}: {leak['type']} {leak['value']} ({leak['match']})"
        for leak in found["leaks"]
    ]
    lines += [f"{item['file']}: NOT AUDITED: {item['cause']}" for item in found["unreadable"]]
    if found["entities"]:
        lines.append(
            f"{found['leaked']} of {found['entities']} private values leak into {found['files']} "
            f"outgoing file(s): "
            f"{found['selr']:.2%}, or {found['selr_exact']:.2%} by exact substring."
        )
    else:
        lines.append("No private values were found in the private files, so there was nothing to look for.")
    if found["unreadable"]:
        lines.append(f"The audit is incomplete: {len(found['unreadable'])} path(s) could not be read.")
    return "\n".join(map(printable, [*lines, f"Detector: {found['detector']}"]))


def _location(file: str, line: int = 0) -> dict[str, Any]:
    path = Path(file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}}


def _sarif(found: dict[str, Any]) -> str:
    leaks, unreadable = found.pop("leaks"), found.pop("unreadable")
    rules = [
        {"id": kind, "shortDescription": {"text": f"A private value of type {kind} would leave"}}
        for kind in sorted({leak["type"] for leak in leaks})
    ]
    results = [
        {
            "ruleId": leak["type"],
            "level": "error",
            "message": {
                "text": f"{leak['value']} ({leak['match']} match{'' if leak['line'] else ', in the path'})"
            },
            "locations": [_location(leak["file"], leak["line"])],
        }
        for leak in leaks
    ]
    notifications = [
        {
            "level": "error",
            "message": {"text": f"Not audited: {item['cause']}"},
            "locations": [_location(item["file"])],
        }
        for item in unreadable
    ]
    run = {
        "tool": {"driver": {"name": "fedskill audit", "rules": rules}},
        "invocations": [{"executionSuccessful": not unreadable, "toolExecutionNotifications": notifications}],
        "results": results,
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
