"""Where orders are carried out: on this machine, or on a Dask cluster. Both are a `concurrent.futures.Executor`."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from whycopy.batch.base import BatchError
from whycopy.batch.isolation import children

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 60


class Pool(NamedTuple):
    executor: Executor
    width: int
    """How many orders it works on at once."""
    losses: tuple[type[Exception], ...] = ()
    """What an order's future raises if the order has taken its workers down with it."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_pool(jobs: int) -> Iterator[Pool]:
    executor = ThreadPoolExecutor(jobs)
    try:
        yield Pool(executor, jobs)
    finally:
        with children.stopped():
            executor.shutdown(cancel_futures=True)


@contextmanager
def cluster_pool(address: str) -> Iterator[Pool]:
    try:
        import dask.config
        from distributed import Client, KilledWorker
    except ImportError:
        raise BatchError("--scheduler needs Dask: run `pip install '.[dask]'` in whycopy's folder") from None
    # Dask logs, with a traceback, the faults that are reported here in a line. Its loggers each set their own level.
    logging.disable(logging.ERROR)
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BatchError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    # An order holds its files, as the workers may not see this disk.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TiB"}):
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise BatchError(f"no worker has joined {address}; start one with `dask worker {address}`") from None
        try:
            yield Pool(client.get_executor(pure=False), max(sum(client.nthreads().values()), 1), (KilledWorker,))
        except CancelledError:
            raise BatchError(f"lost the Dask scheduler at {address}") from None
