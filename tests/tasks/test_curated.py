"""The skills that a task ships with."""

from fedskill.trial.sandboxes.context import staged
from fedskill.trial.tasks import curated
from fedskill.trial.tasks.contents import files_in
from fedskill.trial.tasks.harbor import domain, load_task
from tests.tasks.samples import CURATED, task_folder


def test_a_tasks_skills_are_a_library_and_its_category_a_domain(tmp_path):
    changes = CURATED | {"task.toml": '[metadata]\ncategory = "finance"'}
    task, bare = (load_task(task_folder(tmp_path / n, c), "f") for n, c in [("a", changes), ("b", {})])
    assert list(curated.library(task).files) == ["sums/SKILL.md", "sums/scripts/answer.sh"]
    assert curated.left_out(task) == ["sums/logo.png"]
    assert (domain(task), domain(bare), curated.library(bare)) == ("finance", "f", None)


def test_only_a_folder_of_real_skills_is_kept_from_the_build(tmp_path):
    def built_from(name, changes):
        with staged(task_folder(tmp_path / name, changes) / "environment") as copy:
            return [path.name for path in files_in(copy)], (copy / "Dockerfile").read_text()

    files, text = built_from("skills", CURATED)
    assert files == ["Dockerfile", "given.txt"]
    assert "answer.sh" not in text
    files, text = built_from("data", CURATED | {"environment/skills/sums/skill.md": None})
    assert "answer.sh" in files
    assert "answer.sh" in text
