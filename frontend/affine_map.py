"""Affine maps. Their expressions are a subset of Python's, so `ast` parses them."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from functools import lru_cache

_MAP = re.compile(r"affine_map\s*<\s*\(([^)]*)\)\s*(?:\[([^\]]*)\])?\s*->\s*\((.*?)\)\s*>", re.DOTALL)
_NAME = re.compile(r"(?<![\w$.])[A-Za-z_][\w$.]*")
# `@` stands for `ceildiv`: it has the precedence of the other two.
_OPERATORS = {"floordiv": "//", "mod": "%", "ceildiv": "@"}
_LONGEST = 4096


@dataclass(frozen=True)
class AffineMap:
    dimensions: int
    symbols: int
    results: tuple[ast.expr, ...]
    """Input number i, counting dimensions and then symbols, is the name `x{i}`."""

    @property
    def result_dimensions(self) -> tuple[int, ...]:
        """The input that each result is, or -1 where it is no plain input."""
        return tuple(int(result.id[1:]) if isinstance(result, ast.Name) else -1 for result in self.results)

    @property
    def is_identity(self) -> bool:
        return self.result_dimensions == tuple(range(self.dimensions))

    @property
    def is_permutation(self) -> bool:
        return sorted(self.result_dimensions) == list(range(self.dimensions))


@lru_cache(maxsize=4096)
def affine_maps(text: str) -> tuple[AffineMap | None, ...]:
    """Each map in an attribute's text; None for one that cannot be read."""
    return tuple(_read(*found.groups("")) for found in _MAP.finditer(text))


def affine_map(text: str) -> AffineMap | None:
    return next(iter(affine_maps(text)), None)


def _read(dimension_list: str, symbol_list: str, results: str) -> AffineMap | None:
    dimensions, symbols = _NAME.findall(dimension_list), _NAME.findall(symbol_list)
    names = _OPERATORS | {name: f"x{index}" for index, name in enumerate(dimensions + symbols)}
    if len(results) > _LONGEST:
        return None
    try:
        tree = ast.parse(f"[{_NAME.sub(lambda name: f' {names[name[0]]} ', results)}]", mode="eval").body
    except (KeyError, SyntaxError, RecursionError, MemoryError, ValueError):
        return None
    return AffineMap(len(dimensions), len(symbols), tuple(tree.elts)) if isinstance(tree, ast.List) else None
