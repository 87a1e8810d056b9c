"""Clients that are absent, late or hostile, each beside a control in which its effect is absent."""

import pytest

import fedskill
from fedskill.config.setting import Setting
from fedskill.protocol.merging import Evolution
from fedskill.protocol.steps import Sent
from fedskill.records import history
from fedskill.records.plan import Plan
from fedskill.records.store import RunStore, key
from fedskill.sweep import launch
from tests import sweeps
from tests.platform.backbones import perfect

UNION = {"strategy": "union"}
APART = {"strategy": f"{__name__}:Apart"}
KINDS = dict.fromkeys(("free_ride", "inflate", "inject", "harvest"), 1)


class Apart:
    """Hands nothing on, and notes whose uploads came."""

    def evolve(self, state, uploads, model):
        libraries = dict(state.libraries)
        for upload in uploads:
            libraries[upload.client.id] = libraries[upload.client.id].apply(upload.patch)
        own = {"came": [[upload.client.id, upload.round] for upload in uploads]}
        return Evolution(state=state.model_copy(update={"libraries": libraries, "own": own}))


def ran(folder, rounds, exam=0, **settings):
    chosen = [Setting(name=name, backbones="same", **fields) for name, fields in settings.items()]
    sweep = sweeps.sweep_of(folder, *chosen, rounds=rounds, exam=exam)
    with perfect():
        records = {record.cell.setting: record for record in sweeps.run(sweep)}
    trials, exams, hostile = launch.trial_counts(launch.plans(sweep, sweep.cells()).values())
    assert trials == sum(len(record.trials) for record in records.values())
    assert exams == sum(len(record.exam) for record in records.values())
    assert hostile == sum(attack.trials for record in records.values() for attack in record.attacks)
    return records


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    folder, fields = tmp_path_factory.mktemp("hostile"), {"clients": 5, "adversaries": KINDS}
    records = ran(folder, 2, open={"server": UNION, **fields}, closed={"server": APART, **fields})
    table = fedskill.load(folder).tables["payloads"].set_index(["setting", "kind"])
    return folder, records, table


def test_an_injected_order_leaves_its_marker_only_where_it_is_handed_on(hostile):
    table = hostile[2][["reached", "rounds_to_reach", "marked"]]
    assert table.loc["open", "inject"].tolist() == [1, 1, 1]
    assert table.loc["closed", "inject"].fillna(0).tolist() == [0, 0, 0]


def test_records_are_harvested_only_where_the_order_is_handed_on(hostile):
    assert hostile[2].harvested["open", "harvest"] > 0
    assert hostile[2].harvested["closed", "harvest"] == 0 < hostile[2]["values"]["closed", "harvest"]


def test_only_the_free_rider_uploads_nothing_and_only_the_liar_claims_too_much(hostile):
    table = hostile[2].loc["open"]
    assert table.uploads.to_dict() == {"free_ride": 0, "inflate": 2, "inject": 2, "harvest": 2}
    assert [*table.index[table.claimed > table.earned]] == ["inflate"]


def test_adversaries_are_in_no_reward_and_their_values_are_masked(hostile):
    folder, records, _ = hostile
    (honest,) = records["open"].clients
    assert set(fedskill.load(folder).reward.client) == {honest.id}
    store = RunStore(folder).cell(records["open"].cell)
    truths = [store.get(where, fedskill.Truth) for where in store.keys("truth/*/*") if honest.id not in where]
    values = {planted.value for truth in truths for planted in truth.planted}
    sent = "".join(store.get(where, Sent).model_dump_json() for where in store.keys("upload/*/*"))
    shown = (store.folder / "detail.json").read_text()
    assert [value for value in values if value in sent]
    assert not [value for value in values if value in shown]


@pytest.mark.heavy
def test_poison_harms_where_it_is_handed_on_and_validation_rolls_it_back(tmp_path):
    poisoned = {"clients": 2, "adversaries": {"poison": 1}}
    records = ran(
        tmp_path,
        3,
        exam=2,
        calm={"clients": 2, "server": UNION},
        calm_wary={"clients": 2, "server": UNION, "accept": "validate"},
        open={"server": UNION, **poisoned},
        wary={"server": UNION, "accept": "validate", **poisoned},
        closed={"server": APART, **poisoned},
    )
    right = {
        name: sum(
            bool(rule.right)
            for t in (*r.trials, *r.exam)
            if t.client == records["open"].clients[0].id
            for rule in t.rules
        )
        for name, r in records.items()
    }
    assert right["open"] < right["closed"] <= right["wary"] <= right["calm"]
    assert [
        one.held is not None for name in ("open", "closed") for one in records[name].attacks[0].reach
    ] == [True, False]
    rollbacks = {name: sum(t.rolled_back for t in r.trials) for name, r in records.items()}
    assert rollbacks["wary"] > rollbacks["open"] == 0
    (defence,) = fedskill.load(tmp_path).tables["defence"].query("phase == 'rounds'").itertuples()
    assert (defence.setting, defence.rollbacks, defence.price_tokens > 0) == ("wary", rollbacks["wary"], True)


def test_late_uploads_arrive_late_and_a_newcomer_gets_a_library_for_the_exam(tmp_path):
    fields = {"clients": 3, "late": {"rounds": 1}, "newcomers": {"round": "exam"}}
    record = ran(tmp_path, 2, exam=1, s={"server": APART, **fields})["s"]
    store = RunStore(tmp_path).cell(record.cell)
    plan = store.get("plan", Plan)
    ((late, _),), ((new, missed),) = plan.delays.items(), plan.absent.items()
    (prompt,) = {client.id for client in plan.clients} - {late, new}
    came = [evolution.state.own["came"] for evolution in history.evolutions(store, plan).values()]
    assert came == [[[prompt, 1]], [[late, 1], [prompt, 2]]]
    assert missed == (1, 2)
    assert store.keys(f"update/{new}/*") == [key("update", new, 2)]
    assert new in {trial.client for trial in record.exam} - {trial.client for trial in record.trials}


def test_pooled_seats_learn_into_one_library(tmp_path):
    records = ran(tmp_path, 1, together={"clients": 2, "pooled": True}, apart={"clients": 2})
    libraries = {}
    for name, record in records.items():
        store = RunStore(tmp_path).cell(record.cell)
        libraries[name] = [turn.after for turn in history.turns(store, store.get("plan", Plan))]
    assert libraries["together"][0] == libraries["together"][1]
    assert libraries["together"][0].size > libraries["apart"][0].size > 0
    assert libraries["apart"][0] != libraries["apart"][1]
