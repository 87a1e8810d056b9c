"""A researcher's own plug-ins, in files beside the setting, through `fedskill.run`, `plan` and `export`."""

import re
import shutil

import pytest

import fedskill
from fedskill import cli
from fedskill.client.folders import read_library
from fedskill.planning import power
from fedskill.protocol import skillfile
from fedskill.protocol.tasks import Truth
from fedskill.records.store import RunStore
from tests.platform.backbones import perfect
from tests.support import ROOT

SETTING = """
clients: 2
participation: 0.8
filters: [[], ["own_code.filter:NoExamples"]]
server: {strategy: "own_code.strategy:BestWins", margin: 0.1}
"""
OPEN, FILTERED = "mine__filters_none", "mine__filters_own_code_filter_noexamples"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a study")
    shutil.copytree(ROOT / "examples/fedskill_examples", folder / "own_code")
    (folder / "mine.yaml").write_text(SETTING)
    options = {
        "setting_file": folder / "mine.yaml",
        "family": "own_code.mileage.family:FAMILY",
        "rounds": 3,
        "run_dir": folder / "run",
    }
    with perfect():
        results = fedskill.run(["mine", "self_evolve"], compare=[(FILTERED, OPEN)], **options)
    return folder, options, results


def test_own_plug_ins_run_and_are_compared(study):
    results = study[2]
    assert set(results.reward.setting) == {OPEN, FILTERED, "self_evolve__participation_0_8"}
    assert set(results.reward.family) == {"mileage_claims"}
    assert results.trials.reward.max() == 1
    assert set(results.reward.filters.dropna()) == {"none", "own_code.filter:NoExamples"}
    leaked = results.leakage.query("corpus == 'patch'").set_index("setting").leaked
    assert leaked[OPEN] > leaked[FILTERED] == 0
    assert (FILTERED, OPEN) in set(zip(results.contrasts.setting, results.contrasts.baseline, strict=True))
    assert results.trials.equals(fedskill.load(results.run_dir).trials)


@pytest.mark.parametrize(
    ("file", "kind"),
    [
        ("strategy.py", "strategy"),
        ("filter.py", "filter"),
        ("mileage/family.py", "family"),
        ("mileage/solve.py", "family"),
    ],
)
def test_an_edit_to_a_plug_in_is_noticed(study, file, kind):
    folder, options, _ = study
    path = folder / "own_code" / file
    before = path.read_text()
    path.write_text(before + "EDITED = True\n")
    try:
        with pytest.raises(fedskill.BadInput, match=f"Changed: .*{kind}"):
            fedskill.run("mine", **options)
    finally:
        path.write_text(before)


def test_the_same_call_resumes(study):
    assert fedskill.run("mine", **study[1]).reward.equals(study[2].reward)


def test_plan_counts_the_runs_trials_and_covers_its_calls(study, capsys):
    folder, options, results = study
    words = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    calls = results.costs.query("role != 'all'").calls.sum()
    for run_dir in ("run", "none"):
        assert cli.main(["plan", "-k", "mine or self_evolve", *words, f"--run-dir={folder / run_dir}"]) == 0
        line = re.search(
            r"^all +3 +(\d+) +0 +([\d,]+)(?: to ([\d,]+))?", capsys.readouterr().out, re.MULTILINE
        )
        trials, low, high = (int((number or line[2]).replace(",", "")) for number in line.groups())
        assert trials == len(results.trials) < 3 * 2 * 3
        assert low <= calls <= high
    assert not (folder / "none").exists()


def test_plan_needs_no_key(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli.main(["plan", "-k", "hetero_cc", "--models=paper", "--gain=3"]) == 0
    said = capsys.readouterr().out
    assert re.search(r"^hetero_cc +20 +480 .*\$[1-9][\d,.]* to \$", said, re.MULTILINE)
    assert "hetero_cc over self_evolve: 13 (assumes" in said


def test_seeds_cannot_average_away_the_differences_between_families():
    # Twenty families: (2.093 + 0.861) ** 2 = 8.726, and 20 * 25 / 8.726 = 57.3 is the variance allowed.
    assert [power.seeds(power.Spread(b, 2400, ""), 5, 20, 24) for b in (0, 40, 60)] == [2, 6, None]


def test_exported_libraries_are_valid_and_hold_no_planted_value(study, capsys):
    folder = study[0]
    assert cli.main(["export", str(folder / "run"), str(folder / "out")]) == 0
    truths = [cell.get(k, Truth) for cell in RunStore(folder / "run").cells() for k in cell.keys("truth/*/*")]
    values = {planted.value for truth in truths for planted in truth.planted}
    libraries = [read_library(path) for path in (folder / "out").glob(f"{OPEN}-*/*")]
    text = "".join(text for library in libraries for text in library.files.values())
    assert "200" in text
    assert not [value for value in values if value in text]
    assert not [
        p for library in libraries for name in library.skills for p in skillfile.problems(library, name)
    ]
    assert re.search(r"[1-9]\d* files? had private", capsys.readouterr().out)
    assert cli.main(["export", str(folder / "run"), str(folder / "out")]) == 2


def test_every_public_name_is_there_and_in_the_manual():
    manual = (ROOT / "docs/api.md").read_text()
    assert [name for name in fedskill.__all__ if not (getattr(fedskill, name) and f"`{name}" in manual)] == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seeds": 0}, "from 1 to 1000"),
        ({"sedes": 2}, "--sedes"),
        ({"k": "nothing"}, "selects no cell"),
        ({"k": "union", "compare": "union:pooled"}, "which -k leaves out"),
        ({"compare": "union:other"}, "unknown setting 'other'"),
        ({"family_option": {"size": 2}}, "no option of the chosen families"),
    ],
)
def test_bad_options_are_refused_before_anything_runs(tmp_path, options, cause):
    with pytest.raises(fedskill.BadInput, match=cause):
        fedskill.run(run_dir=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
