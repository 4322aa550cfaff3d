"""What a program can see of whycopy's interface, as plain data.

fixtures/stored/interface-0.1.json is what `python -m tests.support.interface` printed with release 0.1.
"""

import dataclasses
import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

import typer

import whycopy
from whycopy.cli import app
from whycopy.testing import Solve

ROOT = Path(__file__).parents[2]
INPUTS = ["gallery", "running-sum.mlir", "stale-read.mlir", "syntax/passes.log", "missing.mlir"]


def flags():
    """Each spelling of each option, by command."""
    top = typer.main.get_command(app)
    commands = {"whycopy": top} | {name: top.get_command(None, name) for name in top.list_commands(None)}
    return {
        name: [word for each in command.params for word in (*each.opts, *each.secondary_opts) if word.startswith("-")]
        for name, command in commands.items()
    }


def json_fields():
    """The path of each field of a report, with the types of its values other than null."""
    fields = {}

    def visit(path, value):
        fields.setdefault(path, set()).update([type(value).__name__] * (value is not None))
        if isinstance(value, dict):
            for key, child in value.items():
                visit(f"{path}.{key}", child)
        elif isinstance(value, list):
            for child in value:
                visit(f"{path}[]", child)

    command = [sys.executable, "-m", "whycopy", "analyze", "--format", "json", "--jobs", "1", *INPUTS]
    visit("report", json.loads(subprocess.run(command, cwd=ROOT / "fixtures", capture_output=True).stdout))
    return {path: sorted(types) for path, types in fields.items()}


def python_names():
    """The parameters of each public function, and the members of each public class."""
    public = {name: getattr(whycopy, name) for name in whycopy.__all__}
    public |= {"testing.solve": Solve.__call__, "testing.solve.facts": Solve.facts}
    return {name: _members(each) if inspect.isclass(each) else _parameters(each) for name, each in public.items()}


def _parameters(function):
    return [
        f"{each.name}: {each.kind.description}" + f" at {index}" * (each.kind == each.POSITIONAL_OR_KEYWORD)
        for index, each in enumerate(inspect.signature(function).parameters.values())
    ]


def _members(kind):
    if issubclass(kind, tuple):
        return [f"{name} at {index} of {len(kind._fields)}" for index, name in enumerate(kind._fields)]
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    return sorted({*fields, *(name for name, member in vars(kind).items() if isinstance(member, property))})


def documented_columns(page):
    """The declaration of each relation in a reference page."""
    return dict(re.findall(r"^\| `(\w+)\((.*?)\)` \|", page, re.MULTILINE))


if __name__ == "__main__":
    relations = documented_columns((ROOT / "docs/relations.md").read_text(encoding="utf-8"))
    parts = {"flags": flags(), "json": json_fields(), "python": python_names(), "relations": relations}
    lines = (
        f' "{part}": {{\n' + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in table.items())
        for part, table in parts.items()
    )
    print("{\n" + "\n },\n".join(lines) + "\n }\n}")
