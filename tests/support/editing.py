"""Short ways to read a text, to find things in it, and to edit it."""

from whycopy.frontend.editor.changes import Changes
from whycopy.frontend.editor.editor import edits_for
from whycopy.frontend.editor.spans import Patch
from whycopy.frontend.ir import Value
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source


def read(text):
    chunks, errors = parse(Source("a.mlir", text))
    assert not errors
    return Program(chunks)


def value_named(program, name):
    (found,) = (each for each in map(program.entity, range(1, program.size)) if is_value(each, name))
    return found


def is_value(entity, name):
    return isinstance(entity, Value) and entity.name == name


def function(body, end="\n", unit="  ", arguments="%x: i32"):
    lines = [f"func.func @f({arguments}) {{", *(unit + line for line in [*body, "return"]), "}", ""]
    return end.join(lines)


class Editing:
    """Changes to one text. `self["%v"]` is a value, `self.op("%v")` its producer, and `self.end` the first return."""

    def __init__(self, text):
        self.text, self.program = text, read(text)
        self.changes = Changes(self.program)
        self.end = self.program.named("func.return")[0]

    def __getitem__(self, name):
        return value_named(self.program, name)

    def op(self, name):
        return self[name].producer

    def result(self):
        return Patch(self.text, edits_for(self.changes, self.program.chunks[0].source)).text
