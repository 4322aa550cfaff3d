"""The rules that ship in rules/, translated once and then kept in the cache."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from whycopy.base.cache import Cache, digest
from whycopy.datalog.rules import RULES_FOLDER, Rules

EXPORTS = "exports.dl"
"""The file in which a folder of rules/ lists what may be used from outside. Only the lint reads it."""


def load_rules(extra_files: Sequence[Path] = ()) -> Rules:
    """The rules in rules/, and those of `extra_files`, which may use and extend them."""
    return _load([*_builtin_files(), *extra_files]) if extra_files else _builtin_rules()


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
