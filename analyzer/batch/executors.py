"""Where orders are carried out: on this machine, or on a Dask cluster. Both are a `concurrent.futures.Executor`."""

from __future__ import annotations

import logging
import os
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from whycopy.batch.base import BatchError
from whycopy.batch.isolation import children

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 60
# However short the limit on a file is, a worker that has died needs this long to be restarted.
_LEAST_SECONDS_FOR_A_WORKER = 10


class Pool(NamedTuple):
    executor: Executor
    width: int
    """How many orders it works on at once."""
    losses: tuple[type[Exception], ...] = ()
    """What an order's future raises if the order has taken its workers down with it."""
    check: Callable[[], None] = lambda: None
    """Raises BatchError if waiting for the orders has no more use."""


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
def cluster_pool(address: str, timeout: float | None) -> Iterator[Pool]:
    try:
        import dask.config
        from distributed import Client, KilledWorker
        from distributed.versions import VersionMismatchWarning
    except ImportError:
        raise BatchError("--scheduler needs Dask: run `pip install '.[dask]'` in whycopy's folder") from None
    # Dask logs, with a traceback, the faults that are reported here in a line. Its loggers each set their own level.
    logging.disable(logging.ERROR)
    warnings.simplefilter("ignore", VersionMismatchWarning)
    patience = min(_SECONDS_FOR_A_WORKER, max(timeout or _SECONDS_FOR_A_WORKER, _LEAST_SECONDS_FOR_A_WORKER))
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BatchError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    except Exception as error:
        raise _misunderstanding(address, error) from None
    # An order holds its files, as the workers may not see this disk.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TiB"}):
        cluster = _Cluster(client, address, patience)
        try:
            yield Pool(client.get_executor(pure=False), cluster.width(), (KilledWorker,), cluster.check)
        except CancelledError:
            raise BatchError(f"lost the Dask scheduler at {address}") from None


class _Cluster:
    def __init__(self, client: Any, address: str, patience: float) -> None:
        self._client, self._address, self._patience = client, address, patience
        self._last_worker_seen = time.monotonic()

    def width(self) -> int:
        """Waits for the first worker."""
        self._require_same_versions()
        while not (threads := self._threads()):
            if time.monotonic() - self._last_worker_seen > self._patience:
                raise BatchError(f"no worker has joined {self._address}; start one with `dask worker {self._address}`")
            time.sleep(0.1)
        self._require_same_versions()
        return threads

    def check(self) -> None:
        if self._threads():
            self._last_worker_seen = time.monotonic()
        elif time.monotonic() - self._last_worker_seen > self._patience:
            lost = f"the Dask cluster at {self._address} has lost its last worker"
            raise BatchError(f"{lost}, and none has joined in {self._patience:g} s")

    def _threads(self) -> int:
        threads: dict[str, int] = self._ask(lambda: self._client.nthreads(callback_timeout=_SECONDS_FOR_A_WORKER))
        return sum(threads.values())

    def _require_same_versions(self) -> None:
        """Dask's messages change from release to release, and its pickles from one Python to the next."""
        versions = self._ask(self._client.get_versions)
        here = _release(versions["client"])
        workers = [("worker", each) for each in versions["workers"].values()]
        for role, found in [("scheduler", versions["scheduler"]), *workers]:
            if (there := _release(found)) != here:
                difference = f"a {role} at {self._address} has {there}, and this machine has {here}"
                raise BatchError(f"Dask's versions differ: {difference}; install the same on all")

    def _ask(self, question: Callable[[], Any]) -> Any:
        try:
            return question()
        except (OSError, CancelledError):
            raise BatchError(f"lost the Dask scheduler at {self._address}") from None
        except Exception as error:
            if self._client.status != "running":
                raise BatchError(f"lost the Dask scheduler at {self._address}") from None
            raise _misunderstanding(self._address, error) from None


def _release(versions: Any) -> str:
    packages = versions["packages"]
    return f"distributed {packages['distributed']} on Python {'.'.join(packages['python'].split('.')[:2])}"


def _misunderstanding(address: str, error: Exception) -> BatchError:
    from importlib.metadata import version

    cause = f"the Dask scheduler at {address} does not understand this client ({type(error).__name__}: {error})"
    return BatchError(f"{cause}; it needs this machine's version, distributed {version('distributed')}")
