import json
import shlex
import subprocess
import sys
from email.message import EmailMessage
from pathlib import Path

import pytest
import yaml

from privacy import cautions
from tests.privacy.samples import zipped
from tests.privacy.test_readers import docx
from tests.support import ROOT, shared

DATA = {"data/ledger.csv": "invoice,payee\nINV-1042,Maria Lindqvist\nINV-1043,Hope Long\n"}
LEAKY = DATA | {"skills/pay/SKILL.md": "# Pay\r\n\r\nAsk M. Lindqvist about INV-10425.\r\n"}
CLEAN = DATA | {"skills/pay/SKILL.md": "Sum the column."}


def test_a_leak_has_its_file_line_and_both_rates(cli):
    code, out, _ = cli(LEAKY, "--format", "json", "--show-values")
    report = json.loads(out)
    assert code == 1
    assert report["leaks"] == [
        {
            "value": "Maria Lindqvist",
            "type": "person",
            "match": "partial",
            "file": "skills/pay/SKILL.md",
            "line": 3,
            "confidence": report["leaks"][0]["confidence"],
            "rule": report["leaks"][0]["rule"],
            "source": {"file": "data/ledger.csv", "line": 2},
            "incident": 1,
            "included": False,
        }
    ]
    assert (report["entities"], report["selr"], report["selr_exact"]) == (4, 0.25, 0.25)
    assert report["detector"] == "presidio+rules"


def test_clean_files_and_public_values_pass(cli):
    assert cli(CLEAN)[0] == 0
    code, out, _ = cli(
        LEAKY | {"task.md": "Maria Lindqvist asks."}, "--public", "task.md", "--format", "json"
    )
    assert (code, json.loads(out)["entities"]) == (0, 3)


@pytest.mark.parametrize("style", ["text", "json", "sarif"])
def test_no_output_shows_a_value_even_in_a_path(cli, style):
    files = LEAKY | {"skills/maria_lindqvist.md": "INV-1042", "skills/Hope Long.png": b"\xff"}
    code, out, err = cli(files, "--format", style)
    assert code == 2
    assert not any(word in (out + err).lower() for word in ("lindqvist", "1042", "hope"))


def test_sarif_locates_leaks_and_owns_up_to_unread_files(cli):
    run = json.loads(cli(LEAKY | {"data/old.xls": b"\xd0\xcf"}, "--format", "sarif")[1])["runs"][0]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "skills/pay/SKILL.md"},
        "region": {"startLine": 3},
    }
    assert run["invocations"][0]["executionSuccessful"] is False


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (CLEAN | {"data/bad.pdf": "{"}, [], "data/bad.pdf: NOT AUDITED: damaged, or not a PDF"),
        (CLEAN, ["--encoding", "rot13"], "no such text encoding"),
        (CLEAN, ["--update-baseline"], "needs --baseline"),
        (CLEAN, ["--baseline", "none.json"], "write it with --update-baseline"),
        (CLEAN | {"b.json": "<<<<<<<"}, ["--baseline", "b.json", "--update-baseline"], "not a baseline"),
        (CLEAN, ["--cache", "data/ledger.csv"], "--cache data/ledger.csv"),
        (DATA, [], "skills: NOT AUDITED: No such file"),
        (CLEAN, ["--config", "none.yaml"], "none.yaml"),
        (CLEAN, ["--redact-to", "data"], "not an empty folder"),
        (CLEAN, ["--redact-to", "skills/clean"], "inside a folder"),
    ],
)
def test_an_incomplete_audit_is_never_clean(cli, files, options, message):
    code, out, err = cli(files, *options)
    assert code == 2
    assert message in out + err


def test_excluded_files_are_not_read(cli):
    assert (
        cli(CLEAN | {"skills/logo.png": b"\xff", "c.yaml": "exclude: ['*.png']"}, "--config", "c.yaml")[0]
        == 0
    )


def test_redaction_writes_clean_copies_and_withholds_the_rest(cli):
    code, _, err = cli(LEAKY | {"skills/list.docx": docx(), "skills/logo.png": b"\xff"}, "--redact-to", "out")
    assert code == 2
    assert [path.as_posix() for path in Path("out").rglob("*.*")] == ["out/pay/SKILL.md"]
    assert Path("out/pay/SKILL.md").read_bytes() == b"# Pay\r\n\r\nAsk [PERSON] about INV-10425.\r\n"
    assert "withheld" in err
    assert "Lindqvist" in Path("skills/pay/SKILL.md").read_text()


def test_a_mail_with_a_picture_is_searched_but_neither_clean_nor_copied(cli):
    message = EmailMessage()
    message.set_content("About INV-1043.")
    message.add_attachment(b"\xff", maintype="image", subtype="png", filename="logo.png")
    code, out, _ = cli(CLEAN | {"skills/a.eml": bytes(message)}, "--show-values", "--redact-to", "out")
    assert code == 2
    assert "identifier INV-1043 (exact)" in out
    assert "a.eml: NOT AUDITED: a part of type image/png" in out
    assert not Path("out/a.eml").exists()


def test_nothing_is_redacted_against_half_an_inventory(cli):
    assert cli(LEAKY | {"data/bad.pdf": "{"}, "--redact-to", "out")[0] == 2
    assert not Path("out").exists()


@pytest.mark.heavy
def test_the_hook_runs_as_pre_commit_calls_it_and_opens_no_socket(cli):
    cli(LEAKY | {"data/mail.txt": "ana@example.co.uk"})
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    script, *command = shlex.split(hook["entry"])
    program = (
        "import importlib.metadata, os, sys\n"
        "network = ('socket.connect', 'socket.getaddrinfo')\n"
        "sys.addaudithook(lambda event, _: event in network and os._exit(9))\n"
        f"sys.exit(importlib.metadata.entry_points(group='console_scripts')[{script!r}].load()())"
    )
    arguments = [*command, "--private", "data", "--outgoing", "skills/pay/SKILL.md"]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stdout.startswith("skills/pay/SKILL.md:3: person [PERSON 1] (partial)")


@pytest.mark.heavy
def test_the_known_leaks_of_real_skills_are_found():
    from benchmarks.audit import real, systems

    (row,) = real.measure(shared("data/real_cases.tar.xz").parent, [systems.ours()], "held-out")
    assert row["known leaks found (all families)"] == "15/15 = 100.00%"


def test_redaction_says_what_it_may_have_broken_and_keeps_each_encoding(cli):
    files = {
        "skills/a.py": "open('logo.png')\nwho = 'Hope Long'",
        "skills/logo.png": b"\xff\0",
        "skills/a.tsv": "für\tINV-1042".encode("utf-16"),
        "skills/b.md": "für INV-1042".encode("cp1252"),
        "skills/a.skill": zipped({"SKILL.md": "INV-1042"}),
        "skills/b.skill": (packed := zipped({"SKILL.md": "Sum the column."})),
    }
    _, _, err = cli(DATA | files, "--redact-to", "out", "--encoding", "cp1252")
    assert f"warning: skills/a.py:2: {cautions.COMPUTES}" in err
    assert f"warning: skills/a.py:1: {cautions.NEEDS}" in err
    assert "not read in full: skills/logo.png" in err
    assert "could not be cleaned: skills/a.skill" in err
    assert Path("out/a.tsv").read_bytes() == "für\t[IDENTIFIER]".encode("utf-16")
    assert Path("out/b.md").read_bytes() == "für [IDENTIFIER]".encode("cp1252")
    assert (Path("out/b.skill").read_bytes(), Path("out/a.skill").exists()) == (packed, False)


def test_an_excluded_file_is_not_left_out_of_the_copies_silently(cli):
    files = CLEAN | {"skills/a.py": "open('logo.png')", "skills/logo.png": "", "c.yaml": "exclude: ['*.png']"}
    code, _, err = cli(files, "--config", "c.yaml", "--redact-to", "out")
    assert (code, Path("out/logo.png").exists()) == (0, False)
    assert "withheld, as it is excluded: skills/logo.png" in err
    assert f"skills/a.py:1: {cautions.NEEDS}" in err


def test_the_users_own_rule_types_a_value_whichever_file_holds_it_first(cli):
    rule = "recognisers: [{type: badge, pattern: 'badge (?P<value>\\S+)'}]"
    files = DATA | {"data/z.txt": "badge INV-1042", "skills/a.md": "INV-1042", "c.yaml": rule}
    assert "badge [BADGE 1] (exact) from data/z.txt:1, rule config" in cli(files, "--config", "c.yaml")[1]
