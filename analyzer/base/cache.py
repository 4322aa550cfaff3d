"""Where results that are costly to derive and safe to lose are kept between runs."""

import contextlib
import os
from pathlib import Path

import platformdirs


def cache_path(name: str) -> Path:
    """A file in the user's cache folder. The folder may be unwritable; callers then work without it."""
    folder = Path(os.environ.get("WHYCOPY_CACHE") or platformdirs.user_cache_dir("whycopy"))
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder / name
