from datetime import date

import pytest

from fedskill import config
from fedskill.cli import main
from fedskill.llm import access
from fedskill.trial import agents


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


def test_a_retired_model_is_warned_of_with_or_without_keys(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    main(["doctor", "--models=paper"])
    assert "WARN  kimi-k2.5: openai/kimi-k2.5 was retired on 2026-08-31" in capsys.readouterr().out


def test_retirement_is_announced_and_concerns_only_the_provider_that_lists_it():
    assert access.retirements(config.roster("paper"), date(2026, 1, 1)) == []
    assert "will be retired" in access.retirements(config.roster("paper"), date(2026, 8, 1))[0]
    assert access.retirements(config.roster("successors"), date(2026, 12, 1)) == []
    for base, warnings in ((None, 1), ("https://models.example.org/v1", 0)):
        roster = config.single_model("anthropic/claude-sonnet-4-5", base, None, None)
        assert len(access.retirements(roster, date(2026, 12, 1))) == warnings


@pytest.mark.parametrize(
    ("harness", "context"),
    [
        ("builtin", 2048),
        ("claude-code", 27_000),
        ("qwen-code", 43_000),
        ("kimi-code", 8000),
        ("codex", 16_000),
    ],
)
def test_a_context_too_small_for_the_agent_is_refused(harness, context, tmp_path):
    for tokens in (context, 65_536):
        (tmp_path / "small.yaml").write_text(
            f"models: {{m: {{model: openai/m, context_tokens: {tokens}, api_base: 'http://127.0.0.1:1/v1', "
            f"anthropic_base: 'http://127.0.0.1:1'}}}}\nseats: [{{model: m}}]\nserver: m\nharness: {harness}"
        )
        roster = config.roster(str(tmp_path / "small.yaml"))
        problem = agents.agent(harness).model_problem(roster.models["m"])
        assert ("`context_tokens`" in (problem or "")) == (tokens == context)


def test_no_backbone_takes_the_pooled_rows_name(capsys, tmp_path):
    (tmp_path / "all.yaml").write_text(
        "models: {all: {model: simulated/lister}}\nseats: [{model: all}]\nserver: all"
    )
    assert main(["doctor", f"--models={tmp_path}/all.yaml"]) == 1
    assert "models.all: the tables use this name" in capsys.readouterr().out
    assert list(config.single_model("openai/all", None, None, None).models) == ["openai_all"]
