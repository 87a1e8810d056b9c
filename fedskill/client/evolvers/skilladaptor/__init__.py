"""SkillAdaptor: find a failed run's first bad step, mend the skill to blame, and adopt only what helps."""

from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import Field

from fedskill.client.context import EvolverContext, Exhausted
from fedskill.client.evolvers.skilladaptor import faults, validator
from fedskill.client.evolvers.skilladaptor.candidates import Candidate, Rejection, propose
from fedskill.client.evolvers.skilladaptor.faults import Fault
from fedskill.client.evolvers.skilladaptor.retrieval import Retriever
from fedskill.client.evolvers.skilladaptor.validator import Validator
from fedskill.client.workbench import Workbench
from fedskill.common.base import Frozen
from fedskill.protocol.skills import Library
from fedskill.protocol.steps import Experience, Lesson, Selection

SAME_FAULT = 0.85
LESSON_CHARACTERS = 400
REMEMBERED = 50


class Memory(Frozen):
    lesson: str = ""
    """The standing lesson, which is put before every instruction."""
    rejected: tuple[Rejection, ...] = ()

    @classmethod
    def of(cls, desk: EvolverContext) -> "Memory":
        return cls.model_validate_json(desk.memory or "{}")


class SkillAdaptor(Frozen):
    iterations: int = Field(2, ge=1)
    patience: int = Field(5, ge=1)
    held_out: int = Field(5, ge=1)
    good_reward: float = 1
    blame: float = Field(0.55, ge=0, le=1)
    min_gain: float = Field(0.005, ge=0)
    min_similarity: float | None = Field(None, ge=0, le=1)
    localiser: bool = True
    linker: bool = True
    gate: bool = True

    def select(self, instruction: str, library: Library, desk: EvolverContext) -> Selection:
        chosen = Retriever(desk, self.min_similarity).inject(instruction, library)
        return Selection(library=chosen, guidance=Memory.of(desk).lesson)

    def evolve(self, experience: Experience, library: Library, bench: Workbench) -> Lesson:
        memory, retriever = Memory.of(bench), Retriever(bench, self.min_similarity)
        faults.tool_steps(experience)
        if self.is_content(experience):
            return Lesson(memory=bench.memory)
        held_out = validator.held_out(bench, self.held_out) if self.gate else []
        if self.gate and not held_out:
            note = (
                "skilladaptor: a task had no twin and no earlier task to validate on, so nothing was adopted."
            )
            return Lesson(memory=bench.memory, notes=(note,))
        bank = Selection(library=library, guidance=memory.lesson)
        judge = Validator(bench, retriever, held_out, self.min_gain)
        run = _Run(self, bench, retriever, judge, bank, list(memory.rejected))
        with suppress(Exhausted):
            run.adapt(experience)
        return Lesson(
            patch=library.diff(run.bank.library, " ".join(run.adopted)),
            status="ok" if run.worked_on else "lost",
            memory=Memory(
                lesson=run.bank.guidance, rejected=tuple(run.rejected[-REMEMBERED:])
            ).model_dump_json(),
        )

    def is_content(self, experience: Experience) -> bool:
        return (reward := experience.trial.verdict.reward) is None or reward >= self.good_reward


@dataclass
class _Run:
    options: SkillAdaptor
    bench: Workbench
    retriever: Retriever
    validator: Validator
    bank: Selection
    rejected: list[Rejection]
    worked_on: list[Fault] = field(default_factory=list)
    adopted: list[str] = field(default_factory=list)

    def adapt(self, experience: Experience) -> None:
        """The first iteration learns from the scored attempt, and each later one from a new attempt."""
        idle = 0
        for iteration in range(self.options.iterations):
            if iteration:
                rollout = self.validator.rollout(self.bench.scored(), self.bank, draw=iteration)
                experience = self.bench.rollouts([rollout])[0]
                if self.options.is_content(experience):
                    return
            before = self.bank
            if (fault := self._new_fault(experience, iteration)) is not None:
                self.worked_on.append(fault)
                self._mend(fault)
                self._offer(fault.lesson[:LESSON_CHARACTERS])
            self.bench.milestone(self.bank.library, Memory(lesson=self.bank.guidance).model_dump_json())
            idle = idle + 1 if self.bank == before else 0
            if idle >= self.options.patience:
                return

    def _new_fault(self, experience: Experience, iteration: int) -> Fault | None:
        model = self.bench.fresh(f"iteration {iteration}")
        try:
            if not self.options.localiser:
                return faults.whole_run(model, experience)
            fault = faults.localise(self.bench, model, experience)
        except faults.NoToolStep as error:  # In a later iteration, which must not undo the earlier ones.
            self.bench.notes.add(str(error))
            return None
        known = [other.lesson for other in self.worked_on if fault and other.type == fault.type]
        is_repeat = fault and max(self.bench.similarities(fault.lesson, known), default=0) >= SAME_FAULT
        return None if is_repeat else fault

    def _mend(self, fault: Fault) -> None:
        """The first adoption ends work on the fault."""
        library = self.bank.library
        for step in fault.steps:
            if self.options.linker:
                blamed = faults.link(self.bench, fault, step, library, self.retriever, self.options.blame)
            else:
                blamed = self.retriever.retrieve(fault.experience.trial.instruction, library)[:1]
            for name in blamed or [""]:
                candidate = propose(self.bench, fault, step, library, name, self.rejected)
                if candidate and self._adopt(candidate):
                    return

    def _adopt(self, candidate: Candidate) -> bool:
        bank = self.bank.model_copy(update={"library": candidate.library})
        if self.options.gate and (objection := self.validator.objection(self.bank, bank, candidate.skill)):
            self.rejected.append(Rejection(text=candidate.novelty, why=objection))
            return False
        self.bank = bank
        self.adopted.append(candidate.summary)
        return True

    def _offer(self, lesson: str) -> None:
        text = f"Standing lesson: {lesson}"
        if not lesson or lesson == self.bank.guidance or any(old.text == text for old in self.rejected):
            return
        bank = self.bank.model_copy(update={"guidance": lesson})
        if self.options.gate and (objection := self.validator.objection(self.bank, bank)):
            self.rejected.append(Rejection(text=text, why=objection, is_lesson=True))
        else:
            self.bank = bank
