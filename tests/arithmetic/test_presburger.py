import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whycopy.arithmetic import presburger
from whycopy.arithmetic.conditions import less, same
from whycopy.arithmetic.presburger import Question
from whycopy.frontend import attributes
from whycopy.frontend.affine_map import affine_map
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source


def program_of(body):
    constants = "\n".join(f"%c{number} = arith.constant {number} : index" for number in range(10))
    signature = "%t: tensor<?xf32>, %u: tensor<8xf32>, %m: memref<?xf32>, %k: index, %flag: i1"
    text = f"func.func @f({signature}) {{\n{constants}\n%n = tensor.dim %t, %c0 : tensor<?xf32>\n{body}\nreturn\n}}"
    chunks, errors = parse(Source("<test>", text))
    assert not errors
    return Program(chunks)


def cut(offset, size, stride=1, tensor="%t"):
    whole = "tensor<?xf32>" if tensor == "%t" else "tensor<8xf32>"
    return f"tensor.extract_slice {tensor}[{offset}] [{size}] [{stride}] : {whole} to tensor<?xf32>\n"


def partition(body):
    """Whether the one slice is visited once, and whether it covers its tensor."""
    program = program_of(body)
    (op,) = program.named("tensor.extract_slice")
    outermost = list(op.ancestors())[-2]
    whole = op.operands[0].value
    return presburger.visits_once(program, op, outermost), presburger.covers(program, op, outermost, whole)


def are_disjoint(program, first, second):
    question = Question(program)
    element = question.element(1)
    return question.never(question.outside.touches(first, element), question.outside.touches(second, element))


def is_contained(program, inner, outer):
    question = Question(program)
    element, witness = question.element(1), question.iteration(outer, None)
    return question.always(question.outside.touches(inner, element), witness, witness.touches(outer, element))


CLIPPED = "%s = affine.min affine_map<(d0)[s0] -> (s0 - d0, 3)>(%i)[%n]\n"


def chunks(count, size="%k", clip="s"):
    """Tiles at `%i * size`, in a loop of `count` trips."""
    return f"""%third = affine.apply affine_map<()[n] -> (n ceildiv 3)>()[%n]
        %count = affine.apply affine_map<()[n, s] -> ({count})>()[%n, {size}]
        scf.forall (%i) in (%count) {{
          %o = arith.muli {size}, %i : index
          %s = affine.min affine_map<(i)[n, s] -> (n - i * s, {clip})>(%i)[%n, {size}]
          {cut("%o", "%s")} }}"""


def steps(clip):
    size = f"%s = affine.min affine_map<(i)[n, s] -> (n - i, {clip})>(%i)[%n, %k]"
    return f"scf.for %i = %c0 to %n step %k {{ {size}\n {cut('%i', '%s')} }}"


PARTITIONS = {
    "symbolic chunks": (chunks("n ceildiv s"), True, True),
    "one chunk too few": (chunks("n floordiv s"), True, False),
    "long chunks": (chunks("n ceildiv s", clip="s + 1"), False, True),
    "short chunks": (chunks("n ceildiv s", clip="s - 1"), True, False),
    "three threads": (chunks("3", "%third"), True, True),
    "two of three threads": (chunks("2", "%third"), True, False),
    "symbolic step": (steps("s"), True, True),
    "unreached if the step is 0": (
        f"%once = arith.minsi %k, %c1 : index\n scf.for %j = %c0 to %once step %c1 {{ {steps('s')} }}",
        True,
        False,
    ),
    "gaps between steps": (steps("s - 1"), True, False),
    "overlapping steps": (steps("s + 1"), False, True),
    "clipped": (f"scf.for %i = %c0 to %n step %c3 {{ {CLIPPED} {cut('%i', '%s')} }}", True, True),
    "late start": (f"scf.for %i = %c1 to %n step %c3 {{ {CLIPPED} {cut('%i', '%s')} }}", True, False),
    "other bound": (f"scf.for %i = %c0 to %k step %c3 {{ {CLIPPED} {cut('%i', '%s')} }}", True, False),
    "overlap": (f"scf.for %i = %c0 to %n step %c2 {{ {CLIPPED} {cut('%i', '%s')} }}", False, True),
    "affine": (f"affine.for %i = 0 to %n step 3 {{ {CLIPPED} {cut('%i', '%s')} }}", True, True),
    "interleaved": (f"scf.forall (%i) in (2) {{ {cut('%i', '%c4', 2, '%u')} }}", True, True),
    "guarded": (f"scf.forall (%i) in (8) {{ scf.if %flag {{ {cut('%i', '%c1', 1, '%u')} }} }}", True, False),
    "maybe no trip": (f"scf.forall (%i, %j) in (8, %k) {{ {cut('%i', '%c1', 1, '%u')} }}", False, False),
    "unknown offset": (
        f'scf.forall (%i) in (8) {{ %o = "x.y"(%i) : (index) -> index\n {cut("%o", "%c1")} }}',
        False,
        False,
    ),
    "unknown loop": (
        f'scf.forall (%i) in (8) {{ "x.loop"() ({{ {cut("%i", "%c1", 1, "%u")} }}) : () -> () }}',
        False,
        False,
    ),
    "wraps": (
        f"scf.forall (%i) in (9) {{ %o = arith.remui %i, %c8 : index\n {cut('%o', '%c1', 1, '%u')} }}",
        False,
        True,
    ),
    "unsigned": (f"scf.for unsigned %i = %c0 to %n step %c1 {{ {cut('%i', '%c1')} }}", True, False),
}


@pytest.mark.parametrize("name", PARTITIONS)
def test_tiles_that_are_disjoint_or_cover(name):
    body, once, covering = PARTITIONS[name]
    assert partition(body) == (once, covering)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(*[st.integers(0, 4)] * 2, *[st.integers(1, 4)] * 4)
def test_answers_equal_enumeration(lower, length, step, scale, size, stride):
    offset = f"%o = arith.muli %i, %c{scale} : index\n"
    tile = cut("%o", f"%c{size}", stride, "%u")
    body = f"scf.for %i = %c{lower} to %c{lower + length} step %c{step} {{ {offset} {tile} }}"
    pairs = itertools.product(range(lower, lower + length, step), range(size))
    touched = [trip * scale + position * stride for trip, position in pairs]
    assert partition(body) == (len(set(touched)) == len(touched), set(touched) >= set(range(8)))


@pytest.mark.parametrize(
    ("first", "second", "disjoint", "contained"),
    [
        (cut("%k", "%c2"), cut("%next", "%c2"), True, False),
        (cut("%k", "%c3"), cut("%next", "%c2"), False, False),
        (cut("%next", "%c2"), cut("%k", "%c4"), False, True),
        (cut(0, "%c4", 2), cut(1, "%c4", 2), True, False),
        (cut(0, "%c2", 4), cut(0, "%c4", 2), False, True),
        (cut(0, "%c2", "%k"), cut(0, "%c2", "%n"), False, False),
    ],
)
def test_two_slices(first, second, disjoint, contained):
    program = program_of(f"%next = arith.addi %k, %c2 : index\n{first}{second}")
    slices = program.named("tensor.extract_slice")
    assert (are_disjoint(program, *slices), is_contained(program, *slices)) == (disjoint, contained)


@pytest.mark.parametrize(("shift", "forward"), [("- 1", True), ("+ 0", True), ("+ 1", False)])
def test_direction_of_a_dependence(shift, forward):
    program = program_of(f"""
        %x = arith.constant 0.0 : f32
        affine.for %i = 1 to %k {{ affine.store %x, %m[%i] : memref<?xf32> }}
        affine.for %i = 1 to %k {{ %y = affine.load %m[%i {shift}] : memref<?xf32> }}""")
    question = Question(program)
    store, load = program.named("affine.store", "affine.load")
    writing, reading = question.iteration(store, store.parent), question.iteration(load, load.parent)
    written = writing.apply(affine_map(attributes.text(store, "map")), store.operands[2:])
    read = reading.apply(affine_map(attributes.text(load, "map")), load.operands[1:])
    assert question.never(same(written, read), less(reading.counters[0], writing.counters[0])) == forward


@pytest.mark.parametrize(("operation", "proven"), [("arith.addi", True), ("arith.minsi", False)])
def test_long_chains_end(operation, proven):
    chain = "".join(f"%x{link + 1} = {operation} %x{link}, %c1 : index\n" for link in range(3000))
    program = program_of(f"%x0 = arith.addi %k, %c0 : index\n{chain}{cut('%k', '%c9')}{cut('%x3000', '%c9')}")
    assert are_disjoint(program, *program.named("tensor.extract_slice")) == proven
