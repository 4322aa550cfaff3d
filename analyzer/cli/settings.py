"""Defaults for the command line, from `whycopy.toml` or the `[tool.whycopy]` of a `pyproject.toml`."""

from __future__ import annotations

import difflib
import os
import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec

from whycopy.base.options import EngineName, Heuristic, Model

VERSION = 1
_Words = list[str] | str
# No `scheduler`: a file that comes with a checkout must not decide where its readers connect to.
_TYPES: dict[str, Any] = {
    "model": Model,
    "heuristic": Heuristic,
    "engine": EngineName,
    "function-boundaries": bool,
    "allow-return-allocs-from-loops": bool,
    "distinct-arguments": bool,
    "split-input-file": bool,
    "rules": _Words,
    "exclude": _Words,
    "jobs": Annotated[int, msgspec.Meta(ge=1)],
    "timeout": Annotated[float, msgspec.Meta(gt=0)],
    "max-memory": str,
    "cache": bool,
    "fail-on": _Words,
    "baseline": str,
    "only": _Words,
    "skip": _Words,
}


class SettingsError(Exception):
    """Settings that cannot be used, with their place and cause."""


def find_settings() -> Path | None:
    """The nearest file with settings, from the working folder upwards."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if os.path.isfile(own := folder / "whycopy.toml"):
            return own
        shared = folder / "pyproject.toml"
        # Another tool's mistake in a file that never mentions whycopy is none of its business.
        if os.access(shared, os.R_OK) and shared.is_file() and b"whycopy" in shared.read_bytes():
            tools = _parsed(shared).get("tool")
            if isinstance(tools, dict) and "whycopy" in tools:
                return shared
    return None


def read_settings(path: Path) -> dict[str, Any]:
    """By the names of the commands' parameters, with paths made to count from the working folder."""
    table: Any = _parsed(path)
    if path.name == "pyproject.toml" or "tool" in table:
        tools = table.get("tool")
        table = tools.get("whycopy") if isinstance(tools, dict) else None
        if not isinstance(table, dict):
            raise SettingsError(f"{path}: there is no table `[tool.whycopy]` here")
    version = table.pop("version", VERSION)
    if isinstance(version, str):
        raise SettingsError(f"{path}: `version` is a number; write it without quotes")
    if version != VERSION:
        raise SettingsError(f"{path}: these settings have version {version!r}, and this whycopy reads only {VERSION}")
    settings = {key.replace("-", "_"): _checked(path, key, value) for key, value in table.items()}
    if "rules" in settings:
        settings["rules"] = [os.path.relpath(path.parent / each) for each in settings["rules"]]
    if "baseline" in settings:
        settings["baseline"] = os.path.relpath(path.parent / settings["baseline"])
    return settings


def _parsed(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"{path}: cannot read these settings: {error.strerror}") from None
    except UnicodeError:
        raise SettingsError(f"{path}: TOML is UTF-8, and this file is not; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path}: {error}") from None


def _checked(path: Path, key: str, value: object) -> Any:
    if (wanted := _TYPES.get(key.replace("_", "-"))) is None:
        close = difflib.get_close_matches(key, _TYPES, 1)
        advice = f"did you mean `{close[0]}`?" if close else f"the settings are {', '.join(_TYPES)}"
        raise SettingsError(f"{path}: there is no setting `{key}`; {advice}")
    try:
        msgspec.convert(value, wanted)
    except msgspec.ValidationError as error:
        cause = f"it is one of {', '.join(wanted)}" if wanted in (Model, Heuristic, EngineName) else error
        raise SettingsError(f"{path}: `{key}` cannot be {value!r}: {cause}") from None
    return [value] if wanted is _Words and isinstance(value, str) else value
