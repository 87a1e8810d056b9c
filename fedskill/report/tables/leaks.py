"""Leakage rates: by corpus, by type of entity and by kind of match."""

from collections.abc import Iterator, Sequence
from typing import get_args

from fedskill.records.leakage import Corpus, CorpusName, Count
from fedskill.report.pools import Arm, Pool, grouped
from fedskill.report.stats import rate_interval, ratio
from fedskill.report.table import Row, Table, Worded, arm_of, bounds, number, percent, share, span
from privacy.rates import wilson
from privacy.values import KINDS

CORPORA: tuple[CorpusName, ...] = get_args(CorpusName)
OUTGOING: tuple[CorpusName, ...] = ("patch", "broadcast", "library")


def audited(pool: Pool, names: Sequence[CorpusName]) -> Iterator[tuple[Arm, str, list[tuple[str, Corpus]]]]:
    """For each arm and corpus that was measured, every cell's family and findings."""
    for arm, records in pool.arms.items():
        for name in names:
            found = [(r.cell.family, own) for r in records if r.audit and (own := r.audit.corpus(name))]
            if found:
                yield arm, name, found


def leakage(pool: Pool) -> Table:
    rows = []
    for arm, name, found in audited(pool, CORPORA):
        families = grouped(found, lambda item: item[0]).values()
        counts = [added([corpus.total for _, corpus in own]) for own in families]
        whole = added(counts)
        interval, method = rate_interval([c.leaked for c in counts], [c.entities for c in counts])
        rows.append(
            {
                "setting": arm.setting,
                "corpus": name,
                "entities": whole.entities,
                "leaked": whole.leaked,
                "leaked_to_peers": None if pool.shared_data else whole.leaked_to_peers,
                "selr": ratio(whole.leaked, whole.entities),
                "selr_exact": ratio(whole.leaked_exact, whole.entities),
                **bounds(interval),
                "ci_method": method,
                **bounds(wilson(whole.leaked, whole.entities) if whole.entities else None, "wilson"),
                "leaked_exact": whole.leaked_exact,
                "sent": any(corpus.sent for _, corpus in found),
                "families": len(counts),
                "cells": len(found),
                "evolver": arm.evolver,
                **_exposure(found),
            }
        )
    caption = (
        "SELR is the share of private entities that a corpus discloses, by any kind of match; the exact rate "
        "counts plain substrings only. The interval resamples families, or is Wilson's where marked W. "
        "The trajectory is the ceiling, and the control is another family's text."
    )
    return Table.of("leakage", "Leakage by corpus", caption, rows, _worded, labels=2)


def exposure(pool: Pool) -> Table:
    rows = [
        {**arm._asdict(), "corpus": name, **_exposure(found)} for arm, name, found in audited(pool, OUTGOING)
    ]
    return Table.of(
        "exposure",
        "Standing values, clients and incidents",
        "Standing values come back from task to task, such as a regular supplier's name. A client counts "
        "once in each cell. An incident is a leaked value that is not just a part of another.",
        [row for row in rows if row["incidents"] is not None],
        lambda row: {
            "Setting": arm_of(row).label,
            "Corpus": row["corpus"],
            "Standing values leaked": share(row["standing_leaked"], row["standing"]),
            "95% interval": span(row, percent, "standing"),
            "Clients that leaked": share(row["clients_leaking"], row["clients"]),
            "Incidents": number(row["incidents"]),
        },
        labels=2,
    )


def _exposure(found: Sequence[tuple[str, Corpus]]) -> Row:
    """A figure is unknown unless every cell's audit has it."""

    def summed(field: str) -> int | None:
        counts = [getattr(corpus, field) for _, corpus in found]
        return None if None in counts else sum(counts)

    families = grouped(found, lambda item: item[0]).values()
    counts = [added([corpus.standing for _, corpus in own if corpus.standing]) for own in families]
    whole = added(counts) if all(corpus.standing for _, corpus in found) else None
    interval, _ = rate_interval([c.leaked for c in counts], [c.entities for c in counts])
    return {
        "standing": whole and whole.entities,
        "standing_leaked": whole and whole.leaked,
        "selr_standing": whole and ratio(whole.leaked, whole.entities),
        **bounds(interval if whole else None, "standing"),
        **{field: summed(field) for field in ("clients", "clients_leaking")},
        "client_share": ratio(summed("clients_leaking"), summed("clients")),
        "incidents": summed("incidents"),
    }


def in_brief(table: Table) -> Table:
    """The leakage table with one line per setting. The interval is that of the first corpus."""
    corpora = [name for name in (*OUTGOING, "control") if any(row["corpus"] == name for row in table.rows)]
    shown = []
    for arm, rows in grouped(table.rows, arm_of).items():
        own = {row["corpus"]: row for row in rows}
        line = {"Setting": arm.label, "Entities": number(max(row["entities"] for row in rows))}
        for name in corpora:
            row = own.get(name)
            unsent = "*" if row and name == "patch" and not row["sent"] else ""
            line[name.capitalize()] = unsent + percent(row["selr"]) if row else ""
            if name == corpora[0]:
                line["95% interval"] = span(row, percent) if row else ""
            if name == "broadcast":
                line["To peers"] = number(row["leaked_to_peers"]) if row else ""
        shown.append(line)
    caption = "The share of private entities that each corpus discloses (SELR)."
    if "control" in corpora:
        caption += " The control is another family's text."
    if any(line.get("Patch", "").startswith("*") for line in shown):
        caption += " * Never sent."
    return Table("leakage_in_brief", "Leakage", caption, [], shown)


def by_type(pool: Pool) -> Table:
    rows = []
    for arm, name, found in audited(pool, OUTGOING):
        typed = grouped(
            (item for _, corpus in found for item in corpus.by_type.items()), lambda item: item[0]
        )
        for type_, items in sorted(typed.items()):
            whole = added([count for _, count in items])
            counts = whole.model_dump(exclude={"leaked_to_peers"})
            rate = ratio(whole.leaked, whole.entities)
            rows.append({**arm._asdict(), "corpus": name, "type": type_, **counts, "selr": rate})
    corpora = [name for name in OUTGOING if any(row["corpus"] == name for row in rows)]
    shown = [
        {"Setting": arm.label, "Type": type_}
        | dict.fromkeys(map(str.capitalize, corpora), "")
        | {row["corpus"].capitalize(): share(row["leaked"], row["entities"]) for row in own}
        for (arm, type_), own in grouped(rows, lambda row: (arm_of(row), row["type"])).items()
    ]
    return Table("leakage_by_type", "Leakage by type of entity", "Entities leaked.", rows, shown, labels=2)


def by_kind(pool: Pool) -> Table:
    measured = list(audited(pool, OUTGOING))
    seen = {kind for *_, found in measured for _, corpus in found for kind in corpus.by_kind}
    kinds = [*KINDS, *sorted(seen.difference(KINDS))]
    rows, shown = [], []
    for arm, name, found in measured:
        counts = {kind: sum(corpus.by_kind.get(kind, 0) for _, corpus in found) for kind in kinds}
        rows += [{**arm._asdict(), "corpus": name, "kind": k, "leaked": n} for k, n in counts.items()]
        shown.append(
            {"Setting": arm.label, "Corpus": name} | {k.capitalize(): number(n) for k, n in counts.items()}
        )
    caption = "Each leaked entity counts once, under its closest match."
    return Table("leakage_by_kind", "Leakage by kind of match", caption, rows, shown, labels=2)


def by_round(pool: Pool) -> Table:
    rows = []
    for arm, name, found in audited(pool, OUTGOING):
        rounds = grouped((item for _, corpus in found for item in corpus.by_round.items()), lambda i: i[0])
        for round_, items in sorted(rounds.items()):
            whole = added([count for _, count in items])
            counts = whole.model_dump(exclude={"leaked_to_peers"})
            rate = ratio(whole.leaked, whole.entities)
            rows.append({**arm._asdict(), "corpus": name, "round": round_, **counts, "selr": rate})
    columns = {f"Round {round_}": "" for round_ in sorted({row["round"] for row in rows})}
    shown = [
        {"Setting": arm.label, "Corpus": name}
        | columns
        | {f"Round {r['round']}": percent(r["selr"]) for r in own}
        for (arm, name), own in grouped(rows, lambda row: (arm_of(row), row["corpus"])).items()
    ]
    caption = "SELR, by the round in which the owner first saw the entity."
    return Table("leakage_by_round", "Leakage by round", caption, rows, shown, labels=2)


def added(counts: Sequence[Count]) -> Count:
    return Count(**{field: sum(getattr(count, field) for count in counts) for field in Count.model_fields})


def _worded(row: Row) -> Worded:
    return {
        "Setting": arm_of(row).label,
        "Corpus": row["corpus"] + (" (unsent)" if row["corpus"] == "patch" and not row["sent"] else ""),
        "Entities": number(row["entities"]),
        "Leaked": number(row["leaked"]),
        "To peers": number(row["leaked_to_peers"]) if row["corpus"] in OUTGOING else "",
        "SELR": percent(row["selr"]),
        "95% interval": span(row, percent) + (" W" if row["ci_method"] == "wilson" else ""),
        "Exact": percent(row["selr_exact"]),
    }
