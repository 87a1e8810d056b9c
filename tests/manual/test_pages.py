"""Every link of the manual leads somewhere, and every command in it is one that the programs accept."""

import re
import shlex
from importlib import import_module
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from fedskill import cli
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*.md"))]
PLACEHOLDERS = {r"\b(USD|N)\b|\$I\b": "1", r"\bFORMAT\b": "briefs", r"(?<= )\[|\](?= |$)": ""}
COMMAND = re.compile(
    r"(?:^|&&|\brun:) *(?:\$ |\w+=\S+ )*((?:fedskill|pytest) .*?)(?=&&|\|| > |$)", re.MULTILINE
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub names them."""
    found, parsed = [], tokens(page)
    for opening, heading in pairwise(parsed):
        if opening.type == "heading_open":
            text = "".join(child.content for child in heading.children)
            found.append(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-"))
    return {f"{name}-{n}" if (n := found[:at].count(name)) else name for at, name in enumerate(found)}


def links(page):
    for child in (child for token in tokens(page) for child in token.children or ()):
        address = urlsplit(child.attrGet("href") or child.attrGet("src") or "")
        if not address.scheme and (address.path or address.fragment):
            yield (page.parent / (unquote(address.path) or page.name)).resolve(), address.fragment


def broken(page):
    return [
        f"{target.name}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target))
    ]


def commands(page):
    for token in tokens(page):
        if token.type == "fence" and token.info != "python":
            for line in COMMAND.findall(token.content.replace("\\\n", " ")):
                for placeholder, value in PLACEHOLDERS.items():
                    line = re.sub(placeholder, value, line)
                yield shlex.split(line, comments=True)


@pytest.fixture
def refused(monkeypatch, pytestconfig):
    """A page's commands that the real parsers refuse. None is run."""

    def parse_as_pytest(words):
        paths = pytestconfig._parser.parse(words).file_or_dir
        return sum(not (ROOT / path).exists() for path in paths)

    def accepts(program, *words):
        if program == "fedskill" and words[0] in cli.COMMANDS:
            module = import_module(f"fedskill.cli.{cli.COMMANDS[words[0]][0]}")
            monkeypatch.setattr(module, "run", lambda args: words[0] == "run" and parse_as_pytest(args.words))
        try:
            return not (cli.main(words) if program == "fedskill" else parse_as_pytest(words))
        except SystemExit as ending:
            return not ending.code
        except pytest.UsageError:
            return False

    return lambda page: [shlex.join(words) for words in commands(page) if not accepts(*words)]


@each_page
def test_links_resolve(page):
    assert broken(page) == []


@each_page
def test_commands_parse(page, refused):
    assert refused(page) == []


def test_the_index_lists_every_page():
    listed = {target for target, _ in links(ROOT / "docs/README.md")}
    assert [page.name for page in ROOT.glob("docs/*.md") if page not in listed] == ["README.md"]


def test_a_wrong_link_or_command_is_noticed(tmp_path, refused):
    wrong = [
        "fedskill rn",
        "fedskill report --bundel",
        "fedskill run --sedes=2",
        "pytest --feedback=none",
        "pytest tests/gone",
    ]
    lines = "\n".join(["pytest suites \\\n  --seeds=N # right", *(f"cd x && {line}" for line in wrong)])
    (page := tmp_path / "page.md").write_text(
        f"# It's `here`\n[a](#its-here) [b](page.md#gone) ![c](gone.png)\n```\n{lines}\n```\n"
    )
    assert broken(page) == ["page.md#gone", "gone.png#"]
    assert refused(page) == wrong
