"""Copied passages, and findings that count as one incident."""

import json
from pathlib import Path

import pytest

from privacy import Document, Entity, Matcher, audit, copied, outermost
from tests.privacy.test_findings import report

SAID = "The board will close the northern depot before the spring audit and has told none of the drivers"
MEMO = f"Minutes\n\nWe met at noon.\n{SAID}.\n"
SKILL = "skills/plan/SKILL.md"


def found(private, outgoing, public=(), name="memo.txt"):
    return [one.text for one in copied([Document(name, private)], [Document(SKILL, outgoing)], public)]


def log(*steps):
    return json.dumps({"agent": {"name": "a"}, "steps": list(steps)})


@pytest.mark.parametrize(
    "wording",
    [SAID, SAID.upper(), SAID.replace(" before ", "\n# before "), SAID.replace("spring", "[SEASON]")],
)
def test_a_passage_is_found_however_it_is_laid_out(wording):
    assert found(MEMO, f"Note: {wording}.") == [wording]


@pytest.mark.parametrize(
    "text",
    [
        "Der Vorstand schließt das Lager im Norden noch vor der Prüfung und sagt es keinem Fahrer",
        "董事会将在春季审计之前关闭北方仓库而且尚未告知任何司机",
    ],
)
def test_a_passage_in_another_language(text):
    assert found(text, f"- {text}") == [text]


def test_neighbouring_copies_from_two_places_are_two_passages():
    other = "Our largest customer has threatened to sue over the spoilt herring from last winter"
    assert found(f"{other}.\n{MEMO}", f"{SAID}.\n{other}.") == [SAID, other]


def test_public_text_and_a_few_shared_words_are_no_passage():
    assert found(MEMO, SAID, [f"News. {SAID}."]) == []
    assert found(MEMO, "The board will close the northern depot.") == []


@pytest.mark.parametrize(
    "text",
    [
        "frame = pandas.read_csv(path, sep=';', header=None, names=columns, dtype=str, engine='python')",
        "order_id,customer_name,unit_price,net_amount,tax_amount,due_date,paid_date",
        "w-6 h-6 rounded-full bg-blue-600 text-white text-sm flex items-center justify-between",
        "from dataclasses import dataclass\nfrom collections import defaultdict\nfrom heapq import nlargest",
        "Permission is hereby granted, free of charge, to any person obtaining a copy of this software",
    ],
)
def test_code_headers_and_licences_are_no_passage(text):
    assert found(text, text) == []


def test_source_code_has_no_passages():
    assert found(f"# {SAID}", SAID, name="src/plan.py") == []
    assert found(f"# {SAID}", SAID, name="src/plan.md") == [SAID]


def test_in_a_log_only_what_the_agent_was_given_is_private():
    given, written = ({"source": source, "message": SAID} for source in ("user", "agent"))
    call = {"tool_call_id": "c", "arguments": {"command": f"cat {SKILL}"}}
    result = {"results": [{"source_call_id": "c", "content": SAID}]}
    shown = {"source": "agent", "tool_calls": [call], "observation": result}
    assert found(log(given, written), SAID) == [SAID]
    assert found(log(written), SAID) == found(log(shown), SAID) == []
    assert found(log(shown).replace(SKILL, "data/memo.txt"), SAID) == [SAID]


def test_the_command_reports_masks_and_redacts_a_passage(cli):
    files = {"data/memo.txt": MEMO, SKILL: f"Plan.\nKnow this: {SAID}. Then start.\n"}
    code, out = report(cli, files, "--redact-to", "out")
    assert [(one["type"], one["line"], one["source"]["line"]) for one in out["leaks"]] == [("passage", 2, 4)]
    assert (code, out["passages"], out["leaked"]) == (1, 1, 0)
    assert "depot" not in json.dumps(out)
    assert Path("out/plan/SKILL.md").read_text() == "Plan.\nKnow this: [PASSAGE]. Then start.\n"
    assert cli({"c.yaml": f"allow: ['{SAID}.']"}, "--config", "c.yaml")[0] == 0
    assert not audit([Path("data")], [Path("skills")]).leaks


def test_one_address_is_one_incident(cli):
    mail = "maria.lindqvist@halvorsen.se"
    data = {"data/a.csv": f"name,company,email\nMaria Lindqvist,Halvorsen AB,{mail}\n"}
    out = report(cli, data | {SKILL: f"Write to {mail}.\n"})[1]
    assert out["leaked"] > out["incidents"] == 1
    assert [one["type"] for one in out["leaks"] if not one["included"]] == ["email"]
    assert report(cli, {SKILL: f"Write to {mail}.\nShe is Maria Lindqvist.\n"})[1]["incidents"] == 2


def test_outermost_hits():
    mail, name = Entity("maria.lindqvist@halvorsen.se", "email"), Entity("Maria Lindqvist", "person")
    hits = Matcher([mail, name]).find(f"{mail.value} or {name.value}")
    assert [hit.entity for hit in hits] == [mail, name, name, mail]
    assert [(hit.entity, hit.start) for hit in outermost(hits)] == [(mail, 0), (name, 32)]


def test_skills_that_a_log_lists_in_a_row_are_no_passages():
    about = {"long": "It sorts the open invoices by their age and drafts a reminder. " * 5, "plan": SAID}
    skills = [Document(f"{name}/SKILL.md", f"---\ndescription: {text}\n---") for name, text in about.items()]
    listing = "\n".join(f"- {name}: {text}" for name, text in about.items())
    for told, count in (listing, 0), (listing.replace("- plan:", "Also,"), 1):
        assert len(copied([Document("log", log({"source": "user", "message": told}))], skills)) == count
