"""The README's commands, in their order and in one folder, on less work."""

import re
import shutil
import subprocess

import pytest

from tests.manual.test_pages import commands
from tests.support import ROOT
from tests.sweeps import rows

SMALL = ["--family=ticket_sla", "--rounds=1", "--exam=1"]
ADDED = {"pytest": SMALL, "fedskill run": SMALL, "fedskill share": ["--yes"]}
ELSEWHERE = re.compile(r"^pytest tests|--api-base|--max-cost")
"""CI runs the first itself, and the others need a model."""


@pytest.mark.heavy
def test_the_readmes_commands_run(tmp_path, monkeypatch, activated):
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copytree(ROOT / "suites", tmp_path / "suites")
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    tutorial = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    files = {
        **dict(re.findall(r"^# (mine\.\w+)\n(.*?)^```", tutorial, re.DOTALL | re.MULTILINE)),
        "data/customers.csv": "customer,iban\nTove Lindqvist,DE89370400440532013000\n",
        "logs/monday.txt": "Paid Tove Lindqvist.\n",
        "skills/paying/SKILL.md": "---\nname: paying\ndescription: Pay bills.\n---\nCheck the total first.\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")

    told = []
    for words in commands(ROOT / "README.md"):
        if not ELSEWHERE.search(line := " ".join(words)):
            added = [word for start, more in ADDED.items() if line.startswith(start) for word in more]
            done = subprocess.run([*words, *added], cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, line + done.stdout + done.stderr
            told.append(done.stdout)

    assert "Does federation help?" in told[0] and "What leaked?" in told[0]
    settings = {row["setting"] for row in rows(tmp_path / "reports/simulated", "reward.csv")}
    assert settings == {"mine", *(path.stem for path in (ROOT / "suites/settings").glob("*.yaml"))}
    assert any("Check the total first." in path.read_text() for path in tmp_path.glob("exchange/**/*.*"))
