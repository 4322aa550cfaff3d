"""The `whycopy` command."""

import contextlib
import gc
import os
import signal
import sys
from typing import Annotated

import typer

from whycopy.batch.base import BatchError
from whycopy.batch.baseline import BaselineError
from whycopy.cli import analyze, explain, facts, fold, query
from whycopy.cli.console import FAILED, complain
from whycopy.cli.settings import SettingsError
from whycopy.datalog.engines import EngineError
from whycopy.datalog.rules import RuleError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (analyze.analyze, explain.explain, fold.fold, facts.facts, query.query):
    app.command()(command)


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


def main() -> None:
    # The IR is one big cycle that lives until its batch is done; scanning it again and again finds nothing.
    gc.set_threshold(1_000_000, 50, 50)
    if sys.stdout is None or sys.stderr is None:
        sys.exit(FAILED)
    # As an exception, these too remove temporary files and stop the engine.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="whycopy")
    except (BaselineError, BatchError, EngineError, RuleError, SettingsError) as error:
        complain(str(error))
        sys.exit(FAILED)
    except MemoryError:
        os.write(sys.stderr.fileno(), b"error: out of memory; split the input at `// -----` lines or into files\n")
        os._exit(FAILED)
    except OSError as error:
        with contextlib.suppress(OSError):
            complain(f"cannot write {error.filename or 'the output'}: {error.strerror}")
        # Python would otherwise try, and fail, to flush the same output again.
        os._exit(FAILED)
    finally:
        # Nor is there any use in collecting it on the way out.
        gc.freeze()
