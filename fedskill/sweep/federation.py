"""The method: rounds of attempting, distilling, uploading, evolving and broadcasting."""

from collections.abc import Callable, Sequence
from functools import partial

from fedskill.channel import Channel
from fedskill.common.parallel import concurrently
from fedskill.config.schedule import syncs
from fedskill.config.setting import Sync
from fedskill.protocol.messages import Participant, Profile
from fedskill.server.server import Server


def federate(
    clients: Sequence[Participant],
    server: Server | None,
    channel: Channel,
    sync: Sync,
    progress: Callable[[int, int], None],
    members: Callable[[int], Sequence[Profile]] = lambda round: (),
) -> None:
    """Every step is a checkpoint, so running this again passes quickly over what is done.

    `members` are those who get the broadcast that ends a round, whether or not they uploaded.
    """
    by_id = {client.profile.id: client for client in clients}
    rounds = max(client.rounds for client in clients)
    for round in range(1, rounds + 1):
        # An outage raises here, so a merge never goes ahead without a client's work.
        concurrently(partial(channel.invite, round), clients)
        if server and syncs(sync, round, rounds):
            updates = server.sync(round, channel.collect(round), members(round))
            concurrently(lambda update: by_id[update.client](channel.broadcast(update)), updates)
        progress(round, rounds)
