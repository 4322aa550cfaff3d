"""Replacing a file in one step, so that no reader and no interruption ever finds it half written."""

from __future__ import annotations

import contextlib
import errno
import fcntl
import os
import re
import stat
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

_TEMPORARY = re.compile(r"\.whycopy-[0-9a-f]{16}")
_OPEN_FILES = "/proc/self/fd"


def write_file(
    path: Path, pieces: Iterable[bytes], *, durable: bool = True, last_check: Callable[[Path], None] | None = None
) -> None:
    """Writes through any symbolic link, and keeps the mode, owner and extended attributes of a file that is there.

    A `durable` file also survives a power cut. `last_check` may raise to leave the file as it is.
    """
    target = Path(os.path.realpath(path))
    # The name is known before the file exists, so that no exception can leave it behind.
    temporary = target.with_name(f".whycopy-{os.urandom(8).hex()}")
    try:
        status = target.stat() if target.exists() else None
        if status and not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "it is not a regular file")
        # Root has access to every file, so the mode is asked too.
        if status and not (os.access(target, os.W_OK) and status.st_mode & 0o222):
            raise OSError(errno.EACCES, "it is read-only")
        with open(_create(temporary, 0o600 if status else 0o666), "wb") as file:
            with contextlib.suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_EX)
            file.writelines(pieces)
            file.flush()
            if status:
                _copy_metadata(target, status, file.fileno())
            if durable:
                os.fsync(file.fileno())
            if last_check:
                last_check(target)
            if not temporary.exists():
                _give_name(file.fileno(), temporary)
            os.replace(temporary, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


@cache
def remove_leftovers(folder: Path) -> None:
    """Removes the temporary files of writers that were killed. One that is alive holds a lock on its file."""
    with contextlib.suppress(OSError):
        for name in filter(_TEMPORARY.fullmatch, os.listdir(folder)):
            with contextlib.suppress(OSError), open(os.open(folder / name, os.O_NOFOLLOW | os.O_NONBLOCK)) as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                (folder / name).unlink()


def _create(temporary: Path, mode: int) -> int:
    """Where the file system allows, the file has no name while it is written, so it vanishes with a killed writer."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir(_OPEN_FILES):
        with contextlib.suppress(OSError):
            return os.open(temporary.parent, os.O_TMPFILE | os.O_WRONLY, mode)
    return os.open(temporary, os.O_CREAT | os.O_EXCL | os.O_WRONLY, mode)


def _give_name(descriptor: int, name: Path) -> None:
    open_files = os.open(_OPEN_FILES, os.O_RDONLY)
    try:
        # Only with a folder's descriptor does Python call `linkat`, which follows this link.
        os.link(str(descriptor), name, src_dir_fd=open_files)
    finally:
        os.close(open_files)


def _copy_metadata(original: Path, status: os.stat_result, descriptor: int) -> None:
    """As much as this user may set. Access control lists are among the extended attributes."""
    for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
        with contextlib.suppress(PermissionError):
            os.fchown(descriptor, owner, group)
    wanted = _attribute_names(original)
    for name in _attribute_names(descriptor) - wanted:
        with contextlib.suppress(PermissionError):
            os.removexattr(descriptor, name)
    for name in wanted:
        with contextlib.suppress(PermissionError):
            os.setxattr(descriptor, name, os.getxattr(original, name))
    os.fchmod(descriptor, stat.S_IMODE(status.st_mode))


def _attribute_names(file: Path | int) -> set[str]:
    # Python has these calls on Linux only, and some file systems have no attributes.
    with contextlib.suppress(AttributeError, OSError):
        return set(os.listxattr(file))
    return set()
