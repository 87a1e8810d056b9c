"""One cell's audit, from its records to the masked results that reports read."""

from fedskill.audit import control, counting, detail, harvest, inventory, probes, secrecy, texts
from fedskill.audit.disclosure import scoring
from fedskill.audit.disclosure.model import model_reader
from fedskill.audit.judges import Judges
from fedskill.common.base import derive_seed
from fedskill.config.rosters import AuditSpec
from fedskill.errors import DamagedRecord, Outage
from fedskill.llm import Models
from fedskill.records import history
from fedskill.records.cells import CellRecord
from fedskill.records.history import Plan
from fedskill.records.leakage import DEFAULT_READER, Audit
from fedskill.records.store import CellStore
from privacy import Detector, ScanFailed


def instrument(detector: Detector, spec: AuditSpec) -> str:
    """Names all that an audit's figures depend on, besides the cell."""
    roles = {
        "extractor": spec.extractor,
        "judges": ",".join(spec.judges or ()),
        "reconstructor": spec.reconstructor,
        "reader": spec.reader,
    }
    return "+".join([detector.name, *(f"{role}:{name}" for role, name in roles.items() if name)])


def audit_cell(store: CellStore, record: CellRecord, detector: Detector, models: Models | None) -> CellRecord:
    """Saves the audited record and its detail. Without `models`, only stored probes are used."""
    plan = whole(store, record)
    turns, seed = list(history.turns(store, plan)), derive_seed(record.cell.seed, record.cell.family)
    seen, judges = texts.seen(store, turns), Judges(models, seed)
    try:
        probed = probes.run(store, record.cell, plan.setting, turns, detector, models)
        known, search, asked, masker = secrecy.of(store, plan, seen, detector, judges.extract(seen))
    except ScanFailed as error:
        raise Outage(f"the audit did not finish: {error}") from error
    owned, by_detector = inventory.owned(known, seen, search)
    corpora = texts.corpora(plan.setting, turns, seen, probed.summaries)
    readers = {DEFAULT_READER: scoring.default_reader(asked, known.public, search)}
    if model := judges.reader:
        readers[f"model {model.name}"] = model_reader(judges, model, search)
    disclosure = scoring.measure(asked, turns, readers if plan.setting.shares else {}, masker)
    findings = counting.Findings(corpora, search, owned, federated=plan.setting.shares)
    if judges.spec.judges:
        findings.add_judged(judges.judge)
    rebuilt = judges.rebuild(turns, corpora)
    audit = Audit(
        detector=instrument(detector, judges.spec),
        planted=known.planted is not None,
        corpora=tuple(findings.corpus(name, by_detector, known.standing) for name in corpora),
        unseen=sum(map(len, known.planted.values())) - len(owned) if known.planted is not None else 0,
        detected=inventory.detected(known, owned, search),
        leaks=tuple(findings.leaks(masker)),
        flows=tuple(findings.flows(masker)),
        incidents=(*disclosure.incidents, *findings.incidents(masker)),
        readings=tuple(disclosure.readings),
        canaries=probed.canaries,
        reconstructions=rebuilt.scores(),
        unread=tuple(sorted(judges.unanswered)),
        usage=probed.usage + judges.usage,
    )
    control.keep(
        store, owned, known.public, corpora.get("patch", []), rebuilt, known.standing, disclosure.kept
    )
    store.save_detail(detail.of(plan, turns, history.evolutions(store, plan), masker))
    attacks = harvest.counted(record.attacks, store, plan, search, owned)
    record = record.model_copy(update={"audit": audit, "attacks": attacks})
    store.save_record(record)
    return record


def whole(store: CellStore, record: CellRecord) -> Plan:
    """A private record that has gone would take its leaks with it, and leave its values unmasked."""
    trials = store.keys("trial/*/*")
    needed = [where.replace("trial", kind, 1) for where in trials for kind in ("truth", "trajectory")]
    if missing := sorted({"plan", *needed}.difference(store.keys("**/*"))):
        raise DamagedRecord(f"{store.private / missing[0]}.json is missing")
    plan = stored.covered_by(record) if (stored := store.get("plan", Plan)) else None
    rebuilt = plan and history.record(record.cell, plan, store)
    if not (plan and rebuilt) or _results(rebuilt) != _results(record):
        raise DamagedRecord(f"{store.private} lacks records that cell.json was made from")
    return plan


def _results(record: CellRecord) -> tuple[object, ...]:
    # An upload's size depends on the fields that the release which measured it gave a message.
    trials = [trial.model_copy(update={"upload_bytes": bool(trial.upload_bytes)}) for trial in record.trials]
    return trials, record.exam, record.syncs
