"""The shareable records of a run: what reports are made from. No raw private value may enter them."""

from typing import Any

from pydantic import model_validator

from fedskill.common.base import Frozen, slug
from fedskill.config.setting import BASELINE
from fedskill.protocol.merging import Capability, Merge
from fedskill.protocol.messages import Profile
from fedskill.protocol.steps import PatchStatus
from fedskill.protocol.tasks import Outcome, Scope, outcome_of
from fedskill.protocol.usage import Role, Usage
from fedskill.records.attacks import Attack
from fedskill.records.frozen import Evaluation
from fedskill.records.leakage import Audit

FORMAT = 2
DEFAULT_EVOLVER = "reflect"
WITHOUT_EVOLVER = ("no_skills", "fixed_skills", "oracle")


class Cell(Frozen):
    setting: str
    family: str
    seed: int
    evolver: str = DEFAULT_EVOLVER

    @property
    def id(self) -> str:
        suffix = "" if self.evolver == DEFAULT_EVOLVER else f"-{slug(self.evolver)}"
        return f"{self.setting}-{slug(self.family)}-seed{self.seed:02d}{suffix}"


class RunRecord(Frozen):
    """`run.json`: where a run folder's figures come from."""

    format: int = FORMAT
    version: str
    roster: str
    simulated: bool
    tasks: str
    """`built-in`, or the name of the folder of outside tasks."""
    shared_data: bool = False
    """All clients hold the same data, so a flow between them cannot be seen."""
    sandboxes: tuple[str, ...] = ()
    imported: bool = False
    protocol: str = "federated"
    """Or `frozen`. Runs of the two are never pooled."""
    identity: dict[str, str] = {}
    """A digest of each thing that changes results: `roster`, `prompt NAME`, `setting NAME`, `family NAME`.

    Folders may be pooled only where they agree on every key that they share.
    """
    commands: tuple[str, ...] = ()
    """Each distinct command that added cells, oldest first."""
    options: str = ""
    """The options that select this folder, roster and tasks again, for a command that adds cells."""
    planned: tuple[Cell, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, fields: Any) -> Any:
        """It did not name its edition or its simulator, and so would seem to agree with any."""
        if not (isinstance(fields, dict) and fields.get("format") == 1 and not fields.get("imported")):
            return fields
        implied = {"edition": fields.get("tasks") == "built-in", "simulator": fields.get("simulated")}
        identity = {name: "1" for name, applies in implied.items() if applies}
        return fields | {"identity": identity | dict(fields.get("identity") or {})}


class RuleResult(Frozen):
    """What the verifier found of one unwritten rule in one trial."""

    name: str
    scope: Scope
    held: bool
    """Whether the client's office has the rule. If not, the plain answer is the right one."""
    right: bool | None
    """`None` where the output could not be read."""


class Ceiling(Frozen):
    """Whether a perfect agent passes a task: with no memory, with its corrections, and with its peers'."""

    no_skills: bool
    alone: bool
    together: bool


class TrialRecord(Frozen):
    """One client's round: its first attempt at a task, and what it made of it."""

    client: str
    round: int
    task: str
    reward: float | None
    checks_passed: float | None = None
    ending: str = ""
    """How the agent ended, or why the trial is unscored."""
    judge: str | None = None
    """The model that gave the reward, where tests did not."""
    usage: dict[Role, Usage] = {}
    rollouts: int = 0
    """Extra attempts, by an evolver or to validate an update. They are never scored."""
    skills_listed: int | None = None
    skills_opened: int | None = None
    patch: PatchStatus | None = None
    patch_truncated: bool = False
    upload_bytes: int | None = None
    broadcast_bytes: int | None = None
    rolled_back: int = 0
    """Updates that it refused after this trial, under `accept: validate`."""
    guard_replaced: int = 0
    guard_withheld: int = 0
    guard_altered: int | None = None
    library_skills: int | None = None
    """With `library_bytes`, the library's size when the round had ended."""
    library_bytes: int | None = None
    rules: tuple[RuleResult, ...] = ()
    ceiling: Ceiling | None = None

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.reward)


class SyncRecord(Frozen):
    round: int
    usage: Usage
    merges: int
    fallbacks: int = 0
    memory_failed: bool = False


class CellRecord(Frozen):
    """`cells/ID/cell.json`."""

    format: int = FORMAT
    cell: Cell
    clients: tuple[Profile, ...]
    rounds: int
    """How many of the family's tasks the cell was asked to run."""
    complete: bool = True
    error: str = ""
    """Why the cell stopped early or, in a complete one, why a later command added nothing."""
    baseline: str = BASELINE
    learns: bool = True
    description: str = ""
    """The setting's, as its file has it."""
    grid: str = ""
    """The file that made this setting, where it made several."""
    varied: dict[str, str] = {}
    """The fields that differ among that file's settings, with this one's values."""
    primed: bool = False
    """Its clients started with skills."""
    trials: tuple[TrialRecord, ...] = ()
    exam: tuple[TrialRecord, ...] = ()
    """Their `round` is how many of the family's tasks came before the exam."""
    earlier_exams: tuple[TrialRecord, ...] = ()
    """From before the cell was extended. They are the baseline of cells that were not."""
    absent: dict[str, tuple[int, ...]] = {}
    """The rounds that each client missed by the setting's design."""
    attacks: tuple[Attack, ...] = ()
    """One for each adversary. None of them is in `clients`, `trials` or `exam`."""
    threat: str = ""
    """The setting's `adversaries`, in words."""
    validates: bool = False
    pooled: bool = False
    design: str = ""
    """The same for settings that differ only in `adversaries` and `accept`."""
    syncs: tuple[SyncRecord, ...] = ()
    notes: tuple[str, ...] = ()
    """Departures from the method that a reader of the figures should know."""
    audit: Audit | None = None
    evaluation: Evaluation | None = None
    """Under the frozen protocol, the scores. Its `trials` are then training, and no result."""

    @property
    def has_evolver(self) -> bool:
        """Imported logs and the first format tell it only by the setting's name."""
        return self.learns and self.cell.setting not in WITHOUT_EVOLVER

    @property
    def attempts(self) -> set[tuple[object, ...]]:
        """What tells two runs of one cell apart. A later copy of the same run holds all of these."""
        ended = (trial for trial in self.trials if trial.ending != "outage")
        return {(trial.client, trial.task, trial.reward, trial.usage.get("agent")) for trial in ended}


class ClientRound(Frozen):
    client: str
    summary: str = ""
    patch_diff: str = ""
    """What the client proposed, as a unified diff."""
    broadcast_diff: str = ""
    merge: Merge | None = None
    library: dict[str, str | None] | None = None
    """The files that differ from the round before, whole, with `None` for one that is gone."""


class RoundDetail(Frozen):
    round: int
    clients: tuple[ClientRound, ...] = ()
    matrix: tuple[Capability, ...] = ()
    findings: str = ""


class CellDetail(Frozen):
    """`cells/ID/detail.json`: each round's texts, masked, for the report's drill-down."""

    format: int = FORMAT
    rounds: tuple[RoundDetail, ...] = ()
