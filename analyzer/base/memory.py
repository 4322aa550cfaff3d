"""Recognizing that memory has run out, which libraries report in many ways. This imports next to nothing itself."""

import errno
import resource

_SYMPTOMS = (
    "bad_alloc",
    "failed to map segment",
    "cannot map zero-fill pages",
    "can't start new thread",
    "cannot allocate memory",
    "out of memory",
)


def is_exhausted(error: BaseException | None) -> bool:
    """Whether the error, or one that it was raised from, comes of that."""
    while error is not None:
        if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
            return True
        if isinstance(error, ImportError | RuntimeError) and mentions_it(str(error)):
            return True
        # An extension module that is refused memory may fail without setting an exception.
        if isinstance(error, SystemError) and shell_limit():
            return True
        error = error.__cause__ or error.__context__
    return False


def mentions_it(complaint: str) -> bool:
    return any(symptom in complaint.lower() for symptom in _SYMPTOMS)


def shell_limit() -> str:
    """The limit that the process was started with, in words, if there is one."""
    for kind, flag in ((resource.RLIMIT_AS, "-v"), (resource.RLIMIT_DATA, "-d")):
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            return f"the {limit >> 20:,} MiB that `ulimit {flag}` allows"
    return ""


def advice() -> str:
    split = "split the input at `// -----` lines or into files"
    if limit := shell_limit():
        return f"out of memory: this needs more than {limit}; raise that limit, or {split}"
    return f"out of memory; {split}"
