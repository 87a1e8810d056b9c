"""Exchanges that git carries."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.exchange.teams import MAIN, PNG, PRIVATE, SKILL, manifest, tree
from tests.support import ROOT, need

PAGE = (ROOT / "docs/teams.md").read_text(encoding="utf-8")


@pytest.fixture
def shell(world, monkeypatch):
    """Under a user's git settings that change line ends and ignore much."""
    need(shutil.which("git"), "git is not installed")
    (ignored := world.folder / "ignored").write_text("*.json\n*.png\n.*\nnorth\n")
    (config := world.folder / "gitconfig").write_text(
        f"[user]\nname = A\nemail = a@localhost\n[core]\nautocrlf = true\nexcludesFile = {ignored}\n"
    )
    (program := world.folder / "fedskill").write_text(
        f'#!/bin/sh\nexec "{sys.executable}" -m fedskill "$@"\n'
    )
    program.chmod(0o755)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("PATH", str(world.folder), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)

    def run(script, folder=world.folder, code=0):
        done = subprocess.run(
            ["bash", "-ec", script], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL
        )
        assert done.returncode == code, done
        return done.stdout.decode(errors="replace")

    return run


def test_three_clones_go_through_two_rounds(world, shell):
    north, south, east = teams = world.north, world.south, world.east
    shell("git init -q --bare -b main bare.git")
    for team in teams:
        shell(f"git clone -q bare.git {team.name}/clone")
        team.exchange = world.folder / team.name / "clone"

    def sync(*teams):
        for team in teams:
            shell(
                "git add -A; git diff --cached --quiet || git commit -qm Work\n"
                "if git ls-remote --exit-code origin main; then git pull -q --rebase origin main; fi\n"
                "git push -q origin HEAD:main",
                team.exchange,
            )

    def merge():
        sync(*teams)
        told = world.run("merge", east.exchange)
        sync(east, north, south)
        return told

    north.write(MAIN, SKILL + "4. Ask Marta Okafor.\n").write("totals/logo.png", PNG)
    north.write("totals/run.sh", "#!/bin/sh\r\necho\n").skills.joinpath("totals/run.sh").chmod(0o755)
    north.share("--allow-unaudited=totals/logo.png")
    south.write(
        "dates/SKILL.md", manifest("dates", "Days come first, says tlindqvist@brightwater.se.\n")
    ).share()
    east.write("tax/SKILL.md", manifest("tax", "Evelia Lloret adds tax last.\n")).share(
        "--message=By Evelia Lloret"
    )
    merge()
    for team in teams:
        team.pull()
    assert "Leave out refunds" in south.read() and "Days come first" in east.read("dates/SKILL.md")
    for path in ("totals/logo.png", "totals/run.sh"):
        assert tree(south.skills)[path] == tree(north.skills)[path]

    north.edit("two", "three").share()
    south.edit("two", "four").share()
    east.run("withdraw", 1)
    assert "Conflict in totals/SKILL.md, share 2 of south" in merge()
    assert "Gone from the exchange: share 1 of east" in north.pull()
    assert "Conflict with your totals/SKILL.md" in south.pull(code=1)
    east.pull()
    assert ["three" in team.read() for team in teams] == [True, False, True] and "four" in south.read()
    assert [(team.skills / "tax").exists() for team in teams] == [False, False, True]

    history = shell("git -C bare.git cat-file --batch-all-objects --batch").lower()
    assert "adds tax last" in history
    for person, address in PRIVATE.values():
        assert not [word for word in (*person.lower().split(), *address.split("@")) if word in history]
    writers = shell("git -C bare.git log --format=tformat:: --name-only").split(":")
    assert all(len({path.partition("/")[0] for path in commit.split()}) <= 1 for commit in writers)


@pytest.mark.heavy
def test_the_tutorial_and_the_workflow_run_as_they_are_written(world, shell):
    (empty := world.folder / "empty").mkdir()
    commands = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
    told = shell("\n".join(["export PYTHONPROFILEIMPORTTIME=1; exec 2>../imports", *commands]), empty)
    imported = (world.folder / "imports").read_text()
    assert "presidio" in imported and "litellm" not in imported
    assert (
        told.endswith("as happened with [PERSON].\n") and "south: up to date" in told and "Okafor" not in told
    )

    [workflow] = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
    check, merge = (
        step["run"] for step in yaml.safe_load(workflow)["jobs"]["exchange"]["steps"] if "if" in step
    )
    world.exchange = empty / "south/exchange"
    world.plant({MAIN: SKILL})
    world.plant({MAIN: SKILL}, team="east").write_text("{")
    shell("git add -A; git commit -qm Two; git push -q origin HEAD:main", world.exchange)
    shell("git clone -q exchange.git runner", empty)
    assert "Refused team-east" in shell(check, empty / "runner", code=1)
    shell(merge, empty / "runner", code=1)
    assert "Leave out refunds" in shell("git -C exchange.git show main:merged/everyone.json", empty)
