"""`reuse-destination`: each condition from both sides, and the text that it writes."""

import pytest

import whycopy
from tests.support.copies import assert_changes, costs_after, fill, function, refusals
from tests.support.execution import mlir_opt, needs_llvm
from tests.support.folding import allocations, folded, verdicts

FOLD = "reuse-destination"
EMPTY = "%e = tensor.empty() : T4"
TILE = fill("%tile", "%e")
INSERT = "%r = tensor.insert_slice %tile into %big[%i] [4] [1] : T4 into T8"
END = "return %r : T8"
READ_BIG = "%old = tensor.extract %big[%n] : T8"
READ_TILE = "%new = tensor.extract %tile[%n] : T4"
MEMREFS = "%m: memref<4xi32>, %x: i32, %i: index"
INTO_MEMREF = "bufferization.materialize_in_destination %tile in restrict writable %m : (T4, memref<4xi32>) -> ()"
BORROW = "%big = bufferization.to_tensor %m restrict writable : memref<8xi32> to T8"


def body(*lines, **keywords):
    return function("\n".join(lines), **keywords)


def copy(name, source, destination, type="T4"):
    return f"{name} = linalg.copy ins({source} : {type}) outs({destination} : {type}) -> {type}"


def threads(*lines):
    insertions = [f"tensor.parallel_insert_slice {line}" for line in lines if " into " in line]
    header = "%r = scf.forall (%j) = (0) to (8) step (4) shared_outs(%out = %big) -> T8 {"
    work = [line for line in lines if " into " not in line]
    return body(header, *work, "scf.forall.in_parallel {", *insertions, "}", "}", END)


def test_the_rules_tell_a_free_destination_from_one_that_the_write_reads(solve):
    assert verdicts(solve, FOLD, body(EMPTY, TILE, INSERT, END)) == ({"tensor.insert_slice"}, set())
    beside = body(EMPTY, "%s = tensor.extract_slice %big[0] [4] [1] : T8 to T4", copy("%tile", "%s", "%e"), INSERT, END)
    assert verdicts(solve, FOLD, beside) == (set(), {("tensor.insert_slice", "writer-reads-destination")})


def test_the_rules_tell_a_dead_tensor_from_a_live_one(solve):
    lines = [EMPTY, copy("%a", "%t", "%e"), "%f = tensor.empty() : T4", copy("%b", "%a", "%f")]
    assert verdicts(solve, FOLD, body(*lines, "return %b : T4")) == ({"linalg.copy(%f)"}, set())
    assert verdicts(solve, FOLD, body(*lines, "return %a, %b : T4, T4")) == (set(), set())


def test_the_writes_move_below_the_offset_and_the_last_read():
    assert_changes(
        FOLD,
        f"""
        -{EMPTY}  // scratch
        -{fill("%z", "%e")}  // zeros
        -%tile = tensor.insert %x into %z[%i] : T4
        +// scratch
         %at = arith.addi %i, %n : index
         {READ_BIG}
        +%slice = tensor.extract_slice %big[%at] [4] [2] : T8 to T4
        +{fill("%z", "%slice")}  // zeros
        +%tile = tensor.insert %x into %z[%i] : T4
         %r = tensor.insert_slice %tile into %big[%at] [4] [2] : T4 into T8
         return %r, %old : T8, i32
        """,
    )


def test_an_elementwise_chain_runs_in_the_slice_that_it_reads():
    assert_changes(
        FOLD,
        f"""
        -{EMPTY}
         %s = tensor.extract_slice %big[%i] [4] [1] : T8 to T4
        -{copy("%a", "%s", "%e")}
        -{copy("%tile", "%a", "%e")}
        +{copy("%a", "%s", "%s")}
        +{copy("%tile", "%a", "%a")}
         {INSERT}
         {END}
        """,
    )


def test_a_restricted_memref_becomes_the_destination():
    assert_changes(
        FOLD,
        f"""
        -{EMPTY}
        -{TILE}
        -{INTO_MEMREF}
        +%destination = bufferization.to_tensor %m restrict writable : memref<4xi32> to T4
        +{fill("%tile", "%destination")}
        +{INTO_MEMREF.replace("restrict ", "")}
         return
        """,
        MEMREFS,
    )


MATERIALIZE = "%r = bufferization.materialize_in_destination %tile in %u : (T4, T4) -> T4"
MATVEC = "{} = linalg.matvec ins(%w, {} : T4x4, T4) outs({} : T4) -> T4"
NO_BUFFER_LEFT = {
    "materialized": body(EMPTY, copy("%tile", "%u", "%e"), MATERIALIZE, "return %r : T4"),
    "memref": body(EMPTY, TILE, INTO_MEMREF, "return", arguments=MEMREFS),
    "alloc-tensor": body("%e = bufferization.alloc_tensor() : T4", TILE, INSERT, END),
    "dynamic": body(
        "%e = tensor.empty(%n) : TN",
        fill("%tile", "%e", "TN"),
        "%r = tensor.insert_slice %tile into %big[%i] [%n] [1] : TN into T8",
        END,
    ),
    "rank-reduced": body(
        *(
            EMPTY,
            TILE,
            "%r = tensor.insert_slice %tile into %w[%i, 0] [1, 4] [1, 1] : T4 into T4x4",
            "return %r : T4x4",
        ),
        arguments="%w: T4x4, %x: i32, %i: index",
    ),
    "thread-scratch": threads(EMPTY, TILE, "%tile into %out[%j] [4] [1] : T4 into T8"),
    "thread-init": threads(
        "%e = tensor.extract_slice %big[%j] [4] [1] : T8 to T4", TILE, "%tile into %out[%j] [4] [1] : T4 into T8"
    ),
    "loop": body(
        *(EMPTY, "%r = scf.for %j = %i to %n step %n iter_args(%so_far = %big) -> T8 {", TILE),
        *("%next = tensor.insert_slice %tile into %so_far[%j] [4] [1] : T4 into T8", "scf.yield %next : T8", "}", END),
    ),
    "concat": body(
        *(EMPTY, TILE, fill("%other", "%e"), INSERT),
        *("%both = tensor.insert_slice %other into %r[%n] [4] [1] : T4 into T8", "return %both : T8"),
    ),
    "tile-of-tiles": body(
        *(EMPTY, fill("%z", "%e"), "%f = tensor.empty() : T2", fill("%pair", "%f", "T2")),
        *("%tile = tensor.insert_slice %pair into %z[1] [2] [1] : T2 into T4", INSERT, END),
    ),
    "read-on-the-way": body(EMPTY, TILE, READ_TILE, INSERT, "return %r, %new : T8, i32"),
    "writable-argument": body(
        EMPTY, copy("%a", "%t", "%e"), "return %a : T4", arguments="%t: T4 {bufferization.writable = true}"
    ),
}


@needs_llvm
@pytest.mark.parametrize("flags", [(), ("--mlir-print-op-generic",)], ids=["custom", "generic"])
def test_the_compiler_allocates_nothing_afterwards(flags):
    programs = mlir_opt("\n// -----\n".join(NO_BUFFER_LEFT.values()), "--split-input-file", *flags)
    assert 0 not in allocations([programs])
    result = folded(FOLD, programs)
    assert dict(zip(NO_BUFFER_LEFT, allocations([result]), strict=True)) == dict.fromkeys(NO_BUFFER_LEFT, 0)
    assert not flags or " = tensor." not in result


LATE_OFFSET = "%at = arith.addi %i, %n : index\n" + INSERT.replace("%i", "%at")
PAIRS = [fill(f"%p{k}", "%e", "T2") for k in (0, 1)] + [
    f"%p{k} into %out[%j] [2] [{k + 1}] : T2 into T8" for k in (0, 1)
]
LOUD = "%tile = linalg.map outs(%e : T4) (%o: i32) {\nvector.print %x : i32\nlinalg.yield %x : i32\n}"
REFUSED = {
    "destination-is-copied": body("%k = arith.constant dense<1> : T8", EMPTY, TILE, INSERT.replace("%big", "%k"), END),
    "destination-read-later": body(EMPTY, TILE, INSERT, READ_BIG, "return %r, %old : T8, i32"),
    "destination-has-other-tile": folded(FOLD, threads("%e = tensor.empty() : T2", *PAIRS)),
    "other-type": body(
        *(EMPTY, TILE, MATERIALIZE.replace("T4) -> T4", "TN) -> TN"), "return %r : TN"), arguments="%u: TN, %x: i32"
    ),
    "result-needed-first": body(EMPTY, TILE, READ_TILE, LATE_OFFSET, "return %r, %new : T8, i32"),
    "writer-has-effects": body(EMPTY, LOUD, "vector.print %i : index", LATE_OFFSET, END),
    "crosses-unknown-op": body(EMPTY, TILE, '"some.op"() : () -> ()', LATE_OFFSET, END),
    "result-escapes": body(EMPTY, TILE, INSERT, "%s = arith.select %c, %tile, %t : T4", "return %r, %s : T8, T4"),
    "result-changes-again": body(
        EMPTY, TILE, INSERT, "%s = tensor.insert %x into %tile[%i] : T4", "return %r, %s : T8, T4"
    ),
    "result-outlives-insertion": body(
        EMPTY, TILE, INSERT, "%s = tensor.insert %x into %r[%i] : T8", READ_TILE, "return %s, %new : T8, i32"
    ),
    "crosses-memory-access": body(
        *(EMPTY, TILE, "%seen = memref.load %m[%i] : memref<4xi32>", INTO_MEMREF, "return %seen : i32"),
        arguments=MEMREFS,
    ),
    "destination-may-be-observed": body(
        BORROW, fill("%tile", "%t"), INSERT, END, arguments="%m: memref<8xi32>, %t: T4, %x: i32, %i: index"
    ),
    "inside-unknown-op": body('"some.scope"() ({', EMPTY, TILE, INSERT, "}) : () -> ()", "return"),
}


@pytest.mark.parametrize("why", REFUSED)
def test_refusals(why):
    assert why in refusals(FOLD, REFUSED[why])


def test_a_write_that_keeps_old_elements_is_no_candidate():
    assert refusals(FOLD, body("%tile = tensor.insert %x into %t[%i] : T4", INSERT, END)) == set()
    accumulating = "%tile = linalg.map outs(%t : T4) (%o: i32) {\nlinalg.yield %o : i32\n}"
    assert refusals(FOLD, body(accumulating, INSERT, END)) == set()


def test_a_tile_that_lies_in_one_target_is_no_candidate_for_a_second():
    part = "%e = tensor.extract_slice %other[0] [4] [1] : T8 to T4"
    back = "%s = tensor.insert_slice %tile into %other[0] [4] [1] : T4 into T8"
    text = body(
        part, TILE, back, INSERT, "return %r, %s : T8, T8", arguments="%big: T8, %other: T8, %x: i32, %i: index"
    )
    assert refusals(FOLD, text) == set()


def test_layers_take_turns_in_two_buffers():
    lines = []
    for k in range(6):
        lines += [
            f"%e{k} = tensor.empty() : T4",
            fill(f"%z{k}", f"%e{k}"),
            MATVEC.format(f"%h{k + 1}", f"%h{k}", f"%z{k}"),
        ]
    assert costs_after(FOLD, body(*lines, "return %h6 : T4", arguments="%w: T4x4, %h0: T4, %x: i32")) == (2, 0)


def two_fills(first, second, *between, type="T4", after=""):
    lines = [f"%e = {first} : {type}", fill("%a", "%e", type), f"%one = tensor.extract %a[%i] : {type}", *between]
    lines += [f"%f = {second} : {type}", fill("%b", "%f", type), after]
    return body(*lines, f"return %b, %one : {type}, i32")


def test_dynamic_tensors_are_reused_only_at_the_same_size():
    assert costs_after(FOLD, two_fills("tensor.empty(%n)", "tensor.empty(%n)", type="TN")) == (1, 0)
    assert refusals(FOLD, two_fills("tensor.empty(%n)", "tensor.empty(%i)", type="TN")) == set()


PLAIN = "tensor.empty()"
NOT_DEAD = {
    "view": two_fills(PLAIN, PLAIN, "%s = tensor.cast %a : T4 to TN", after="%two = tensor.extract %s[%i] : TN"),
    "in-region": two_fills(PLAIN, PLAIN, after="scf.if %c {\n%two = tensor.extract %a[%i] : T4\n}"),
    "selected": two_fills(PLAIN, PLAIN, "%s = arith.select %c, %a, %t : T4"),
    "exposed": two_fills(PLAIN, PLAIN, "%m = bufferization.to_buffer %a read_only : T4 to memref<4xi32>"),
    "other-block": two_fills(PLAIN, PLAIN, after="cf.br ^next\n^next:\n%two = tensor.extract %a[%i] : T4"),
    "memory-space": two_fills("bufferization.alloc_tensor() {memory_space = 1}", PLAIN),
    "encoding": two_fills(PLAIN, PLAIN, type='tensor<4xi32, "packed">'),
    "argument": body(EMPTY, copy("%a", "%t", "%e"), "return %a : T4"),
}


@pytest.mark.parametrize("case", NOT_DEAD)
def test_a_tensor_that_may_be_needed_is_not_dead(case):
    assert refusals(FOLD, NOT_DEAD[case]) == set()


def test_an_argument_is_reused_only_if_all_callers_are_known_and_none_needs_it():
    public = body(EMPTY, copy("%a", "%t", "%e"), "return %a : T4", arguments="%t: T4")
    private, call = public.replace("func.func", "func.func private"), "%r = call @f(%tile) : (T4) -> T4"
    assert costs_after(FOLD, private + body(EMPTY, TILE, call, "return %r : T4", name="g")) == (1, 0)
    assert refusals(FOLD, public + body(EMPTY, TILE, call, "return %r : T4", name="g")) == set()
    assert refusals(FOLD, private + body(EMPTY, TILE, call, "return %r, %tile : T4, T4", name="g")) == set()
    passes_its_own = body(call.replace("%tile", "%t"), "return %r : T4", name="g")
    assert refusals(FOLD, private + passes_its_own) == {"overwrites-input"}


def test_the_tiles_of_one_scratch_tensor_are_one_item_and_the_cure_of_their_copies():
    findings = whycopy.analyze(NO_BUFFER_LEFT["concat"]).findings
    [available] = [finding.message for finding in findings if finding.code == "fold-available"]
    assert "and 1 more like it" in available
    assert [finding.fold for finding in findings if finding.code == "implicit-copy"] == [FOLD, FOLD]
