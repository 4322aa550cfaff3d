"""Runs an order in a child process, which can be stopped, capped and lost without harm to its parent.

`carry_out` is all that an executor is ever given, be it local threads or a Dask cluster.

The children are plain subprocesses, because a pool that is built on `multiprocessing`, as Pebble and
`ProcessPoolExecutor` are, cannot keep the limits:

- A Dask worker is a daemon, and there such a pool fails with "daemonic processes are not allowed to have children".
- At a timeout Pebble ends only its own worker, and the Soufflé that the worker started runs on. Here a child leads a
  process group, which is ended whole.
- Neither caps memory. A child whose memory is full has to be watched and ended from outside.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from typing import IO

from whycopy.base import memory, wording
from whycopy.batch.base import BatchError, Failure, Limits
from whycopy.batch.result_cache import product_digest

OUT_OF_MEMORY = 77
# clingo never frees a term, so a child is replaced once its orders add up to this.
_MOST_BYTES_SERVED = 4 << 20
# The kernel's limit lies this far above the cap, so that a child that is refused even a small object is over the cap.
_HEADROOM = 4 << 20
_SECONDS_BETWEEN_LOOKS = 0.2


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(8))
    stream.write(message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    header = stream.read(8)
    message = stream.read(length := int.from_bytes(header))
    if len(header) < 8 or len(message) < length:
        raise EOFError
    return message


def _lack_of_memory(cap: str) -> str:
    return memory.advice() + f"; it may also be over {cap}" * bool(cap)


class _Child:
    def __init__(self, most_bytes: int | None) -> None:
        self.most_bytes, self.served = most_bytes, 0
        self._timed_out = self._over_cap = False
        self._scratch = tempfile.mkdtemp(prefix="whycopy-")
        arguments = map(str, (os.getpid(), self._scratch, most_bytes + _HEADROOM if most_bytes else 0))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "whycopy.batch.worker", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"TMPDIR": self._scratch},
            start_new_session=True,
        )

    def ask(self, order: bytes, seconds: float | None) -> bytes | Failure:
        assert self._process.stdin and self._process.stdout
        alarm, self._timed_out = threading.Timer(seconds or 0, self._time_out), False
        answered = threading.Event()
        try:
            if not self.served:
                receive(self._process.stdout)
            if seconds:
                alarm.start()
            if self.most_bytes:
                threading.Thread(target=self._watch_memory, args=(self.most_bytes, answered), daemon=True).start()
            send(self._process.stdin, order)
            answer = receive(self._process.stdout)
        except (EOFError, BrokenPipeError):
            return Failure.of_timeout(seconds) if seconds and self._timed_out else Failure.of_file(self._epitaph())
        finally:
            alarm.cancel()
            answered.set()
        self.served += len(order)
        return answer

    def _time_out(self) -> None:
        self._timed_out = True
        self.kill()

    def _watch_memory(self, most_bytes: int, answered: threading.Event) -> None:
        """CPython allocates to enter an exception handler, and retries for ever if it cannot. So a child whose memory
        is full may never see its `MemoryError`, and has to be ended from outside.
        """
        import psutil

        with contextlib.suppress(psutil.Error):
            while not answered.wait(_SECONDS_BETWEEN_LOOKS):
                usage = psutil.Process(self._process.pid).memory_info()
                # `data` is what the kernel limits; macOS does not report it.
                if getattr(usage, "data", usage.rss) > most_bytes:
                    self._over_cap = True
                    self.kill()
                    return

    def _epitaph(self) -> str:
        status = self._process.wait()
        cap = f"the {wording.size(self.most_bytes)} that --max-memory allows" if self.most_bytes else ""
        if status == OUT_OF_MEMORY or self._over_cap:
            return f"it needs more memory than {cap}" if cap and not memory.shell_limit() else _lack_of_memory(cap)
        how = f"was ended by signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exited with {status}"
        limits = " or ".join(filter(None, [cap, memory.shell_limit()]))
        guess = f", perhaps for want of more memory than {limits}" if limits else ""
        return f"the process that worked on it {how}{guess}"

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def remove(self) -> None:
        self.kill()
        # Leaving the block closes the pipes and waits.
        with contextlib.suppress(BrokenPipeError), self._process:
            pass
        shutil.rmtree(self._scratch, ignore_errors=True)


class _Children:
    """At most one for each thread that carries out orders."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Child] = []
        self._busy: set[_Child] = set()
        self._stopping = False

    def ask(self, order: bytes, limits: Limits) -> bytes | Failure:
        child = self._take(limits.bytes, may_be_used=True)
        was_used = child.served > 0
        answer = self._ask(child, order, limits)
        if was_used and isinstance(answer, Failure) and not answer.timed_out:
            # What earlier orders left behind is not this one's fault.
            return self._ask(self._take(limits.bytes, may_be_used=False), order, limits)
        return answer

    def _take(self, most_bytes: int | None, *, may_be_used: bool) -> _Child:
        with self._lock:
            if self._stopping:
                raise BatchError("the batch was stopped")
            child = self._idle.pop() if self._idle and may_be_used else None
            if child and child.most_bytes != most_bytes:
                child.remove()
                child = None
            try:
                child = child or _Child(most_bytes)
            except OSError as error:
                raise BatchError(f"cannot start a worker process: {error.strerror}") from error
            self._busy.add(child)
            return child

    def _ask(self, child: _Child, order: bytes, limits: Limits) -> bytes | Failure:
        answer = child.ask(order, limits.seconds)
        with self._lock:
            self._busy.remove(child)
            if isinstance(answer, Failure) or child.served > _MOST_BYTES_SERVED or self._stopping:
                child.remove()
            else:
                self._idle.append(child)
        return answer

    @contextlib.contextmanager
    def stopped(self) -> Iterator[None]:
        """Ends every child, and starts none while the block waits for the threads."""
        with self._lock:
            self._stopping = True
            for child in self._busy:
                child.kill()
            while self._idle:
                self._idle.pop().remove()
        try:
            yield
        finally:
            self._stopping = False


children = _Children()


def carry_out(product: str, order: bytes, limits: Limits) -> bytes | Failure:
    """`order` is a pickled task with its sources. The answer is the pickled outcome with the time of each phase."""
    if product != product_digest():
        raise BatchError("a worker has another version of whycopy than this machine; install the same on all")
    return children.ask(order, limits)
