"""The process in which a task runs. It answers pickled orders on its standard streams, until they close."""

import contextlib
import gc
import os
import pickle
import resource
import shutil
import signal
import sys
import threading
import time
from typing import NoReturn

from whycopy.analysis.analyze import analyze_sources
from whycopy.base.options import Options
from whycopy.base.timings import seconds_by_phase, start_timing
from whycopy.batch.base import attempt
from whycopy.batch.isolation import OUT_OF_MEMORY, receive, send
from whycopy.frontend.source import Source


def main(parent: int, scratch: str, most_bytes: int) -> NoReturn:
    # Whatever a library prints must not end up among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    threading.Thread(target=_end_with, args=(parent, scratch), daemon=True).start()
    # Loading the grammar and the rules is no part of any file's time.
    list(analyze_sources([Source("", "func.func private @ready()")], Options()))
    gc.freeze()
    gc.set_threshold(1_000_000, 50, 50)
    if most_bytes:
        with contextlib.suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
    try:
        send(answers, b"")
        while True:
            send(answers, _answer(receive(sys.stdin.buffer)))
            # All that is left of an order is garbage, so one collection after it is the cheapest.
            gc.collect()
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except (EOFError, BrokenPipeError):
        _end(scratch)


def _answer(order: bytes) -> bytes:
    task, sources = pickle.loads(order)
    del order
    start_timing()
    outcome = attempt(task, sources)
    return pickle.dumps((outcome, seconds_by_phase() | {"start-up": 0.0}))


def _end_with(parent: int, scratch: str) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    _end(scratch)


def _end(scratch: str) -> NoReturn:
    shutil.rmtree(scratch, ignore_errors=True)
    # The group of this process, which holds any Soufflé that it has started.
    os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
