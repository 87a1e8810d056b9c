"""Turns an exchange's shares into each team's update. It reads nothing but the exchange."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from fedskill.common import disk
from fedskill.common.base import digest
from fedskill.config.setting import ServerSpec
from fedskill.errors import DamagedRecord
from fedskill.exchange import replay, store
from fedskill.exchange.models import ChosenModel
from fedskill.exchange.records import Delivery, Ledger, Outcome, Share
from fedskill.exchange.store import Exchange, Shares
from fedskill.exchange.strategies import Strategic


@dataclass(frozen=True)
class Merging:
    exchange: Exchange
    earlier: Ledger
    shares: Shares

    @classmethod
    def of(cls, exchange: Exchange, objections: Callable[[Mapping[str, Share]], dict[str, str]]) -> "Merging":
        """`objections` audits the shares that no merge has taken, and says which are to be refused."""
        try:
            earlier = exchange.ledger()
        except store.TooNew:
            raise
        except DamagedRecord:  # As after two merges met in git. The shares hold all that matters.
            earlier = Ledger()
        shares = exchange.shares
        refused = objections({name: one for name, one in shares.live.items() if name not in earlier.merged})
        live = {name: share for name, share in shares.live.items() if name not in refused}
        return cls(exchange, earlier, replace(shares, live=live, refused=shares.refused | refused))

    @property
    def new(self) -> list[str]:
        return [name for name in self.shares.live if name not in self.earlier.merged]

    @property
    def gone(self) -> list[str]:
        return [name for name in self.earlier.merged if name not in self.shares.live]

    def run(self, spec: ServerSpec, model: ChosenModel) -> tuple[dict[str, Outcome], bool]:
        """Each update's file with what it holds, and whether any changed."""
        earlier, shares, strategy = self.earlier, self.shares, spec.strategy
        method = digest(spec.model_dump(), model.options.model)
        standing = (tuple(name for name in batch if name in shares.live) for batch in earlier.batches)
        batches = tuple(filter(None, (*standing, tuple(self.new))))
        known = tuple(sorted({*earlier.known, *shares.live, *shares.withdrawn}))
        ledger = Ledger()
        if strategy == replay.NAME:
            outcomes = dict.fromkeys(map(store.update_of, shares.teams), common := replay.replay(shares.live))
            outcomes[store.EVERYONE] = common
        else:
            strategic = Strategic(spec, shares, model)
            # What a model wrote cannot be traced to a share, so after a withdrawal it starts again.
            if not self.gone and earlier.method == method:
                ledger = earlier
            for batch in batches[len(ledger.batches) :]:
                ledger = strategic.advanced(ledger, batch)
            outcomes = {store.update_of(team): strategic.outcome(ledger, team) for team in shares.teams}
            if (first := next(iter(outcomes.values()), None)) and all(
                o.files == first.files for o in outcomes.values()
            ):
                outcomes[store.EVERYONE] = first.model_copy(update={"conflicts": ()})
        facts = {"method": method, "batches": batches, "known": known}
        # The ledger comes first: after a kill, the updates follow from it with no model.
        changed = self.exchange.write(
            store.LEDGER, ledger.model_copy(update=facts | {"refused": shares.refused})
        )
        for name, outcome in outcomes.items():
            delivery = Delivery(strategy=strategy, merged=tuple(shares.live), known=known, outcome=outcome)
            changed |= self.exchange.write(name, delivery)
        for path in sorted(self.exchange.folder.glob("merged/[!.]*.json")):
            if f"merged/{path.name}" not in (*outcomes, store.LEDGER):
                disk.remove(path)
        return outcomes, changed
