"""Says why MLIR's One-Shot Bufferize copies a tensor, and folds the copy away where that is proven safe.

The names here are the public API; docs/python.md describes them.
"""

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
