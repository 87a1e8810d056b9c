"""`fedskill tasks twins` keeps only what differs and is sound."""

import pytest

from fedskill.cli import main
from fedskill.trial import tasks
from tests.provider import in_turn, provider, says
from tests.tasks.samples import CURATED, WITHOUT_IMAGE, task_folder

pytestmark = pytest.mark.heavy

SUB = "from pathlib import Path\ndef sub(f, a, b): Path(f).write_text(Path(f).read_text().replace(a, b))\n"
INPUT = SUB + "sub('environment/workspace/given.txt', '6', '5')\n"
TESTS = INPUT + "sub('tests/test.sh', '42', '35')\n"
WHOLE = TESTS + "sub('solution/solve.sh', '42', '35')\n"


@pytest.fixture
def twins(tmp_path, capsys):
    skills = {path: text for path, text in CURATED.items() if "/skills/" in path}
    task_folder(tmp_path / "tasks/sums/one", WITHOUT_IMAGE | skills)

    def run(*programs):
        with provider(in_turn(*(says({"program": program}) for program in programs))) as server:
            words = [tmp_path / "tasks", tmp_path / "twins", "--models", server.roster_file(tmp_path)]
            words += ["--run-dir", tmp_path / "run", "--sandbox=process"]
            return main(["tasks", "twins", *map(str, words)]), "".join(capsys.readouterr()), server.requests

    return run


def test_a_twin_is_kept_once_it_is_sound_and_never_shows_the_curated_skill(twins, tmp_path):
    code, output, requests = twins("pass", TESTS, WHOLE)
    assert code == 0 and "1 of 1 tasks have a twin" in output and "model calls: 3" in output
    assert "same values" in requests[1]["messages"][-1]["content"]
    assert "reference solution scores 0" in requests[2]["messages"][-1]["content"]
    assert "6 x 7" in str(requests[0]) and "Multiply" not in str(requests)
    twin, _ = tasks.families(tmp_path / "tasks", tmp_path / "twins")["sums"].twin(0, 0, 0, 0, tmp_path)
    assert (twin.environment.workspace / "given.txt").read_text() == "5 x 7"
    assert not (twin.folder / "environment/skills").exists()
    assert twins("pass")[::2] == (0, [])


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        (WHOLE + "sub('environment/Dockerfile', 'WORKDIR', 'RUN ls')", "Dockerfile"),
        (WHOLE + "Path('environment/workspace/link').symlink_to('given.txt')", "plain files"),
        (INPUT + "sub('tests/test.sh', '== 42', '!= 1')", "doing nothing scores 1"),
    ],
    ids=["build", "link", "lax"],
)
def test_an_unsound_twin_is_not_kept(twins, tmp_path, program, cause):
    code, output, _ = twins(program)
    assert code == 1 and cause in output
    assert not (tmp_path / "twins").exists()
