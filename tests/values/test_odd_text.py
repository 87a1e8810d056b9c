"""Whatever a skill, a tool or a verifier holds, it is refused in words or can be stored."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fedskill.client.folders import read_library
from fedskill.errors import BadInput
from fedskill.protocol import skillfile
from fedskill.protocol.skills import Change, Library, Patch
from fedskill.protocol.tasks import Environment, Task
from fedskill.protocol.trajectory import Observation, Result, Step, ToolCall
from fedskill.trial.sandboxes.base import Output
from fedskill.trial.verifier import verify
from privacy import Detector, Entity, Guard
from tests.sandboxes.machines import write

ODD = st.text(st.sampled_from("a é\ud83d\udcca\udce9\0\x1b\x85\u2028\ufeff\uffff\n\"\\:#'"), max_size=8)
TAGS = [
    "",
    "",
    "!x",
    "&a",
    "&a [*a]",
    *(f"!!{tag}" for tag in ["bool", "int", "float", "timestamp", "binary", "set", "map"]),
]
ESCAPES = [r"\ud83d", r"\udcca", r"\0", r"\UFFFFFFFF", r"\U00110000", r"\x"]
WORDS = ["maybe", "", "2026-13-45", "0x_", "1e3", "1:30", "=", "<<", "[", "{[a]: b}", "9" * 5000]
VALUES = st.tuples(
    st.sampled_from(TAGS),
    st.sampled_from(WORDS)
    | ODD
    | st.lists(st.sampled_from(ESCAPES), max_size=3).map("".join).map('"{}"'.format),
).map(" ".join)


def skill(description, more=""):
    return f"---\nname: pay\ndescription: {description}\n{more}---\nDo it.\n"


def judged(text):
    library = Library().apply(Patch(changes=(Change(op="ADD", path="pay/SKILL.md", content=text),)))
    return skillfile.problems(library, "pay"), skillfile.descriptions(library).get("pay")


@settings(max_examples=150)
@given(VALUES, st.sampled_from(["", "license", "metadata", "<<"]), VALUES)
@example("!!bool maybe", "", "")
@example(r'"Check totals \ud83d"', "", "")
def test_any_front_matter_is_refused_or_can_be_listed(description, key, value):
    text = skill(description, key and f"{key}: {value}\n")
    problems, listed = judged(text)
    assert problems or listed
    json.dumps([problems, listed], ensure_ascii=False).encode()
    if not problems:
        fields, body = skillfile.split(Change(op="ADD", path="a/b", content=text).content)
        assert skillfile.split(skillfile.join(fields, body))[0]["description"] == fields["description"]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (r'"Check totals \ud83d\udcca"', "Check totals 📊"),
        (r'"caf\udce9"', "caf\ufffd"),
        ("2026-13-45", "2026-13-45"),
        ("no", "no"),
    ],
)
def test_a_description_means_what_an_agent_cli_reads(written, read):
    assert judged(skill(written)) == ([], read)


@pytest.mark.parametrize("value", ["!!bool maybe", "!!timestamp x", "!!int ''", r'"\UFFFFFFFF"'])
def test_yaml_that_cannot_be_built_does_not_stop_the_guard(value):
    guard, text = Guard(Detector()), skill(value, "license: Maria Lindqvist\n")
    guard.protect([Entity("Maria Lindqvist", "person")])
    cleaned = guard.clean({"pay/SKILL.md": text, "pay/a.yaml": text})
    assert len(cleaned.files) == 2 and "Lindqvist" not in str(cleaned.files)


@pytest.mark.parametrize(("length", "is_valid"), [(0, False), (1, True), (500, True), (501, False)])
def test_compatibility_holds_up_to_500_characters(length, is_valid):
    problems = judged(skill("Pays.", f"compatibility: '{'x' * length}'\n"))[0]
    assert ["compatibility" in problem for problem in problems] == [True] * (not is_valid)


def test_aliases_that_multiply_and_a_bad_tag_in_a_users_folder_are_refused(tmp_path):
    levels = "".join(f"  k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 10)}]\n" for n in range(1, 12))
    assert "not valid YAML" in judged(skill("Pays.", f"metadata:\n  k0: &k0 a\n{levels}"))[0][0]
    with pytest.raises(BadInput, match="not valid YAML"):
        read_library(write(tmp_path, {"pay/SKILL.md": skill("!!bool maybe")}))


@given(ODD)
def test_any_text_of_a_step_or_a_patch_is_stored_and_read_back(text):
    call = ToolCall(tool_call_id=text, function_name=text, arguments={text: [{text: text}]})
    seen = Observation(results=(Result(source_call_id=text, content=text),))
    for record in (
        Step(source="agent", message=text, reasoning_content=text, tool_calls=(call,), observation=seen),
        Patch(changes=(Change(op="ADD", path="a/b", content=text),), summary=text),
        Library(files={"a/b": text}),
    ):
        assert type(record).model_validate_json(record.model_dump_json()) == record


def verdict(folder, files, printed=""):
    box = SimpleNamespace(
        put=lambda *_: None,
        path=str,
        run=lambda *_, **__: Output(printed, 0),
        get=lambda path: files.get(path.rpartition("/")[2]),
    )
    return verify(box, Task(family="f", name="t", folder=folder, instruction="i", environment=Environment()))


@given(ODD, st.booleans(), st.sampled_from(["name", "message", "trace"]))
@example("caf\udce9.csv", True, "message")
def test_any_text_in_a_ctrf_report_keeps_its_checks_and_can_be_stored(tmp_path_factory, text, escaped, field):
    report = {"results": {"tests": [{"name": "n", "status": "failed", field: f"E {text}"}]}}
    ctrf = json.dumps(report, ensure_ascii=escaped).encode(errors="surrogatepass")
    found = verdict(tmp_path_factory.getbasetemp(), {"reward.txt": b"0", "ctrf.json": ctrf}, text)
    assert (found.reward, len(found.checks)) == (0, 1)
    assert type(found).model_validate_json(found.model_dump_json()) == found


def test_a_verifiers_bottomless_json_is_malformed(tmp_path):
    assert verdict(tmp_path, {"reward.txt": b"1", "ctrf.json": b"[" * 10**5}).reward == 1
    assert "malformed" in verdict(tmp_path, {"reward.json": b"[" * 10**5}).feedback
