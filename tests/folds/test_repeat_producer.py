"""`repeat-producer`: each condition from both sides, and the text that it writes."""

import pytest

import whycopy
from tests.support.copies import assert_changes, costs_after, fill, function, refusals
from tests.support.execution import mlir_opt, needs_llvm
from tests.support.folding import folded, verdicts

FOLD = "repeat-producer"
EMPTY = "%e = tensor.empty() : T4"
FILL = fill("%z", "%e")
WRITERS = "%a = tensor.insert %x into %z[%i] : T4\n%b = tensor.insert %x into %z[%n] : T4\nreturn %a, %b : T4, T4"
TILED = """%z = scf.for %j = %i to %n step %n iter_args(%so_far = {}) -> T4 {{
  %part = tensor.extract_slice %so_far[%j] [2] [1] : T4 to T2
  {}
  %next = tensor.insert_slice %set into %so_far[%j] [2] [1] : T2 into T4
  scf.yield %next : T4
}}"""
TILED_FILL = TILED.format("%e", fill("%set", "%part", "T2"))
BROADCAST = "%z = linalg.broadcast ins({} : tensor<i32>) outs(%e : T4) dimensions = [0]"


def shared(*lines):
    return function("\n".join([EMPTY, *lines, WRITERS]))


def test_the_rules_tell_a_fill_from_real_work(solve):
    assert verdicts(solve, FOLD, shared(FILL)) == ({"linalg.fill"}, set())
    product = shared("%z = linalg.mul ins(%t, %u : T4, T4) outs(%e : T4) -> T4")
    assert verdicts(solve, FOLD, product) == (set(), {("linalg.mul", "not-cheap")})


def test_reshapes_and_dynamic_sizes_are_repeated_and_comments_are_not():
    assert_changes(
        FOLD,
        """
         %e = tensor.empty(%n) : TN
         %z = linalg.fill ins(%x : i32)  // CHECK: fill
             outs(%e : TN) -> TN
         %a = tensor.insert %x into %z[%i] : TN
        -%known = tensor.cast %z : TN to T4
        -%b = tensor.insert %x into %known[%i] : T4
        +%empty = bufferization.alloc_tensor(%n) : TN
        +%z_0 = linalg.fill ins(%x : i32)
        +    outs(%empty : TN) -> TN
        +%known_0 = tensor.cast %z_0 : TN to T4
        +%b = tensor.insert %x into %known_0[%i] : T4
         return %a, %b : TN, T4
        """,
    )


def test_a_producer_that_only_a_loop_writes_moves_into_it():
    assert_changes(
        FOLD,
        """
        -%z = tensor.generate {
        -^bb0(%j: index):
        -  tensor.yield %x : i32
        -} : T4
         scf.for %j = %i to %n step %n {
        -  %a = tensor.insert %x into %z[%j] : T4
        +  %z_0 = tensor.generate {
        +  ^bb0(%j_0: index):
        +    tensor.yield %x : i32
        +  } : T4
        +  %a = tensor.insert %x into %z_0[%j] : T4
         }
         return
        """,
    )


def test_a_reader_keeps_the_original_and_a_used_destination_is_replaced():
    assert_changes(
        FOLD,
        f"""
         {fill("%z", "%t")}
        -%a = tensor.insert %x into %z[%i] : T4
        +%empty = bufferization.alloc_tensor() : T4
        +{fill("%z_0", "%empty")}
        +%a = tensor.insert %x into %z_0[%i] : T4
         return %a, %z : T4, T4
        """,
    )


def test_the_last_writer_keeps_the_original_where_a_later_write_shares_its_buffer():
    later = "%next = linalg.add ins(%b, %t : T4, T4) outs(%e : T4) -> T4\nreturn %a, %next"
    assert costs_after(FOLD, function("\n".join([EMPTY, FILL, WRITERS.replace("return %a, %b", later)]))) == (2, 0)


CHEAP = {
    "fill": FILL,
    "splat": "%z = tensor.splat %x : T4",
    "loop": TILED_FILL,
    "broadcast": "%k = arith.constant dense<3> : tensor<i32>\n" + BROADCAST.format("%k"),
}


@pytest.mark.parametrize("producer", CHEAP)
def test_cheap_producers(producer):
    assert costs_after(FOLD, shared(CHEAP[producer])) == (2, 0)


@needs_llvm
def test_generic_form_stays_generic():
    result = folded(FOLD, mlir_opt(function(f"{fill('%z', '%t')}\n{WRITERS}"), "--mlir-print-op-generic"))
    assert (result.count('"linalg.fill"'), result.count('"bufferization.alloc_tensor"')) == (2, 1)


REFUSED = {
    "not-cheap": shared("%z = linalg.add ins(%t, %u : T4, T4) outs(%e : T4) -> T4"),
    "reads-as-much-as-a-copy": shared(TILED.format("%e", "%set = tensor.extract_slice %t[%j] [2] [1] : T4 to T2")),
    "input-may-change": shared("%k = tensor.from_elements %x : tensor<i32>", BROADCAST.format("%k")),
    "keeps-old-elements": shared(TILED.format("%t", fill("%set", "%part", "T2"))),
    "no-empty-like-it": shared(FILL).replace("tensor<4xi32>", 'tensor<4xi32, "packed">'),
    "producer-has-effects": shared(TILED_FILL.replace("scf.yield", "vector.print %x : i32\nscf.yield")),
    "crosses-unknown-op": shared(FILL, '"some.op"() : () -> ()'),
    "inside-unknown-op": shared(FILL).replace("{\n", '{\n"some.scope"() ({\n').replace("  return", "}) : () -> ()\n//"),
}


@pytest.mark.parametrize("why", REFUSED)
def test_refusals(why):
    assert why in refusals(FOLD, REFUSED[why])


def test_a_dynamic_size_that_no_operand_states_is_asked_of_the_destination():
    text = function(f"{fill('%z', '%t')}\n{WRITERS}".replace("T4", "TN"), "%t: TN, %x: i32, %i: index, %n: index")
    assert "tensor.dim %t" in folded(FOLD, text)


def layers(count):
    lines = [EMPTY, FILL, "%h0 = linalg.copy ins(%t : T4) outs(%e : T4) -> T4"]
    lines += [f"%h{k + 1} = linalg.matvec ins(%m, %h{k} : T4x4, T4) outs(%z : T4) -> T4" for k in range(count)]
    return function("\n".join([*lines, f"return %h{count} : T4"]), "%m: T4x4, %t: T4, %x: i32")


def test_one_shared_fill_is_one_item_and_the_cure_of_all_its_copies():
    findings = whycopy.analyze(layers(9)).findings
    assert [finding.line for finding in findings if (finding.code, finding.fold) == ("fold-available", FOLD)] == [3]
    assert {finding.fold for finding in findings if finding.cost and finding.cost.copies} == {FOLD}


@needs_llvm
def test_the_repeats_survive_cse():
    flags = ("--cse", "--one-shot-bufferize=bufferize-function-boundaries")
    assert mlir_opt(whycopy.fold(layers(9), only=[FOLD]).text, *flags).count("memref.copy") == 0
    bufferized = mlir_opt(whycopy.fold(layers(9)).text, *flags)
    assert (bufferized.count("memref.copy"), bufferized.count("memref.alloc")) == (0, 2)
