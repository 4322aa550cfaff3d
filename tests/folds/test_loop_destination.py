from pathlib import Path

import pytest

import whycopy
from tests.generators.loop_destination import programs
from tests.support.execution import examples, mlir_opt, needs_llvm
from tests.support.folding import assert_folds, assert_same_in_generic_form, folded, verdicts

FOLD = "loop-destination"
T, V = "tensor<4xi8>", "vector<4xi8>"
SAME, REVERSED = "affine_map<(d) -> (d)>", "affine_map<(d) -> (3 - d)>"


def loop(*body, yielded="%w, %b"):
    lines = "\n".join(body)
    return f"""
    func.func @f(%n: index, %x: i8, %v: {V}, %k: vector<4xi1>, %t: {T}, %u: {T}, %s: {T}) -> ({T}, {T}) {{
      %c0 = arith.constant 0 : index
      %r:2 = scf.for %i = %c0 to %n step %n iter_args(%a = %t, %b = %u) -> ({T}, {T}) {{
        {lines}
        scf.yield {yielded} : {T}, {T}
      }}
      return %r#0, %r#1 : {T}, {T}
    }}"""


def write(place="[%c0]"):
    return f"%w = vector.transfer_write %v, %s{place} : {V}, {T}"


def generic(source="%a", map=SAME, body="linalg.yield %in : i8"):
    return f"""%w = linalg.generic {{indexing_maps = [{map}, {SAME}], iterator_types = ["parallel"]}}
        ins({source} : {T}) outs(%s : {T}) {{ ^bb0(%in: i8, %out: i8): {body} }} -> {T}"""


def mapped(yielded):
    return f"%w = linalg.map ins(%u : {T}) outs(%s : {T}) (%in: i8, %out: i8) {{ linalg.yield {yielded} : i8 }}"


READ_OLD, READ_NEW = f"%old = tensor.extract %a[%i] : {T}", f"%new = tensor.extract %w[%i] : {T}"
READ_BOTH = f"%both = linalg.add ins(%a, %w : {T}, {T}) outs(%u : {T}) -> {T}"
FILL = f"%w = linalg.fill ins(%x : i8) outs(%s : {T}) -> {T}"
UNKNOWN, PRINTING = '"x.y"() : () -> ()', "vector.print %in : i8  linalg.yield %in : i8"
PRINT = "vector.print %x : i8"
ASSERTING = '%odd = arith.trunci %in : i8 to i1  cf.assert %odd, "even"  linalg.yield %in : i8'


def inside(name):
    start, end = ('"x.y"() ({ %r:2', "}) : () -> ()") if name == "x.y" else (f"{name} {{ %r:2", "scf.yield }")
    return loop(FILL).replace("%r:2", start).replace("return %r#0, %r#1", f"{end} return %t, %u")


TWINS = [
    ("dynamic-size", loop(FILL).replace(T, "tensor<?xi8>"), loop(FILL)),
    ("masked keeps-old-elements", loop(write("[%c0], %k")), loop(write())),
    ("keeps-old-elements", loop(write("[%i]")), loop(write())),
    ("keeps-old-elements", loop(generic(body="linalg.yield %out : i8")), loop(generic())),
    ("keeps-old-elements", loop(mapped("%out")), loop(mapped("%in"))),
    ("inside-unknown-op", inside("x.y"), inside("scf.execute_region")),
    ("old-value-escapes", loop(f'"x.y"(%a) : ({T}) -> ()', write()), loop(f'"x.y"(%b) : ({T}) -> ()', write())),
    ("writer-reads-old-value", loop(generic(map=REVERSED)), loop(generic("%b", REVERSED))),
    ("result-needed-first", loop(write(), READ_BOTH), loop(write(), READ_NEW, READ_OLD)),
    ("crosses-unknown-op", loop(write(), UNKNOWN, READ_OLD), loop(write(), READ_OLD, UNKNOWN)),
    ("writer-has-effects", loop(generic(body=PRINTING), PRINT, READ_OLD), loop(generic(body=PRINTING), READ_OLD)),
    ("writer-has-effects", loop(generic(body=ASSERTING), READ_OLD), loop(READ_OLD, generic(body=ASSERTING))),
]


@pytest.mark.parametrize(("why", "refused", "legal"), TWINS, ids=[why for why, _, _ in TWINS])
def test_each_refusal_has_a_legal_twin(solve, why, refused, legal):
    assert verdicts(solve, FOLD, refused) == (set(), {("%a", each) for each in why.split()})
    assert verdicts(solve, FOLD, legal) == ({"%a"}, set())


def test_a_state_that_is_yielded_for_another_keeps_its_buffer(solve):
    refusals = {("%a", "old-value-yielded"), ("%b", "lies-elsewhere")}
    assert verdicts(solve, FOLD, loop(write(), yielded="%w, %a")) == (set(), refusals)


def test_one_value_cannot_become_the_buffer_of_two_iter_args(solve):
    assert verdicts(solve, FOLD, loop(write(), yielded="%w, %w")) == ({"%a"}, {("%b", "yielded-twice")})


def test_a_write_into_the_iter_arg_is_no_candidate(solve):
    assert verdicts(solve, FOLD, loop(write().replace("%s", "%a"))) == (set(), set())


def test_the_write_moves_with_its_own_comment_and_no_other():
    assert_folds(
        FOLD,
        f"""
         func.func @f(%n: index, %x: i8, %t: {T}, %s: {T}) -> {T} {{
         \t%r = scf.for %i = %n to %n step %n iter_args(%a = %t) -> {T} {{
         \t\t// CHECK: café
        -\t\t%w = linalg.fill ins(%x : i8)  // value
        -\t\t\touts(%s : {T}) -> {T} // scratch

         \t\t%old = tensor.extract %a[%i] : {T} // last read
        +\t\t%w = linalg.fill ins(%x : i8)  // value
        +\t\t\touts(%a : {T}) -> {T} // scratch
         \t\tscf.yield %w : {T}
         \t}}
         \treturn %r : {T}
         }}
        """,
    )


def test_a_body_on_one_line_stays_on_one_line():
    before = " ".join(loop(FILL, READ_OLD).split())
    assert folded(FOLD, before).split() == loop(READ_OLD, FILL.replace("%s", "%a")).split()
    assert "\n" not in folded(FOLD, before)


def test_names_inside_the_write_give_way_to_those_that_it_moves_past():
    body = "{0} = arith.addi {1}, {1} : i8  linalg.yield {0} : i8"
    passed = f"%in = arith.muli %x, %x : i8\n{READ_OLD}"
    after = generic("%b", body=body.format("%old_0", "%in_0")).replace("%in:", "%in_0:").replace("%s", "%a")
    assert (
        folded(FOLD, loop(generic("%b", body=body.format("%old", "%in")), passed)).split()
        == loop(passed, after).split()
    )


def test_two_writes_move_below_one_reader():
    second = FILL.replace("%w", "%z")
    reader = f"%sum = linalg.add ins(%a, %b : {T}, {T}) outs(%u : {T}) -> {T}"
    after = loop(reader, FILL.replace("%s", "%a"), second.replace("%s", "%b"), yielded="%w, %z")
    assert folded(FOLD, loop(FILL, second, reader, yielded="%w, %z")).split() == after.split()


@needs_llvm
def test_one_shot_accepts_the_loop_only_after_the_fold():
    before = (Path(__file__).parents[2] / "fixtures/running-sum.mlir").read_text()
    bufferize = "--one-shot-bufferize=bufferize-function-boundaries"
    with pytest.raises(ChildProcessError, match="not equivalent"):
        mlir_opt(before, bufferize)
    assert "memref.alloc" not in mlir_opt(whycopy.fold(before, only=FOLD).text, bufferize)


@needs_llvm
@pytest.mark.slow
def test_generated_programs_fold_alike_in_generic_form():
    assert_same_in_generic_form(FOLD, examples(programs(), 12))
