"""What a run has left out, and whether a gate saw anything at all. A gate on nothing must not pass."""

from __future__ import annotations

import os
import sys

import typer

from whycopy.base import wording
from whycopy.base.options import Options
from whycopy.base.paths import quoted
from whycopy.base.text import BYTE_ORDER_MARK
from whycopy.batch.inputs import Exclusions, Selection, find_inputs
from whycopy.cli import console
from whycopy.cli.shared_options import is_on_command_line, settings_in_use
from whycopy.frontend.source import Source

_MOST_LISTED = 20


class Coverage:
    """Finds a command's files, and says on standard error which it skips."""

    def __init__(
        self,
        context: typer.Context,
        paths: list[str],
        exclude: list[str] | None,
        dump: str | None = None,
        *,
        to_write: bool = False,
    ) -> None:
        self._settings = settings_in_use(context)
        exclusions = Exclusions(exclude or (), self._settings.parent) if self._settings else Exclusions(exclude or ())
        self._selection: Selection = find_inputs(paths, exclusions, dump, to_write=to_write)
        self.files = self._selection.files
        if not is_on_command_line(context, "config"):
            cause = "settings are looked for from the working folder up; `--config` reads these"
            others = (path for path in self._selection.settings if not (self._settings and _is(path, self._settings)))
            _list([f"skipped {quoted(path)}: {cause}" for path in others], "skipped")
        # A pre-commit hook is handed whichever files are staged, and all of them may be excluded.
        self._may_be_empty = not is_on_command_line(context, "exclude") or all(
            exclusions.match(path, path) for path in paths
        )
        self._saw_operation = False
        self._without_operation: list[str] = []
        self._blank: list[Source] = []
        _list([f"skipped {quoted(path)}: {cause}" for path, cause in self._selection.skipped], "skipped")

    @property
    def remark(self) -> str:
        """For the summary."""
        excluded = [f"{wording.counted(self._selection.excluded, 'file')} excluded"] * bool(self._selection.excluded)
        return "; ".join(excluded + ([f"settings: {quoted(self._settings)}"] if self._settings else []))

    def see(self, source: Source, options: Options, *, has_results: bool) -> None:
        """`has_results` if anything was reported of the file, be it an error."""
        if not has_results and (not source.text or source.text.isspace() or source.text == BYTE_ORDER_MARK):
            self._blank.append(source)
        elif has_results or self._saw_operation or _holds_operation(source, options):
            self._saw_operation = True
        else:
            self._without_operation.append(source.path)

    def name_empty_files(self) -> None:
        _list([_is_empty(path) for path in sorted(source.path for source in self._blank)], "empty")

    def is_enough_for_a_gate(self) -> bool:
        """If not, it says why."""
        blank = sorted(source.path for source in self._blank)
        causes = [_is_empty(path) for path in blank]
        if self._saw_operation:
            # A file may be a placeholder, but a pipe is empty only because something failed.
            broken = [cause for path, cause in zip(blank, causes, strict=True) if not os.path.isfile(path)]
            _list([cause for cause in causes if cause not in broken], "empty")
            for cause in broken:
                console.complain(f"the gate saw no operation in one input: {cause}")
            return not broken
        if not self.files and self._may_be_empty and not self._selection.skipped:
            return True
        causes += [f"{quoted(path)} holds no operation" for path in sorted(self._without_operation)]
        causes = causes or ["every file is excluded or skipped"]
        more = f" (and {wording.counted(len(causes) - 1, 'more file')})" * (len(causes) > 1)
        console.complain(f"the gate saw no operation: {causes[0]}{more}")
        return False


def _is(path: str, other: os.PathLike[str]) -> bool:
    return os.path.realpath(path) == os.path.realpath(other)


def _is_empty(path: str) -> str:
    return f"{quoted(path)} is empty; did the command that wrote it fail?"


def _holds_operation(source: Source, options: Options) -> bool:
    from whycopy.frontend.parser import parse

    chunks, _ = parse(source, split=options.split_input_file)
    return any(block.operations for chunk in chunks for block in chunk.body.blocks)


def _list(notes: list[str], adjective: str) -> None:
    rest = [f"{len(notes) - _MOST_LISTED:,} more are {adjective}"] * (len(notes) > _MOST_LISTED)
    console.write_lines(map(console.note, [*notes[:_MOST_LISTED], *rest]), sys.stderr)
