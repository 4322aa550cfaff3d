"""whycopy from Python. Each function takes MLIR as text, or a `Path` to read it from."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from whycopy import folds
from whycopy.analysis.analyze import analyze_sources
from whycopy.analysis.explain import explain_source
from whycopy.base.findings import FileReport
from whycopy.base.options import Options
from whycopy.batch.files import read_source
from whycopy.folds.guard import fold_guarded
from whycopy.folds.rewriter import FoldResult
from whycopy.frontend.source import Source
from whycopy.reports.explanation import Explanation


def _source(mlir: str | Path) -> Source:
    return Source("<string>", mlir) if isinstance(mlir, str) else read_source(str(mlir))


def analyze(mlir: str | Path, options: Options | None = None) -> FileReport:
    """The decisions and findings. A chunk that does not parse is listed in `problems`; the others are analyzed."""
    return next(analyze_sources([_source(mlir)], options or Options()))


def explain(mlir: str | Path, options: Options | None = None, *, line: int | None = None) -> Explanation:
    """All findings by cause, or why the writes on `line` are in or out of place. `str()` of it is the text."""
    return explain_source(_source(mlir), line, options or Options())


def fold(
    mlir: str | Path, options: Options | None = None, *, only: Iterable[str] = (), skip: Iterable[str] = ()
) -> FoldResult:
    """The text with every proven fold applied. No file is written.

    `only` and `skip` take one name or several. Raises InputError if any chunk does not parse, FoldError if a fold
    goes wrong, and ValueError for a name that no fold has.
    """
    chosen = folds.select(*([names] if isinstance(names, str) else names for names in (only, skip)))
    return fold_guarded(_source(mlir), chosen, options or Options())
