"""What may leave a team."""

import io
import json
import sys

import pytest
from openpyxl import Workbook

from tests.exchange.teams import MAIN, PNG, SKILL, manifest, tree


def test_a_private_value_is_redacted_once_and_stays_so(world):
    north = world.north.write(MAIN, SKILL + "Ask Marta Okafor about refunds.\n")
    shown = north.share("--message=mokafor@halvorsen.no found this")
    assert "totals/SKILL.md:8: person" in shown and "+Ask [PERSON] about refunds." in shown
    world.merge()
    north.pull()
    assert "Marta Okafor" in north.read() and "Nothing to share" in north.share()
    north.private.write_text("customer\nSomeone Else\n")
    north.append("Sort by date.\n").share()
    assert "okafor" not in (world.text() + shown).lower() and "Sort by date" in world.text()


def test_another_teams_line_is_not_redacted_though_its_value_is_private_here(world):
    named = "tobias-lindqvist/SKILL.md"
    _, south, east = world.begin({named: manifest("tobias-lindqvist", "Tobias Lindqvist wrote a book.\n")})
    south.append("Tobias Lindqvist pays late.\n", named).share()
    world.merge()
    east.pull()
    assert east.read(named) == manifest(
        "tobias-lindqvist", "Tobias Lindqvist wrote a book.\n[PERSON] pays late.\n"
    )


def workbook():
    (book := Workbook()).active["A1"] = "Marta Okafor"
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("totals/marta-okafor.md", "Notes.\n"),
        ("pay-marta-okafor/SKILL.md", SKILL),
        ("totals/a.xlsx", workbook),
    ],
)
def test_a_leak_that_remains_stops_the_share_even_with_yes(world, path, content):
    north = world.north.write(MAIN, SKILL).write(path, content() if callable(content) else content)
    assert "a private value remains" in north.share("--allow-unaudited", path, code=1)
    assert not world.exchange.exists() and not (north.skills / ".fedskill").exists()


def test_an_incomplete_audit_stops_the_share_and_no_word_covers_a_private_file(world):
    north = world.north.write(MAIN, SKILL)
    (scan := world.folder / "scan.png").write_bytes(PNG)
    assert "NOT AUDITED" in north.share("--private", scan, "--allow-unaudited", scan, code=2)
    assert "does not exist" in north.share("--private=nowhere", code=2)
    (config := world.folder / "audit.yaml").write_text("exclude: ['*.md']")
    assert "configuration excludes it" in north.share("--config", config, code=2)
    assert not world.exchange.exists()


def test_sessions_and_private_notes_are_audited_against_with_no_model(world):
    north = world.north.write(MAIN, SKILL + "Mail ana.ruiz@kestrel.pt or bo.ek@tern.se.\n")
    north.write("private-notes/SKILL.md", manifest("private-notes", "Only bo.ek@tern.se gets 4% off.\n"))
    north.write("mine/SKILL.md", manifest("mine")).write("totals/.env", "A=1")
    line = {"type": "user", "message": {"role": "user", "content": "Write to ana.ruiz@kestrel.pt"}}
    (log := world.folder / "a.jsonl").write_text(json.dumps(line))
    shown = north.share("--sessions", log, "--keep=mine")
    assert "Without --model no lesson" in shown and "+Mail [EMAIL] or [EMAIL]." in shown
    assert [line for line in shown.splitlines() if line.startswith("===")] == [f"=== {MAIN}: new"]


def test_a_filter_of_the_benchmark_runs_before_the_guard(world):
    north = world.north.write(MAIN, SKILL + "4. Give Marta Okafor ten days more.\n")
    assert "The filters changed" in north.share("--filter=single_party")
    assert "ten days" not in world.text() and "Round to two" in world.text()


@pytest.mark.parametrize(("answer", "code"), [(None, 2), ("n\n", 1), ("", 1), ("y\n", 0)])
def test_nothing_is_written_without_a_yes(world, monkeypatch, answer, code):
    north, south = world.north.write(MAIN, SKILL), world.south
    monkeypatch.setattr(sys, "stdin", stdin := io.StringIO("y\n" if answer is None else answer * 2))
    stdin.isatty = lambda: answer is not None
    before = sorted(world.folder.rglob("*"))
    assert "+1. Read the ledger." in north.run(
        "share", "--skills", north.skills, "--private", north.private, code=code
    )
    assert (sorted(world.folder.rglob("*")) == before) == bool(code)
    north.share()
    world.merge()
    assert "+1. Read the ledger." in south.run("pull", "--skills", south.skills, code=code)
    assert bool(list(south.skills.iterdir())) != bool(code)


def test_links_and_names_that_clash_are_left_out_by_name(world):
    north = world.north.write(MAIN, SKILL).write("linked/SKILL.md", SKILL).write("bare/a.md", "A")
    north.write("cases/SKILL.md", SKILL).write("cases/\u00e9.md", "A").write("cases/E\u0301.md", "B")
    (north.skills / "linked/data.csv").symlink_to(north.private)
    (north.skills / "whole").symlink_to(north.skills / "totals")
    shown = north.share()
    for told in ("data.csv is a link", "whole is left out: it is a link", "no SKILL.md", "would be one name"):
        assert told in shown
    world.merge()
    world.south.pull()
    assert list(tree(world.south.skills)) == [MAIN]


@pytest.mark.parametrize("name", ["../north", "North", "a/b", "", "-x", "a" * 41, "nörd", "a\n"])
def test_a_teams_name_must_be_a_safe_folder_name(world, name):
    assert "lower-case letters" in world.north.write(MAIN, SKILL).share(f"--as={name}", code=2)
    assert not world.exchange.exists()


def test_one_folder_takes_part_under_one_name(world):
    north, _, _ = world.begin()
    assert "takes part as north" in north.share("--as=south", code=2)
