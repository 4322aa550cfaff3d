"""Defaults for the command line, from `whycopy.toml` or the `[tool.whycopy]` of a `pyproject.toml`."""

from __future__ import annotations

import contextlib
import difflib
import os
import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec

from whycopy.base.options import Aim, EngineName, Heuristic, Model
from whycopy.base.paths import quoted
from whycopy.base.text import looks_like, plain_text, why_unreadable

VERSION = 1
_OWN, _SHARED = "whycopy.toml", "pyproject.toml"
_Words = list[str] | str
# No `scheduler`: a file that comes with a checkout must not decide where its readers connect to.
_TYPES: dict[str, Any] = {
    "model": Model,
    "heuristic": Heuristic,
    "engine": EngineName,
    "function-boundaries": bool,
    "allow-return-allocs-from-loops": bool,
    "one-shot-bufferize": str,
    "distinct-arguments": bool,
    "split-input-file": bool,
    "rules": _Words,
    "assume-size": _Words,
    "exclude": _Words,
    "jobs": Annotated[int, msgspec.Meta(ge=1)],
    "timeout": Annotated[float, msgspec.Meta(gt=0)],
    "max-memory": str,
    "cache": bool,
    "fail-on": _Words,
    "baseline": str,
    "aim": Aim,
    "only": _Words,
    "skip": _Words,
}


class SettingsError(Exception):
    """Settings that cannot be used, with their place and cause."""


def find_settings() -> tuple[Path | None, str]:
    """The nearest file with settings, from the working folder up to the repository's root.

    With it comes a note if there are other settings that the user might take to be in force.
    """
    folders = [Path.cwd(), *Path.cwd().parents]
    inside = next((count for count, folder in enumerate(folders, 1) if _is_repository(folder)), len(folders))
    for folder in folders[:inside]:
        own, shared = (Path(os.path.relpath(folder / name)) for name in (_OWN, _SHARED))
        if os.path.lexists(own):
            return own, f"the settings in {shared} are not read, because there is {own}" * _may_hold_settings(shared)
        if os.path.isfile(shared) and _has_table(shared):
            return shared, ""
    for folder in folders[inside:]:
        if os.path.isfile(folder / _OWN) or _may_hold_settings(folder / _SHARED):
            return None, f"the settings in {quoted(folder)} are outside this repository, so only `--config` reads them"
    return None, ""


def _is_repository(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in (".git", ".hg", ".jj"))


def _may_hold_settings(shared: Path) -> bool:
    with contextlib.suppress(SettingsError):
        return os.path.isfile(shared) and _has_table(shared)
    return False


def _has_table(shared: Path) -> bool:
    text = _text(shared)
    # Another tool's mistake in a file that never mentions whycopy is none of its business.
    if "whycopy" not in text.lower() and not looks_like(text):
        return False
    document = _parsed(shared, text)
    tools = document.get("tool")
    tables = [*document, *(f"tool.{name}" for name in (tools if isinstance(tools, dict) else ()))]
    for table in tables:
        if table != "tool.whycopy" and table.lower() in ("whycopy", "tool.whycopy"):
            raise _error(shared, f"`[{table}]` is not read; the table of settings is `[tool.whycopy]`")
    return "tool.whycopy" in tables


def _table(path: Path) -> dict[str, Any]:
    """The keys under `[tool.whycopy]` and, except in a pyproject.toml, those at the top."""
    document = _parsed(path, _text(path))
    entries = list(document.items())
    if path.name == _SHARED or "tool" in document:
        tools = document.pop("tool", None)
        if not isinstance(own := tools.get("whycopy") if isinstance(tools, dict) else None, dict):
            raise _error(path, "there is no table `[tool.whycopy]` here")
        # A file of another name may be shared with other tools, whose tables are their own.
        beside = [(key, value) for key, value in document.items() if path.name == _OWN or not isinstance(value, dict)]
        entries = [*own.items(), *(() if path.name == _SHARED else beside)]
    table: dict[str, Any] = {}
    for key, value in entries:
        if table.setdefault(key.replace("_", "-"), value) != value:
            raise _error(path, f"`{key}` is set twice, to different values")
    return table


def read_settings(path: Path) -> dict[str, Any]:
    """By the names of the commands' parameters, with paths made to count from the working folder."""
    table = _table(path)
    version = table.pop("version", VERSION)
    if isinstance(version, str):
        raise _error(path, "`version` is a number; write it without quotes")
    if version != VERSION:
        raise _error(path, f"these settings have version {version!r}, and this whycopy reads only {VERSION}")
    settings = {key.replace("-", "_"): _checked(path, key, value) for key, value in table.items()}
    if "rules" in settings:
        settings["rules"] = [os.path.relpath(path.parent / each) for each in settings["rules"]]
    if "baseline" in settings:
        settings["baseline"] = os.path.relpath(path.parent / settings["baseline"])
    return settings


def _error(path: Path, cause: str) -> SettingsError:
    return SettingsError(f"{quoted(path)}: {cause}")


def _text(path: Path) -> str:
    try:
        return plain_text(path.read_bytes())
    except OSError as error:
        raise _error(path, f"cannot read these settings: {error.strerror}") from None


def _parsed(path: Path, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _error(path, why_unreadable(text, str(error))) from None


def _checked(path: Path, key: str, value: object) -> Any:
    if (wanted := _TYPES.get(key)) is None:
        close = difflib.get_close_matches(key, _TYPES, 1)
        advice = f"did you mean `{close[0]}`?" if close else f"the settings are {', '.join(_TYPES)}"
        raise _error(path, f"there is no setting `{key}`; {advice}")
    try:
        msgspec.convert(value, wanted)
    except msgspec.ValidationError as error:
        cause = f"it is one of {', '.join(wanted)}" if wanted in (Model, Heuristic, EngineName) else error
        raise _error(path, f"`{key}` cannot be {value!r}: {cause}") from None
    return [value] if wanted is _Words and isinstance(value, str) else value
