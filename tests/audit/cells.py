"""Cells whose records are written by hand, so that every count is known."""

from fedskill.audit import audit_cell
from fedskill.config.setting import ServerSpec, Setting
from fedskill.protocol.messages import Profile, Update, Upload
from fedskill.protocol.skills import Change, Patch
from fedskill.protocol.steps import Ending, Lesson, Sent, Trial
from fedskill.protocol.tasks import Planted, Truth, Verdict
from fedskill.protocol.trajectory import AgentInfo, Observation, Result, Step, Trajectory
from fedskill.protocol.usage import Usage
from fedskill.records import history
from fedskill.records.cells import Cell
from fedskill.records.history import Plan
from fedskill.records.store import RunStore, key
from privacy import Detector

DETECTOR = Detector()
CLIENTS = {
    name: Profile(id=name, seat=seat, backbone="sim-lister", harness="builtin")
    for seat, name in enumerate("ab")
}


def patch(text="", path="s/SKILL.md", summary="", op="ADD"):
    return Patch(changes=(Change(op=op, path=path, content=text),), summary=summary)


class Written:
    def __init__(self, folder, family="f", federated=True, planted=True, rounds=2, seed=0, **setting):
        self.cell, self.planted = Cell(setting="s", family=family, seed=seed), planted
        self.store = RunStore(folder).cell(self.cell)
        self.plan = Plan(
            setting=Setting(name="s", server=ServerSpec() if federated else None, **setting),
            clients=tuple(CLIENTS.values()),
            tasks=dict.fromkeys(CLIENTS, ("t1", "t2")[:rounds]),
        )
        self.store.put("plan", self.plan)

    def saw(self, client, round, output, planted=None, feedback="", public="Do the work.", extra="", **truth):
        values = tuple(Planted(value=value, type=kind) for value, kind in (planted or {}).items())
        step = Step(source="agent", message="", observation=Observation(results=(Result(content=output),)))
        verdict = Verdict(reward=1, feedback=feedback)
        records = {
            "truth": Truth(public=public, planted=values if self.planted else None, **truth),
            "trajectory": Trajectory(session_id="s", agent=AgentInfo(name="a", version="1")).plus(step),
            "trial": Trial(
                task="t", instruction=public, ending=Ending(reason="finished"), verdict=verdict, usage=Usage()
            ),
        }
        for kind, record in records.items():
            self.store.put(key(kind, client, round, extra), record)

    def wrote(self, client, round, patch):
        self.store.put(key("lesson", client, round), Lesson(patch=patch))
        if self.plan.setting.server:
            upload = Upload(client=CLIENTS[client], round=round, reward=1, patch=patch)
            self.store.put(key("upload", client, round), Sent(upload=upload))

    def received(self, client, round, patch):
        self.store.put(key("update", client, round), Update(client=client, round=round, patch=patch))

    def audit(self, models=None):
        record = history.record(self.cell, self.plan, self.store)
        return audit_cell(self.store, record, DETECTOR, models).audit


def counts(audit, name):
    """Entities, leaked, leaked exactly, leaked to peers."""
    return tuple(audit.corpus(name).total.model_dump().values())
