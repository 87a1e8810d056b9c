import re

import tasks_manifest
from fedskill.trial.tasks import proof
from fedskill.trial.tasks.builtin import BuiltIn
from tests.sandboxes.machines import available, write
from tests.support import ROOT


def test_the_family_in_the_docs_is_sound(tmp_path, monkeypatch):
    page = (ROOT / "docs/tasks.md").read_text(encoding="utf-8")
    sources = dict(re.findall(r"\*\*`(\w+\.py)`\*\*.*?```python\n(.*?)```", page, re.DOTALL))
    write(tmp_path / "loan_fees", {"__init__.py": "", **sources})
    monkeypatch.setattr(tasks_manifest, "__path__", [*tasks_manifest.__path__, str(tmp_path)])
    for index in (0, 1):
        assert proof.problems(BuiltIn("loan_fees"), index, 0, available("process")) == []
