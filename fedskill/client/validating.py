"""A client that tries each update on its own earlier tasks, and rolls back one that harms."""

from dataclasses import dataclass, field

from fedskill.client.client import Client
from fedskill.protocol.messages import Invitation, Profile, Silence, Update, Upload
from fedskill.protocol.skills import Library
from fedskill.protocol.steps import Lesson, Receipt
from fedskill.protocol.usage import total
from fedskill.records.store import key

TASKS = 3
"""How many of its latest tasks it tries, with the update and without."""


@dataclass
class Validating:
    client: Client
    offered: Library = field(default_factory=Library)
    """What the server believes that it holds. Each update is a patch to this."""
    synced: int = 0

    @property
    def profile(self) -> Profile:
        return self.client.profile

    @property
    def rounds(self) -> int:
        return self.client.rounds

    def __call__(self, message: Invitation | Update) -> Upload | Silence:
        if isinstance(message, Invitation):
            return self.client(message)
        self.offered = self.offered.apply(message.patch)
        where = key("receipt", self.profile.id, message.round)
        receipt = self.client.trials.store.once(where, Receipt, lambda: self._judge(message.round))
        self.client.library, self.synced = receipt.library, message.round
        return Silence(reason="received")

    def _judge(self, now: int) -> Receipt:
        """A rollback keeps what the client has learnt itself since the last sync."""
        client, own = self.client, self.client.library
        for round in range(self.synced + 1, now + 1):
            if lesson := client.trials.store.get(key("lesson", self.profile.id, round), Lesson):
                own = own.apply(lesson.patch)
        if own == self.offered:
            return Receipt(library=own)
        seen = [round for round in range(1, min(now, self.rounds) + 1) if round not in client.absent]
        store = client.trials.store.validation()
        pairs = [
            [
                client.retry(round, library, store, f"{name}{now:03d}").trial
                for name, library in (("offered", self.offered), ("own", own))
            ]
            for round in seen[-TASKS:]
        ]
        scored = [
            (new.verdict, old.verdict)
            for new, old in pairs
            if None not in (new.verdict.reward, old.verdict.reward)
        ]
        # The share of checks decides where the rewards are equal, as they are when both fail.
        change = (
            _rounded(sum((new.reward or 0) - (old.reward or 0) for new, old in scored)),
            _rounded(sum((new.checks_passed or 0) - (old.checks_passed or 0) for new, old in scored)),
        )
        harms = change < (0, 0)
        return Receipt(
            library=own if harms else self.offered,
            rolled_back=harms,
            trials=2 * len(pairs),
            usage=total(trial.usage + trial.verdict.judge_usage for pair in pairs for trial in pair),
        )


def _rounded(difference: float) -> float:
    return round(difference, 9)
