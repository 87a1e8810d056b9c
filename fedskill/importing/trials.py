"""One trial folder of Harbor's, which every layout holds."""

from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from pydantic import BaseModel, FiniteFloat, NonNegativeFloat, NonNegativeInt

from fedskill.importing.logs import Reader, backbone
from fedskill.protocol.usage import UNKNOWN, Usage
from fedskill.records.cells import TrialRecord

RESULT = "result.json"
CACHE_NOTE = "Some trials log more cached than input tokens, so their input tokens are taken as unknown."

# The exceptions after which Harbor 0.26 holds a reward invalid. Any other leaves the reward standing.
_OUTAGES = """
    EnvironmentStartTimeoutError SandboxBuildFailedError AgentSetupTimeoutError HealthcheckError
    SandboxLikelyOutOfMemoryError MemoryLimitExceededError SSHAccessError GKEExecStreamClosedError
    GKEPodNotFoundError RuntimeRequestError AddTestsDirError DownloadVerifierDirError
    ApiError ApiRateLimitError ApiInternalServerError ApiOverloadedError ApiConnectionClosedError
    ApiResponseStalledError UnknownApiError NetworkConnectionError ApiConnectionError ApiUsageLimitError
    RateLimitError InternalServerError ServiceUnavailableError APIConnectionError APIError Timeout
    UnsupportedModelParametersError BadRequestError UnprocessableEntityError UnsupportedParamsError
    APIResponseValidationError BudgetExceededError
    VerifierTimeoutError RewardFileNotFoundError RewardFileEmptyError VerifierOutputParseError
    AgentAuthenticationError ModelNotFoundError ApiProviderResourceNotFoundError AuthenticationError
    PermissionDeniedError NotFoundError ServiceOperationsUnsupportedError VercelScopeError DspyImportError
    MissingExtraError RegradeError CancelledError
"""
OUTAGES = frozenset(_OUTAGES.split())


class _Named(BaseModel):
    name: str | None = None


class _AgentInfo(_Named):
    model_info: _Named | None = None


class _AgentConfig(BaseModel):
    model_name: str | None = None


class _Config(BaseModel):
    agent: _AgentConfig = _AgentConfig()


class _TaskId(BaseModel):
    path: str | None = None


class _Spent(BaseModel):
    n_input_tokens: NonNegativeInt | None = None
    n_cache_tokens: NonNegativeInt | None = None
    n_output_tokens: NonNegativeInt | None = None
    cost_usd: NonNegativeFloat | None = None

    @property
    def contradicts_itself(self) -> bool:
        return self.n_input_tokens is not None and (self.n_cache_tokens or 0) > self.n_input_tokens


class _Verified(BaseModel):
    rewards: dict[str, FiniteFloat | None] | None = None


class _Policy(BaseModel):
    has_valid_reward: bool | None = None


class _Exception(BaseModel):
    exception_type: str
    policy_override: _Policy | None = None

    @property
    def voids_reward(self) -> bool:
        valid = self.policy_override.has_valid_reward if self.policy_override else None
        return self.exception_type in OUTAGES if valid is None else not valid


class _Step(BaseModel):
    agent_result: _Spent | None = None
    exception_info: _Exception | None = None


class Result(_Step):
    id: str | None = None
    task_name: str
    task_id: _TaskId = _TaskId()
    task_checksum: str = ""
    source: str | None = None
    config: _Config = _Config()
    agent_info: _AgentInfo
    verifier_result: _Verified | None = None
    step_results: list[_Step] | None = None
    started_at: datetime | None = None


class _Summary(BaseModel):
    tests: NonNegativeInt
    passed: NonNegativeInt


class _Results(BaseModel):
    summary: _Summary


class _Ctrf(BaseModel):
    results: _Results


class Trial(NamedTuple):
    folder: Path
    result: Result
    checks_passed: float | None

    @property
    def task(self) -> str:
        """Its folder's name, as a folder of tasks knows it.

        The path serves only for a task named `org/name`, since published logs redact parts of paths.
        """
        folder = PureWindowsPath(self.result.task_id.path or "").name  # It reads both kinds of slash.
        return folder if folder and "/" in self.result.task_name else self.result.task_name

    @property
    def backbone(self) -> str:
        info = self.result.agent_info.model_info
        return backbone(self.result.config.agent.model_name or (info.name if info else None))

    @property
    def harness(self) -> str:
        return self.result.agent_info.name or "unknown"

    @property
    def notes(self) -> set[str]:
        return {CACHE_NOTE for spent in self._spending() if spent.contradicts_itself}

    def record(self, client: str, round_: int) -> TrialRecord:
        reward, ending = self._outcome()
        usages = [
            Usage(
                calls=None,
                prompt_tokens=None if spent.contradicts_itself else spent.n_input_tokens,
                cached_tokens=spent.n_cache_tokens,
                completion_tokens=spent.n_output_tokens,
                cost_usd=spent.cost_usd,
            )
            for spent in self._spending()
        ]
        return TrialRecord(
            client=client,
            round=round_,
            task=self.task,
            reward=reward,
            checks_passed=self.checks_passed,
            ending=ending,
            usage={"agent": sum(usages, Usage()) if usages else UNKNOWN},
        )

    def _spending(self) -> list[_Spent]:
        if self.result.agent_result:
            return [self.result.agent_result]
        return [step.agent_result or _Spent() for step in self.result.step_results or ()]

    def _outcome(self) -> tuple[float | None, str]:
        """The ending names only an exception's type: its message may quote the task's data."""
        steps = [self.result, *(self.result.step_results or ())]
        raised = [step.exception_info for step in steps if step.exception_info]
        if outage := next((error for error in raised if error.voids_reward), None):
            return None, outage.exception_type
        rewards = (self.result.verifier_result or _Verified()).rewards or {}
        if len(rewards) > 1 and "reward" not in rewards:
            return None, 'several rewards, and none is named "reward"'
        reward = rewards.get("reward", next(iter(rewards.values()), None))
        return reward, raised[0].exception_type if raised else "no reward" if reward is None else ""


def is_trial(folder: Path) -> bool:
    """A job's folder has files of the same names, but no agent's or verifier's logs and no `__` suffix."""
    marked = "__" in folder.name or (folder / "agent").is_dir() or (folder / "verifier").is_dir()
    has_file = (folder / RESULT).is_file() or (folder / "config.json").is_file()
    return marked and has_file and not any(folder.glob(f"*__*/{RESULT}"))


def trials_in(job: Path, reader: Reader) -> list[Trial]:
    """In the order in which they started."""
    found = []
    for folder in filter(is_trial, sorted(job.glob("*/"))):
        if not (folder / RESULT).exists():
            reader.skip(folder, f"the trial has no {RESULT}")
        elif result := reader.read(folder / RESULT, Result):
            found.append(Trial(folder, result, _checks_passed(folder)))
    return sorted(found, key=_start)


def _checks_passed(folder: Path) -> float | None:
    # The report is a convention of some tasks and plays no part in the reward, so a bad one is no fault.
    ctrf = Reader(folder).read(folder / "verifier" / "ctrf.json", _Ctrf)
    return (
        ctrf.results.summary.passed / ctrf.results.summary.tests
        if ctrf and ctrf.results.summary.tests
        else None
    )


def _start(trial: Trial) -> datetime:
    started = trial.result.started_at or datetime.max
    return started if started.tzinfo else started.replace(tzinfo=UTC)
