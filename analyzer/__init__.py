"""Says why MLIR's One-Shot Bufferize copies a tensor, and folds the copy away where that is proven safe.

The names here are the public API; docs/python.md describes them.
"""

from importlib import import_module

# As in `typing`, which takes as long to import as Python takes to start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from whycopy.api import analyze, explain, fold, query
    from whycopy.base.findings import (
        Cause,
        Cost,
        Decision,
        FileReport,
        Finding,
        Footprint,
        Label,
        Loop,
        Problem,
        Span,
        Step,
    )
    from whycopy.base.options import Options
    from whycopy.datalog.engines import EngineError
    from whycopy.datalog.rules import RuleError
    from whycopy.folds.rewriter import FoldError, FoldResult
    from whycopy.frontend.source import InputError
    from whycopy.reports.explanation import Explanation
    from whycopy.reports.tables import Thing

__all__ = [
    "Cause",
    "Cost",
    "Decision",
    "EngineError",
    "Explanation",
    "FileReport",
    "Finding",
    "FoldError",
    "FoldResult",
    "Footprint",
    "InputError",
    "Label",
    "Loop",
    "Options",
    "Problem",
    "RuleError",
    "Span",
    "Step",
    "Thing",
    "analyze",
    "explain",
    "fold",
    "query",
]

_HOMES = {
    "api": "analyze explain fold query",
    "base.findings": "Cause Cost Decision FileReport Finding Footprint Label Loop Problem Span Step",
    "base.options": "Options",
    "datalog.engines": "EngineError",
    "datalog.rules": "RuleError",
    "folds.rewriter": "FoldError FoldResult",
    "frontend.source": "InputError",
    "reports.explanation": "Explanation",
    "reports.tables": "Thing",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Names are imported on first use, so that the command can handle Ctrl-C before it loads anything."""
        for module, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
