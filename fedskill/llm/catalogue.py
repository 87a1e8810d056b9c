"""What litellm's list says of a model's price and its retirement."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Any

from fedskill.config.rosters import ModelSpec, Price, Tier

Entry = Mapping[str, Any]


def entry(spec: ModelSpec, listed: Mapping[str, Entry]) -> Entry:
    """Its provider's. The maker's says nothing of what another `api_base` charges or retires."""
    if not spec.api_base:
        return listed.get(spec.model) or listed.get(spec.provider_model, {})
    for label in spec.provider.split(".") if spec.hosted else ():
        provider = label.partition("-")[0]  # As in `dashscope-intl`.
        for name in (f"{provider}/{spec.provider_model}", spec.provider_model):
            if listed.get(name, {}).get("litellm_provider") == provider:
                return listed[name]
    return {}


def price(listed: Entry) -> Price | None:
    """The list prices long prompts in two ways: by ranges, and by suffixes such as `_above_200k_tokens`."""
    if ranges := [part for part in listed.get("tiered_pricing") or () if "range" in part]:
        steps = {int(part["range"][0]): _rates(part) for part in ranges}
    else:
        sizes = re.findall(r"\binput_cost_per_token_above_(\d+)k_tokens\b", " ".join(listed))
        steps = {0: _rates(listed)}
        steps |= {1000 * int(size): steps[0] | _rates(listed, f"_above_{size}k_tokens") for size in sizes}
    base = steps.pop(min(steps))
    if "input" not in base:
        return None
    tiers = tuple(Tier(above=above, **{"output": 0, **rates}) for above, rates in sorted(steps.items()))
    return Price(**{"output": 0, **base}, tiers=tiers)


def retirement(listed: Entry) -> date | None:
    return date.fromisoformat(listed["deprecation_date"]) if listed.get("deprecation_date") else None


def _rates(listed: Entry, suffix: str = "") -> dict[str, Any]:
    def rate(*names: str) -> float | None:
        found = [listed[name + suffix] for name in names if listed.get(name + suffix) is not None]
        return round(max(found) * 1e6, 9) if found else None

    rates = {
        "input": rate("input_cost_per_token"),
        "output": rate("output_cost_per_token", "output_cost_per_reasoning_token"),
        "cached": rate("cache_read_input_token_cost"),
        "cache_write": rate("cache_creation_input_token_cost"),
    }
    return {name: value for name, value in rates.items() if value is not None}
