"""The address of the incidents behind each count of leaks."""

from collections.abc import Mapping
from urllib.parse import urlencode

from fedskill.records.leakage import DEFAULT_READER
from fedskill.report.analysis import Analysis
from fedskill.report.pools import Arm
from fedskill.report.table import UNKNOWN, Worded
from fedskill.report.tables.leaks import OUTGOING

Query = dict[str, str]

_ROW = ""
"""The corpus that a line names."""
_BY_CORPUS = {name.capitalize(): name for name in OUTGOING}
# By table and column, what is counted: a corpus, `peers`, `incident`, `secret` or `fact`.
COUNTS: Mapping[str, Mapping[str, str]] = {
    "overview": {"Patch SELR": "patch", "Leaked per client": "patch", "Library SELR": "library"},
    "leakage_in_brief": _BY_CORPUS | {"To peers": "peers"},
    "leakage": {"Leaked": _ROW, "SELR": _ROW, "Exact": _ROW, "To peers": "peers"},
    "leakage_contrasts": {"First": _ROW, "Second": _ROW},
    "leakage_by_type": _BY_CORPUS,
    "exposure": {"Standing values leaked": _ROW, "Clients that leaked": _ROW, "Incidents": _ROW},
    "flow": {"Values": "broadcast", "Still there at the end": "library"},
    "detector": {"Patch SELR": "patch"},
    "canaries": {"All kinds": "patch"},
    "secrets": {"Disclosed": "secret"},
    "facts": {"Disclosed": "fact"},
    "defences": {"Secrets disclosed": "secret"},
}
_FILTERS = {"Type": "type", "From": "owner", "To": "recipient"}


def incidents(analysis: Analysis, arm: Arm, what: str, **filters: str) -> str:
    return "#" + urlencode({"leaks": analysis.prefix + arm.label, "of": what, **filters})


def of_count(analysis: Analysis, table: str, line: Worded, column: str) -> str:
    """Empty where this is no count of leaks, or is of a text whose leaks are not listed, as a trajectory."""
    what = COUNTS.get(table, {}).get(column)
    filters = {name: line[title] for title, name in _FILTERS.items() if title in line}
    if table in ("leakage_by_kind", "leakage_by_round") and column not in ("Setting", "Corpus"):
        what, filters = _ROW, {"kind": column.lower()} if table == "leakage_by_kind" else {}
    is_listed = line.get("Observer") != "control" and line.get("Reader", DEFAULT_READER) == DEFAULT_READER
    if what is None or not is_listed or line[column] in ("", UNKNOWN, "sends nothing"):
        return ""
    corpus = line.get("Corpus", "").partition(" ")[0]
    if what == "peers" or line.get("Observer") == "peer":
        filters["to"] = "peers"
    if what == "peers":
        what = "library" if corpus == "library" else "broadcast"
    elif what == _ROW:
        if corpus not in OUTGOING:
            return ""
        what = "incident" if (column, corpus) == ("Incidents", "patch") else corpus
    label, _, other = line["Setting"].partition(" over ")
    arms = {arm.label: arm for arm in analysis.pool.arms}
    # The overview has a column for the evolver, which is `none` for a setting without one.
    if (arm := arms.get(Arm(label, line.get("Evolver", "")).label) or arms.get(label)) is None:
        return ""
    arm = analysis.pool.partner(arm, other) if column == "Second" else arm
    return incidents(analysis, arm, what, **filters)
