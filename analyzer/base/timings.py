"""The time that each phase of a run takes, for `--timings`."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

_WAITING = "waiting"
# Whatever no other phase claims, such as the wording of findings, counts as `report`.
_seconds = dict.fromkeys(("start-up", "parse", "facts", "engine", "replay", "report", _WAITING), 0.0)
_current = "report"
_since = time.perf_counter()


def _switch(name: str) -> str:
    global _current, _since
    previous, now = _current, time.perf_counter()
    _seconds[previous] += now - _since
    _current, _since = name, now
    return previous


@contextmanager
def phase(name: str) -> Iterator[None]:
    outer = _switch(name)
    try:
        yield
    finally:
        _switch(outer)


def waiting() -> AbstractContextManager[None]:
    """For workers, whose own phases `add_seconds` brings in."""
    return phase(_WAITING)


def add_seconds(seconds: dict[str, float]) -> None:
    for name, more in seconds.items():
        _seconds[name] += more


def start_timing() -> None:
    """Until now the process has only started and imported, so its processor time is its age."""
    _switch("report")
    _seconds.update(dict.fromkeys(_seconds, 0.0) | {"start-up": time.process_time()})


def seconds_by_phase() -> dict[str, float]:
    _switch(_current)
    return {name: seconds for name, seconds in _seconds.items() if name != _WAITING}
