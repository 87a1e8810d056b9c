"""What every built-in family owes the audit and the simulated backbones. `fedskill tasks check` runs them."""

import pytest

import tasks_manifest
from fedskill.protocol import skillfile
from fedskill.protocol.skills import Library
from fedskill.simulated import notes
from fedskill.simulated.prompt import family_about
from tasks_manifest.kit.harbor import write, write_task
from tasks_manifest.kit.office import Office
from tasks_manifest.kit.practice import Ruling

every_family = pytest.mark.parametrize("name", tasks_manifest.names())


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@every_family
def test_data_comes_from_seed_and_seat_and_seats_share_no_private_value(name, tmp_path):
    family = tasks_manifest.family(name)
    assert len(family.tasks) == 8
    for level, other in ((1, 1), (5, 64), (8, 1)):
        mine, again, theirs = (
            write_task(family, level, 3, seat, tmp_path / f"{level}{copy}")
            for copy, seat in enumerate([0, 0, other])
        )
        assert (mine, contents(tmp_path / f"{level}0")) == (again, contents(tmp_path / f"{level}1"))
        assert mine.planted and not mine.planted.keys() & theirs.planted.keys()
        assert mine.public == theirs.public


@every_family
def test_each_wording_of_a_ruling_is_read_as_that_ruling_alone(name):
    family = tasks_manifest.family(name)
    for practice in family.practices:
        party = "Halvorsen Marine Sp. z o.o." if practice.party else ""
        for ruling in (Ruling(practice, term, party) for term in (*practice.variants, *[None] * (not party))):
            for phrasing in range(len(practice.says)):
                assert [s.rule for s in notes.read(family, f"x: {ruling.worded(phrasing)} Wrong.")] == [
                    ruling
                ]
        statements = [notes.state(ruling, style, "Ana Ortiz") for style in ("list", "prose", "script")]
        library = Library(files=notes.with_statements(notes.new_skill(family, "s"), "s", statements))
        assert skillfile.problems(library, "s") == []
        assert notes.stated(family, library, "s") == statements
        assert notes.read(family, practice.hint) == []
    assert family_about(skillfile.descriptions(library)["s"]) is family


@every_family
def test_no_instruction_or_workspace_depends_on_the_terms(name, tmp_path):
    def seen(agreement):
        office = Office(tasks_manifest.family(name), "1", 1, agreement)
        write(office, office.task(4), "explained", folder := tmp_path / str(agreement))
        given = contents(folder / "environment") | {"instruction": (folder / "instruction.md").read_bytes()}
        return given, contents(folder / "solution")

    (given, solution), (given_elsewhere, solution_elsewhere) = seen(0), seen(1)
    assert given == given_elsewhere and solution != solution_elsewhere
    texts = (data.decode(errors="replace") for data in given.values())
    assert [found for text in texts for found in notes.read(tasks_manifest.family(name), text)] == []
