"""The options that several commands take, and the settings that give their defaults."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from whycopy.base.assumptions import assumed_sizes
from whycopy.base.options import EngineName, Heuristic, Model, Options
from whycopy.base.pass_options import with_boundaries
from whycopy.cli import console
from whycopy.cli.settings import find_settings, read_settings
from whycopy.datalog.engines import select_engine, souffle_too_old
from whycopy.datalog.vocabulary import rule_set
from whycopy.reports.terminal import printable

Command = Callable[..., None]
Paths = Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders, or - for standard input.")]
Dump = Annotated[
    str | None,
    typer.Option(metavar="WHICH", help="Of a compiler's log, read only these dumps: a number, `last`, or a pass."),
]
_SETTINGS = "whycopy.settings"


def words(arguments: list[str] | None) -> list[str]:
    """Of an option that may be repeated, or hold several names with commas between."""
    return [word for argument in arguments or () for word in argument.replace(",", " ").split()]


def option_group(
    name: str, build: Callable[..., object], members: Mapping[str, tuple[Any, object]]
) -> Callable[[Command], Command]:
    """Gives a command `members`, each an annotation and a default. Its parameter `name` gets what `build` makes."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            group = build(**{member: arguments.pop(member) for member in members})
            command(**{name: group}, **arguments)

        parameters = dict(inspect.signature(command, eval_str=True).parameters)
        del parameters[name]
        for member, (annotation, default) in members.items():
            kind = inspect.Parameter.KEYWORD_ONLY
            parameters[member] = inspect.Parameter(member, kind, default=default, annotation=annotation)
        vars(run).update(__signature__=inspect.Signature(list(parameters.values())))
        run.__annotations__ = {member: parameter.annotation for member, parameter in parameters.items()}
        return run

    return decorate


def _load_settings(context: typer.Context, chosen: str | None) -> None:
    path, passed_over = find_settings() if chosen is None else (None if chosen == "none" else Path(chosen), "")
    if passed_over:
        console.tell(passed_over)
    context.default_map = read_settings(path) if path else {}
    context.meta[_SETTINGS] = path


def settings_in_use(context: typer.Context) -> Path | None:
    path: Path | None = context.meta[_SETTINGS]
    return path


def is_on_command_line(context: typer.Context, parameter: str) -> bool:
    source = context.get_parameter_source(parameter)
    return source is not None and source.name == "COMMANDLINE"


def _options(config: None, **fields: Any) -> Options:
    boundaries = fields.pop("function_boundaries")
    if boundaries and fields["one_shot_bufferize"] is not None:
        # Beside the option string, this flag is off unless it is given.
        fields["one_shot_bufferize"] = with_boundaries(fields["one_shot_bufferize"])
    try:
        options = Options(function_boundaries=boundaries is not False, **fields)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--one-shot-bufferize") from None
    if options.engine == EngineName.SOUFFLE:
        # A missing engine is an error even where no input needs it.
        select_engine(options.engine)
    elif options.engine == EngineName.AUTO and (cause := souffle_too_old()):
        console.tell(f"{cause}, so the embedded engine is used")
    if options.rules:
        # So are broken rules.
        console.write_lines(map(printable, rule_set(options).warnings), sys.stderr)
    return options


def _checked_sizes(assumptions: list[str]) -> list[str]:
    try:
        assumed_sizes(assumptions or ())
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    return assumptions


_ANALYSIS: dict[str, Any] = {
    "model": Annotated[Model, typer.Option(help="The compiler to predict.")],
    "heuristic": Annotated[Heuristic, typer.Option(help="One-Shot's analysis-heuristic.")],
    "engine": Annotated[EngineName, typer.Option(help="The Datalog engine.")],
    "function_boundaries": Annotated[
        bool | None,
        typer.Option(
            help="One-Shot's bufferize-function-boundaries. Default: on, unless --one-shot-bufferize is given."
        ),
    ],
    "allow_return_allocs_from_loops": Annotated[
        bool, typer.Option(help="A loop that yields a new buffer is a cost, not an error.")
    ],
    "one_shot_bufferize": Annotated[
        str | None,
        typer.Option(metavar='"OPTION..."', help="The pass's own option string, with the pass's own defaults."),
    ],
    "distinct_arguments": Annotated[
        bool, typer.Option(help="Assert that the memref arguments of a function never overlap.")
    ],
    "assume_size": Annotated[
        list[str],
        typer.Option(
            metavar="[NAME=]N",
            callback=_checked_sizes,
            help="A value for all dynamic sizes, or for one, as in 'dim(%past, 2)=448'. Repeatable.",
        ),
    ],
    "split_input_file": Annotated[bool, typer.Option(help="Cut each file at `// -----` lines.")],
    "rules": Annotated[
        list[Path], typer.Option(metavar="FILE", help="A Soufflé file that describes your own ops. Repeatable.")
    ],
}
_Config = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|none",
        is_eager=True,
        callback=_load_settings,
        help="The settings. Default: the nearest whycopy.toml, or pyproject.toml with [tool.whycopy].",
    ),
]

with_options = option_group(
    "options",
    _options,
    {name: (annotation, getattr(Options(), name)) for name, annotation in _ANALYSIS.items()}
    | {"function_boundaries": (_ANALYSIS["function_boundaries"], None), "config": (_Config, None)},
)
