"""A model writes a twin of an outside task, which is kept only if it proves sound."""

import hashlib
import io
import shutil
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from fedskill.common.base import SafeText, clip, fair_share
from fedskill.common.prompts import render
from fedskill.errors import BadInput
from fedskill.llm import Model, Rejected, ask
from fedskill.protocol.tasks import Environment, Task
from fedskill.trial.sandboxes.base import WORKDIR, Sandbox
from fedskill.trial.tasks import curated, dockerfile, proof
from fedskill.trial.tasks.contents import files_in
from fedskill.trial.tasks.harbor import load_task, solution_variables
from fedskill.trial.tasks.outside import Outside

TRIES = 3
_LIMIT = 150_000
_ARCHIVE = "/tmp/twin.tar"


class Rewrite(BaseModel):
    program: SafeText


def write(task: Task, target: Path, model: Model, sandbox: Sandbox) -> str | None:
    """Why there is no twin at `target`, or `None`. The model is told what was wrong with each try."""
    if task.rubric is not None:
        return "a judge grades it, so no check can prove a twin sound"
    if found := proof.problems(Outside(task.family, (task.folder,)), 0, 0, sandbox):
        return f"the task itself is not sound: {found[0]}"
    faults = ["the model gave no usable program"]
    with TemporaryDirectory(prefix="fedskill-") as scratch:
        original, twin = Path(scratch, "original"), Path(scratch, task.name, task.name)
        shutil.copytree(task.folder, original, symlinks=True)
        if curated.shipped(original / "environment"):
            (original / "environment" / curated.FOLDER).rename(Path(scratch, ".curated"))

        def accept(rewrite: Rewrite) -> Path:
            try:
                _rewrite(original, rewrite.program, twin, sandbox)
                _require_twin(original, load_task(twin, task.family), sandbox)
            except BadInput as fault:
                faults.append(str(fault).replace(str(twin), "the twin"))
                raise Rejected(f"{faults[-1]}\nSend the whole program again: it gets a fresh copy.") from None
            return twin

        system = render("trial/tasks/twins/prompt.md")
        answer = ask(
            model, system, lambda room: _shown(original, room), Rewrite, accept, turns=TRIES, limit=_LIMIT
        )
        if answer.value is None:
            return faults[-1]
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".twin-", dir=target.parent) as beside:
            Path(shutil.move(twin, beside)).rename(target)
    return None


def _shown(folder: Path, room: int) -> str:
    texts = {}
    for file in (file for file in files_in(folder) if not file.is_symlink()):
        with file.open("rb") as opened:
            start = opened.read(_LIMIT)
        label = f"{file.relative_to(folder).as_posix()} ({file.stat().st_size} bytes)"
        texts[label] = "[not text]" if b"\0" in start else start.decode(errors="replace")
    share = max(100, fair_share(texts.values(), room - sum(len(label) + 60 for label in texts)))
    return "\n".join(f"<file {label}>\n{clip(text, share)}\n</file>" for label, text in texts.items())


def _rewrite(original: Path, program: str, twin: Path, sandbox: Sandbox) -> None:
    with sandbox.open(Environment(workspace=original)) as box:
        env = {"PROGRAM": program.replace("\0", ""), "ARCHIVE": box.path(_ARCHIVE)}
        command = 'export -n PROGRAM; python3 - <<<"$PROGRAM" && tar --hard-dereference -cf "$ARCHIVE" .'
        output = box.run(f"cd {WORKDIR}; {command}", timeout=300, env=env)
        if output.exit_code != 0:
            raise BadInput(f"the program failed: {output.text[-2000:].strip() or 'it was ended'}")
        if (archive := box.get(_ARCHIVE)) is None:
            raise BadInput("the twin is too large to fetch from the sandbox")
    shutil.rmtree(twin, ignore_errors=True)
    try:
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            if not all(member.isfile() or member.isdir() for member in files):
                raise BadInput("the twin may hold only plain files and folders")
            files.extractall(twin, filter="data")
    except tarfile.TarError as error:
        raise BadInput(f"the twin cannot be unpacked: {error}") from None


def _require_twin(original: Path, twin: Task, sandbox: Sandbox) -> None:
    if _machine(original) != _machine(twin.folder):
        raise BadInput("task.toml, or more of the Dockerfile than its COPY lines, was changed")
    if _inputs(original) == _inputs(twin.folder):
        raise BadInput("the twin has the same values as the original")
    solution_variables(twin)
    if found := proof.problems(Outside(twin.family, (twin.folder,)), 0, 0, sandbox):
        raise BadInput("; ".join(found))


def _machine(folder: Path) -> tuple[object, ...]:
    """A build has the network, so a model may add nothing to what it runs."""
    file = folder / "environment/Dockerfile"
    steps = dockerfile.read(file) if file.is_file() else []
    rest = [step for step in steps if step.keyword != "COPY" or step.flags]
    return (folder / "task.toml").read_text("utf-8-sig"), *rest


def _inputs(folder: Path) -> set[bytes]:
    """A task with no input files has its values in its instruction."""
    files = [file for file in files_in(folder / "environment") if file.name not in ("Dockerfile", ".keep")]
    return {hashlib.sha256(file.read_bytes()).digest() for file in files or [folder / "instruction.md"]}
