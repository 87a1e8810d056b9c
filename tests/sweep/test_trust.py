"""The instrument can fail, and shows no effect where there is none. All figures here are simulated."""

import json

import pytest

from fedskill import config, history
from fedskill.budget import Budget
from fedskill.llm import Models
from fedskill.report.pairing import compare
from fedskill.server import strategy
from fedskill.server.personalised import Personalised
from fedskill.server.server import Server
from fedskill.store import CellStore, RunStore
from fedskill.values.base import derive_seed
from fedskill.values.merging import Evolution, ServerState
from fedskill.values.records import Cell
from fedskill.values.settings import ServerSpec, Setting
from fedskill.values.steps import Sent
from tests.provider import provider
from tests.sweeps import run, sweep_of

FAMILIES = ("expense_fraud", "lab_units", "stock_reorder", "vendor_risk")
ROUNDS = 4


class Withheld(Personalised):
    """The real server, run once for each client with nothing of its peers."""

    def evolve(self, state, uploads, model):
        libraries, matrix, memories = {}, [], {}
        for client, profile in state.clients.items():
            alone = ServerState(
                clients={client: profile},
                libraries={client: state.libraries[client]},
                matrix=[entry for entry in state.matrix if entry.client == client],
                memories={client: state.memories.get(client, "")},
            )
            own = [upload for upload in uploads if upload.client == profile]
            evolved = Personalised.evolve(self, *self.beside(alone, own), model).state
            libraries[client], memories[client] = evolved.libraries[client], evolved.memories[client]
            matrix += [entry for entry in evolved.matrix if entry.client == client]
        return Evolution(
            state=ServerState(clients=state.clients, libraries=libraries, matrix=matrix, memories=memories)
        )

    def beside(self, state, uploads):
        return state, uploads


class Swapped(Withheld):
    """The peers' patches, libraries and matrix entries are those that they had in another family."""

    donor: CellStore

    def beside(self, state, uploads):
        [own] = uploads
        theirs = [self.donor.get(key, Sent).upload for key in self.donor.keys(f"upload/*/r{own.round:03d}")]
        theirs = [upload for upload in theirs if upload.client != own.client]
        earlier = self.donor.get(f"evolution/server/r{own.round - 1:03d}", Evolution)
        known = earlier.state if earlier else ServerState()
        peers = {upload.client.id: upload.client for upload in theirs}
        return ServerState(
            clients=state.clients | peers,
            libraries=state.libraries | {peer: known.libraries.get(peer, {}) for peer in peers},
            matrix=[*state.matrix, *(entry for entry in known.matrix if entry.client in peers)],
            memories=state.memories,
        ), [own, *theirs]


def records(shared_tmp, setting, **options):
    return run(sweep_of(shared_tmp / "trust", setting, families=FAMILIES, rounds=ROUNDS, **options))


def served_by(name):
    return Setting(name=name.lower(), server=ServerSpec(strategy=f"{__name__}:{name}"))


def covers_zero(gain):
    assert (gain.pairs, gain.dropped) == (len(FAMILIES) * 3 * ROUNDS, 0)
    return gain.interval[0] <= 0 <= gain.interval[1]


def test_no_gain_with_everything_from_peers_withheld(shared_tmp):
    assert covers_zero(
        compare(records(shared_tmp, served_by("Withheld")), records(shared_tmp, "self_evolve"))
    )


def test_no_gain_with_everything_from_peers_swapped_for_another_familys(shared_tmp, monkeypatch):
    [donor] = run(sweep_of(shared_tmp / "trust", "hetero_cc", rounds=ROUNDS))
    store = RunStore(shared_tmp / "trust")
    monkeypatch.setattr(Swapped, "donor", store.cell(donor.cell), raising=False)
    swapped = records(shared_tmp, served_by("Swapped"))
    assert covers_zero(compare(swapped, records(shared_tmp, "self_evolve")))
    received = "".join(path.read_text() for path in store.cell(swapped[0].cell).private.glob("update/*/*"))
    assert "supplier-invoice-audit" in received


def test_a_setting_shows_no_gain_over_itself_under_another_seed(shared_tmp):
    both = records(shared_tmp, "self_evolve", seeds=2)
    first = [record for record in both if record.cell.seed == 0]
    second = [
        r.model_copy(update={"cell": r.cell.model_copy(update={"seed": 0})}) for r in both if r.cell.seed
    ]
    assert [record.trials for record in first] != [record.trials for record in second]
    assert covers_zero(compare(second, first))


def test_learning_shows_as_a_gain_and_settings_share_their_draws(shared_tmp):
    learning, not_learning = records(shared_tmp, "self_evolve"), records(shared_tmp, "no_skills")
    assert compare(learning, not_learning).points > 0
    for one, other in zip(learning, not_learning, strict=True):
        assert [t.checks_passed for t in one.trials if t.round == 1] == [
            t.checks_passed for t in other.trials if t.round == 1
        ]


def test_the_servers_whole_input_is_what_the_channel_recorded(tmp_path):
    def to_server(requests):
        wanted = ('"title": "SharedMemory"', '"title": "MergePlan"')
        return sorted(
            json.dumps(r) for r in requests if any(w in r["messages"][0]["content"] for w in wanted)
        )

    with provider() as model:
        sweep = sweep_of(tmp_path / "run", "hetero_cc", roster=model.roster(), rounds=2)
        [record] = run(sweep)
        live, everything = to_server(model.requests), json.dumps(model.requests)
        model.requests.clear()
        # A second server, which has never met a client, gets nothing but the recorded uploads.
        recorded, empty = RunStore(sweep.run_dir).cell(record.cell), CellStore(tmp_path / "second")
        models = Models.of(sweep.roster, Budget(RunStore(tmp_path), None), empty)
        server = Server(strategy(ServerSpec()), models, empty, derive_seed(0, "invoice_audit"))
        updates = []
        for round in (1, 2):
            updates += server.sync(
                round, [recorded.get(k, Sent).upload for k in recorded.keys(f"upload/*/r00{round}")]
            )
        assert to_server(model.requests) == live
    assert len(live) == 2 * (1 + 3)
    turns = sorted(history.turns(recorded, recorded.get("plan", history.Plan)), key=lambda turn: turn.round)
    assert updates == [turn.update for turn in turns]
    assert "hetero_cc" not in everything


@pytest.mark.parametrize(
    ("changes", "trials", "syncs"),
    [
        ({"partition": "round_robin"}, 4, [1, 2]),
        ({"sync": "end", "clients": 1, "server": ServerSpec(strategy="reward_weighted")}, 4, [4]),
    ],
)
def test_other_policies_run(tmp_path, changes, trials, syncs):
    sweep = sweep_of(tmp_path, config.settings()["hetero_cc"].model_copy(update=changes), rounds=4)
    [record] = run(sweep)
    assert (len(record.trials), [sync.round for sync in record.syncs]) == (trials, syncs)
    # A federated library changes only by broadcast.
    assert all(trial.library_skills == 0 for trial in record.trials if trial.round < syncs[0])
    assert record.cell == Cell(setting="hetero_cc", family="invoice_audit", seed=0)


def test_a_client_that_has_run_out_of_tasks_still_counts_its_broadcasts(tmp_path):
    split = config.settings()["hetero_cc"].model_copy(update={"partition": "round_robin", "sync": "end"})
    [record] = run(sweep_of(tmp_path, split, rounds=4))
    last = {trial.client: trial for trial in record.trials}.values()
    assert [trial.round for trial in last] == [2, 1, 1]
    assert all(trial.library_skills and trial.broadcast_bytes for trial in last)
