"""The formats of `analyze`. All present the same findings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any

from whycopy.base.findings import FileReport
from whycopy.base.options import Options
from whycopy.base.previews import Preview
from whycopy.frontend.source import Source
from whycopy.reports.identity import Identity
from whycopy.reports.json_report import render_json
from whycopy.reports.text import summary_lines, text_lines


class FormatName(StrEnum):
    TEXT = "text"
    SUMMARY = "summary"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"
    HTML = "html"


@dataclass(frozen=True)
class Format:
    whole: Callable[[Sequence[FileReport], Sequence[Any]], Iterable[str]]
    """The output, from every file's report and `part`."""
    part: Callable[[Source, FileReport, Sequence[Preview], Sequence[Identity]], Any] = lambda *_: None
    """What it needs of a file's text, which is not kept."""
    shows_folds: bool = False
    shows_folded: bool = False
    """It also needs the preview of all folds together."""
    shows_identities: bool = False
    remarks: Callable[[Sequence[FileReport]], list[str]] = lambda _: []
    """What the output leaves out, for standard error."""


def select_format(name: FormatName, options: Options, colour: bool, remark: str = "") -> Format:
    """`remark` says how the run was set up, and ends the line of totals."""
    assumed = f"assuming sizes: {', '.join(options.assume_size)}" * bool(options.assume_size)
    remark = "; ".join(filter(None, [assumed, remark]))
    match name:
        case FormatName.TEXT | FormatName.SUMMARY:
            lines = text_lines if name == FormatName.TEXT else summary_lines
            return Format(lambda reports, _: ["".join(f"{line}\n" for line in lines(reports, colour, remark))])
        case FormatName.JSON:
            return Format(lambda reports, _: render_json(reports))
        case FormatName.SARIF:
            from whycopy.reports import repository, sarif

            files = repository.Repository()
            whole, part = partial(sarif.render, files), partial(sarif.results, files)
            return Format(whole, part, shows_folds=True, shows_identities=True, remarks=sarif.remarks)
        case FormatName.GITHUB:
            from whycopy.reports import github, repository

            files = repository.Repository()
            return Format(partial(github.render, remark), lambda *given: github.annotate(files, *given[:2]))
        case FormatName.HTML:
            from whycopy.reports import page

            whole = partial(page.render, options, remark)
            return Format(whole, lambda *given: page.file_data(*given[:3]), shows_folds=True, shows_folded=True)
