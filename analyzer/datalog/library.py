"""The rules that ship in rules/ and those of users, each translated once and then kept in the cache."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from whycopy.base.cache import Cache, digest
from whycopy.base.findings import CODES
from whycopy.base.options import Model
from whycopy.datalog.rules import RULES_FOLDER, Rules

EXPORTS = "exports.dl"
"""The file in which a folder of rules/ lists what may be used from outside. Only the lint reads it."""


def load_rules(extra_files: Sequence[Path] = ()) -> Rules:
    """The rules in rules/, and those of `extra_files`, which may use and extend them."""
    if not extra_files:
        return _builtin_rules()
    stored = Cache("user-rules", _UserRules)
    key = digest(
        [
            rules_digest().encode(),
            repr([*CODES, *Model]).encode(),
            os.fsencode(Path.cwd()),
            *map(os.fsencode, extra_files),
        ]
    )
    # A pipe can be read only once, so its text cannot be compared first.
    found = stored.get(key) if all(map(os.path.isfile, extra_files)) else None
    if found is None or found.contents != _contents(found.files):
        stored.put(key, found := _translated(extra_files))
    return replace(found.changed, relations=_builtin_rules().relations | found.changed.relations)


class _UserRules(NamedTuple):
    changed: Rules
    """With only the relations that the user's files declare or add to."""
    files: list[str]
    """Those that were given and those that they include, as they were named."""
    contents: str


def _translated(files: Sequence[Path]) -> _UserRules:
    from whycopy.datalog.user_rules import with_user_rules

    built_in, texts = _builtin_rules(), dict[Path, bytes]()
    rules = with_user_rules(built_in, _builtin_files(), files, texts)
    changed = {name: each for name, each in rules.relations.items() if each is not built_in.relations.get(name)}
    return _UserRules(replace(rules, relations=changed), list(map(str, texts)), digest(texts.values()))


def _contents(files: list[str]) -> str:
    try:
        return digest(Path(file).read_bytes() for file in files)
    except OSError:
        return ""


def _builtin_files() -> list[Path]:
    """Every file in a folder of rules/. The schema comes first, as it declares the types."""
    paths = (path for path in RULES_FOLDER.glob("*/**/*.dl") if path.name != EXPORTS)
    return sorted(paths, key=lambda path: (path.parent.name != "schema", path))


def _load(paths: list[Path]) -> Rules:
    # With the built-in rules in the cache, most runs never need the parser.
    from whycopy.datalog.loader import load

    return load(paths)


@cache
def rules_digest() -> str:
    """Changes whenever the built-in rules or their translation do."""
    here = Path(__file__).parent
    sources = [*sorted(RULES_FOLDER.rglob("*.dl")), here / "datalog.lark", *sorted(here.glob("*.py"))]
    return digest(path.read_bytes() for path in sources)


@cache
def _builtin_rules() -> Rules:
    return Cache("rules", Rules).get_or_derive(rules_digest(), lambda: _load(_builtin_files()))
