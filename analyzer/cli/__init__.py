"""The `whycopy` command."""

import contextlib
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from whycopy.base import memory
from whycopy.base.paths import quoted
from whycopy.batch.base import BatchError
from whycopy.batch.baseline import BaselineError
from whycopy.cli.console import FAILED, complain
from whycopy.cli.settings import SettingsError
from whycopy.datalog.engines import EngineError
from whycopy.datalog.rules import RuleError

_COMMANDS = ("analyze", "explain", "fold", "compare", "facts", "query")


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """pre-commit and the shell's `*` hand over names without `--`, and a file may be called `-O2.mlir`."""
        options = args.index("--") if "--" in args else len(args)
        return super().parse_args(ctx, [*map(_not_an_option, args[:options]), *args[options:]])


def _not_an_option(word: str) -> str:
    return f"./{word}" if word.startswith("-") and word.lower().endswith(".mlir") and os.path.lexists(word) else word


class _Commands(TyperGroup):
    """Each is the function of its name in the module of its name, which is imported only when it is wanted."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # For a misspelt name, Typer suggests one of those that it has.
        for name in [cmd_name] if cmd_name in _COMMANDS else _COMMANDS:
            alone = typer.Typer(add_completion=False, rich_markup_mode=None)
            alone.command(cls=_Command)(getattr(import_module(f"{__name__}.{name}"), name))
            self.add_command(typer.main.get_command(alone))
        return self.commands.get(cmd_name)


app = typer.Typer(
    cls=_Commands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"whycopy {version('whycopy')}")
        raise typer.Exit


@app.callback()
def _whycopy(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Say why MLIR's One-Shot Bufferize copies a tensor, and fold the copy away where that is proven safe.

    Exit status: 0 it ran; 1 a check that you asked for failed; 2 bad usage, or an input that could not be analyzed.
    """


def run() -> None:
    """The command, with every error that is not a fault of whycopy's as a message and status 2."""
    try:
        app(prog_name="whycopy")
    except (BaselineError, BatchError, EngineError, RuleError, SettingsError) as error:
        complain(str(error))
        sys.exit(FAILED)
    except OSError as error:
        if memory.is_exhausted(error):
            raise
        with contextlib.suppress(OSError):
            complain(f"cannot write {quoted(error.filename or 'the output')}: {error.strerror}")
        # Python would otherwise try, and fail, to flush the same output again.
        os._exit(FAILED)
