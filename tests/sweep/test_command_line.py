"""The sweep as users type it."""

import re

import pytest
from _pytest.mark.expression import Expression

from fedskill import config
from fedskill.cli import main
from fedskill.sweep import launch
from fedskill.trial import tasks
from tests.sweeps import WITH_EXAM, run, sweep_of, tables, typed

SMALL = (
    "--family=invoice_audit",
    "--family=lab_units",
    "--rounds=2",
    "--exam=1",
    "-k",
    "hetero_cc or no_skills",
)


def collected(*words):
    code, output = typed("pytest", "--collect-only", "-q", *words)
    assert code == 0, output
    assert "tests/" not in output
    return re.findall(r"test_cell\[(.*)\]", output)


def test_each_settings_name_selects_only_its_own_cells():
    settings, ids = config.settings(), collected()
    assert len(ids) == len(settings) * len(tasks.families())
    assert collected("suites", "-k", "hetero_cc") == [f"hetero_cc-{name}-seed00" for name in tasks.families()]
    for name in settings:
        selected = [
            i
            for i in ids
            if Expression.compile(name).evaluate(
                lambda word, i=i: word in f"suites/test_sweep.py::test_cell[{i}]"
            )
        ]
        assert selected == [i for i in ids if i.startswith(f"{name}-")]


@pytest.fixture(scope="module")
def own_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "pair.yaml").write_text("clients: 2\nserver: {}\n")
    (folder / "mine.yaml").write_bytes((config.suites() / "rosters/simulated.yaml").read_bytes())
    assert main(["tasks", "export", str(folder / "tasks"), "--family=invoice_audit"]) == 0
    return folder


@pytest.mark.parametrize("suites", [(), ("suites",)])
@pytest.mark.parametrize("joined", [True, False])
def test_path_options_in_both_spellings(own_files, suites, joined):
    paths = {"--run-dir": "", "--setting-file": "pair.yaml", "--models": "mine.yaml", "--tasks": "tasks"}
    words = [
        w
        for option, name in paths.items()
        for w in ([f"{option}={own_files / name}"] if joined else [option, own_files / name])
    ]
    assert collected(*suites, *words, "-k", "pair", "--sandbox=process") == ["pair-invoice_audit-seed00"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--family=nope"], "unknown family 'nope': choose from bank_reconciliation"),
        (["--evolver=nope"], "unknown evolver 'nope': choose reflect"),
        (["--models=nope"], "neither a file nor one of paper, simulated"),
        (["--max-selr=5"], "not a fraction"),
        (["--feedback=none", "--exam=0"], "choose from 'explained', 'examples', 'hint'"),
        (["--api-base=http://127.0.0.1:9"], "go with --model"),
    ],
)
def test_a_wrong_option_is_one_clear_line(words, said):
    code, output = typed("pytest", "suites", *words)
    assert (code, said in output, "Traceback" in output) == (4, True, False), output


def test_a_serial_run_says_what_it_did_and_its_tables_can_be_written_again(tmp_path):
    code, output = typed("pytest", "suites", *SMALL, f"--run-dir={tmp_path}/serial")
    assert code == 0, output
    for part in (
        "roster: simulated",
        "sandbox: ",
        "detector: presidio",
        "4 cells, 24 trials and 12 in the exam",
        "Reward (simulated)",
    ):
        assert part in output
    assert "pytest suites -k self_evolve" in output
    assert "Leakage" in output
    before = tables(tmp_path / "serial", WITH_EXAM)
    (tmp_path / "serial/reward.csv").unlink()
    assert main(["report", str(tmp_path / "serial")]) == 0
    assert tables(tmp_path / "serial", WITH_EXAM) == before


@pytest.mark.heavy
def test_workers_give_the_tables_of_a_serial_run(tmp_path):
    families = ("invoice_audit", "lab_units")
    run(sweep := sweep_of(tmp_path / "serial", "hetero_cc", "no_skills", families=families, rounds=2, exam=1))
    launch.finish(sweep)
    code, output = typed("fedskill", "run", *SMALL, "-n", "2", "--run-dir", "a run", cwd=tmp_path)
    assert code == 0, output
    assert tables(tmp_path / "a run", WITH_EXAM) == tables(tmp_path / "serial", WITH_EXAM)
