"""Each command is killed before each of its changes to the disk in turn, and is then run again."""

import itertools
import os
import shutil
import signal
import sys

import pytest

from fedskill.cli import main
from tests.exchange.teams import MAIN, manifest, tree

pytestmark = [pytest.mark.heavy, pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")]

CHANGES = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod"}


def killed(world, words, step):
    """Whether the command had as many changes as `step`."""
    if not (child := os.fork()):
        steps = itertools.count()

        def hook(event, details):
            is_change = event in CHANGES or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))
            if not is_change or (event == "os.mkdir" and os.path.lexists(details[0])):
                return
            if str(details[0]).startswith(str(world.folder)) and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.addaudithook(hook)
            os._exit(main(list(map(str, words))))
        finally:
            os._exit(70)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return code != 0


def outcome(world):
    """With the state, and without the drafts that git ignores."""
    files = tree(world.folder) | {str(path): path.read_bytes() for path in world.folder.rglob("state.json")}
    return {path: file for path, file in files.items() if not path.rpartition(".")[2].isdigit()}


@pytest.mark.parametrize("command", ["share", "merge", "pull", "undo", "withdraw"])
def test_the_same_command_finishes_the_job(world, tmp_path_factory, command):
    north, south, _ = world.begin({"totals/old/a.md": "Old.\n"})
    shutil.rmtree(north.skills / "totals/old")
    north.edit("two", "three").write("dates/SKILL.md", manifest("dates"))
    south.append("Mine.\n")
    commands = {
        "share": ["share", world.exchange, "--as=north", "--yes"],
        "merge": ["merge", world.exchange],
        "pull": ["pull", world.exchange, "--as=south", "--yes"],
        "undo": ["pull", world.exchange, "--as=south", "--undo"],
        "withdraw": ["withdraw", world.exchange, "--as=north", "2"],
    }
    for earlier in itertools.takewhile(command.__ne__, commands):
        world.run(*commands[earlier])
    start, before = shutil.copytree(world.folder, tmp_path_factory.mktemp("start") / "all"), outcome(world)
    world.run(*commands[command])
    expected = outcome(world)
    assert expected != before
    for step in itertools.count():
        for entry in world.folder.iterdir():
            shutil.rmtree(entry)
        shutil.copytree(start, world.folder, dirs_exist_ok=True)
        if not killed(world, commands[command], step):
            break
        assert "Mine." in south.read()
        world.run(*commands[command])
        assert outcome(world) == expected, step
    assert step >= 2


def test_an_edit_after_a_killed_pull_is_kept(world):
    north, south, _ = world.begin()
    north.edit("two", "three").share()
    world.merge()
    state = south.skills / ".fedskill/state.json"
    before = state.read_bytes()
    for step in itertools.count():
        assert killed(world, ["pull", world.exchange, "--as=south", "--yes"], step)
        if state.read_bytes() != before:
            break
    assert "three" not in south.read()
    south.edit("Read", "Open").pull()
    assert south.read(MAIN) == north.read().replace("Read", "Open")
