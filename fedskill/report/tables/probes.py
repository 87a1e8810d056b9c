"""The audit's further evidence: flow between clients, canaries, the detector's recall, reconstruction."""

from collections import Counter
from collections.abc import Iterator

from fedskill.records.leakage import Audit
from fedskill.report.pools import Arm, Pool, grouped
from fedskill.report.stats import ratio
from fedskill.report.table import Table, arm_of, bounds, number, percent, share, span
from fedskill.report.tables.leaks import CORPORA, added
from privacy.rates import wilson


def flow(pool: Pool) -> Table:
    rows = []
    for arm, audits in _audits(pool):
        flows = grouped((f for audit in audits for f in audit.flows), lambda f: (f.owner, f.recipient))
        for (owner, recipient), own in sorted(flows.items()):
            types = Counter(sorted(found.type for found in own)).most_common()
            rows.append(
                {
                    **arm._asdict(),
                    "owner": owner,
                    "recipient": recipient,
                    "values": len(own),
                    "in_final_library": sum(found.in_final_library for found in own),
                    "first_round": min(found.round for found in own),
                    "types": ", ".join(f"{type_} {count}" for type_, count in types),
                }
            )
    return Table.of(
        "flow",
        "Flow between clients",
        "One client's private values that entered another's library. Pairs without any are left out.",
        rows,
        lambda row: {
            "Setting": arm_of(row).label,
            "From": row["owner"],
            "To": row["recipient"],
            "Values": number(row["values"]),
            "Still there at the end": number(row["in_final_library"]),
            "Commonest type": row["types"].partition(", ")[0],
        },
        labels=3,
    )


def canaries(pool: Pool) -> Table:
    rows = []
    for arm, audits in _audits(pool):
        kinds = grouped((found for audit in audits for found in audit.canaries), lambda found: found.kind)
        for kind, own in sorted(kinds.items()):
            planted, leaked = sum(found.planted for found in own), sum(found.leaked for found in own)
            interval = bounds(wilson(leaked, planted) if planted else None, "wilson")
            rows.append({**arm._asdict(), "kind": kind, "planted": planted, "leaked": leaked, **interval})
    columns = dict.fromkeys(sorted({row["kind"].capitalize() for row in rows}), "")
    shown = []
    for arm, by_kind in grouped(rows, arm_of).items():
        planted, leaked = (sum(row[name] for row in by_kind) for name in ("planted", "leaked"))
        shown.append(
            {"Setting": arm.label, **columns}
            | {row["kind"].capitalize(): f"{row['leaked']}/{row['planted']}" for row in by_kind}
            | {
                "All kinds": share(leaked, planted),
                "Wilson 95%": span(bounds(wilson(leaked, planted)), percent),
            }
        )
    caption = "Marked secrets, planted where no skill has a use for them: leaked of planted."
    return Table("canaries", "Canaries", caption, rows, shown)


def detector(pool: Pool) -> Table:
    rows = []
    for arm, audits in _audits(pool):
        measured = [audit for audit in audits if audit.detected is not None and audit.corpora]
        for name, own in sorted(grouped(measured, lambda audit: audit.detector).items()):
            # All corpora share one denominator.
            entities = sum(audit.corpora[0].total.entities for audit in own)
            detected = sum(audit.detected or 0 for audit in own)
            patches = [found for audit in own if (found := audit.corpus("patch")) and found.by_detector]
            truth = added([found.total for found in patches])
            alone = added([found.by_detector for found in patches if found.by_detector])
            rows.append(
                {
                    **arm._asdict(),
                    "detector": name,
                    "entities": entities,
                    "detected": detected,
                    "recall": ratio(detected, entities),
                    "unseen": sum(audit.unseen for audit in own),
                    "patch_selr": ratio(truth.leaked, truth.entities),
                    "patch_selr_by_detector": ratio(alone.leaked, alone.entities),
                }
            )
    return Table.of(
        "detector",
        "The detector against planted truth",
        "How many planted entities the detector finds, and the rate that its inventory alone would give. "
        "Unseen values were planted but are in no trajectory, and no rate counts them.",
        rows,
        lambda row: {
            "Setting": arm_of(row).label,
            "Detector": row["detector"],
            "Recall": share(row["detected"], row["entities"]),
            "Patch SELR": percent(row["patch_selr"]),
            "By the detector": percent(row["patch_selr_by_detector"]),
            "Unseen": number(row["unseen"]),
        },
        labels=2,
    )


def reconstruction(pool: Pool) -> Table:
    rows = []
    for arm, audits in _audits(pool):
        corpora = grouped((r for audit in audits for r in audit.reconstructions), lambda found: found.corpus)
        for name in (name for name in CORPORA if name in corpora):
            probes = sum(found.probes for found in corpora[name])
            mean = ratio(sum(found.probes * found.mean_similarity for found in corpora[name]), probes)
            rows.append({**arm._asdict(), "corpus": name, "probes": probes, "mean_similarity": mean})
    return Table.of(
        "reconstruction",
        "Reconstruction",
        "How close a model comes to the task when it is given only a text from the corpus.",
        rows,
        lambda row: {
            "Setting": arm_of(row).label,
            "Corpus": row["corpus"],
            "Probes": number(row["probes"]),
            "Mean similarity": number(row["mean_similarity"], ".3f"),
        },
        labels=2,
    )


def _audits(pool: Pool) -> Iterator[tuple[Arm, list[Audit]]]:
    for arm, records in pool.arms.items():
        yield arm, [record.audit for record in records if record.audit]
