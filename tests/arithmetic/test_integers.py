"""What isl is told about integer operations, against their execution."""

import operator
import random

import pytest

from tests.support.reading import read
from whycopy.arithmetic import loops, presburger
from whycopy.arithmetic.conditions import any_of, equal, less
from whycopy.arithmetic.linear import Linear
from whycopy.arithmetic.presburger import Question
from whycopy.facts import lower


def signed(number, width=8):
    return (number + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)


BINARY = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "minsi": min,
    "maxsi": max,
    "minui": lambda left, right: min(left % 256, right % 256),
    "maxui": lambda left, right: max(left % 256, right % 256),
}
RELATIONS = ["eq", "ne", *(sign + name for sign in "su" for name in ("lt", "le", "gt", "ge"))]


def computation(rng):
    """The text of a few operations on the i8 `%v0`, and the function that they compute."""
    lines, functions = [], [lambda x: x]
    for step in range(1, 4):
        constant, left, right = rng.randrange(256), step - 1, rng.randrange(step)
        f, g, name = functions[left], functions[right], rng.choice([*BINARY, "select"])
        lines.append(f"%k{step} = arith.constant {constant} : i8")
        if name == "select":
            relation = rng.choice(RELATIONS)
            view = (lambda n: n % 256) if relation[0] == "u" else signed
            test = getattr(operator, relation[-2:])
            lines.append(f"%b{step} = arith.cmpi {relation}, %v{left}, %k{step} : i8")
            lines.append(f"%v{step} = arith.select %b{step}, %k{step}, %v{right} : i8")
            functions.append(lambda x, f=f, g=g, k=constant, t=test, v=view: signed(k) if t(v(f(x)), v(k)) else g(x))
        else:
            lines.append(f"%v{step} = arith.{name} %v{left}, %k{step} : i8")
            functions.append(lambda x, f=f, k=constant, o=BINARY[name]: signed(o(f(x), signed(k))))
    return "\n".join(lines), functions[-1]


@pytest.mark.parametrize("seed", range(30))
def test_a_term_has_exactly_the_value_that_is_computed(seed):
    rng = random.Random(seed)
    (body, function), cast = computation(rng), rng.choice(["index_cast", "index_castui"])
    program = read(f"""func.func @f(%n: index) -> (index, index) {{
        %v0 = arith.index_cast %n : index to i8
        {body}
        %r = arith.{cast} %v3 : i8 to index
        return %n, %r : index, index }}""")
    question = Question(program)
    given, result = map(question.outside.term, program.named("func.return")[0].operands)
    for number in rng.sample(range(-300, 300), 4):
        computed = function(signed(number))
        expected, at = Linear(computed % 256 if cast == "index_castui" else computed), equal(given, Linear(number))
        assert question.never(at, any_of(less(result, expected), less(expected, result)))
        assert not question.never(at, equal(result, expected))


def scan(offset, trips=12):
    """Whether the rows that a loop over an i32 takes at `%o` are disjoint, and cover the tensor."""
    numbers = {"zero": 0, "one": 1, "rows": 12, "last": 11, "trips": trips, "big": 2**30}
    program = read(f"""func.func @f(%t: tensor<12xf32>, %start: i32) {{
        {" ".join(f"%{name} = arith.constant {number} : i32" for name, number in numbers.items())}
        %c0 = arith.constant 0 : index
        %c11 = arith.constant 11 : index
        scf.for %i = %zero to %trips step %one : i32 {{
          {offset}
          %wide = arith.index_cast %o : i32 to index
          %above = arith.maxsi %wide, %c0 : index
          %clamped = arith.minsi %above, %c11 : index
          %row = tensor.extract_slice %t[%clamped] [1] [1] : tensor<12xf32> to tensor<1xf32>
        }}
        return }}""")
    (op,) = program.named("tensor.extract_slice")
    whole = op.operands[0].value
    return presburger.visits_once(program, op, op.parent), presburger.covers(program, op, op.parent, whole)


FROM_THE_END = """%negative = arith.cmpi slt, %x, %zero : i32
    %shifted = arith.addi %x, %rows : i32
    %o = arith.select %negative, %shifted, %x : i32"""


@pytest.mark.parametrize(
    ("offset", "trips", "expected"),
    [
        ("%o = arith.addi %i, %zero : i32", 12, (True, True)),
        ("%o = arith.addi %i, %zero : i32", 13, (False, True)),
        ("%o = arith.subi %last, %i : i32", 12, (True, True)),
        (f"%x = arith.subi %i, %rows : i32\n{FROM_THE_END}", 12, (True, True)),
        (f"%x = arith.subi %i, %one : i32\n{FROM_THE_END}", 13, (False, True)),
        ("%o = arith.addi %i, %start : i32", 12, (False, False)),
        ("%x = arith.muli %i, %big : i32\n%o = arith.muli %x, %big : i32", 2, (False, False)),
        ("%x = arith.trunci %i : i32 to i2\n%o = arith.extui %x : i2 to i32", 4, (True, False)),
        ("%x = arith.trunci %i : i32 to i2\n%o = arith.extui %x : i2 to i32", 5, (False, False)),
    ],
)
def test_clamped_indices(offset, trips, expected):
    assert scan(offset, trips) == expected


@pytest.mark.parametrize(
    ("step", "factor", "once"), [(1, 4, True), (2**62, 4, False), (2**61, 8, False), (4, 2**62, False)]
)
def test_an_index_that_wraps_proves_nothing(step, factor, once):
    numbers = {"from": 0, "to": step + 1, "step": step, "factor": factor}
    program = read(f"""func.func @f(%t: tensor<12xf32>) {{
        {" ".join(f"%{name} = arith.constant {number} : index" for name, number in numbers.items())}
        scf.for %i = %from to %to step %step {{
          %o = arith.muli %i, %factor : index
          %row = tensor.extract_slice %t[%o] [1] [1] : tensor<12xf32> to tensor<1xf32>
        }}
        return }}""")
    (op,) = program.named("tensor.extract_slice")
    assert presburger.visits_once(program, op, op.parent) == once


@pytest.mark.parametrize(
    ("keyword", "bounds", "trips", "facts"),
    [
        ("", (1, 255, 1), 0, {"at_most_one_trip"}),
        ("unsigned", (1, -1, 1), 254, {"never_empty"}),
        ("unsigned", (-1, 1, 1), 0, {"at_most_one_trip", "ascending_bounds"}),
        ("", (100, 120, 100), None, {"never_empty", "ascending_bounds"}),
    ],
)
def test_narrow_loops_count_as_they_run(keyword, bounds, trips, facts):
    constants = " ".join(f"%{index} = arith.constant {number} : i8" for index, number in enumerate(bounds))
    program = read(f"func.func @f() {{ {constants} scf.for {keyword} %i = %0 to %1 step %2 : i8 {{}} return }}")
    assert loops.trip_count(program.named("scf.for")[0]) == trips
    assert {name for name in ("never_empty", "at_most_one_trip", "ascending_bounds") if lower(program, name)} == facts
