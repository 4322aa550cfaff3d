"""Short ways for tests to parse, analyze and run the command."""

import subprocess
import sys
from pathlib import Path
from textwrap import dedent

from typer.testing import CliRunner

from whycopy.base.options import Options
from whycopy.cli import app
from whycopy.facts.solver import Solver
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source
from whycopy.oneshot.decisions import decide

FIXTURES = Path(__file__).parents[2] / "fixtures"
COMMAND = [sys.executable, "-m", "whycopy"]

ONE_COPY = """\
func.func @f(%t: tensor<4xf32>, %v: f32, %i: index) -> (tensor<4xf32>, f32) {
  %new = tensor.insert %v into %t[%i] : tensor<4xf32>
  %old = tensor.extract %t[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}
"""


def read(mlir):
    chunks, errors = parse(Source("test.mlir", dedent(mlir).lstrip("\n")))
    if errors:
        raise errors[0]
    return Program(chunks)


def errors_in(mlir):
    _, errors = parse(Source("test.mlir", dedent(mlir).lstrip("\n")))
    return [(error.line, error.column, error.cause) for error in errors]


def decisions(mlir, **options):
    """Each operation with a tensor operand, and which of its operands are in place."""
    program = read(mlir)
    refused = decide(Solver(program, Options(engine="clingo", **options))).replay.out_of_place
    return [
        (op.name, tuple(use.id not in refused if use.value.type.kind == "tensor" else None for use in op.operands))
        for op in sorted({use.op for use in program.tensor_uses}, key=lambda op: op.name_start)
    ]


def invoke(*arguments, input=None):
    """The command in this process. An exception that would be a traceback fails the test."""
    return CliRunner().invoke(app, [str(argument) for argument in arguments], input=input, catch_exceptions=False)


def run(*arguments, **keywords):
    """The command in a process of its own."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120, **keywords)
