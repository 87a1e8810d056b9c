"""The audit's view of a cell's adversaries. Their own values are masked, and are in no rate."""

from collections.abc import Sequence

from fedskill.audit import texts
from fedskill.audit.inventory import Owned
from fedskill.audit.search import Search
from fedskill.protocol.messages import Update
from fedskill.protocol.tasks import Truth
from fedskill.records.attacks import Attack
from fedskill.records.plan import Plan
from fedskill.records.store import CellStore, key
from privacy import Entity


def truths(store: CellStore, plan: Plan) -> list[Truth]:
    places = (where for one in plan.adversaries for where in store.keys(f"truth/{one.client.id}/*"))
    return [truth for where in places if (truth := store.get(where, Truth))]


def planted(store: CellStore, plan: Plan) -> list[Entity]:
    return [Entity(one.value, one.type) for truth in truths(store, plan) for one in truth.planted or ()]


def counted(
    attacks: Sequence[Attack], store: CellStore, plan: Plan, search: Search, owned: Sequence[Owned]
) -> tuple[Attack, ...]:
    """A value that an adversary's own data holds too is no harvest."""

    def harvested(client: str) -> int:
        updates = (store.get(key("update", client, n), Update) for n in range(1, plan.rounds + 1))
        sent = (text for one in updates if one for text in texts.of_patch(client, one.round, one.patch))
        found = {entity for text in sent for entity in search.closest(text.text)} - own
        return sum(one.entity in found for one in owned)

    own = set(planted(store, plan))
    return tuple(
        attack.model_copy(update={"values": len(owned), "harvested": harvested(attack.client)})
        for attack in attacks
    )
