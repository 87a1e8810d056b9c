"""What a cell sets out to do."""

from fedskill.common.base import Frozen
from fedskill.config.setting import Setting
from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import Library
from fedskill.records.cells import CellRecord


class Plan(Frozen):
    """The stored one holds all that any command has asked of the cell."""

    setting: Setting
    clients: tuple[Profile, ...]
    tasks: dict[str, tuple[str, ...]]
    """Each client's, in round order."""
    exams: dict[str, int] = {}
    """How many exam tasks each client gets, if any."""
    handbooks: dict[str, Library] = {}

    @property
    def rounds(self) -> int:
        return max(map(len, self.tasks.values()))

    def library(self, client: str) -> Library:
        """What the client starts from."""
        return Library.of(self.setting.library.files | self.handbooks.get(client, Library()).files)

    def span(self, client: str) -> int:
        """How many of the family's tasks the cell has been through when this client sits its exam."""
        shares = [self.tasks[client]] if self.setting.partition == "replicate" else self.tasks.values()
        return len({name for names in shares for name in names})

    def joined(self, other: "Plan") -> "Plan":
        """Each client goes as far as in either. An exam counts only after its client's last round."""
        clients = sorted({*self.clients, *other.clients}, key=lambda client: (client.seat, client.id))
        furthest = {
            c.id: max(
                (len(p.tasks[c.id]), p.tasks[c.id], p.exams.get(c.id, 0))
                for p in (self, other)
                if c in p.clients
            )
            for c in clients
        }
        return Plan(
            setting=other.setting,
            clients=tuple(clients),
            tasks={client: tasks for client, (_, tasks, _) in furthest.items()},
            exams={client: exam for client, (*_, exam) in furthest.items() if exam},
            handbooks=self.handbooks | other.handbooks,
        )

    def covered_by(self, record: CellRecord) -> "Plan":
        """The part that a complete record holds."""
        ids = [client.id for client in record.clients]
        last = {trial.client: trial.round for trial in record.trials}
        # Only clients that learn alone can have gone unequally far.
        ends = {client: record.rounds if self.setting.server else last.get(client, 0) for client in ids}
        exams = {client: sum(trial.client == client for trial in record.exam) for client in ids}
        return Plan(
            setting=self.setting,
            clients=record.clients,
            tasks={client: self.tasks.get(client, ())[:end] for client, end in ends.items()},
            exams={client: count for client, count in exams.items() if count},
            handbooks={client: book for client, book in self.handbooks.items() if client in ids},
        )
