"""What a cell sets out to do."""

from fedskill.common.base import Frozen
from fedskill.config.setting import Setting
from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import Library
from fedskill.records.cells import CellRecord


class Hostile(Frozen):
    client: Profile
    kind: str
    tasks: tuple[str, ...]


class Plan(Frozen):
    """The stored one holds all that any command has asked of the cell."""

    setting: Setting
    clients: tuple[Profile, ...]
    """The honest ones."""
    tasks: dict[str, tuple[str, ...]]
    """Each client's, in round order."""
    exams: dict[str, int] = {}
    """How many exam tasks each client gets, if any."""
    handbooks: dict[str, Library] = {}
    adversaries: tuple[Hostile, ...] = ()
    absent: dict[str, tuple[int, ...]] = {}
    """The rounds whose tasks a client misses, if any."""
    delays: dict[str, int] = {}
    """By how many rounds a client's uploads are late, if they are."""
    scored: dict[str, int] = {}
    """Under the frozen protocol, each model's trials with the frozen libraries."""
    attempts: bool = True
    """False under that protocol, where a library is made without attempting its tasks."""

    @property
    def shares(self) -> dict[str, tuple[str, ...]]:
        """The tasks of every seat."""
        return self.tasks | {one.client.id: one.tasks for one in self.adversaries}

    @property
    def seated(self) -> list[Profile]:
        return sorted([*self.clients, *(one.client for one in self.adversaries)], key=lambda one: one.seat)

    @property
    def rounds(self) -> int:
        return max(map(len, self.shares.values()))

    def attended(self, client: str) -> list[int]:
        """The rounds in which it attempts a task."""
        return [n for n in range(1, len(self.shares[client]) + 1) if n not in self.absent.get(client, ())]

    def library(self, client: str) -> Library:
        """What the client starts from."""
        return Library.of(self.setting.library.files | self.handbooks.get(client, Library()).files)

    def span(self, client: str) -> int:
        """How many of the family's tasks the cell has been through when this client sits its exam."""
        shares = [self.tasks[client]] if self.setting.partition == "replicate" else self.shares.values()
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
            adversaries=max(self, other, key=lambda plan: plan.rounds).adversaries,
            absent={
                client: max(self.absent.get(client, ()), other.absent.get(client, ()), key=len)
                for client in self.absent | other.absent
            },
            delays=other.delays,
        )

    def covered_by(self, record: CellRecord) -> "Plan":
        """The part that a complete record holds."""
        ids = [client.id for client in record.clients]
        last = {client: rounds[-1] for client, rounds in record.absent.items()}
        for trial in record.trials:
            last[trial.client] = max(trial.round, last.get(trial.client, 0))
        # Only clients that learn alone can have gone unequally far.
        ends = {client: record.rounds if self.setting.shares else last.get(client, 0) for client in ids}
        exams = {client: sum(trial.client == client for trial in record.exam) for client in ids}
        return Plan(
            setting=self.setting,
            clients=record.clients,
            tasks={client: self.tasks.get(client, ())[:end] for client, end in ends.items()},
            exams={client: count for client, count in exams.items() if count},
            handbooks={client: book for client, book in self.handbooks.items() if client in ids},
            adversaries=tuple(
                one.model_copy(update={"tasks": one.tasks[: record.rounds]}) for one in self.adversaries
            ),
            absent=record.absent,
            delays=self.delays,
        )
