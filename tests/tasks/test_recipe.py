"""Which tasks can do without an image, and what they install."""

import re

import pytest

from fedskill.errors import BadInput
from fedskill.trial import sandboxes
from fedskill.trial.tasks.harbor import load_task
from fedskill.trial.tasks.recipe import NeedsImage, recipe_of
from tests.sandboxes.machines import available
from tests.tasks.samples import task_folder


def load(tmp_path, changes):
    return load_task(task_folder(tmp_path / "task", changes), "f")


def test_packages_are_found_however_a_script_asks_for_them(tmp_path):
    dockerfile = (
        "\ufeffFROM ubuntu:24.04\nARG V=2.2\nCOPY requirements.txt /tmp/\n"
        "RUN apt-get update && apt-get install -y python3 curl && rm -rf /var/lib/apt/lists/*\n"
        "RUN curl -LsSf https://astral.sh/uv/install.sh | sh\n"
        'RUN CFLAGS=-w python3 -m pip install -U \\\n  Pandas==$V "setuptools<81" >/dev/null\n'
        "RUN /opt/venv/bin/pip install --timeout 9 -r /tmp/requirements.txt\n"
    )
    changes = {
        "environment/Dockerfile": dockerfile.replace("\n", "\r\n"),
        "environment/requirements.txt": "\ufeff# Ours\r\nlxml>=5  # fast\r\n",
        "solution/solve.sh": "cat <<'EOF'\npip install it's\nEOF\n# pip install no\n"
        "pip install .\nuv add scipy",
        "tests/test.sh": "if uvx -p 3.12 --with a,b[c,d] --with=e==1 pytest@8 -w x; then\n"
        "pip install f || :; fi",
    }
    recipe = recipe_of(load(tmp_path, changes).environment)
    assert recipe.needs.installs == [("pandas==2.2", "setuptools<81"), ("lxml>=5",), ("scipy",), ("f",)]
    assert recipe.needs.tools == {"a", "b[c,d]", "e==1", "pytest==8"}
    assert [step.line for step in recipe.steps] == ["COPY requirements.txt /tmp/"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("FROM debian", "several stages"),
        ("RUN apt-get -y install ffmpeg=7 git", "the system's ffmpeg"),
        ("RUN mkdir /a && (cd /a; wget -q x)", "runs wget"),
        ("RUN pip install git+https://example.com/a.git", "no name in a package index"),
        ("RUN pip install -i https://example.com a", "with -i"),
        ("RUN pip install -r absent.txt", "absent.txt"),
        ("COPY a /usr/local/bin/", "copies to /usr/local/bin"),
        ("ADD https://example.com/a /a", "the network"),
        ("USER agent", "the user agent"),
    ],
)
def test_what_takes_more_than_files_and_packages_is_named(tmp_path, line, cause):
    with pytest.raises(NeedsImage, match=re.escape(cause)):
        recipe_of(load(tmp_path, {"environment/Dockerfile": f"FROM python:3.12\n{line}"}).environment)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"environment/Dockerfile": "FROM node:22"}, "starts from node:22"),
        ({"task.toml": "[agent]\nuser = 'ana'"}, "the user ana"),
        ({"tests/test.sh": "pip install never-fetched"}, "fedskill tasks install"),
    ],
)
def test_a_run_is_refused_before_it_starts(tmp_path, changes, cause):
    def choose(changes):
        return sandboxes.choose(
            "bubblewrap", trusted=False, needs_image=True, tasks=[load(tmp_path, changes)]
        )

    available("bubblewrap")
    assert choose({}) == "bubblewrap"
    with pytest.raises(BadInput, match=cause):
        choose(changes)
