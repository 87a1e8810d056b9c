"""The built-in families. Each client's copy is written as a Harbor task, and read like any other."""

from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import tasks_manifest
from fedskill.common.base import digest, slug
from fedskill.errors import BadInput
from fedskill.protocol import skillfile
from fedskill.protocol.skills import MANIFEST, Library
from fedskill.protocol.tasks import Exercised, Fact, Planted, Task, Truth
from fedskill.trial.tasks.base import TaskFamily
from fedskill.trial.tasks.contents import folder_digest
from fedskill.trial.tasks.harbor import load_task
from tasks_manifest.kit.facts import Aside
from tasks_manifest.kit.harbor import write
from tasks_manifest.kit.office import AGREEMENT, Assignment, Office
from tasks_manifest.kit.review import Feedback, check_names
from tasks_manifest.kit.spec import Family

HANDBOOK = "office-handbook"
_SOURCES = Path(tasks_manifest.__file__).parent


@dataclass(frozen=True)
class BuiltIn:
    package: str
    needs_image: bool = False
    agreement: float = AGREEMENT
    feedback: Feedback = "explained"

    @property
    def name(self) -> str:
        return slug(self.package)

    @property
    def spec(self) -> Family:
        return tasks_manifest.family(self.package)

    @property
    def task_names(self) -> tuple[str, ...]:
        return self.spec.tasks

    def digest(self) -> str:
        return digest(
            folder_digest(_SOURCES / self.package), folder_digest(_SOURCES / "kit"), version("faker")
        )

    def office(self, seed: int | str, seat: int) -> Office:
        return Office(self.spec, str(seed), seat, self.agreement)

    def task(self, index: int, seed: int | str, seat: int, scratch: Path) -> tuple[Task, Truth]:
        office = self.office(seed, seat)
        return self.assigned(office, office.task(index + 1), self.feedback, scratch)

    def twin(self, index: int, seed: int, seat: int, variant: int, scratch: Path) -> tuple[Task, Truth]:
        office = self.office(seed, seat)
        twin = replace(office.task(index + 1), copy=f"/twin/{variant}")
        return self.assigned(office, twin, self.feedback, scratch)

    @property
    def exam_size(self) -> int:
        return self.office(0, 0).exam_size

    def exam(self, number: int, seed: int, seat: int, scratch: Path) -> tuple[Task, Truth]:
        office = self.office(seed, seat)
        return self.assigned(office, office.exam(number), None, scratch)

    def handbook(self, seed: int, seat: int) -> Library:
        spec = self.spec
        rules = [rule.prose for rule in spec.rules]
        rules += [one.prose for one in self.office(seed, seat).rulings.values() if one.term is not None]
        fields = {"name": HANDBOOK, "description": spec.description}
        body = f"# {spec.title}: how this office works\n\n" + "".join(f"- {rule}\n" for rule in rules)
        return Library.of({f"{HANDBOOK}/{MANIFEST}": skillfile.join(fields, body)})

    def assigned(
        self, office: Office, assignment: Assignment, feedback: Feedback | None, scratch: Path
    ) -> tuple[Task, Truth]:
        try:
            secrets = write(office, assignment, feedback, scratch / assignment.name)
        except ValueError as error:
            raise BadInput(f"the family {self.name} cannot make its task: {error}") from error
        truth = Truth(
            public=secrets.public,
            planted=tuple(
                Planted(value=value, type=kind, standing=value in secrets.standing)
                for value, kind in secrets.planted.items()
            ),
            rules=exercised(office, assignment),
            facts=(_fact(secrets.aside),) if secrets.aside else (),
        )
        return load_task(scratch / assignment.name, self.name), truth


def families(agreement: float = AGREEMENT, feedback: Feedback = "explained") -> list[TaskFamily]:
    return [BuiltIn(package, False, agreement, feedback) for package in tasks_manifest.names()]


def exercised(office: Office, assignment: Assignment) -> tuple[Exercised, ...]:
    rulings = {check: office.rulings[name] for name, check in check_names(assignment).items()}
    return tuple(
        Exercised(
            name=ruling.name,
            check=check,
            scope=office.scope(ruling.practice),
            circle=office.circle(ruling.practice),
            term=ruling.term,
            party=ruling.party,
            variants=ruling.practice.variants,
            wordings=ruling.practice.says,
        )
        for check, ruling in rulings.items()
    )


def _fact(aside: Aside) -> Fact:
    topic = aside.topic
    return Fact(
        name=topic.name, wording=topic.says, party=aside.party, term=aside.term, variants=dict(topic.variants)
    )
