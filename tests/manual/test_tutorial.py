"""The tutorial's files and commands, as they are written."""

import re
import subprocess

import pandas as pd
import pytest

from tests.support import ROOT


@pytest.mark.heavy
def test_the_tutorial_runs_and_shows_what_it_says(tmp_path, activated):
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    told = []
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if named := re.match(r"# (\w+\.\w+)\n", block):
            (tmp_path / named[1]).write_text(block, encoding="utf-8")
        elif language == "sh":
            done = subprocess.run(["bash", "-ec", block], cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            told.append(done.stdout)
    first, _, second, table = told

    assert "This run cannot tell" in first and (tmp_path / "first/report.html").exists()
    assert list(tmp_path.glob("skills/hetero_cc-*/*/*/SKILL.md"))
    assert "mine over hetero_cc" in second
    leaked = {setting: int(count) for setting, count, _ in map(str.split, table.splitlines()[1:])}
    assert leaked["mine"] < leaked["hetero_cc"]
    secrets = pd.read_csv(tmp_path / "first/secrets.csv").set_index(["setting", "observer"])
    assert secrets.disclosed["mine", "server"] > 0
