import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedskill.protocol import skillfile
from fedskill.protocol.skills import Change, Library, Patch, safe_path

paths = st.lists(st.sampled_from(["a", "b", "SKILL.md", "é x"]), min_size=2, max_size=4).map("/".join)
changes = st.builds(
    Change, op=st.sampled_from(["ADD", "EDIT", "DELETE"]), path=paths, content=st.text(max_size=5)
)
patches = st.builds(Patch, changes=st.lists(changes, max_size=8).map(tuple))
libraries = patches.map(Library().apply)


@given(libraries, libraries)
def test_a_diff_turns_one_library_into_the_other(old, new):
    assert old.apply(old.diff(new)) == new
    assert bool(old.diff(new).changes) == (old != new)


@given(libraries)
def test_a_library_is_written_as_it_is(tmp_path_factory, library):
    folder = tmp_path_factory.mktemp("library")
    library.write(folder)
    found = {
        p.relative_to(folder).as_posix(): p.read_bytes().decode() for p in folder.rglob("*") if p.is_file()
    }
    assert found == library.files


@given(
    st.lists(st.sampled_from(["..", ".", "", "a", "~", "C:", "\\", " ", "\0", "\n"]), max_size=5).map(
        "/".join
    )
)
def test_an_accepted_path_stays_inside_a_skill(tmp_path_factory, path):
    root = tmp_path_factory.getbasetemp()
    try:
        safe_path(path)
    except ValueError:
        return
    assert (root / path).resolve().relative_to(root).as_posix() == path
    assert "/" in path


@pytest.mark.parametrize(
    "path", ["../x", "/etc/passwd", "a/../../x", "SKILL.md", "a\\..\\x/y", "a/" + "x" * 300]
)
def test_no_patch_can_name_a_path_outside(path):
    with pytest.raises(ValueError, match=r"path|folder"):
        Change(op="ADD", path=path)


GOOD = "---\nname: pay\ndescription: Pays.\n---\nDo it.\n"


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"pay/SKILL.md": "# Pay"}, "front matter"),
        ({"pay/SKILL.md": GOOD.replace("Pays.", "Use: now")}, "not valid YAML"),
        ({"pay/SKILL.md": GOOD.replace("name: pay", "name: other")}, "folder's name"),
        ({"pay/SKILL.md": GOOD.replace("description: Pays.\n", "")}, "description"),
        ({"pay/SKILL.md": GOOD.replace("Do it.", "")}, "no instructions"),
        ({"pay/notes.md": "x"}, "has no SKILL.md"),
        ({"pay/SKILL.md": GOOD, "pay/scripts/a.py": "def ("}, "does not parse"),
        ({"pay/SKILL.md": GOOD, "pay/scripts/a.py": "return 1"}, "does not parse"),
        ({"pay/SKILL.md": GOOD, "pay/.DS_Store": ""}, "stray"),
        ({"pay/SKILL.md": GOOD, "pay/more/SKILL.md": GOOD}, "nested"),
    ],
)
def test_validation_names_the_problem(files, problem):
    [found] = skillfile.problems(Library(files=files), "pay")
    assert problem in found


@pytest.mark.parametrize("text", [GOOD, GOOD.replace("\n", "\r\n")])
def test_a_valid_skill_is_listed(text):
    library = Library(files={"pay/SKILL.md": text, "broken/SKILL.md": "# No front matter"})
    assert skillfile.problems(library, "pay") == []
    assert skillfile.descriptions(library) == {"pay": "Pays."}
