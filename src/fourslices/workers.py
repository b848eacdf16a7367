"""Spread work over the cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from fourslices.errors import ON_COMMAND_LINE
from fourslices.files.writing import GIVEN, WRITING

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(
    work: Callable[[Sequence[T]], list[R]], items: Sequence[T], lot: int, jobs: int | None = None
) -> Iterator[R]:
    """Do the work in several processes, and give the results in order.

    `work` takes `lot` items at a time.
    """
    lots = [items[at : at + lot] for at in range(0, len(items), lot)]
    jobs = min(jobs or cores(), len(lots) // 2, 60)
    if jobs < 2:
        for each in lots:
            yield from work(each)
        return
    inherited = ON_COMMAND_LINE.get(), GIVEN.get(set())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _serve_parent, inherited)
    # Not pool.map: it cancels lots behind the pool's back, and Python 3.11 then prints a traceback if a worker stops.
    try:
        for future in [pool.submit(work, each) for each in lots]:
            yield from future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _serve_parent(on_command_line: bool, given: set[Hashable]) -> None:
    """Stop along with the parent, in silence, and never in the middle of a file."""
    ON_COMMAND_LINE.set(on_command_line)
    GIVEN.set(given)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def stop(patience: float | None) -> None:
        parent.join(patience)
        with WRITING:
            os._exit(1)

    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: threading.Thread(target=stop, args=[0]).start())
    threading.Thread(target=stop, args=[None], daemon=True).start()
