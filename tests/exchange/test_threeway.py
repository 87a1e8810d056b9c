import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedskill.exchange.files import File, bare, lines_of
from fedskill.exchange.threeway import cautious, merge


def file(text):
    return None if text is None else File(text.encode())


@pytest.mark.parametrize(
    ("name", "base", "ours", "theirs", "merged"),
    [
        ("a.md", "a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"),
        ("a.md", "a", "a\nb", "a\nc", "a\nb\nc"),
        ("a.md", "a\nb\n", "a\r\nb\r\n", "a\nB\n", "a\r\nB\r\n"),
        ("a.md", "a\n", "a\n\n# X\n\nx\n", "a\n\n# Y\n\ny\n", "a\n\n# X\n\nx\n\n# Y\n\ny\n"),
        ("a.md", "a\n", "a\nb\nc\n", "a\nc\n", "a\nb\nc\n"),
        ("a.md", "a\nb\nc\n", "a\n", "a\nb\nnew\nc\n", "a\nnew\n"),
        ("a.md", "use 2 days\n", "use 3 days\nmore\n", "use 3 days\n", "use 3 days\nmore\n"),
        ("a.md", "a\nb\n", "a\n", "a\nB\n", None),
        ("a.md", "a\n", None, "b\n", None),
        ("a.md", None, "a\nb\n", "a\nc\n", None),
        ("a.py", "a\n", "a\nb\n", "a\nc\n", None),
        ("a.py", "if a:\n b\n c\n", "if a:\n b\n", "if a:\n c\n", None),
        ("SKILL.md", "---\na: 1\n---\n", "---\na: 1\nb: 2\n---\n", "---\na: 1\nb: 3\n---\n", None),
        ("a.bin", "\0a\nb\n", "\0A\nb\n", "\0a\nB\n", None),
    ],
)
def test_what_merges_and_what_conflicts(name, base, ours, theirs, merged):
    found = cautious(f"skill/{name}", file(base), file(ours), file(theirs))
    assert (found.file, bool(found.conflict)) == (file(merged or ours), merged is None)


def test_one_side_may_make_a_script_executable_while_the_other_edits_it():
    assert merge("s/a.sh", File(b"a"), File(b"a", True), File(b"b")).file == File(b"b", True)


OLD = [f"old rule number {number}\n" for number in range(6)]


def edited(side):
    def lines(choices):
        new = [
            [line, "", f"{line[:-1]} {side}\n", f"{side}{n}\n", f"{line}{side}{n}\n"]
            for n, line in enumerate(OLD)
        ]
        return file("".join(ways[choice] for ways, choice in zip(new, choices, strict=True)))

    return st.lists(st.integers(0, 4), min_size=6, max_size=6).map(lines)


@given(edited("x"), edited("y"))
def test_no_line_is_lost_unreported_and_none_comes_back(ours, theirs):
    merged = merge("s/a.md", file("".join(OLD)), ours, theirs)
    old, mine, other, result = (
        list(map(bare, x)) for x in (OLD, *map(lines_of, (ours, theirs, merged.file)))
    )
    assert len(set(result)) == len(result)
    assert set(mine) - set(old) <= set(result)
    assert set(other) - set(old) <= {*result, *merged.theirs}
    assert set(mine) & set(other) <= set(result)
    assert not (set(old) - set(mine)) & set(result)
    assert merged.conflict or not (set(old) - set(other)) & set(result)
