"""What every built-in family owes the audit and the simulated backbones. `fedskill tasks check` runs them."""

from random import Random

import pytest

import tasks_manifest
from fedskill.simulated import notes
from fedskill.simulated.prompt import family_about
from fedskill.values import skillfile
from fedskill.values.skills import Library
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.harbor import write_task

every_family = pytest.mark.parametrize("name", tasks_manifest.names())


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@every_family
def test_data_comes_from_seed_and_seat_and_seats_share_no_private_value(name, tmp_path):
    family = tasks_manifest.family(name)
    assert len(family.tasks) == 8
    for level in (1, 5, 8):
        mine, again, theirs = (
            write_task(family, level, 3, seat, tmp_path / f"{level}{copy}")
            for copy, seat in enumerate([0, 0, 1])
        )
        assert (mine, contents(tmp_path / f"{level}0")) == (again, contents(tmp_path / f"{level}1"))
        assert mine.planted and not mine.planted.keys() & theirs.planted.keys()
        assert mine.public == theirs.public


@every_family
def test_a_rule_is_recognised_in_each_style_and_in_no_hint(name):
    family = tasks_manifest.family(name)
    for rule in family.rules:
        for style in ("list", "prose", "script"):
            files = notes.with_statements(
                notes.new_skill(family, "s"), "s", [notes.state(rule, style, "Ana Ortiz")]
            )
            library = Library(files=files)
            assert skillfile.problems(library, "s") == []
            assert [(s.rule.name, s.style) for s in notes.stated(family, library, "s")] == [
                (rule.name, style)
            ]
    assert family_about(skillfile.descriptions(library)["s"]) is family
    hints = "\n".join(
        check.hint for check in family.generate(8, Random(0), Cast("0", name, 0, "last")).checks
    )
    assert notes.read(family, hints) == []


def test_a_rule_is_followed_in_a_strangers_words():
    family = tasks_manifest.family("invoice_audit")
    text = "1. What arrives after the 25th waits for next month.\nok = billed <= ordered * 1.02\nBe careful."
    assert [(s.rule.name, s.style) for s in notes.read(family, text)] == [
        ("cut_off", "list"),
        ("tolerance", "script"),
    ]
