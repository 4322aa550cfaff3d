"""Hand-made plans, given straight to the kernel. Each file of tests/rules/safety/cases is one run of an engine.

    == a load does not pass a store to its memory
    memref.store %x, %m[%i] : M4  // as store
    %seen = memref.load %m[%i] : M4
    plan Move(seen, store) -> crosses-memory-access at store
    rows effect:

A case is the body of a private function with the `ARGUMENTS` below, or whole functions, in which that word stands for
them. `T4` is `tensor<4xi32>`, `TN` is `tensor<?xi32>`, and `M4` and `MN` are such memrefs.

`%seen` is a value, `seen` the operation that gives it, and `seen#0` the first operand of that. `// as NAME` names the
operation that begins on its line, and `end` is the last `return`. If several things have one name, it means the last.

`plan` takes steps and questions of analyzer/folds/plans, in Python, and `(e := Empty(...))` names a new value. After
the arrow stands `allowed`, or all the reasons against the plan with `;` between them, each with all its witnesses or
none. The answer to a question holds for all the plans of its case.

`rows` lists all the rows of a relation whose first column is about this case, where plans count from 1. A line that
starts with ` |` continues the one before. LLVM has to accept each case, unless its title says `(not valid)`.

Above its first case, a file may have the line `given RELATION`, for a relation without columns.
"""

import re
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from tests.support.editing import read
from whycopy.base.options import Options
from whycopy.facts.solver import Solver
from whycopy.folds import plans
from whycopy.folds.judge import plan_facts
from whycopy.folds.plans.plan import Plan, Question
from whycopy.frontend.ir import Operation, Value
from whycopy.oneshot.decisions import decide
from whycopy.reports.tables import ID_TYPES

FOLDER = Path(__file__).parents[1] / "rules/safety/cases"
FILES = sorted(FOLDER.glob("*.txt"))
ARGUMENTS = "%t: T4, %u: T4, %big: T8, %dyn: TN, %m: M4, %x: i32, %i: index, %n: index, %c: i1"

_STEPS = {
    name: each
    for module in iter_modules(plans.__path__)
    for name, each in vars(import_module(f"{plans.__name__}.{module.name}")).items()
    if isinstance(each, type)
}
_STEPS["ELEMENTWISE"] = frozenset({"linalg.add", "linalg.copy", "linalg.fill", "linalg.map", "linalg.mul"})
_DIRECTIVE = re.compile(r"^(plan|rows) (.*(?:\n +\| .*)*)\n", re.MULTILINE)
_NAME = re.compile(r"%\w+(?:#\d+)?|\b\w+#\d+")
_GIVEN_NAME = re.compile(r".*// as (\w+)$", re.MULTILINE)


def _spelled(text):
    kinds = {"T": "tensor", "M": "memref"}
    text = text.replace("ARGUMENTS", ARGUMENTS)
    return re.sub(r"\b([TM])([\dNx]+)\b", lambda short: f"{kinds[short[1]]}<{short[2].replace('N', '?')}xi32>", text)


@dataclass
class Case:
    title: str
    mlir: str
    directives: list[tuple[str, str]]
    entities: dict = field(default_factory=dict)
    ids: range = range(0)
    plan_numbers: list[int] = field(default_factory=list)

    @staticmethod
    def parse(text):
        title, _, rest = text.partition("\n")
        code = _DIRECTIVE.sub("", rest)
        whole = code if "func.func" in code else f"func.func private @f(ARGUMENTS) {{\n{code}return\n}}\n"
        directives = [(kind, re.sub(r"\n +\|", "", line)) for kind, line in _DIRECTIVE.findall(rest)]
        assert directives, f"`{title}` asserts nothing"
        return Case(title, _spelled(whole), directives)

    def find_names(self, program, chunk):
        self.ids = range(chunk.body.id, chunk.body.last + 1)
        for entity in map(program.entity, self.ids):
            if isinstance(entity, Value):
                self.entities[entity.name] = entity
            elif isinstance(entity, Operation) and entity.form != "implicit":
                text, line = chunk.source.text, chunk.source.text.rfind("\n", 0, entity.start) + 1
                given = not text[line : entity.start].strip() and _GIVEN_NAME.match(text, line)
                own = [result.name[1:].partition("#")[0] for result in entity.results[:1]]
                for name in [given[1]] if given else own or ["end"] * (entity.name == "func.return"):
                    self.entities[name] = entity
                    self.entities |= {f"{name}#{use.index}": use for use in entity.operands}

    def plan(self, line):
        source = _NAME.sub(lambda name: f"_[{name[0]!r}]", line.rpartition(" -> ")[0])
        parts = eval(f"[{source}]", {**_STEPS, **self.entities, "_": self.entities})
        questions = [each for each in parts if isinstance(each, Question)]
        return Plan([], [each for each in parts if each not in questions], questions)

    def name(self, id):
        return next((name for name, entity in self.entities.items() if entity.id == id), str(id))

    def verdict(self, number, line, tables):
        """What the kernel says of a plan, and what the line expects, in one form."""
        expected = {tuple(each.split()) for each in line.rpartition(" -> ")[2].split(";")}
        expected = {why: set(witnesses[1:]) for why, *witnesses in expected}
        found = {"allowed": set()} if (number,) in tables["allowed"] else {}
        for _, why, witness in (row for row in tables["violation"] if row[0] == number):
            found.setdefault(why, set()).update([self.name(witness)] if expected.get(why, True) else [])
        return found, expected

    def rows(self, line, tables, rules):
        relation, _, listed = line.partition(":")
        types = [column.type for column in rules.relations[relation].columns]

        def cell(value, type):
            if type == "Plan":
                return str(self.plan_numbers.index(value) + 1)
            return self.name(value) if type in ID_TYPES else str(value)

        own = self.plan_numbers if types[0] == "Plan" else self.ids
        found = {" ".join(map(cell, row, types)) for row in tables[relation] if row[0] in own}
        return found, {each.strip() for each in listed.split(",") if each.strip()}


class Suite:
    """The cases of one file, as one program."""

    def __init__(self, path, engine="clingo"):
        header, *cases = re.split(r"^== ", path.read_text(), flags=re.MULTILINE)
        self.path, self.cases = path, list(map(Case.parse, cases))
        self.text = "// -----\n".join(case.mlir for case in self.cases)
        self._options = Options(engine=engine, rules=[FOLDER / "taught.dl"])
        self._flags = {name: [()] for name in re.findall(r"^given (.*)", header, re.MULTILINE)}

    @cached_property
    def solver(self):
        return Solver(read(self.text), self._options)

    @cached_property
    def _plans(self):
        made, program = [], self.solver.program
        for case, chunk in zip(self.cases, program.chunks, strict=True):
            case.find_names(program, chunk)
            own = [case.plan(line) for kind, line in case.directives if kind == "plan"]
            case.plan_numbers = list(range(len(made), len(made) + len(own)))
            made += own
        return made

    @cached_property
    def _given(self):
        return decide(self.solver).facts | self._flags

    def solve(self, relations, rules=None):
        solver = copy(self.solver)
        solver.rules = rules or solver.rules
        return solver.solve(relations, **self._given, **plan_facts(solver, self._plans, self._given))

    def failures(self, rules=None):
        """Each line that does not hold, under the built-in rules or these."""
        asked = {line.partition(":")[0] for case in self.cases for kind, line in case.directives if kind == "rows"}
        tables, failures = self.solve(sorted({"allowed", "violation", *asked}), rules), []
        for case in self.cases:
            numbers = iter(case.plan_numbers)
            for kind, line in case.directives:
                if kind == "plan":
                    found, expected = case.verdict(next(numbers), line, tables)
                else:
                    found, expected = case.rows(line, tables, self.solver.rules)
                failures += [f"{case.title}: {kind} {line}\n    gives {found}"] * (found != expected)
        return failures
