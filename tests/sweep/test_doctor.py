import pytest

from fedskill.cli import main


def test_the_default_run_needs_nothing_mended(capsys):
    assert main(["doctor"]) == 0
    assert "ok    tasks: 20 families, 160 tasks" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("option", "told"),
    [
        ("--models=paper", "MEND  keys and prices: paper: models.qwen3.6-plus.api_key_env: DASHSCOPE_KEY"),
        ("--models=absent.yaml", "MEND  roster"),
        ("--evolver=nope", "MEND  evolvers"),
        ("--skills=absent", "MEND  settings"),
        ("--family=nope", "MEND  tasks"),
        ("--ner=absent", "MEND  detector"),
        ("--sandbox=nope", "MEND  sandbox"),
    ],
)
def test_what_would_stop_a_run_is_named(option, told, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DASHSCOPE_KEY", raising=False)
    assert main(["doctor", option]) == 1
    assert told in capsys.readouterr().out
