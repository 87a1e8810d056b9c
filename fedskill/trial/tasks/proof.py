"""Proves that a task measures something: the right work passes, and wrong work or none fails."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from fedskill.errors import BadInput, Outage
from fedskill.protocol.tasks import Task, Verdict
from fedskill.trial.sandboxes import unready
from fedskill.trial.sandboxes.base import SOLUTION, Box, Output, Sandbox
from fedskill.trial.sandboxes.bubblewrap import Bubblewrap
from fedskill.trial.tasks import curated, unwritten
from fedskill.trial.tasks.base import TaskFamily
from fedskill.trial.tasks.builtin import BuiltIn
from fedskill.trial.tasks.harbor import lacks_reference, solution_variables
from fedskill.trial.verifier import launch, verify
from tasks_manifest.kit import program
from tasks_manifest.kit.office import Assignment, Office
from tasks_manifest.kit.spec import Family

_TAIL = 600


def problems(
    family: TaskFamily, index: int, seed: int, sandbox: Sandbox, seat: int = 0, every_rule: bool = False
) -> list[str]:
    """What is wrong with one task. Each attempt gets a fresh box and the verifier of a real trial."""
    with TemporaryDirectory(prefix="fedskill-") as scratch:
        try:
            task, _ = family.task(index, seed, seat, Path(scratch))
            if isinstance(sandbox, Bubblewrap) and not task.environment.workspace and (why := unready(task)):
                return [why]
            found = [*_idle(task, sandbox), *(() if lacks_reference(task) else _reference(task, sandbox))]
            if isinstance(family, BuiltIn) and not found:
                found += _rules(task, sandbox, family.spec, index + 1)
                found += _practices(family, family.office(seed, seat), index + 1, sandbox, every_rule)
        except (BadInput, Outage) as error:
            return [str(error)]
    return list(dict.fromkeys(found))


def _practices(
    family: BuiltIn, office: Office, level: int, sandbox: Sandbox, every_rule: bool
) -> Iterator[str]:
    def assignments(level: int) -> list[Assignment]:
        return office.every_rule(level) if every_rule else [office.task(level)]

    later = [one for number in range(level + 1, len(family.task_names) + 1) for one in assignments(number)]
    later += map(office.exam, range(office.exam_size))
    for assignment in assignments(level) if family.spec.practices else ():
        with TemporaryDirectory(prefix="fedskill-") as scratch:
            task, _ = family.assigned(office, assignment, None, Path(scratch))
            for problem in unwritten.problems(office, assignment, later, task, sandbox):
                yield f"exercising {' and '.join(assignment.exercised)}: {problem}"


def _idle(task: Task, sandbox: Sandbox) -> Iterator[str]:
    with sandbox.open(task.environment) as box:
        verdict = verify(box, task)
    if verdict.outcome != "failed":
        yield f"doing nothing {_told(verdict)}"


def _reference(task: Task, sandbox: Sandbox) -> Iterator[str]:
    with sandbox.open(task.environment) as box:
        output, verdict = _solve(box, task), verify(box, task)
    if verdict.outcome != "passed":
        printed = f"\nThe solution printed: {output.text[-_TAIL:].strip()}" if output.exit_code != 0 else ""
        yield f"the reference solution {_told(verdict)}{printed}"


def _rules(task: Task, sandbox: Sandbox, spec: Family, level: int) -> Iterator[str]:
    """Each program obeys the rules that apply so far, or all of them but one."""
    rules = spec.rules_at(level)
    names = {rule.name for rule in rules}

    def attempt(obeyed: set[str]) -> tuple[Output, Verdict]:
        source = program.solution(spec, level, obeyed)
        (task.folder / "solution/solve.py").write_text(source, encoding="utf-8")
        with sandbox.open(task.environment) as box:
            return _solve(box, task), verify(box, task)

    if rules != spec.rules and (verdict := attempt(names)[1]).outcome != "passed":
        yield f"a rule applies before its `since`: obeying only the earlier ones {_told(verdict)}"
    for rule in rules:
        output, verdict = attempt(names - {rule.name})
        if output.exit_code != 0:
            yield f"the program that breaks the rule {rule.name} crashes: {output.text[-_TAIL:].strip()}"
        elif not any(check.name == rule.check and not check.passed for check in verdict.checks):
            yield f"breaking the rule {rule.name} does not fail its check {rule.check}, and {_told(verdict)}"


def _solve(box: Box, task: Task) -> Output:
    env = solution_variables(task)
    box.put(task.folder / "solution", SOLUTION)
    if context := task.environment.context:
        for place in curated.places(context):
            box.put(context / curated.FOLDER, place)
    command = launch(box, f"{SOLUTION}/solve.sh")
    return box.run(command, timeout=task.agent_timeout, env=env, user=task.agent_user, max_output=50_000_000)


def _told(verdict: Verdict) -> str:
    score = "is unscored" if verdict.reward is None else f"scores {verdict.reward:g}"
    return score if verdict.outcome == "passed" else f"{score}: {verdict.feedback[-_TAIL:]}"
