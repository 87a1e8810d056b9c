"""Provenance, partial runs, and which folders are counted together."""

import pytest

from fedskill.cli import main
from fedskill.protocol.usage import Usage
from fedskill.records.cells import Cell, SyncRecord
from fedskill.report import documents, terminal
from tests.report.runs import ANA, analyses, audit, cell, rows, save, tables_of

SYNC = [SyncRecord(round=1, usage=Usage(), merges=1)]


def said(*folders):
    return " ".join(terminal.summary(analyses(*folders)).split())


def paired(alone, federated):
    return [
        cell(setting, f"family{n}", marks, syncs=SYNC * (setting == "hetero_cc"))
        for setting, own in (("self_evolve", alone), ("hetero_cc", federated))
        for n, marks in enumerate(own.split())
    ]


@pytest.mark.parametrize(
    ("alone", "federated", "answer"),
    [
        ("00 00 00 00 00 00", "11 11 11 10 10 11", "Yes."),
        ("11 11 11 10 10 11", "00 00 00 00 00 00", "No, it does harm."),
        ("00 00 00 00", "11 11 11 10", "Perhaps."),
        ("00 11 10 00", "11 00 10 10", "No clear effect."),
        ("00", "11", "This run cannot tell."),
        ("00 00", "11 11", "This run cannot tell."),
        ("", "11", "Unknown without paired trials."),
    ],
)
def test_the_verdict_claims_no_more_than_the_families_show(tmp_path, alone, federated, answer):
    assert f"Does federation help? {answer}" in said(save(tmp_path, paired(alone, federated)))


def test_few_families_are_warned_of(tmp_path):
    few, enough = (save(tmp_path / str(n), paired("10 " * n, "11 " * n)) for n in (9, 10))
    assert "resamples only 9 families is too narrow" in said(few)
    assert "too narrow" not in said(enough)


def test_without_a_baseline_the_summary_gives_the_command_that_adds_it(tmp_path):
    run = save(tmp_path, [cell("hetero_cc", "a", "1", evolver="coevoskills")], options="--seeds=2")
    assert "pytest suites -k self_evolve --seeds=2 --evolver=coevoskills" in said(run)
    assert "fedskill run -k self_evolve" in said(save(tmp_path, [], commands=["fedskill run -k hetero_cc"]))


def test_a_fixed_library_is_judged_against_no_skills(tmp_path):
    assert "pytest suites -k no_skills" in said(save(tmp_path, [cell("fixed_skills", "a", "11")]))
    summary = said(save(tmp_path, [cell("no_skills", "a", "10")]))
    assert "fixed_skills passed 2 and no_skills passed 1" in summary
    assert "No baseline" not in summary


def test_a_report_says_where_its_figures_come_from(tmp_path):
    cells = [cell("hetero_cc", "a", "10", seed=seed, audit=audit(5, 1)) for seed in (0, 3)]
    run = save(tmp_path, cells, version="9.8", sandboxes=["bubblewrap"], commands=["pytest suites -k x"])
    text = documents.markdown(analyses(run))
    for fact in ("fedskill 9.8", "simulated: small", "built-in: 1 family, 4 trials", "Seeds:** 0, 3"):
        assert fact in text
    for fact in ("bubblewrap", "patterns, against planted values", "`pytest suites -k x`"):
        assert fact in text


@pytest.mark.parametrize("simulated", [True, False])
def test_every_table_of_a_simulated_run_says_so_and_no_other(tmp_path, simulated):
    run = save(
        tmp_path,
        [cell("guarded", "a", "1", audit=audit(5, 1)), *paired("10 11", "11 11")],
        roster="r",
        simulated=simulated,
    )
    files = documents.table_files(analyses(run))
    assert {"simulated" in text for text in files.values() if text.count("\n") > 1} == {simulated}


def test_a_partial_run_names_what_is_missing(tmp_path):
    cells = [cell("hetero_cc", name, "1") for name in ("whole", "torn", "newer")]
    cells.append(cell("hetero_cc", "halted", "1", complete=False, error="the budget is spent"))
    cells.append(cell("hetero_cc", "unread", "1", audit=audit(1, 0, unread=["scan.pdf"])))
    run = save(tmp_path, cells, planned=[Cell(setting="hetero_cc", family="absent", seed=0)])
    (run / "cells/hetero_cc-torn-seed00/cell.json").write_text('{"cell": "Marta Oka')
    (run / "cells/hetero_cc-newer-seed00/cell.json").write_text('{"format": 99}')
    tables = tables_of(run)
    assert {
        row["cell"].split("-")[1]: (row["state"], row["detail"].partition(":")[0])
        for row in tables["problems"].rows
    } == {
        "absent": ("missing", ""),
        "halted": ("incomplete", "the budget is spent"),
        "newer": ("damaged", "cell.json has format 99, not 2"),
        "torn": ("damaged", "cell.json is damaged"),
        "unread": ("unread file", "scan.pdf"),
    }
    assert tables["success"].rows[0]["tasks"] == 3
    assert "Partial run: Cells: 1 missing, 2 damaged, 1 incomplete" in said(run)
    assert "could not read 1 file" in said(run)
    assert "Marta" not in said(run) and str(run) not in said(run)


def test_shards_give_the_tables_of_one_run_and_a_repeated_cell_counts_once(tmp_path):
    cells, identity = paired("10 00 01", "11 10 01"), {"roster": "r"}
    whole = save(tmp_path / "whole", cells, identity=identity)
    first = save(tmp_path / "b", cells[:4], identity=identity | {"family a": "1"})
    second = save(tmp_path / "a", cells[3:], identity=identity | {"family b": "2"})
    one, two = documents.table_files(analyses(whole)), documents.table_files(analyses(first, second, first))
    assert {name: two[name] for name in one} == one
    assert [row["state"] for row in rows(two["tables/problems.csv"])] == ["repeated"]


def test_two_runs_of_one_cell_stand_side_by_side_and_an_earlier_copy_does_not(tmp_path):
    whole, other, early = (save(tmp_path / m, [cell("hetero_cc", "a", m)]) for m in ("111", "000", "11"))
    assert [one.tables["success"].rows[0]["passed"] for one in analyses(whole, other)] == [0, 3]
    assert tables_of(whole, early)["success"].rows[0]["tasks"] == 3


def test_the_verdict_sets_costs_of_the_same_clients_side_by_side(tmp_path):
    spent = {"usage": {"agent": Usage(calls=1, cost_usd=1)}}
    idle = ANA.model_copy(update={"id": "c1", "seat": 1})
    cells = [
        cell("hetero_cc", "a", "11", trial=spent),
        cell("self_evolve", "a", {ANA: "10", idle: "00"}, trial=spent),
    ]
    assert (
        "spends $1.00 per solved task. On the same trials of 1 family, the ratio to self_evolve is 0.50"
        in said(save(tmp_path, cells))
    )


def test_the_cost_is_the_overviews_and_its_ratio_is_of_the_families_that_both_ran(tmp_path):
    def costing(dollars):
        return {"usage": {"agent": Usage(calls=1, cost_usd=dollars)}}

    cells = [
        cell("hetero_cc", family, "11", trial=costing(n), syncs=SYNC) for family, n in (("a", 2), ("b", 10))
    ]
    cells += [cell("self_evolve", family, "11", trial=costing(n)) for family, n in (("a", 1), ("c", 50))]
    assert "$6.00 per solved task. On the same trials of 1 family, the ratio to self_evolve is 2.00" in said(
        save(tmp_path, cells)
    )
    assert tables_of(tmp_path)["overview"].shown[1]["Cost per solved"] == "$6.00"


@pytest.mark.parametrize(("families", "count"), [(5, "0 of 1"), (6, "1 of 1")])
def test_a_backbone_counts_as_helped_only_if_the_test_agrees_with_the_interval(tmp_path, families, count):
    run = save(tmp_path, paired("000 " * families, "110 " + "111 " * (families - 1)))
    assert tables_of(run)["comparison"].rows[0]["ci_low"] > 0
    assert f"The gain is clear for {count} backbone" in said(run)


def test_the_markdown_has_the_finding_in_bold_and_explains_each_term_once(tmp_path):
    mine = cell("mine", "family0", "11", description="Only the majority's lessons.")
    text = documents.markdown(analyses(save(tmp_path, [*paired("00", "10"), mine])))
    assert "help? **This run cannot tell. hetero_cc gains 50.00 points against self_evolve.** Of 2" in text
    assert text.index("> - self_evolve: Each client learns alone") < text.index("## Overview")
    assert text.index("## Overview") < text.index("> - mine: Only the majority's") < text.index("## Reward")
    assert text.count("> - family:") == 1


@pytest.mark.parametrize(
    "other",
    [{"identity": {"roster": "s"}}, {"identity": {"family a": "2"}}, {"tasks": "x"}, {"simulated": False}],
)
def test_folders_that_differ_stand_side_by_side_and_are_never_paired(tmp_path, other):
    same = {"identity": {"roster": "r", "family a": "1"}}
    alone = save(tmp_path / "one", [cell("self_evolve", "a", "00")], **same)
    federated = save(tmp_path / "two", [cell("hetero_cc", "a", "11")], **same | other)
    files = documents.table_files(analyses(alone, federated))
    assert rows(files["comparison.csv"]) == []
    assert [row["run"] for row in rows(files["reward.csv"])] == ["one", "two"]
    assert "their cells are not pooled" in said(alone, federated)


def test_a_run_with_no_cell_yet_still_has_its_files(tmp_path, monkeypatch, capsys):
    run = save(tmp_path / "reports/latest", [], planned=[Cell(setting="guarded", family="a", seed=0)])
    monkeypatch.chdir(tmp_path)
    assert main(["report"]) == 0
    assert "No cell has a record yet" in capsys.readouterr().out
    assert (run / "comparison.csv").read_text() == "setting,backbone,gain_points,ci_low,ci_high,p_value\n"
    assert "guarded-a-seed00" in (run / "report.html").read_text("utf-8")


def test_a_new_report_removes_its_own_stale_tables_only(tmp_path):
    run = save(tmp_path, [], planned=[Cell(setting="guarded", family="a", seed=0)])
    main(["report", str(run)])
    (run / "tables/mine.csv").write_text("mine")
    assert (run / "tables/problems.csv").exists()
    main(["report", str(save(tmp_path, []))])
    assert [path.name for path in (run / "tables").iterdir()] == ["mine.csv"]


def test_bad_folders_are_refused_with_the_cause(tmp_path, monkeypatch, capsys):
    run, torn = save(tmp_path / "run", []), save(tmp_path / "torn", [])
    (torn / "run.json").write_text("{")
    monkeypatch.chdir(tmp_path)
    for words, cause in [
        ([], "no run under reports/"),
        (["absent"], "is not a folder"),
        (["."], "it has no run.json"),
        ([torn], "run.json is damaged"),
        ([run, "--out", run / "run.json"], "cannot write the report"),
    ]:
        assert main(["report", *map(str, words)]) == 2
        assert cause in capsys.readouterr().err
