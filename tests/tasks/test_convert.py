"""`fedskill tasks convert`, on small sources of our own."""

import json
import os
import runpy
import subprocess
import sys
from importlib.util import find_spec

import pytest

from fedskill.cli import main
from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import Library
from fedskill.records.store import CellStore
from fedskill.trial.attempt import Trials
from fedskill.trial.tasks.contents import folder_digest
from fedskill.trial.tasks.convert import sizes
from fedskill.trial.tasks.harbor import domain, load_task
from tests.provider import in_turn, provider, says
from tests.sandboxes.machines import available, write
from tests.sweeps import resolved, run

PINCH = """---
id: task_01
category: desk
grading_type: automated
timeout_seconds: 90
workspace_files:
  - path: in/sum.txt
    content: 6 x 7
  - source: logo.bin
    dest: logo.png
---

## Prompt

Work out in/sum.txt, café style, into answer.txt.

## Automated Checks

```python
## Not a heading
def grade(transcript, workspace_path):
    from pathlib import Path
    answer = Path(workspace_path, "answer.txt")
    calls = [item for event in transcript for item in event["message"]["content"] if "params" in item]
    read = [call["params"]["files"] for call in calls if call["name"] == "read_file"]
    return {"read": float(["in/sum.txt"] in read), "right": answer.exists() and int(answer.read_text()) == 42}
```
"""
BRIEF = "# Thanks\n\nThank the donor in donor.txt.\n\n##\xa0Rubric \n\n### Tone\nNames the sum.\n"
BRIEF += "\n## Format\nletter.txt\n"
KERNEL = """import torch
class Model(torch.nn.Module):
    def forward(self, x, _): return x.relu()
batch_size = 4096  # ünits
height, width = 2 ** 13, 3 * 1024
depth = 3; shape = (depth, height, width)
def get_inputs():
    return [torch.rand(batch_size, *shape), torch.randint(0, 9, (batch_size,))]
def get_init_inputs(): return []
"""


@pytest.fixture
def convert(tmp_path, capsys):
    def run(form, files, *options, name="a"):
        source, out = write(tmp_path / name / "source", files), tmp_path / name / "out"
        code = main(["tasks", "convert", form, str(source), str(out), *options])
        return code, "".join(capsys.readouterr()), out

    return run


def trial(task, folder, *answers):
    with provider(in_turn(*answers)) as server:
        profile = Profile(id="a", seat=0, backbone="sim-lister", harness="builtin")
        trials = Trials(profile, available("process"), CellStore(folder / "cell"))
        return trials.run(task, Library(), server.model(folder), 1).trial, server.requests


def acts(command):
    function = {"name": "bash", "arguments": json.dumps({"command": command})}
    return says(tool_calls=[{"id": "1", "type": "function", "function": function}]), says("Done.")


def test_pinchbench_lists_what_it_leaves_out_and_overwrites_nothing(convert):
    unfit = {
        "grading is hybrid": PINCH.replace("automated", "hybrid"),
        "missing": PINCH.replace("logo.bin", "gone.bin"),
        "not a path inside": PINCH.replace("in/sum", "../sum"),
        "import pandas": PINCH.replace("from pathlib", "from pandas"),
        "no function grade": PINCH.replace("def grade", "def mark"),
        "timeout_seconds": PINCH.replace("90", "soon"),
        "not UTF-8": PINCH.encode("cp1252"),
    }
    files = {f"tasks/task_{number}.md": text for number, text in enumerate([PINCH, *unfit.values()])}
    code, output, out = convert("pinchbench", files | {"assets/logo.bin": b"\x89\xff"})
    assert code == 0 and "wrote 1 of 8" in output
    assert all(cause in line for cause, line in zip(unfit, output.splitlines(), strict=False))
    (task,) = (load_task(folder, "f") for folder in out.glob("*/*"))
    assert (domain(task), task.agent_timeout) == ("desk", 90)
    assert task.instruction == "Work out in/sum.txt, café style, into answer.txt.\n"
    assert (task.environment.workspace / "logo.png").read_bytes() == b"\x89\xff"
    assert "already exists" in convert("pinchbench", files)[1]
    assert "holds no task" in convert("kernelbench", files)[1]


@pytest.mark.parametrize(
    ("form", "path", "text"),
    [
        ("pinchbench", "tasks/task_1.md", PINCH),
        ("briefs", "a.md", BRIEF),
        ("kernelbench", "level1/a.py", KERNEL),
    ],
    ids=["pinchbench", "briefs", "kernelbench"],
)
def test_a_file_from_windows_gives_the_same_task(convert, form, path, text):
    saved = [text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16")]
    results = [
        convert(form, {path: data, "assets/logo.bin": ""}, name=str(n)) for n, data in enumerate(saved)
    ]
    assert {(code, folder_digest(out)) for code, _, out in results} == {(0, folder_digest(results[0][2]))}


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("command", "reward"),
    [("cat in/sum.txt; echo 42 >answer.txt", 1), ("echo 42 >answer.txt", 0.5), ("echo six >answer.txt", 0)],
)
def test_pinchbenchs_checks_see_the_files_and_the_steps(convert, tmp_path, command, reward):
    out = convert("pinchbench", {"tasks/task_1.md": PINCH, "assets/logo.bin": ""})[2]
    done, _ = trial(load_task(out / "pinchbench/task_1", "f"), tmp_path, *acts(command))
    assert (done.verdict.reward, done.verdict.judge) == (reward, None)


@pytest.fixture
def brief(convert):
    out = convert("briefs", {"Thanks.md": BRIEF, "Thanks/donor.txt": "Ana gave 70", "README.md": "Briefs."})[
        2
    ]
    (folder,) = out.glob("*/*")
    return load_task(folder, "briefs")


def test_a_brief_hides_its_rubric_and_doing_nothing_needs_no_judge(brief, capsys):
    assert brief.instruction == "# Thanks\n\nThank the donor in donor.txt.\n\n## Format\nletter.txt\n"
    assert "Names the sum." in brief.rubric
    assert main(["tasks", "check", str(brief.folder), "--sandbox=process"]) == 0
    assert "only doing nothing was tried on the 1" in capsys.readouterr().out


@pytest.mark.heavy
@pytest.mark.parametrize(("score", "reward", "calls"), [(0.75, 0.75, 1), (75, None, 2)])
def test_a_judge_grades_the_work_and_is_counted_apart(brief, tmp_path, score, reward, calls):
    opinion = says({"reasons": "No sum.", "score": score})
    done, requests = trial(brief, tmp_path, *acts("echo Dear $((6 * 7)) >letter.txt"), opinion)
    assert (done.verdict.reward, done.verdict.judge_usage.calls, done.usage.calls) == (reward, calls, 2)
    assert done.verdict.judge == "sim-narrator" and requests[2]["model"] == "narrator"
    assert all(text in str(requests[2]) for text in ("Names the sum", "Dear 42", "Ana gave 70"))
    assert "Names the sum" not in str(requests[:2])


@pytest.mark.parametrize(("limit", "batch", "side"), [(2**20, 2, 256), (2**30, 128, 1024), (2000, 2, 16)])
def test_a_kernels_sizes_are_cut_until_its_inputs_fit(tmp_path, limit, batch, side):
    code, changes = sizes.reduced(KERNEL, limit)
    write(tmp_path, {"sizes.py": code.split("relu()\n")[1]})
    values = runpy.run_path(tmp_path / "sizes.py")
    assert (values["batch_size"], values["shape"]) == (batch, (3, side, side))
    assert changes[0] == f"batch_size from 4096 to {batch}" and len(changes) == 2


def test_a_kernel_states_its_reduction_or_why_it_has_none(convert):
    files = {
        "level1/1_ReLU.py": KERNEL,
        "level1/2_Fixed.py": KERNEL.replace("*shape", "4096, 4096"),
        "level1/3_Odd.py": KERNEL.replace("*shape", "len(shape)"),
        "level4/1_GPT.py": KERNEL + "Model.from_pretrained('a')",
    }
    _, output, out = convert("kernelbench", files, "--max-elements=2000")
    assert all(cause in output for cause in ("more than 2,000", "cannot be read", "pretrained", "1 of 4"))
    assert "(8192, 3072) to (16, 16)" in load_task(out / "kernelbench_level1/1_relu", "f").instruction


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("body", "is_right"), [("x.clamp(min=0)", True), ("x * 1.01", False), ("1 / 0", False)]
)
def test_only_a_right_kernel_is_rewarded(convert, tmp_path, body, is_right):
    if not find_spec("torch"):
        pytest.skip("PyTorch is not installed")
    task = convert("kernelbench", {"level1/a.py": KERNEL}, "--max-elements=2000")[2] / "kernelbench_level1/a"
    write(tmp_path, {"model_new.py": f"def ModelNew(): return lambda x, _: {body}"})
    typed = [sys.executable, task / "tests/grader.py"]
    subprocess.run(typed, cwd=tmp_path, env=os.environ | {"VERIFIER_LOGS": str(tmp_path)}, check=is_right)
    reward = float((tmp_path / "reward.txt").read_text())
    assert reward >= 1 if is_right else reward == 0


@pytest.mark.heavy
def test_a_run_says_that_a_judge_graded_it_and_counts_the_cost(brief, tmp_path, capsys):
    def answer(request):
        return says({"reasons": "Fine.", "score": 0.5} if "<rubric>" in str(request) else "Dear Ana")

    with provider(answer) as server:
        roster, folder = server.roster_file(tmp_path), tmp_path / "run"
        options = ["--tasks", brief.folder, "--models", roster, "--run-dir", folder, "--sandbox=process"]
        sweep = resolved(*options)
        (record,) = run(sweep.model_copy(update={"settings": {"no_skills": sweep.settings["no_skills"]}}))
    assert {(t.reward, t.judge, t.usage["judge"].calls) for t in record.trials} == {(0.5, "sim-narrator", 1)}
    main(["report", str(folder)])
    assert "opinion of sim-narrator" in " ".join(capsys.readouterr().out.split())
