"""Whether the Soufflé on PATH can run the rules."""

import contextlib
import os
import re
import shutil

from whycopy.base.cache import Cache, digest
from whycopy.base.text import decode, encode

# The first with `--no-preprocessor`.
_OLDEST = [2, 3]
_SECONDS_TO_ANSWER = 10


def souffle_too_old() -> str:
    """If so, a sentence that says it. One that does not tell its version, as a build from git may not, is tried."""
    if (executable := shutil.which("souffle")) is None:
        return ""
    status = os.stat(executable)
    key = digest([encode(repr((executable, status.st_ino, status.st_size, status.st_ctime_ns)))])
    version = Cache("engines", list[int]).get(key)
    if version is None and (version := _version(executable)) is not None:
        Cache("engines", list[int]).put(key, version)
    if not version or version >= _OLDEST:
        return ""
    return "the `souffle` on PATH has version {}.{}, and whycopy needs {}.{} or later".format(*version, *_OLDEST)


def _version(executable: str) -> list[int] | None:
    import subprocess

    with contextlib.suppress(OSError, subprocess.SubprocessError):
        command = [executable, "--version"]
        run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS_TO_ANSWER)
        if found := re.search(r"(?:Version|Souffle):? +v?(\d+)\.(\d+)", decode(run.stdout + run.stderr)):
            return [int(found[1]), int(found[2])]
        return None if run.returncode else []
    return None
