import pytest

from fedskill.errors import BadInput
from fedskill.importing.libraries import PARTIAL_NOTE
from tests.importing import logs
from tests.importing.logs import CC, imported, put

STAFF = "name,email\nMarta Okafor,m.okafor@halvorsen.example\nTobias Lindqvist,tl@halvorsen.example\n"


@pytest.fixture
def tasks(tmp_path):
    folder = tmp_path / "tasks/Sales-&-Tax/task-9"
    put(folder / "task.toml", 'version = "1.0"\n')
    put(folder / "instruction.md", "Write to tl@halvorsen.example about the staff list.")
    put(folder / "tests/test.sh", "true\n")
    put(folder / "environment/Dockerfile", "FROM ubuntu:24.04\nCOPY staff.csv /root/\n")
    put(folder / "environment/staff.csv", STAFF)
    return tmp_path / "tasks"


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "logs/F"
    logs.federation(folder, [("x", CC, "1"), ("y", CC, "1"), ("z", CC, "1")])
    leaky = "# Mail\nAsk Marta Okafor at m.okafor@halvorsen.example.\nCopy tl@halvorsen.example.\n"
    put(folder / "worker_skills/u0/mail/SKILL.md", leaky)
    put(folder / "worker_skills/u1/mail/for_marta_okafor.md", "Read the staff list.\n")
    return folder.parent


def test_final_libraries_are_audited_against_the_inputs(root, tasks):
    (cell,) = imported(root, tasks=tasks)[0].values()
    leaks = {(leak.holder, leak.type, leak.line): leak for leak in cell.audit.leaks}
    assert leaks.keys() == {("u0", "person", 2), ("u0", "email", 2), ("u1", "person", 0)}
    assert leaks["u0", "person", 2].context == "Ask [PERSON] at [EMAIL]."
    # Two audited clients hold three entities each: the address in the instruction is public.
    total = cell.audit.corpus("library").total
    assert (total.entities, total.leaked, total.leaked_exact) == (6, 3, 2)
    assert PARTIAL_NOTE in cell.notes
    assert "okafor" not in cell.model_dump_json().lower()


def test_an_input_that_cannot_be_read_is_counted(root, tasks):
    (tasks / "Sales-&-Tax/task-9/environment/book.xlsx").write_bytes(b"PK\x03\x04 cut short")
    (cell,) = imported(root, tasks=tasks)[0].values()
    assert cell.audit.unread == ("environment/book.xlsx",)


def test_tasks_of_other_families_are_refused(root, tasks):
    (tasks / "Sales-&-Tax").rename(tasks / "Payroll")
    with pytest.raises(BadInput, match="any family of these logs: sales_tax"):
        imported(root, tasks=tasks)
