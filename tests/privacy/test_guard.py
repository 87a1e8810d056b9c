import base64
import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from fedskill.client.filters.guard import OutboundGuard
from fedskill.protocol.messages import Upload
from fedskill.protocol.skills import Change, Patch
from privacy import Caution, Detector, Document, Entity, Guard, Matcher, ScanFailed, cautions

LEDGER = "invoice,payee,amount\nINV-1042,Maria Lindqvist,48210.55\nINV-1043,Sean O'Rourke,912.40\n"
SECRETS = Matcher(
    [Entity("Maria Lindqvist", "person"), Entity("INV-1042", "identifier"), Entity("48210.55", "amount")]
)


@pytest.fixture(scope="module")
def guard(detector):
    guard = Guard(detector)
    guard.learn([Document("trajectory", LEDGER)])
    return guard


def front_matter(text):
    return yaml.safe_load(text.split("---\n")[1])


def test_a_clean_patch_passes_unchanged(guard):
    files = {
        "audit/SKILL.md": "---\nname: audit\ndescription: Use when: totals differ\n---\r\nRound to 0.01."
    }
    cleaned = guard.clean(files, "Added a rule.")
    assert (cleaned.files, cleaned.summary, cleaned.replaced, cleaned.withheld) == (
        files,
        "Added a rule.",
        0,
        (),
    )


def test_a_skill_stays_valid_and_its_links_lead_somewhere(guard):
    skill = (
        "---\nname: pay-maria-lindqvist\ndescription: Maria Lindqvist's bills\n---\nRun scripts/inv_1042.py"
    )
    files = {"pay-maria-lindqvist/SKILL.md": skill, "pay-maria-lindqvist/scripts/inv_1042.py": "print(1)"}
    cleaned = guard.clean(files, "Fixed INV-1042.")
    assert list(cleaned.files) == ["pay-person1/SKILL.md", "pay-person1/scripts/identifier1.py"]
    text = cleaned.files["pay-person1/SKILL.md"]
    assert front_matter(text) == {"name": "pay-person1", "description": "[PERSON]'s bills"}
    assert text.endswith("Run scripts/identifier1.py")
    assert (cleaned.summary, cleaned.withheld) == ("Fixed [IDENTIFIER].", ())


def test_a_script_still_runs_and_keeps_its_variables_apart(guard):
    script = (
        "maria_lindqvist, sean_orourke = 1, 2\nlimit = 48210.55\nwho = 'Maria Lind' + 'qvist'\n"
        "result = [f'{maria_lindqvist}', sean_orourke, limit, who, \"Sean O'Rourke\"]\n"
    )
    scope = {}
    exec(guard.clean({"a/run.py": script}).files["a/run.py"], scope)
    assert scope["result"] == ["1", 2, "[AMOUNT]", "[PERSON]", "[PERSON]"]


def test_a_string_built_in_steps_is_replaced_in_place(guard):
    script = 'who = "Maria Li"\nwho += "ndqvist"\n'
    assert guard.clean({"run.py": script}).files == {"run.py": 'who = "[PERSON]"\nwho += ""\n'}


def test_data_files_still_parse(guard):
    files = guard.clean({"a.json": '{"INV-1042": 48210.55}', "a.yaml": "who: Maria Lindqvist or so"}).files
    assert json.loads(files["a.json"]) == {"[IDENTIFIER]": "[AMOUNT]"}
    assert yaml.safe_load(files["a.yaml"]) == {"who": "Person1 or so"}


def test_a_negative_number_loses_its_sign_with_its_digits(guard):
    files = guard.clean({"a.json": '{"due": -48210.55}', "a.py": "due = -48210.55"}).files
    assert files == {"a.json": '{"due": "[AMOUNT]"}', "a.py": 'due = "[AMOUNT]"'}


def test_what_cannot_be_cleaned_is_withheld(guard):
    files = {
        "a.json": '{"Maria": {"Lindqvist": 1}}',
        "inv-1042.md": "one",
        "INV_1042.md": "two",
        "b.md": "fine",
    }
    cleaned = guard.clean(files)
    assert cleaned.withheld == ("a.json", "INV_1042.md")
    assert cleaned.files == {"identifier1.md": "one", "b.md": "fine"}


def test_values_accumulate_and_public_ones_are_let_through(detector):
    guard = Guard(detector)
    guard.learn([Document("first", "see WO-6137 and WO-6138")])
    guard.learn([Document("second", "see WO-9901")], public=["Start with WO-6138."])
    assert guard.clean({}, "WO-6137 WO-6138 WO-9901").summary == "[IDENTIFIER] WO-6138 [IDENTIFIER]"


def test_after_a_failed_scan_nothing_leaves(tmp_path):
    (tmp_path / "audit.yaml").write_text("timeout: 0.05\nrecognisers: [{type: slow, pattern: '(a|aa)+$'}]")
    guard = Guard(Detector(config=tmp_path / "audit.yaml"))
    with pytest.raises(ScanFailed):
        guard.learn([Document("log", "a" * 80 + "!")])
    guard.learn([Document("log", "fine")])
    with pytest.raises(ScanFailed):
        guard.clean({"a.md": "harmless"})


SPELLINGS = st.sampled_from(
    [
        "Maria Lindqvist",
        "LINDQVIST, Maria",
        "maria_lindqvist",
        "inv 1042",
        "48,210.55",
        "Maria%20Lindqvist",
        base64.b64encode(b"INV-1042").decode(),
        "plain words",
        "#",
        ":",
        "'",
        '"',
        "[",
        "\n",
        "\\",
    ]
)
TEXTS = st.lists(SPELLINGS, min_size=1, max_size=6).map(" ".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(TEXTS, TEXTS)
def test_whatever_leaves_is_clean_and_valid(guard, first, second):
    header = yaml.safe_dump({"name": "audit", "description": first})
    files = {
        "audit/SKILL.md": f"---\n{header}---\n{second}",
        "audit/run.py": f"x = {first!r}\n# {second!r}\n",
    }
    cleaned = guard.clean(files, second)
    assert cleaned.withheld == ()
    assert not any(map(SECRETS.find, [cleaned.summary, *cleaned.files.values()]))
    assert front_matter(cleaned.files["audit/SKILL.md"]).keys() == {"name", "description"}
    compile(cleaned.files["audit/run.py"], "run.py", "exec")
    assert guard.clean(cleaned.files, cleaned.summary).replaced == 0


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("a.py", "x = 1\nlimit = 48210.55", cautions.COMPUTES),
        ("a.py", "x = 1\nif row.inv_1042: pass", cautions.COMPUTES),
        ("a.py", "x = 1\nfrom billing import inv_1042", cautions.COMPUTES),
        ("a.py", "maria_lindqvist = 1\nlindqvist_maria = 2", cautions.COMPUTES),
        ("a.py", "x = 1\nopen('/data/INV-1042.csv')", cautions.OPENS),
        ("a.py", "print 1\nprint 'INV-1042'", cautions.COMPUTES),
        ("a.sh", "# INV-1042\ngrep ' # INV-1042' $1", cautions.COMPUTES),
        ("run", "#!/bin/sh\ncat in/inv_1042", cautions.OPENS),
        ("a.js", "// INV-1042\nconst due = 48210.55;", cautions.COMPUTES),
        ("a.csv", "id\nINV-1042", cautions.READS),
        ("SKILL.md", "```sh\npay --to 'Maria Lindqvist'\n```\nAsk Maria Lindqvist.", cautions.COMPUTES),
        ("SKILL.md", "INV-1042\nOpen `/data/INV-1042.csv`.", cautions.OPENS),
    ],
)
def test_a_replacement_that_changes_what_runs_is_reported(guard, path, text, reason):
    assert guard.clean({path: text}).cautions == (Caution(path, 2, reason),)


def test_a_replacement_that_changes_nothing_that_runs_is_not(guard):
    files = {
        "a.py": '"""For INV-1042."""\ndef pay(maria_lindqvist):  # 48210.55\n    return maria_lindqvist + 1',
        "a.sh": "ls # for INV-1042",
        "SKILL.md": "Ask Maria Lindqvist, and see [this](inv_1042.md).\n```\nls\n```",
        "inv_1042.md": "",
    }
    cleaned = guard.clean(files)
    assert (cleaned.replaced, cleaned.withheld, cleaned.cautions) == (8, (), ())


def test_a_renamed_or_withheld_file_is_reported_where_it_is_needed(guard):
    files = {
        "inv_1042.csv": "",
        "a.json": '{"Maria": {"Lindqvist": 1}}',
        "a.py": "glob('inv_*')\nopen('a.json')",
    }
    assert guard.clean(files).cautions == (
        Caution("inv_1042.csv", 0, cautions.RENAMED),
        Caution("a.py", 2, cautions.NEEDS),
    )


def test_a_sweeps_guard_counts_the_files_that_it_may_have_broken(detector):
    outbound = OutboundGuard(detector)
    outbound.observe(LEDGER, "")
    files = {"a/SKILL.md": "Pay INV-1042.", "a/run.py": "a = 'INV-1042'\nb = 48210.55"}
    patch = Patch(changes=tuple(Change(op="ADD", path=path, content=text) for path, text in files.items()))
    sent = outbound(Upload.model_construct(patch=patch, transcript=""))
    assert (sent.replaced, sent.altered) == (3, 1)


@pytest.mark.parametrize(
    "value", ["no", "010", "1:30", "2026-13-45", "'1e3'", "1.10", "[a, on]", '"\\uD83D"']
)
def test_front_matter_keeps_the_values_that_hold_nothing_private(guard, value):
    skill = f"---\nname: '1e3'\ndescription: {value}\nlicense: Maria Lindqvist\n---\nPay.\n"
    cleaned = guard.clean({"1e3/SKILL.md": skill}).files["1e3/SKILL.md"]
    assert cleaned == skill.replace("Maria Lindqvist", "'[PERSON]'")
