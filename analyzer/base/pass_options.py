"""The options of `--one-shot-bufferize`, read from the string that MLIR takes."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any


class Heuristic(StrEnum):
    BOTTOM_UP = "bottom-up"
    TOP_DOWN = "top-down"
    BOTTOM_UP_FROM_TERMINATORS = "bottom-up-from-terminators"


class LayoutMap(StrEnum):
    INFER = "infer-layout-map"
    IDENTITY = "identity-layout-map"
    FULLY_DYNAMIC = "fully-dynamic-layout-map"
    IDENTITY_IF_STATIC = "identity-if-static"
    """IREE's conversion of unknown types, which the upstream pass has no option for."""


@dataclass(frozen=True, kw_only=True)
class PassOptions:
    """The defaults are those of the pass."""

    function_boundaries: bool = False
    allow_unknown_ops: bool = False
    allow_return_allocs_from_loops: bool = False
    heuristic: Heuristic = Heuristic.BOTTOM_UP
    check_parallel_regions: bool = True
    copy_before_write: bool = False
    no_analysis_func_filter: tuple[str, ...] = ()
    dialect_filter: tuple[str, ...] = ()
    function_boundary_type_conversion: LayoutMap = LayoutMap.INFER
    unknown_type_conversion: LayoutMap = LayoutMap.FULLY_DYNAMIC
    must_infer_memory_space: bool = False
    use_encoding_for_memory_space: bool = False
    test_analysis_only: bool = False


# Each option of the pass: the field that it sets, unless it changes no result, and the kind of its value.
_OPTIONS: dict[str, tuple[str | None, Any]] = {
    "allow-return-allocs-from-loops": ("allow_return_allocs_from_loops", bool),
    "allow-unknown-ops": ("allow_unknown_ops", bool),
    "analysis-fuzzer-seed": (None, int),
    "analysis-heuristic": ("heuristic", list(Heuristic)),
    "buffer-alignment": (None, int),
    "bufferize-function-boundaries": ("function_boundaries", bool),
    "check-parallel-regions": ("check_parallel_regions", bool),
    "copy-before-write": ("copy_before_write", bool),
    "dialect-filter": ("dialect_filter", tuple),
    "dump-alias-sets": (None, bool),
    "function-boundary-type-conversion": (
        "function_boundary_type_conversion",
        [LayoutMap.INFER, LayoutMap.IDENTITY, LayoutMap.FULLY_DYNAMIC],
    ),
    # LLVM 24's name for `check-parallel-regions`.
    "may-have-parallel-regions": ("check_parallel_regions", bool),
    "must-infer-memory-space": ("must_infer_memory_space", bool),
    "no-analysis-func-filter": ("no_analysis_func_filter", tuple),
    "print-conflicts": (None, bool),
    "test-analysis-only": ("test_analysis_only", bool),
    "unknown-type-conversion": ("unknown_type_conversion", [LayoutMap.IDENTITY, LayoutMap.FULLY_DYNAMIC]),
    "use-encoding-for-memory-space": ("use_encoding_for_memory_space", bool),
}
_TRUTH = dict.fromkeys(("", "1", "true", "True", "TRUE"), True) | dict.fromkeys(("0", "false", "False", "FALSE"), False)
_IN_PIPELINE = re.compile(r"\s*one-shot-bufferize\s*\{(.*)\}\s*", re.DOTALL)
_OPTION = re.compile(r"""(?:\{[^}]*\}|"[^"]*"|'[^']*'|\S)+""")
_QUOTES = "{}\"' "


def parse_pass_options(text: str, base: PassOptions) -> PassOptions:
    """`base` with the options that `text` names. Raises ValueError for whatever the pass itself would refuse."""
    options = base
    for option in _OPTION.findall(_unwrapped(text)):
        name, _, written = option.partition("=")
        if name not in _OPTIONS:
            raise ValueError(f"one-shot-bufferize has no option `{name}`; did you mean `{_nearest(name, _OPTIONS)}`?")
        field, kind = _OPTIONS[name]
        value = _value(name, kind, written.strip(_QUOTES))
        if field:
            options = replace(options, **{field: getattr(options, field) + value if kind is tuple else value})
    _check_combination(options)
    return options


def with_boundaries(text: str) -> str:
    """The option string with function boundaries on, unless it turns them off itself."""
    return f"bufferize-function-boundaries {_unwrapped(text)}"


def _unwrapped(text: str) -> str:
    """A pass pipeline has the options in braces after the pass's name."""
    in_pipeline = _IN_PIPELINE.fullmatch(text)
    return in_pipeline[1] if in_pipeline else text


def _value(name: str, kind: Any, written: str) -> Any:
    if kind is tuple:
        return tuple(filter(None, (element.strip(_QUOTES) for element in written.split(","))))
    if kind is bool:
        if written not in _TRUTH:
            raise ValueError(f"`{name}` is true or false, not `{written}`")
        return _TRUTH[written]
    if kind is int:
        if not written.isdecimal():
            raise ValueError(f"`{name}` is a number, not `{written}`")
        return written
    if (name, written) == ("analysis-heuristic", "fuzzer"):
        raise ValueError("`analysis-heuristic=fuzzer` decides in a random order, which cannot be predicted")
    if written not in kind:
        raise ValueError(f"`{name}` is one of {', '.join(kind)}, not `{written}`")
    return kind[kind.index(written)]


def _nearest(word: str, known: Collection[str]) -> str:
    import difflib

    return difflib.get_close_matches(word, known, 1, cutoff=0)[0]


def _check_combination(options: PassOptions) -> None:
    if options.must_infer_memory_space and options.use_encoding_for_memory_space:
        raise ValueError("`must-infer-memory-space` and `use-encoding-for-memory-space` exclude each other")
    if options.copy_before_write and options.test_analysis_only:
        raise ValueError("`copy-before-write` skips the analysis, so it cannot go with `test-analysis-only`")
    if options.no_analysis_func_filter and not options.function_boundaries:
        raise ValueError("`no-analysis-func-filter` needs `bufferize-function-boundaries`")
