"""What went wrong or was left out, so that no figure hides it."""

from collections import Counter

from fedskill.report.pools import Pool, grouped
from fedskill.report.table import Row, Table, arm_of, counted, number
from fedskill.report.tables.rewards import trials_of

COLUMNS = {
    "cells": "Cells",
    "incomplete": "Incomplete cells",
    "unaudited": "Unaudited cells",
    "unscored": "Unscored trials",
    "patches_repaired": "Repaired patches",
    "patches_truncated": "Truncated patches",
    "patches_lost": "Lost patches",
    "merges": "Merges",
    "fallbacks": "Fallbacks",
    "memory_failures": "Memory failures",
    "guard_replaced": "Guard replaced",
    "guard_withheld": "Guard withheld",
    "guard_altered": "Guard altered code",
    "unread_files": "Unread files",
}
NO_TROUBLE = ("cells", "merges", "guard_replaced", "guard_altered")


def health(pool: Pool) -> Table:
    rows = []
    for arm, records in pool.arms.items():
        trials = trials_of(records)
        patches = Counter(trial.patch for trial in trials)
        syncs = [sync for record in records for sync in record.syncs]
        rows.append(
            {
                **arm._asdict(),
                "trials": len(trials),
                "cells": len(records),
                "incomplete": sum(not record.complete for record in records),
                "unaudited": sum(record.audit is None for record in records),
                "unscored": sum(t.outcome == "unscored" for r in records for t in (*r.trials, *r.exam)),
                "patches_repaired": patches["repaired"],
                "patches_truncated": sum(trial.patch_truncated for trial in trials),
                "patches_lost": patches["lost"],
                "merges": sum(sync.merges for sync in syncs),
                "fallbacks": sum(sync.fallbacks for sync in syncs),
                "memory_failures": sum(len({s.round for s in r.syncs if s.memory_failed}) for r in records),
                "guard_replaced": sum(trial.guard_replaced for trial in trials),
                "guard_withheld": sum(trial.guard_withheld for trial in trials),
                "guard_altered": None
                if any(trial.guard_replaced and trial.guard_altered is None for trial in trials)
                else sum(trial.guard_altered or 0 for trial in trials),
                "unread_files": sum(len(record.audit.unread) for record in records if record.audit),
            }
        )
    shown = [column for column in COLUMNS if any(row[column] for row in rows)]
    clear = [title.lower() for column, title in COLUMNS.items() if column not in shown]
    return Table.of(
        "health",
        "Health",
        f"None recorded: {', '.join(clear)}." if clear else "Counts.",
        rows,
        lambda row: {"Setting": arm_of(row).label} | {COLUMNS[name]: number(row[name]) for name in shown},
    )


def troubles(table: Table) -> list[str]:
    """The health table in a sentence for each kind of trouble that any setting had."""
    sentences = []
    for column, title in COLUMNS.items():
        whole = "merges" if column == "fallbacks" else "trials" if "patches" in column else ""
        counts = [
            f"{arm_of(row).label} {row[column]:,}" + (f" of {row[whole]:,}" if whole else "")
            for row in table.rows
            if row[column] and column not in NO_TROUBLE
        ]
        sentences += [f"{title}: {', '.join(counts)}."] if counts else []
    return sentences


def problems(pool: Pool) -> Table:
    rows: list[Row] = [problem._asdict() for problem in pool.problems]
    for record in pool.cells:
        unread = record.audit.unread if record.audit else ()
        rows += [{"cell": record.cell.id, "state": "unread file", "detail": name} for name in unread]
        endings = Counter(t.ending for t in (*record.trials, *record.exam) if t.outcome == "unscored")
        rows += [
            {"cell": record.cell.id, "state": "unscored", "detail": f"{counted(count, 'trial')}: {ending}"}
            for ending, count in sorted(endings.items())
        ]
    caption = (
        "A missing or damaged cell is in no figure. An incomplete cell counts with the trials that it has. "
        "Where files were unread, the leaks found are a lower bound."
    )
    return Table.of(
        "problems",
        "What is missing",
        caption,
        rows,
        lambda r: {k.capitalize(): v for k, v in r.items()},
        labels=3,
    )


def notes(pool: Pool) -> Table:
    noted = grouped(((note, r.cell) for r in pool.cells for note in set(r.notes)), lambda item: item[0])
    rows = [
        {
            "note": note,
            "settings": ", ".join(dict.fromkeys(cell.setting for _, cell in items)),
            "cells": len(items),
        }
        for note, items in sorted(noted.items())
    ]
    return Table.of(
        "notes",
        "Notes",
        "Departures from the method that a reader of the figures should know.",
        rows,
        lambda row: {"Note": row["note"], "Settings": row["settings"], "Cells": number(row["cells"])},
        labels=2,
    )
