"""The options that every command takes."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from whycopy.engines import select_engine
from whycopy.options import EngineName, Heuristic, Model, Options, rule_set

_OPTIONS: dict[str, Any] = {
    "model": Annotated[Model, typer.Option(help="The compiler to predict.")],
    "heuristic": Annotated[Heuristic, typer.Option(help="One-Shot's analysis-heuristic.")],
    "engine": Annotated[EngineName, typer.Option(help="The Datalog engine.")],
    "function_boundaries": Annotated[bool, typer.Option(help="One-Shot's bufferize-function-boundaries.")],
    "allow_return_allocs_from_loops": Annotated[
        bool,
        typer.Option(
            "--allow-return-allocs-from-loops", help="A loop that yields a new buffer is a cost, not an error."
        ),
    ],
    "distinct_arguments": Annotated[
        bool, typer.Option("--distinct-arguments", help="Assert that the memref arguments of a function never overlap.")
    ],
    "split_input_file": Annotated[bool, typer.Option(help="Cut each file at `// -----` lines.")],
    "rules": Annotated[
        list[Path], typer.Option(metavar="FILE", help="A Soufflé file that describes your own ops. Repeatable.")
    ],
}

Dump = Annotated[
    str | None,
    typer.Option(metavar="WHICH", help="Of a compiler's log, read only these dumps: a number, `last`, or a pass."),
]


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared options, which it receives together as its parameter `options`."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        options = Options(**{name: arguments.pop(name) for name in _OPTIONS})
        if options.engine == EngineName.SOUFFLE:
            # A missing engine is an error even where no input needs it.
            select_engine(options.engine)
        if options.rules:
            # So are broken rules.
            rule_set(options)
        command(options=options, **arguments)

    own = [
        parameter
        for name, parameter in inspect.signature(command, eval_str=True).parameters.items()
        if name != "options"
    ]
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=getattr(Options(), name), annotation=annotation)
        for name, annotation in _OPTIONS.items()
    ]
    vars(run).update(__signature__=inspect.Signature([*own, *shared]))
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    return run
