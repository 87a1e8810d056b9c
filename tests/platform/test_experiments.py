"""Grids, baselines, `-k` and the draws of who is absent, late or hostile. Nothing runs here."""

import pytest

from fedskill import config
from fedskill.api import _Parser
from fedskill.config.schedule import Roles
from fedskill.config.setting import Setting
from fedskill.errors import BadInput
from fedskill.sweep import flags, launch, options, selection

FILTER = "def Ban(words: list[str], most: int = 1):\n    return lambda upload: upload\n"


def own(tmp_path, **files):
    for name, text in files.items():
        (tmp_path / f"{name}.yaml").write_text(text)
    built_in = config.settings()
    found = config.settings([tmp_path / f"{name}.yaml" for name in files])
    return {name: setting for name, setting in found.items() if name not in built_in}


def planned(tmp_path, keyword, *more):
    parser = _Parser()
    flags.declare(parser.add_argument)
    flags.declare_keyword(parser.add_argument)
    files = [f"--setting-file={path}" for path in tmp_path.glob("*.yaml")]
    words = ["-k", keyword, "--family=invoice_audit", f"--run-dir={tmp_path / 'run'}", *files, *more]
    sweep = options.resolve(parser.parse_args(words))
    cells = selection.chosen(keyword, sweep.cells(), sweep.settings)
    return {cell.setting: plan for cell, plan in launch.plans(sweep, cells).items()}


def test_lists_make_a_grid(tmp_path):
    found = own(tmp_path, mine="clients: [2, 6]\nparticipation: [0.5]\nserver: {peers: [1, 10]}")
    assert {(s.clients, s.server.peers, s.grid) for s in found.values() if s.varied} == {
        (clients, peers, "mine") for clients in (2, 6) for peers in (1, 10)
    }
    one = found["mine__clients_6__participation_0_5__peers_10"]
    assert one.varied == {"clients": "6", "participation": "0.5", "server.peers": "10"}


def test_a_list_that_a_field_takes_is_no_grid(tmp_path):
    (tmp_path / "banning.py").write_text(FILTER)
    found = own(
        tmp_path,
        chain='server: {}\nfilters: [guard, {name: "banning:Ban", words: [a, b], most: [1, 2]}]',
        chains="server: {}\nfilters: [[], [guard]]",
    )
    assert {name: [f.options for f in setting.chain] for name, setting in found.items()} == {
        "chain__most_1": [{}, {"words": ["a", "b"], "most": 1}],
        "chain__most_2": [{}, {"words": ["a", "b"], "most": 2}],
        "chains__filters_none": [],
        "chains__filters_guard": [{}],
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("clients: []", "an empty list"),
        ("clients: [2, 2]", "two settings would be named"),
        ("clients: [2, many]", "clients"),
        (f"server: {{peers: {list(range(20))}, max_skills: {list(range(1, 20))}}}", "more than 256"),
        ("participation: 70", "participation"),
        ("adversaries: {poison: 1}", "need a `server`"),
        ("server: {}\nadversaries: {poison: 3}", "neither an adversary nor a newcomer"),
        ("server: {}\nadversaries: {poison: 2}\nlate: {clients: 2}", "more seats than `clients`"),
        ("server: {}\nadversaries: {spy: 1}", "unknown behaviour 'spy': choose free_ride"),
        ("server: {}\nadversaries: {poison: {loud: true}}", "Its options: inflate"),
        ("server: {peer: 1}", "peer"),
        ("server: {}\nfilters: [{name: guard, strict: 1}]", "the filter 'guard'"),
        ("server: {}\npooled: true", "`pooled`"),
        ("server: {}\naccept: check", "'always' or 'validate'"),
        ("varied: {}", "no such field"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(BadInput, match=cause):
        planned(tmp_path, "mine")


@pytest.mark.parametrize(
    ("keyword", "selected"),
    [
        ("peers_1", {"peers_1"}),
        ("peers and not peers_1", {"peers_10"}),
        ("(grid or UNION) and invoice", {"grid__sync_1", "grid__sync_2", "union"}),
        ("grid__sync_2", {"grid__sync_2"}),
    ],
)
def test_a_whole_name_selects_one_setting(tmp_path, keyword, selected):
    own(
        tmp_path,
        peers_1="server: {peers: 1}",
        peers_10="server: {peers: 10}",
        grid="server: {}\nsync: [1, 2]",
    )
    assert planned(tmp_path, keyword).keys() == selected


@pytest.mark.parametrize("keyword", ["a b", "a or", "a(b)", "()", "a == b", "__import__('os')"])
def test_a_bad_expression_is_refused(tmp_path, keyword):
    with pytest.raises(BadInput, match="is not names joined by"):
        planned(tmp_path, keyword)


@pytest.mark.parametrize(
    "fields",
    ["partition: block", "participation: 0.5", "newcomers: {round: 4}", "notes: true\npartition: random"],
)
def test_a_baseline_has_its_settings_tasks(tmp_path, fields):
    own(tmp_path, mine=f"server: {{}}\nclients: 4\n{fields}")
    plans = planned(tmp_path, "mine or self_evolve")
    mine = plans.pop("mine")
    assert plans.keys() == {mine.setting.baseline}
    alone = plans[mine.setting.baseline]
    assert (alone.tasks, alone.absent, alone.setting.notes) == (mine.tasks, mine.absent, mine.setting.notes)
    assert alone.setting.server is None
    assert launch.trial_counts([alone])[0] < 4 * 8


def test_settings_of_different_sizes_get_baselines_of_their_own_sizes(tmp_path):
    own(tmp_path, mine="server: {}\nclients: [2, 4]\npartition: block", noted="server: {}\nnotes: true")
    plans = planned(tmp_path, "mine or noted or self_evolve or alone_with_notes")
    for name in ("mine__clients_2", "mine__clients_4"):
        assert plans[plans[name].setting.baseline].tasks == plans[name].tasks
    assert plans["noted"].setting.baseline == "alone_with_notes"


def test_roles_are_drawn_from_the_seed_and_apart():
    fields = {
        "name": "s",
        "clients": 6,
        "server": {},
        "participation": 0.7,
        "newcomers": {"round": 4},
        "sync": 2,
    }
    calm, hostile = Setting(**fields), Setting(**fields, adversaries={"poison": 2}, late={"clients": 2})
    drawn = [Roles(hostile, 6, seed) for seed in range(200)]
    assert all(len({*r.newcomers, *r.late, *r.adversaries}) == 5 for r in drawn)
    assert {seat for r in drawn for seat in r.adversaries} == {*range(6)}
    missed = [len(r.absences(r.late[0], 8)) for r in drawn]
    assert 0.26 < sum(missed) / (8 * 200) < 0.34
    assert [r.absences(0, 8) for r in drawn] == [Roles(calm, 6, seed).absences(0, 8) for seed in range(200)]
    new = drawn[0].newcomers[0]
    assert drawn[0].absences(new, 8)[:3] == (1, 2, 3)
    assert [drawn[0].is_member(new, round, 8) for round in (1, 2, 4)] == [False, True, True]
