"""What the rest of the program must know of the simulated backbones."""

from collections.abc import Mapping
from pathlib import Path

from fedskill.common.base import digest
from fedskill.config.rosters import Roster
from fedskill.errors import BadInput

SOURCES = Path(__file__).parents[1] / "simulated"


def identity(roster: Roster) -> dict[str, str]:
    """Their code is to them what weights are to a real model."""
    sources = sorted(SOURCES.glob("*.py"))
    return {"simulator": digest([path.read_text("utf-8") for path in sources])} if roster.simulated else {}


def require_known(roster: Roster, instructions: Mapping[str, str]) -> None:
    """`instructions` are by the task's name. A zero on a task that it does not know would measure nothing."""
    workers = {roster.server, *(name for seat in roster.seats for name in (seat.model, seat.patcher) if name)}
    if not any(roster.models[name].simulated for name in workers):
        return
    from fedskill.simulated.prompt import is_solvable

    if unknown := [name for name, text in instructions.items() if not is_solvable(text)]:
        more = f" and {len(unknown) - 1} more" * (len(unknown) > 1)
        raise BadInput(
            f"the simulated backbones of the roster {roster.name} know only the built-in tasks, and not "
            f"{unknown[0]}{more}: choose a real model with --model or --models"
        )
