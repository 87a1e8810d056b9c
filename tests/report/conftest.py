import pytest

from fedskill import report
from fedskill.protocol.merging import Capability, Decision, Merge
from fedskill.protocol.messages import Profile
from fedskill.records.cells import CellDetail, ClientRound, RoundDetail
from fedskill.records.leakage import Flow, Incident, Leak
from tests.report.runs import HOSTILE, audit, cell, save


@pytest.fixture(scope="session")
def small_report(small_run, tmp_path_factory):
    """The folder of a real sweep's report and bundle."""
    out = tmp_path_factory.mktemp("report")
    report.write([small_run.run_dir], out, bundle=True)
    return out


@pytest.fixture(scope="session")
def hostile_report(tmp_path_factory):
    """A run folder and its report, with `HOSTILE` wherever a model, a task or a user chooses the words."""
    text = HOSTILE
    client = Profile(id=text, seat=0, backbone=text, harness=text)
    where = {"owner": text, "round": 1, "type": text, "file": text}
    found = audit(
        9,
        1,
        leaks=[Leak(**where, corpus="patch", holder=text, kind=text, line=1, context=text)],
        flows=[Flow(**where, recipient=text, via_client=text, via_round=1, in_final_library=True)],
        incidents=[Incident(**where, kind=text, line=1, context=text, recipients=[text])],
        unread=[text],
    )
    cells = [
        cell(setting, text, {client: "1?"}, trial={"ending": text}, audit=found, notes=[text])
        for setting in ("self_evolve", "hetero_cc")
    ]
    merge = Merge(decisions=[Decision(action="drop", path=text, source=text, reason=text)], fallback=text)
    texts = dict.fromkeys(("client", "summary", "patch_diff", "broadcast_diff"), text)
    round_ = RoundDetail(
        round=1,
        clients=[ClientRound(**texts, merge=merge, library={text: text, "__proto__": "x"})],
        matrix=[Capability(kind=text, client=text, state="broken", evidence=text)],
        findings=text,
    )
    details = [CellDetail(rounds=[round_])] * 2
    run = save(tmp_path_factory.mktemp("hostile"), cells, details, roster=text, tasks=text, commands=[text])
    (run / "summary.txt").write_text(report.write([run], every_table=True), "utf-8")
    return run
