"""The method: rounds of attempting, distilling, uploading, evolving and broadcasting."""

from collections.abc import Callable, Sequence
from functools import partial

from fedskill.channel import Channel
from fedskill.client.client import Client
from fedskill.parallel import concurrently
from fedskill.server.server import Server
from fedskill.values.schedule import syncs
from fedskill.values.settings import Sync


def federate(
    clients: Sequence[Client],
    server: Server | None,
    channel: Channel,
    sync: Sync,
    progress: Callable[[int, int], None],
) -> None:
    """Every step is a checkpoint, so running this again passes quickly over what is done."""

    def take_part(round: int, client: Client) -> None:
        if (upload := client.work(round)) is None:
            return
        if server:
            channel.upload(upload, client.guard)
        else:
            client.apply(upload.patch)

    by_id = {client.profile.id: client for client in clients}
    rounds = max(len(client.tasks) for client in clients)
    for round in range(1, rounds + 1):
        # An outage raises here, so a merge never goes ahead without a client's work.
        concurrently(partial(take_part, round), clients)
        if server and syncs(sync, round, rounds):
            for update in server.sync(round, channel.collect()):
                by_id[update.client].apply(channel.broadcast(update).patch)
        progress(round, rounds)
