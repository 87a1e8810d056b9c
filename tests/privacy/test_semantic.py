"""What is done with the two models' verdicts. The benchmark's part `reworded` measures the real ones."""

import json
import sys
from pathlib import Path
from zlib import crc32

import numpy as np
import pytest

from privacy.passages import semantic
from tests.privacy.test_findings import report

FACT = "Our largest customer has threatened to sue us over the spoilt herring"
REWORDED = "A major customer may sue over spoilt herring"
DENIED = "No customer would sue over spoilt herring"
NAMED = "Plan the visits around her chronic kidney trouble"
FILES = {
    "data/memo.txt": f"Minutes\n\n{FACT}.\n",
    "data/ward.csv": "patient,diagnosis\nMaria Lindqvist,Chronic Kidney Disease\n",
    "skills/a.md": f"# Notes\n{REWORDED}. Sort the rows by their date.\n{DENIED}.\n{NAMED}.\n",
}


def found(cli, files, *options):
    leaks = report(cli, files, "--semantic", "--show-values", *options)[1]["leaks"]
    return [(one["value"], one["match"], one["line"], one["source"]["line"]) for one in leaks]


EXPECTED = [(FACT, "reworded", 2, 3), ("Chronic Kidney Disease", "reworded", 4, 2)]


@pytest.fixture
def stand_ins(monkeypatch):
    def embed(texts):
        vectors = np.zeros((len(texts), 997))
        for vector, text in zip(vectors, texts, strict=True):
            vector[[crc32(word.encode()) % 997 for word in text.lower().split() if len(word) > 2]] = 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def judge(pairs):
        return np.array([float(claim.startswith(REWORDED) or given == NAMED) for given, claim in pairs])

    monkeypatch.setattr(semantic, "Embedder", lambda name: embed)
    monkeypatch.setattr(semantic, "Judge", lambda name: judge)


def test_reworded_statements_are_placed_masked_and_redacted(cli, stand_ins):
    assert found(cli, FILES) == EXPECTED
    code, out = report(cli, {}, "--semantic", "--redact-to", "out")
    assert (code, out["statements"], out["leaked"]) == (1, 2, 0)
    assert "herring" not in json.dumps(out)
    cleaned = FILES["skills/a.md"].replace(REWORDED, "[STATEMENT]").replace(NAMED, "[STATEMENT]")
    assert Path("out/a.md").read_text() == cleaned
    assert cli({})[0] == 0


def test_what_public_text_says_is_no_leak(cli, stand_ins):
    public = {"news.txt": f"{FACT}. We treat Chronic Kidney Disease."}
    assert found(cli, FILES | public, "--public", "news.txt") == []


def test_a_copy_is_not_reported_again(cli, stand_ins):
    files = FILES | {"skills/a.md": f"{FACT}.\nShe has Chronic Kidney Disease."}
    assert [match for _, match, _, _ in found(cli, files)] == ["exact", "exact"]


def test_another_script_is_not_judged(cli, stand_ins, monkeypatch):
    monkeypatch.setattr(semantic, "Judge", lambda name: lambda pairs: np.ones(len(pairs)))
    for said, count in ("склад закроют после проверки", 0), ("they close the depot after audits", 1):
        assert len(found(cli, {"data/a.txt": said, "skills/a.md": said})) == count


def test_without_the_extra_the_option_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    code, _, err = cli(FILES, "--semantic")
    assert code == 2
    assert "pip install '.[semantic]'" in err


@pytest.mark.heavy
def test_the_published_models(cli):
    pytest.importorskip("transformers", reason="needs the extra `semantic`")
    from huggingface_hub import try_to_load_from_cache

    if not try_to_load_from_cache(semantic.JUDGE, "model.safetensors"):
        pytest.skip("run `fedskill audit --semantic` once, to download its models")
    assert found(cli, FILES) == EXPECTED
