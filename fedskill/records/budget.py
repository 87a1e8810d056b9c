"""One cap on spending, across all workers and all resumes of a run."""

from dataclasses import dataclass

from fedskill.common.base import Frozen
from fedskill.errors import Halt
from fedskill.protocol.usage import Role
from fedskill.records.store import RunStore, load, save


class Spent(Frozen):
    """`spent.json`. It also holds what interrupted steps cost, which no table does."""

    by_role: dict[Role, float] = {}


@dataclass(frozen=True)
class Budget:
    run: RunStore
    cap: float | None

    def spent(self) -> dict[Role, float]:
        return (load(self.run.folder / "spent.json", Spent) or Spent()).by_role

    def check(self) -> None:
        """Before each paid call. Calls already in flight can still take the total past the cap."""
        if self.cap is not None and (total := sum(self.spent().values())) >= self.cap:
            raise Halt(f"the budget is spent (${total:.2f} of ${self.cap:g}): raise --max-cost to go on")

    def charge(self, role: Role, dollars: float) -> None:
        with self.run.lock("budget"):
            spent = self.spent()
            save(self.run.folder / "spent.json", Spent(by_role=spent | {role: spent.get(role, 0) + dollars}))
