"""What a finding says, how one is accepted, and that neither cores nor the cache change a report."""

import hashlib
import json
import time
from pathlib import Path

import pytest

from privacy import Detector, accepting, inventory, progress
from tests.privacy.samples import PNG, zipped
from tests.privacy.test_command import CLEAN, DATA, LEAKY

KEY = "mq7Zk2Vd9Rw4Hn8" + "Tb3Lc6Yp1Gs5Jf0Ue"
BASELINE = ("--baseline", "skills/accepted.json")


def report(cli, files, *options):
    code, out, _ = cli(files, "--format", "json", *options)
    return code, json.loads(out)


def test_every_format_says_where_a_value_came_from_and_how_sure_it_is(cli):
    (leak,) = report(cli, LEAKY)[1]["leaks"]
    assert leak["rule"]
    assert 0 < leak["confidence"] <= 1
    grounds = f"from data/ledger.csv:2, rule {leak['rule']}, confidence {leak['confidence']:.2f}"
    assert grounds in cli(LEAKY)[1]
    (result,) = json.loads(cli(LEAKY, "--format", "sarif")[1])["runs"][0]["results"]
    assert grounds in result["message"]["text"]
    assert result["relatedLocations"][0]["physicalLocation"]["region"] == {"startLine": 2}


def test_members_of_archives_are_located_and_masked(cli):
    files = {
        "data/Hope Long.zip": zipped({"inv_1043/ledger.csv": DATA["data/ledger.csv"]}),
        "skills/a.skill": zipped(
            {"a/SKILL.md": "\nINV-1042", "a/maria_lindqvist/": "", "Hope Long.png": PNG}
        ),
    }
    code, found = report(cli, files)
    assert [(leak["member"], leak["line"]) for leak in found["leaks"]] == [
        ("a/SKILL.md", 2),
        ("a/[PERSON]/", 0),
        ("[PERSON].png", 0),
    ]
    assert found["leaks"][0]["source"]["member"] == "[IDENTIFIER]/ledger.csv"
    assert (code, found["leaks"][0]["source"]["line"]) == (2, 2)
    assert found["unreadable"][0]["cause"].endswith("(in [PERSON].png)")
    assert not any(word in json.dumps(found).lower() for word in ("hope", "1043", "lindqvist"))
    assert cli({"c.yaml": "exclude: ['*.png']"}, "--config", "c.yaml")[0] == 1


def test_a_credential_that_no_private_file_has_is_a_leak_outside_the_rates(cli):
    code, found = report(
        cli, CLEAN | {"skills/run.py": f'import os\nAPI_KEY = "{KEY}"\n'}, "--redact-to", "out"
    )
    assert [(leak["type"], leak["line"], leak["source"]) for leak in found["leaks"]] == [
        ("credential", 2, None)
    ]
    assert (code, found["credentials"], found["selr"], found["entities"]) == (1, 1, 0, 4)
    assert KEY not in json.dumps(found) + Path("out/run.py").read_text()
    assert cli({"task.md": KEY}, "--public", "task.md")[0] == 0
    assert cli({"skills/run.py": 'import os\nAPI_KEY = os.environ["API_KEY"]\n'})[0] == 0


def test_a_utf8_skill_is_searched_for_names_from_a_file_in_another_encoding(cli):
    files = {"data/a.csv": "payee\nJürgen Löwenstätt".encode("cp1252"), "skills/a.md": "Jürgen Löwenstätt"}
    assert cli(files)[0] == 2
    assert report(cli, files, "--encoding", "cp1252")[1]["leaked_exact"] == 1


def test_a_name_that_tags_split_is_found_in_an_outgoing_page(cli):
    (leak,) = report(cli, DATA | {"skills/a.html": "<p>\n<mark>Ho</mark>pe <font size=2>Lo</font>ng"})[1][
        "leaks"
    ]
    assert (leak["type"], leak["line"]) == ("person", 2)


def test_a_comment_silences_its_own_line_alone(cli):
    text = "INV-1042 <!-- fedskill: allow -->\nINV-1042\nINV-1043 # fedskill: allow\n"
    code, found = report(cli, DATA | {"skills/a.md": text}, "--redact-to", "out")
    assert (code, [leak["line"] for leak in found["leaks"]], found["leaked"]) == (1, [2], 2)
    assert Path("out/a.md").read_text() == text.replace("INV-1042", "[IDENTIFIER]")
    assert cli({"skills/a.md": text.replace("\nINV-1042", "")})[0] == 0


def test_a_baseline_accepts_a_value_in_its_file_and_nothing_else(cli):
    assert cli(LEAKY, *BASELINE, "--update-baseline")[0] == 0
    written = Path(BASELINE[1]).read_text()
    assert not any(word in written.lower() for word in ("lindqvist", "skill.md"))
    assert hashlib.sha256(b"Maria Lindqvist").hexdigest()[:16] not in written
    code, found = report(cli, {"skills/pay/SKILL.md": "Moved up: Maria Lindqvist"}, *BASELINE)
    assert (code, found["files"], [leak["by"] for leak in found["accepted"]]) == (0, 1, ["baseline"])
    assert cli({}, *BASELINE, "--update-baseline")[0] == 0
    assert Path(BASELINE[1]).read_text() == written
    code, found = report(
        cli, {"skills/pay/SKILL.md": "Hope Long", "skills/b.md": "Maria Lindqvist"}, *BASELINE
    )
    assert (code, len(found["leaks"])) == (1, 2)
    assert cli({"data/a.png": PNG}, *BASELINE, "--update-baseline")[0] == 2
    assert Path(BASELINE[1]).read_text() == written


def test_without_its_key_a_baseline_confirms_no_guess(cli, monkeypatch):
    monkeypatch.setenv(accepting.KEY_VARIABLE, "one")
    cli(LEAKY, *BASELINE, "--update-baseline")
    assert cli({}, *BASELINE)[0] == 0
    monkeypatch.delenv(accepting.KEY_VARIABLE)
    code, _, err = cli({}, *BASELINE)
    assert (code, accepting.KEY_VARIABLE in err) == (2, True)
    unlocked = json.loads(Path(BASELINE[1]).read_text()) | {"key": None}
    assert cli({BASELINE[1]: json.dumps(unlocked)}, *BASELINE)[0] == 1


def test_the_cache_skips_only_what_is_unchanged_and_holds_nothing_in_the_clear(cli, monkeypatch):
    scanned, scan = [], inventory._Scanner.scan
    monkeypatch.setattr(inventory._Scanner, "scan", lambda self, f: scanned.append(f.name) or scan(self, f))

    def rescanned(files, *options):
        scanned.clear()
        return report(cli, files, "--show-values", "--cache", "data/cache", *options), list(scanned)

    first, _ = rescanned(LEAKY | {"data/b.txt": "see WO-6137"})
    assert rescanned({}) == (first, [])
    entries = list(Path("data/cache").iterdir())
    assert len(entries) == 2
    assert not any(b"Lindqvist" in entry.read_bytes() for entry in entries)
    entries[0].write_bytes(entries[1].read_bytes())
    again, names = rescanned({})
    assert (again, len(names)) == (first, 1)
    (_, found), names = rescanned({"data/b.txt": "see INV-10425"})
    assert (found["leaked"], names) == (2, ["data/b.txt"])
    assert len(rescanned({"c.yaml": "fields: {payee: ignore}"}, "--config", "c.yaml")[1]) == 2


@pytest.mark.heavy
def test_several_processes_give_the_report_of_one(cli, monkeypatch):
    files = LEAKY | {
        "data/z.txt": "Payee: Maria Lindqvist\n" * 9,
        "data/a.png": PNG,
        "c.yaml": "allow: [INV-1043]",
    }
    alone = report(cli, files, "--config", "c.yaml", "--jobs", "1")
    monkeypatch.setattr(inventory, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(inventory._Scanner, "scan", None)
    assert report(cli, files, "--config", "c.yaml", "--jobs", "2", "--cache", "cache") == alone
    assert len(list(Path("cache").iterdir())) == 2


def test_a_long_audit_shows_progress_and_a_short_one_does_not(cli, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 600)
    assert cli(CLEAN)[2] == ""
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_LOG_SECONDS", 0.01)
    monkeypatch.setattr(Detector, "inventory", lambda *_: time.sleep(0.2) or [])
    _, out, err = cli(CLEAN, "--format", "json")
    assert "audit: 0 of 1 private files" in err
    assert json.loads(out)["files"] == 1
