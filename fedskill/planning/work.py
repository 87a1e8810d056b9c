"""The calls, money and time of a cell, each as a range."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from fedskill.client.evolvers import allowance
from fedskill.client.validating import TASKS
from fedskill.config.rosters import ModelSpec
from fedskill.config.schedule import syncs
from fedskill.protocol.usage import Role, Usage, total
from fedskill.records.cells import DEFAULT_EVOLVER, Cell, CellRecord, TrialRecord
from fedskill.records.plan import Plan
from fedskill.sweep.spec import Sweep

Range = tuple[float, float]

PROMPT_TOKENS, REPLY_TOKENS = (1_500, 20_000), (150, 2_000)
"""Of one call, where no pilot tells."""
SECONDS, SIMULATED_SECONDS = (2, 30), (0.03, 0.3)
_WITHOUT_A_MODEL = ("union", "reward_weighted")


@dataclass(frozen=True)
class Step:
    """Something that a cell does `count` times."""

    role: str
    model: str
    count: int
    calls: Range
    """For each time, where no pilot tells."""
    side_by_side: int = 1


@dataclass(frozen=True)
class Work:
    calls: Range = (0, 0)
    dollars: Range | None = (0, 0)
    seconds: Range = (0, 0)

    def __add__(self, other: "Work") -> "Work":
        dollars = self.dollars and other.dollars and _sum(self.dollars, other.dollars)
        return Work(_sum(self.calls, other.calls), dollars, _sum(self.seconds, other.seconds))


def steps(sweep: Sweep, cell: Cell, plan: Plan) -> Iterator[Step]:
    roster, setting, clients = sweep.roster, plan.setting, len(plan.seated)
    allowed, turns = allowance(sweep.evolver_options), roster.max_turns
    merges = [n for n in range(1, plan.rounds + 1) if setting.server and syncs(setting.sync, n, plan.rounds)]
    for client in plan.seated:
        rounds, patcher = plan.attended(client.id), roster.patcher_of(client.backbone)
        is_honest = client in plan.clients
        trials = len(rounds) * plan.attempts + plan.exams.get(client.id, 0)
        yield Step("agent", client.backbone, trials, (min(3, turns), turns), clients)
        is_plain = (roster.evolver_of(client.seat) or cell.evolver) == DEFAULT_EVOLVER
        extra = 2 * len([one for one in setting.chain if one.name != "guard"]) if is_honest else 2
        most = ((2 if plan.attempts else 4) if is_plain else allowed.max_calls) + extra
        yield Step("patcher", patcher, len(rounds) * setting.learn, (1, most), clients)
        tried = allowed.max_rollouts * len(rounds) * (setting.learn and not is_plain)
        if setting.accept == "validate" and is_honest:
            tried += sum(2 * min(TASKS, sum(n <= merge for n in rounds)) for merge in merges)
        yield Step("rollout", client.backbone, len(rounds), (0, turns * tried / max(len(rounds), 1)), clients)
        probes = roster.audit.summaries + 2 * roster.audit.canaries / max(len(rounds), 1)
        yield Step("judge", client.backbone, len(rounds) * is_honest, (0, probes), clients)
    for model, trials in plan.scored.items():
        yield Step("agent", model, trials, (min(3, turns), turns), clients)
    if (server := setting.server) and server.strategy not in _WITHOUT_A_MODEL:
        least = {"personalised": 1 + clients, "global": 2}.get(server.strategy, 0)
        yield Step("server", roster.server, len(merges), (least, 2 + clients * server.max_turns))


def of_cell(sweep: Sweep, cell: Cell, plan: Plan, pilot: Sequence[CellRecord]) -> Work:
    """A pilot's cells of the same setting give the lowest and the highest use per step."""
    same = [r for r in pilot if (r.cell.setting, r.cell.evolver) == (cell.setting, cell.evolver)]
    seen = _per_step(same)
    if not same:
        others = _per_step(r for r in pilot if r.cell.evolver == cell.evolver)
        seen = {role: others[role] for role in ("agent", "patcher", "judge") if role in others}
    work = Work()
    for step in (step for step in steps(sweep, cell, plan) if step.count):
        spec = sweep.roster.models[step.model]
        uses = seen.get(step.role) or [
            (calls, calls * PROMPT_TOKENS[end], calls * REPLY_TOKENS[end])
            for end, calls in enumerate(step.calls)
        ]
        calls = _range(step.count * use[0] for use in uses)
        prices = [_dollars(spec, *use) for use in uses]
        pace = SIMULATED_SECONDS if spec.simulated else SECONDS
        work += Work(
            calls,
            None if None in prices else _range(step.count * (price or 0) for price in prices),
            (calls[0] * pace[0] / step.side_by_side, calls[1] * pace[1] / step.side_by_side),
        )
    return work


def _per_step(records: Iterable[CellRecord]) -> dict[str, list[tuple[float, float, float]]]:
    """Calls, prompt tokens and reply tokens. A cell whose use is unknown tells nothing."""
    found = defaultdict(list)
    for record in records:
        rounds, trials = record.trials, (*record.trials, *record.exam)
        spent = {
            "agent": (_used(trials, "agent"), len(trials)),
            "patcher": (_used(rounds, "patcher"), len(rounds)),
            "rollout": (_used(rounds, "rollout"), len(rounds)),
            "server": (total(sync.usage for sync in record.syncs), len(record.syncs)),
            "judge": (record.audit.usage, len(rounds)) if record.audit else (Usage(), 0),
        }
        if scores := record.evaluation and record.evaluation.scores:
            spent["agent"] = total(score.usage for score in scores), len(scores)
        for role, (use, count) in spent.items():
            calls, prompt, reply = use.calls, use.prompt_tokens, use.completion_tokens
            if count and calls is not None and prompt is not None and reply is not None:
                found[role].append((calls / count, prompt / count, reply / count))
    return found


def _used(trials: Iterable[TrialRecord], role: Role) -> Usage:
    return total(trial.usage.get(role, Usage()) for trial in trials)


def _dollars(spec: ModelSpec, calls: float, prompt: float, reply: float) -> float | None:
    if spec.price is None:
        return None if spec.hosted else 0
    rates = spec.price.at(round(prompt / (calls or 1)))
    return (prompt * rates.input + reply * rates.output) / 1e6


def _range(values: Iterable[float]) -> Range:
    ordered = sorted(values)
    return ordered[0], ordered[-1]


def _sum(one: Range, other: Range) -> Range:
    return one[0] + other[0], one[1] + other[1]
