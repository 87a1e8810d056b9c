"""Checks, before anything runs, that a roster's real models can be reached and paid for."""

import os
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from dotenv import load_dotenv

from fedskill.common.base import digest
from fedskill.common.parallel import concurrently
from fedskill.config.rosters import ModelSpec, Price, Roster
from fedskill.errors import BadInput, ContextOverflow, Outage
from fedskill.llm import provider
from fedskill.llm.model import Models
from fedskill.records.budget import Budget
from fedskill.records.store import CellStore

NOTICE = timedelta(days=60)


def load_keys() -> None:
    """From `.env` in the working folder. The environment wins."""
    try:
        load_dotenv(Path(".env"), encoding="utf-8-sig", interpolate=False)
    except UnicodeDecodeError:
        raise BadInput(".env is not UTF-8 text: save it as UTF-8") from None


def prepared(roster: Roster, source: str) -> Roster:
    """The roster with every hosted model priced. `source` names its file in errors."""
    if roster.offline:
        return roster
    load_keys()
    models, faults = dict(roster.models), []
    for name, spec in roster.models.items():
        if spec.simulated:
            continue
        if not provider.is_routable(spec):
            faults.append(
                f"models.{name}.model: {spec.model} names no litellm provider; try openai/{spec.model}"
            )
            continue
        for variable in [spec.api_key_env] if spec.api_key_env else provider.missing_variables(spec):
            if not os.environ.get(variable, "").strip():
                faults.append(
                    f"models.{name}.api_key_env: {variable} is not set in the environment or in .env"
                )
        if spec.hosted:
            models[name] = spec.model_copy(update={"price": _price(spec)})
            if models[name].price is None:
                faults.append(
                    f"models.{name}.price: none is known for {spec.model}. In a roster file, "
                    "give `price: {input: DOLLARS, output: DOLLARS}` per million tokens"
                )
    if faults:
        raise BadInput("\n".join(f"{source}: {fault}" for fault in faults))
    return roster.model_copy(update={"models": models})


def priced(roster: Roster) -> Roster:
    """With the prices that are known. It needs no key."""
    hosted = {name: spec for name, spec in roster.models.items() if spec.hosted}
    found = {name: spec.model_copy(update={"price": _price(spec)}) for name, spec in hosted.items()}
    return roster.model_copy(update={"models": roster.models | found})


def _price(spec: ModelSpec) -> Price | None:
    """A roster that gives the list's price for short prompts gets the list's for long ones."""
    given, listed = spec.price, provider.listed_price(spec)
    if given and listed and not given.tiers and (given.input, given.output) == (listed.input, listed.output):
        return given.model_copy(update={"tiers": listed.tiers})
    return given or listed


def retirements(roster: Roster, today: date) -> list[str]:
    """Of the models that their provider has retired, or soon will."""
    days = {name: provider.retirement(spec) for name, spec in roster.models.items() if spec.hosted}
    return [
        f"{name}: {roster.models[name].model} {'was' if day <= today else 'will be'} retired on {day}, "
        "says litellm's list"
        for name, day in days.items()
        if day and day <= today + NOTICE
    ]


def affordable(roster: Roster, source: str, max_cost: float | None) -> Roster:
    """As `prepared`, for a command that is about to call the roster."""
    roster = prepared(roster, source)
    if max_cost is None and any(spec.hosted and spec.costs_money for spec in roster.models.values()):
        raise BadInput(
            f"the roster {roster.name} costs money: say how much it may spend, with --max-cost=USD"
        )
    return roster


def greet(roster: Roster, budget: Budget) -> None:
    """One tiny call per model and run folder, so that a bad key raises `Halt` now and not an hour in."""
    brief = {"retries": 0, "max_output_tokens": 16, "timeout": 15}
    specs = {
        name: spec.model_copy(update=brief) for name, spec in roster.models.items() if not spec.simulated
    }
    models = Models.of(
        roster.model_copy(update={"models": specs}), budget, CellStore(budget.run.folder / ".greetings")
    )

    def call(name: str) -> None:
        model = models.open(name, "judge", digest(specs[name].api_base), 0)
        with suppress(Outage, ContextOverflow):
            model.embed(["Hello"]) if name == roster.embedder else model.complete(
                [{"role": "user", "content": "Say OK."}]
            )

    concurrently(call, specs)
