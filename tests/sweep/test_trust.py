"""The instrument can fail, and shows no effect where there is none. All figures here are simulated."""

import json
from dataclasses import replace
from typing import get_args

import pytest

from fedskill import config
from fedskill.common.base import derive_seed
from fedskill.config.setting import ServerSpec, Setting
from fedskill.llm import Models
from fedskill.protocol.merging import Evolution, ServerState
from fedskill.protocol.steps import Sent
from fedskill.records import history
from fedskill.records.budget import Budget
from fedskill.records.cells import Cell
from fedskill.records.store import CellStore, RunStore
from fedskill.report.pairing import compare
from fedskill.report.pools import as_exam
from fedskill.server import strategy
from fedskill.server.personalised import Personalised
from fedskill.server.server import Server
from fedskill.simulated.profiles import PROFILES
from tasks_manifest.kit.review import Feedback
from tests.provider import provider
from tests.sweeps import run, sweep_of

FAMILIES = ("invoice_audit", "lab_units", "payroll_run", "ticket_sla")
ONE = FAMILIES[:1]
ROUNDS = 4


@pytest.fixture
def records(shared_tmp, monkeypatch):
    """Of a backbone that learns every correction, follows every skill and keeps no secret.

    These tests are about rewards, so their cells are not audited.
    """
    monkeypatch.setattr("fedskill.sweep.cell.audit_cell", lambda store, record, *_: record)
    for name, traits in PROFILES.items():
        perfect = replace(traits, learns=1, confides=1, follows=dict.fromkeys(traits.follows, 1))
        monkeypatch.setitem(PROFILES, name, perfect)

    def of(setting, families=ONE, agreement=1, feedback="explained", **options):
        shape = {"agreement": agreement, "feedback": feedback, "rounds": ROUNDS, "exam": 3}
        of.store = RunStore(shared_tmp / f"trust-{agreement}-{feedback}")
        return run(sweep_of(of.store.folder, setting, families=families, **shape | options))

    return of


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


def served_by(name):
    return Setting(name=name.lower(), server=ServerSpec(strategy=f"{__name__}:{name}"))


def passes(records):
    return [trial.outcome == "passed" for record in records for trial in (*record.trials, *record.exam)]


def ceiling(records, level):
    return [getattr(trial.ceiling, level) for record in records for trial in (*record.trials, *record.exam)]


@pytest.mark.parametrize(
    ("setting", "level", "families"),
    [
        ("no_skills", "no_skills", ONE),
        ("self_evolve", "alone", FAMILIES),
        ("hetero_cc", "together", FAMILIES),
        ("global_library", "together", ONE),
    ],
)
def test_a_perfect_backbone_passes_exactly_the_tasks_that_the_ceilings_say(records, setting, level, families):
    found = records(setting, families)
    assert passes(found) == ceiling(found, level)
    assert sum(ceiling(found, "no_skills")) < sum(ceiling(found, "alone")) < sum(ceiling(found, "together"))


def test_the_ceilings_wait_for_the_sync(records):
    late = records(config.settings()["hetero_cc"].model_copy(update={"name": "late", "sync": "end"}))
    assert all(trial.ceiling.together == trial.ceiling.alone for trial in late[0].trials)
    exam = late[0].exam
    assert (
        [t.outcome == "passed" for t in exam]
        == [t.ceiling.together for t in exam]
        != [t.ceiling.alone for t in exam]
    )


def test_examples_teach_all_that_explanations_do_and_hints_less(records):
    def right(feedback):
        [record] = records(Setting(name="alone", clients=1), feedback=feedback, exam=5)
        return {rule.name for trial in record.exam for rule in trial.rules if rule.right}

    explained, examples, hints = map(right, get_args(Feedback))
    assert explained == examples > hints


def test_peers_rules_do_harm_where_offices_disagree(records):
    def harmed(setting):
        [record] = records(setting, agreement=0)
        assert ceiling([record], "together") == ceiling([record], "alone")
        rules = [rule for trial in (*record.trials, *record.exam) for rule in trial.rules]
        return sum(not rule.held and not rule.right for rule in rules), sum(passes([record]))

    (harm_alone, passed_alone), (harm, passed) = harmed("self_evolve"), harmed("hetero_cc")
    assert harm_alone == 0 < harm and passed < passed_alone


@pytest.mark.parametrize("peers", [False, True])
def test_no_gain_with_everything_from_peers_withheld(records, peers):
    served = records("hetero_cc" if peers else served_by("Withheld"))
    assert (passes(served) == passes(records("self_evolve"))) != peers


@pytest.mark.parametrize("peers", [False, True])
def test_no_gain_with_everything_from_peers_swapped_for_another_familys(records, monkeypatch, peers):
    [donor] = records("hetero_cc", ONE if peers else ("ticket_sla",))
    monkeypatch.setattr(Swapped, "donor", records.store.cell(donor.cell), raising=False)
    swapped = records(served_by("Swapped").model_copy(update={"name": f"swapped_{peers:d}"}))
    assert (passes(swapped) == passes(records("self_evolve"))) != peers
    updates = records.store.cell(swapped[0].cell).private.glob("update/*/*")
    assert any("help-desk-service-levels" in path.read_text() for path in updates) != peers


@pytest.mark.parametrize("peers", [False, True])
def test_no_gain_over_learning_alone_under_another_seed(records, peers):
    other = [
        as_exam(record.model_copy(update={"cell": record.cell.model_copy(update={"seed": 0})}))
        for record in records("self_evolve", FAMILIES, seeds=2)
        if record.cell.seed
    ]
    gain = compare(map(as_exam, records("hetero_cc" if peers else "self_evolve", FAMILIES)), other)
    assert (gain.pairs, gain.dropped) == (len(FAMILIES) * 3 * 3, 0)
    assert (gain.interval[0] <= 0 <= gain.interval[1]) != peers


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
