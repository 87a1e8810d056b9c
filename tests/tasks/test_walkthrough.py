import re

import tasks_manifest
from fedskill.cli import main
from fedskill.trial.tasks import plugged, proof
from fedskill.trial.tasks.builtin import BuiltIn
from tests.sandboxes.machines import available, write
from tests.support import ROOT


def test_the_family_in_the_docs_is_sound_in_a_users_folder_and_as_a_built_in_one(
    tmp_path, monkeypatch, capsys
):
    page = (ROOT / "docs/tasks.md").read_text(encoding="utf-8")
    sources = dict(re.findall(r"\*\*`(\w+\.py)`\*\*.*?```python\n(.*?)```", page, re.DOTALL))
    write(tmp_path / "loan_fees", {"__init__.py": "", **sources})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plugged, "LOADED", {})
    name = re.search(r"tasks check --family (\S+:\S+)", page)[1]
    assert main(["tasks", "list", "--family", name]) == 0
    assert "1 family, 8 tasks" in capsys.readouterr().out
    assert proof.problems(*plugged.families([name], {}), 0, 0, available("process")) == []
    monkeypatch.setattr(tasks_manifest, "__path__", [*tasks_manifest.__path__, str(tmp_path)])
    assert proof.problems(BuiltIn("loan_fees"), 1, 0, available("process")) == []
