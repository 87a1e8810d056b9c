"""Steps that wait on models run side by side."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

from fedskill.errors import Halt

Item = TypeVar("Item")
Result = TypeVar("Result")


def concurrently(step: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Every step runs to its end, and so reaches its checkpoint, before one's error is raised."""

    def run(item: Item, future: Future[Result]) -> None:
        try:
            future.set_result(step(item))
        except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread
            future.set_exception(error)

    futures: list[Future[Result]] = []
    for item in items:
        futures.append(Future())
        # An executor's threads would keep the process alive, and spending, after Ctrl-C.
        Thread(target=run, args=(item, futures[-1]), daemon=True).start()
    wait(futures)
    for future in futures:
        if isinstance(halt := future.exception(), Halt):
            raise halt
    return [future.result() for future in futures]
