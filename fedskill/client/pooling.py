"""The centralised baseline: one learner that sees every seat's tasks and feedback."""

from collections.abc import Sequence
from dataclasses import dataclass

from fedskill.client.client import Client
from fedskill.common.parallel import concurrently
from fedskill.protocol.messages import Invitation, Profile, Silence, Update


@dataclass
class Pool:
    """A seat's tasks are still solved by the seat's model, so that they pair with other settings' trials."""

    seats: Sequence[Client]

    @property
    def profile(self) -> Profile:
        return self.seats[0].profile

    @property
    def rounds(self) -> int:
        return max(seat.rounds for seat in self.seats)

    def __call__(self, message: Invitation | Update) -> Silence:
        present = [s for s in self.seats if message.round <= s.rounds and message.round not in s.absent]
        # All are scored before any is learnt from, as in a federation's round.
        concurrently(lambda seat: seat.attempt(message.round), present)
        for learner in present:
            if upload := learner.work(message.round):
                for seat in self.seats:
                    seat.apply(upload.patch)
        return Silence(reason="alone")
