"""A task's results, by the digest of all that they depend on."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import chain
from pathlib import Path

from whycopy.base.cache import Cache, digest
from whycopy.batch.base import Result, Task
from whycopy.datalog.vocabulary import rule_set
from whycopy.frontend.source import Source, encode, encode_in_pieces


@cache
def product_digest() -> str:
    """Of all code and rules, since a version number stays the same while they are edited."""
    top = Path(str(files("whycopy").joinpath("__init__.py"))).parent
    paths = sorted(path for path in top.rglob("*") if path.suffix in (".py", ".dl", ".lark"))
    return digest(path.read_bytes() for path in paths)


def task_digest(task: Task[Result]) -> str:
    """Rule files count by what they and their includes say, and not by their names."""
    rules = rule_set(task.options).statements() if task.options.rules else []
    settings = replace(task, options=replace(task.options, rules=()))
    return digest([encode(repr((product_digest(), settings, rules)))])


class ResultCache(Cache[Result]):
    def __init__(self, task: Task[Result]) -> None:
        super().__init__("results", task.result_type)
        self._task = task_digest(task)

    def key(self, source: Source) -> str:
        return digest(chain([encode(self._task + repr(source.dump))], encode_in_pieces(source.text)))
