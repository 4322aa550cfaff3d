"""Replacing a file in one step, so that no reader and no interruption ever finds it half written."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import stat
from collections.abc import Callable, Iterable
from pathlib import Path


def write_file(
    path: Path, pieces: Iterable[bytes], *, durable: bool = True, last_check: Callable[[Path], None] | None = None
) -> None:
    """Writes through any symbolic link, and keeps the mode and owner of a file that is there.

    A `durable` file also survives a power cut. `last_check` may raise to leave the file as it is.
    """
    target = Path(os.path.realpath(path))
    # The name is known before the file exists, so that no interruption can leave it behind.
    temporary = target.with_name(f".whycopy-{os.urandom(8).hex()}")
    try:
        status = target.stat() if target.exists() else None
        if status and not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "it is not a regular file")
        if status and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "it is read-only")
        with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, 0o600 if status else 0o666)) as file:
            file.writelines(pieces)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        if status:
            with contextlib.suppress(PermissionError):
                os.chown(temporary, status.st_uid, status.st_gid)
            shutil.copymode(target, temporary)
        if last_check:
            last_check(target)
        os.replace(temporary, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
