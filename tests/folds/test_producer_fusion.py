import re
from itertools import pairwise

import pytest

import whycopy
from tests.generators.producer_fusion import constant, programs
from tests.support.execution import differential, examples, needs_llvm
from tests.support.folding import allocations, assert_folds, assert_same_in_generic_form, folded, verdicts
from whycopy.folds import all_folds, rewriter
from whycopy.folds.patterns import producer_fusion

FOLD = "producer-fusion"
WHOLE, PART = "tensor<8xi32>", "tensor<2xi32>"
IDENTITY = 'indexing_maps = [affine_map<(d) -> (d)>, affine_map<(d) -> (d)>], iterator_types = ["parallel"]'


def fill(init="%b", name="%p"):
    return f"{name} = linalg.fill ins(%k : i32) outs({init} : {WHOLE}) -> {WHOLE}\n"


def square(source="%a", init="%b"):
    return f"%p = linalg.mul ins({source}, {source} : {WHOLE}, {WHOLE}) outs({init} : {WHOLE}) -> {WHOLE}\n"


def accumulate(init="%b", more="", maps=IDENTITY):
    return f"""%p = linalg.generic {{{maps}}} ins(%a : {WHOLE}) outs({init} : {WHOLE}) {{
      ^bb0(%in: i32, %old: i32):
        {more}
        %new = arith.addi %in, %old : i32
        linalg.yield %new : i32
      }} -> {WHOLE}\n"""


def cut(name, source, at="%i"):
    return f"{name} = tensor.extract_slice {source}[{at}] [2] [1] : {WHOLE} to {PART}\n"


def add(other, into):
    return f"%done = linalg.add ins(%tile, {other} : {PART}, {PART}) outs({into} : {PART}) -> {PART}\n"


INTO_SLOT = cut("%slot", "%t") + cut("%tile", "%p") + add("%tile", "%slot")
ONTO_SLOT = cut("%slot", "%t") + cut("%tile", "%p") + add("%slot", "%slot")
INTO_TILE = cut("%tile", "%p") + add("%tile", "%tile")
CARRIED = cut("%tile", "%t") + add("%tile", "%tile")
EMPTY = f"%e = tensor.empty() : {WHOLE}\n"
UNKNOWN = '"x.y"() : () -> ()\n'
SPOIL = f"%s = tensor.insert %k into %a[%c0] : {WHOLE}\n"


def nest(before, start, body, *, parallel=False, upper="%c8", step="%c2", at="%i", inserted="", also="%c"):
    insertion = f"insert_slice %done into %t[{at}] [2] [1] : {PART} into {WHOLE}"
    head = f"scf.for %i = %c0 to {upper} step {step} iter_args"
    end = f"%next = tensor.{insertion}\n {inserted}\n scf.yield %next : {WHOLE}"
    if parallel:
        head = f"scf.forall (%i) = (0) to ({upper}) step ({step}) shared_outs"
        end = f"scf.forall.in_parallel {{ tensor.parallel_{insertion} }}"
    constants = "".join(f"%c{number} = arith.constant {number} : index\n" for number in (0, 1, 2, 6, 8))
    return f"""
    func.func @f(%a: {WHOLE}, %b: {WHOLE}, %c: {WHOLE}, %m: memref<8xi32>, %k: i32, %n: index) -> ({WHOLE}, {WHOLE}) {{
      {constants}{before}
      %r = {head}(%t = {start}) -> ({WHOLE}) {{
        {body}{end}
      }}
      return %r, {also} : {WHOLE}, {WHOLE}
    }}"""


def peek(tensor):
    return f"%peek{tensor[1:]} = tensor.extract {tensor}[%c6] : {WHOLE}\n vector.print %peek{tensor[1:]} : i32\n"


THROUGH_VECTOR = f"""{cut("%slot", "%t")}{cut("%tile", "%p")}
    %v = vector.transfer_read %tile[%c0], %k : {PART}, vector<2xi32>
    %done = vector.transfer_write %v, %slot[%c0] : vector<2xi32>, {PART}\n"""
SNAPSHOT = f"%x = bufferization.to_tensor %m restrict : memref<8xi32> to {WHOLE}\n" + square("%x")
CONSTANT = f"%x = arith.constant dense<3> : {WHOLE}\n"

LEGAL = {
    "into the consumer's slot": (nest(square(), "%b", INTO_SLOT), "slot"),
    "in threads": (nest(fill(), "%b", INTO_SLOT, parallel=True), "slot"),
    "any trip count": (nest(square(), "%b", INTO_SLOT, upper="%n"), "slot"),
    "init intact in the slot": (nest(accumulate(), "%b", INTO_SLOT), "slot"),
    "input intact in the slot": (nest(square("%b"), "%b", INTO_SLOT), "slot"),
    "with its fill": (nest(fill(name="%z") + accumulate("%z"), "%c", INTO_SLOT), "slot"),
    "second user of a fill": (nest(fill(), "%c", INTO_SLOT, also="%p"), "slot"),
    "snapshot of an idle memref": (nest(SNAPSHOT, "%b", INTO_SLOT), "slot"),
    "tile updated in place": (nest(accumulate(), "%b", INTO_TILE), "argument"),
    "slot written after the tile": (nest(square(), "%b", THROUGH_VECTOR), "argument"),
    "slot read, init needed": (nest(accumulate(), "%b", ONTO_SLOT), "argument"),
    "own init": (nest(square(), "%c", ONTO_SLOT), "init"),
    "constant init": (nest(CONSTANT + accumulate("%x"), "%c", ONTO_SLOT), "init"),
    "scratch in threads": (nest(EMPTY + square(init="%e"), "%c", ONTO_SLOT, parallel=True), "fresh"),
    "slot read, init ignored": (nest(square(), "%b", ONTO_SLOT), "init"),
    "carried": (nest(accumulate(), "%p", CARRIED), "start"),
    "carried, in place": (nest(square("%b"), "%p", CARRIED, parallel=True), "start"),
    "carried, second user": (nest(fill(), "%p", CARRIED, also="%p"), "start"),
    "carried, init kept": (nest(fill(), "%p", CARRIED, also="%b"), "new-start"),
}
REFUSED = [
    (nest(accumulate(), "%b", INTO_SLOT, step="%c1", upper="%c6"), {"tiles-revisited"}),
    (nest(fill(), "%p", CARRIED.replace("%i", "%c0"), at="%c0"), {"tiles-revisited", "not-covered", "other-tile"}),
    (nest(fill(), "%p", CARRIED, upper="%c6"), {"not-covered"}),
    (nest(fill(), "%p", CARRIED, upper="%n"), {"not-covered"}),
    (nest(fill(), "%p", CARRIED, at="%c0"), {"other-tile", "not-covered"}),
    (nest(fill(), "%p", CARRIED + cut("%more", "%t", "%c6") + f"tensor.extract %more[%c0] : {PART}\n"), {"other-tile"}),
    (nest(fill(), "%p", CARRIED + peek("%t")), {"seen-outside-tile"}),
    (nest(fill(), "%p", CARRIED, inserted=peek("%next")), {"seen-outside-tile"}),
    (nest(fill(), "%p", CARRIED).replace("yield %next", "yield %t"), {"not-written-back", "not-covered", "other-tile"}),
    (nest(accumulate(), "%c", INTO_SLOT), {"adds-allocation"}),
    (nest(square() + SPOIL, "%b", INTO_SLOT, also="%s"), {"input-overwritten"}),
    (nest(square() + peek("%p"), "%c", INTO_SLOT, also="%p"), {"many-users"}),
    (nest(SNAPSHOT + "memref.store %k, %m[%c0] : memref<8xi32>", "%b", INTO_SLOT), {"buffer-may-change"}),
    (nest(accumulate(more="vector.print %in : i32"), "%b", INTO_SLOT), {"producer-has-effects"}),
    (nest(accumulate(maps=IDENTITY.replace("-> (d)", "-> (d floordiv 2)", 1)), "%b", INTO_SLOT), {"not-tileable"}),
    (nest(square() + UNKNOWN, "%b", INTO_SLOT), {"crosses-unknown-op"}),
    (
        nest(square(), "%b", f'"x.y"() ({{ {cut("%tile", "%p")} }}) : () -> ()\n{cut("%done", "%a")}'),
        {"crosses-unknown-op", "inside-unknown-op", "tiles-revisited"},
    ),
    (
        nest(square(), "%b", f"affine.for %j = 0 to 1 {{ {cut('%tile', '%p')} }}\n{cut('%done', '%a')}"),
        {"other-region"},
    ),
]


COSTLY = [
    nest(fill(name="%q") + peek("%q") + fill(), "%p", CARRIED),
    nest(fill() + peek("%p"), "%p", CARRIED),
    nest(accumulate(), "%b", INTO_SLOT, at="%c6"),
    nest(square(), "%c", ONTO_SLOT, parallel=True),
]
DESTINATIONS = {
    "slot": ("%slot", None),
    "argument": ("%t_tile", None),
    "init": ("%[bx]_tile", None),
    "fresh": ("%empty", None),
    "start": ("%t_tile", "%b"),
    "new-start": ("%t_tile", "%empty"),
}


def verdict(solve, mlir):
    legal, refused = verdicts(solve, FOLD, mlir)
    return len(legal), {why for _, why in refused}


def test_where_the_tile_is_computed():
    results = whycopy.fold("\n// -----\n".join(mlir for mlir, _ in LEGAL.values()), only=FOLD).text.split("// -----")
    for (name, (_, way)), result in zip(LEGAL.items(), results, strict=True):
        destination, start = DESTINATIONS[way]
        init, first_write = re.search(r"\(%t = (%\w+).*? outs\((%\w+)", result, re.DOTALL).groups()
        assert re.fullmatch(destination, first_write) and start in (None, init), name
        assert "extract_slice %p" not in result, name


@pytest.mark.parametrize(("mlir", "reasons"), REFUSED, ids=[" ".join(sorted(reasons)) for _, reasons in REFUSED])
def test_refusals(solve, mlir, reasons):
    assert verdict(solve, mlir) == (0, reasons)


@pytest.mark.parametrize("mlir", COSTLY, ids=range(len(COSTLY)))
def test_a_fusion_that_costs_is_applied_only_if_it_is_named(mlir):
    unnamed = whycopy.fold(mlir, skip=[name for name in all_folds() if name != FOLD])
    assert not unnamed.changed
    assert unnamed.refused[0].message.endswith("would not pay: result-costs-more, adds-allocation")
    assert "fold-costs-more" in [each.code for each in whycopy.fold(mlir, only=FOLD).remarks]


@needs_llvm
def test_no_destination_adds_an_allocation():
    before = [mlir for mlir, _ in LEGAL.values()]
    after = folded(FOLD, "\n// -----\n".join(before)).split("// -----")
    counts = dict(zip(LEGAL, zip(allocations(before), allocations(after), strict=True), strict=True))
    assert {name: pair for name, pair in counts.items() if pair[1] > pair[0]} == {}
    for name in ("into the consumer's slot", "init intact in the slot", "slot written after the tile"):
        assert counts[name] == (1, 0)


def test_names_comments_and_types_follow_the_file():
    assert_folds(
        FOLD,
        """
         !row = tensor<?x4xindex>
         !one = tensor<1x4xindex>
         func.func @f(%a: !row, %n: index) -> (!row, index) {
         \t%c0 = arith.constant 0 : index
         \t%c1 = arith.constant 1 : index
        -\t%p = linalg.map ins(%a : !row) outs(%a : !row)
        -\t\t(%x: index, %old: index) {
        -\t\t\t// CHECK: linalg.index
        -\t\t\t%i = linalg.index 0 : index
        -\t\t\t%y = arith.addi %x, %i : index
        -\t\t\tlinalg.yield %y : index
        -\t\t}
        -\t%rows = tensor.dim %p, %c0 : !row
        -\t%r = scf.for %i = %c0 to %rows step %c1 iter_args(%t = %p) -> (!row) {
        -\t\t%tile = tensor.extract_slice %t[%i, 0] [1, 4] [1, 1] : !row to tensor<4xindex> // one row
        +\t%rows = tensor.dim %a, %c0 : !row
        +\t%r = scf.for %i = %c0 to %rows step %c1 iter_args(%t = %a) -> (!row) {
        +\t\t%t_tile = tensor.extract_slice %t[%i, 0] [1, 4] [1, 1] : !row to tensor<4xindex>
        +\t\t%expanded = tensor.expand_shape %t_tile [[0, 1]] output_shape [1, 4] : tensor<4xindex> into !one
        +\t\t%p_0 = linalg.map ins(%expanded : !one) outs(%expanded : !one)
        +\t\t\t(%x: index, %old: index) {
        +\t\t\t\t// CHECK: linalg.index
        +\t\t\t\t%i_1 = linalg.index 0 : index
        +\t\t\t\t%i_0 = arith.addi %i_1, %i : index
        +\t\t\t\t%y = arith.addi %x, %i_0 : index
        +\t\t\t\tlinalg.yield %y : index
        +\t\t\t}
        +\t\t%tile = tensor.collapse_shape %p_0 [[0, 1]] : !one into tensor<4xindex>
        +\t\t// one row
         \t\t%next = tensor.insert_slice %tile into %t[%i, 0] [1, 4] [1, 1] : tensor<4xindex> into !row
         \t\tscf.yield %next : !row
         \t}
         \treturn %r, %rows : !row, index
         }
        """,
    )


@pytest.mark.parametrize(("measured", "expected"), [("%a", (1, set())), ("%c", (0, {"not-covered"}))])
def test_an_input_is_as_long_as_the_result(solve, measured, expected):
    mlir = nest(f"%length = tensor.dim {measured}, %c0 : {WHOLE}\n{square()}", "%p", CARRIED, upper="%length")
    assert verdict(solve, mlir.replace(WHOLE, "tensor<?xi32>")) == expected


def test_several_results_are_refused(solve):
    both = f"""%p, %q = linalg.generic {{{IDENTITY}}} outs(%a, %b : {WHOLE}, {WHOLE}) {{
      ^bb0(%one: i32, %other: i32):
        linalg.yield %other, %one : i32, i32
      }} -> ({WHOLE}, {WHOLE})"""
    assert verdict(solve, nest(both, "%a", INTO_SLOT)) == (0, {"several-results"})


def test_a_comment_in_an_original_that_stays_is_not_repeated():
    result = folded(FOLD, nest(fill().replace(" outs", " // once\n outs"), "%p", CARRIED, also="%p"))
    assert (result.count("linalg.fill"), result.count("// once")) == (2, 1)


def test_a_fill_that_many_loops_share_goes_in_one_round():
    loop = nest("", "%p", CARRIED).partition("%r = ")[2].partition("return")[0]
    mlir = nest(EMPTY + fill("%e") + "".join(f"%r{number} = {loop}" for number in range(30)), "%p", CARRIED)
    assert [finding.code for finding in whycopy.analyze(mlir).findings].count("fold-available") >= 31
    result = folded(FOLD, mlir)
    assert (result.count("linalg.fill"), result.count("iter_args(%t = %e)"), result.count("%p")) == (31, 31, 0)


def test_two_producers_do_not_share_one_destination():
    body = cut("%other", "%q") + cut("%slot", "%t") + cut("%tile", "%p") + add("%other", "%slot")
    result = folded(FOLD, nest(square() + EMPTY + fill("%e", "%q"), "%c", body))
    assert sorted(re.findall(r"outs\((%\w+)", result)) == ["%b_tile", "%other", "%slot"]


def test_a_block_argument_keeps_the_init_that_another_site_reads_from_it():
    body = cut("%slot", "%t") + cut("%tile", "%p") + add("%slot", "%slot")
    copy = f"%z = linalg.copy ins(%c : {WHOLE}) outs(%b : {WHOLE}) -> {WHOLE}\n"
    result = folded(FOLD, nest(copy + accumulate("%z"), "%z", body))
    copies = re.findall(r"(%\w+) = linalg.copy", result)
    (init,) = re.findall(r"linalg.generic .* outs\((%\w+)", result)
    source = re.search(rf"{init} = tensor.extract_slice (%\w+)", result)
    assert (source[1] if source else init) in copies


@pytest.mark.parametrize(("start", "expected"), [("%z", (1, set())), ("%c", (0, {"adds-allocation"}))])
def test_a_reduction_into_the_result_of_a_loop_is_fused_only_if_that_is_carried(solve, start, expected):
    earlier = f"%z = scf.for %j = %c0 to %n step %c1 iter_args(%u = %b) -> ({WHOLE}) {{ scf.yield %u : {WHOLE} }}\n"
    maps = "affine_map<(d, k) -> (k)>, affine_map<(d, k) -> (d)>"
    sums = f'indexing_maps = [{maps}], iterator_types = ["parallel", "reduction"]'
    assert verdict(solve, nest(earlier + accumulate("%z", maps=sums), start, INTO_SLOT)) == expected


def test_maps_behind_an_alias(solve):
    mlir = nest(accumulate(), "%b", INTO_SLOT).replace(f"{{{IDENTITY}}}", "#trait")
    assert verdict(solve, f"#trait = {{{IDENTITY}}}\n{mlir}") == (1, set())


SLIDING = "{strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}"
NAMED = [
    ("matvec", [(4, 3), (3,)], (4,)),
    ("vecmat", [(3,), (3, 4)], (4,)),
    ("batch_matmul", [(2, 4, 3), (2, 3, 2)], (2, 4, 2)),
    ("batch_matvec", [(2, 4, 3), (2, 3)], (2, 4)),
    ("batch_vecmat", [(2, 3), (2, 3, 4)], (2, 4)),
    ("batch_reduce_matmul", [(3, 4, 3), (3, 3, 2)], (4, 2)),
    ("mmt4d", [(2, 3, 2, 1), (2, 3, 4, 1)], (2, 2, 2, 4)),
    ("elementwise kind=#linalg.elementwise_kind<sub>", [(2, 4), (2, 4)], (2, 4)),
    (f"conv_2d_nhwc_hwcf {SLIDING}", [(2, 9, 4, 3), (3, 2, 3, 2)], (2, 4, 2, 2)),
    (f"conv_2d_nchw_fchw {SLIDING}", [(2, 3, 9, 4), (2, 3, 3, 2)], (2, 2, 4, 2)),
    (f"depthwise_conv_2d_nhwc_hwc {SLIDING}", [(2, 9, 4, 2), (3, 2, 2)], (2, 4, 2, 2)),
    (f"pooling_nhwc_max {SLIDING}", [(2, 9, 4, 2), (3, 2)], (2, 4, 2, 2)),
    ("transpose", [(6, 2, 4)], (2, 4, 6)),
]


def halved(name, inputs, shape):
    """A named operation that a loop takes in halves along each dimension."""

    def tensor(sizes):
        return f"tensor<{'x'.join(map(str, sizes))}xi32>"

    def listed(entries):
        return ", ".join(map(str, entries))

    whole, halves, vector = tensor(shape), [size // 2 for size in shape], tensor(shape).replace("tensor", "vector")
    counters, part = [f"%i{axis}" for axis in range(len(shape))], tensor(halves)
    box = f"[{listed(counters)}] [{listed(halves)}] [{listed([1] * len(shape))}]"
    names = [f"%x{number}" for number in range(len(inputs))]
    operands = zip([*names, "%init"], [*inputs, shape], strict=True)
    return f"""func.func @main() {{
      {" ".join(f"{x} = arith.constant dense<{constant(sizes, 1)}> : {tensor(sizes)}" for x, sizes in operands)}
      %c0 = arith.constant 0 : index
      %pad = arith.constant 0 : i32
      %p = linalg.{name} ins({listed(names)} : {listed(map(tensor, inputs))}) outs(%init : {whole})
        {"permutation = [1, 2, 0]" if name == "transpose" else f"-> {whole}"}
      %r = scf.forall ({listed(counters)}) = ({listed([0] * len(shape))}) to ({listed(shape)}) step ({listed(halves)})
          shared_outs(%t = %p) -> ({whole}) {{
        %tile = tensor.extract_slice %t{box} : {whole} to {part}
        scf.forall.in_parallel {{ tensor.parallel_insert_slice %tile into %t{box} : {part} into {whole} }}
      }}
      %v = vector.transfer_read %r[{listed(["%c0"] * len(shape))}], %pad : {whole}, {vector}
      vector.print %v : {vector}
      return
    }}"""


@needs_llvm
def test_named_operations_compute_the_same_in_tiles():
    assert differential(FOLD, [halved(*named) for named in NAMED]) == (len(NAMED), [])


@needs_llvm
@pytest.mark.slow
def test_generic_form_folds_alike():
    assert_same_in_generic_form(FOLD, [mlir for mlir, _ in LEGAL.values()] + examples(programs(), 5))


def chain(length, odd=None):
    """`%p` is the last of `length` producers. The one at `odd` also stores to a memref."""
    lines, names = [EMPTY], ["%a", *(f"%p{number}" for number in range(1, length)), "%p"]
    for number, (source, name) in enumerate(pairwise(names)):
        store = "memref.store %in, %m[%c0] : memref<8xi32>" * (number == odd)
        step = accumulate("%e", store).replace("%old : i32", "%in : i32")
        lines.append(step.replace("%p =", f"{name} =").replace("ins(%a", f"ins({source}"))
    return nest("".join(lines), "%b", INTO_SLOT)


def fused_in_rounds(text, monkeypatch):
    rounds, keep = [], rewriter._Rewriter._keep
    monkeypatch.setattr(rewriter._Rewriter, "_keep", lambda *given: rounds.append(None) or keep(*given))
    return whycopy.fold(text, only=[FOLD]), len(rounds)


def test_a_long_chain_is_fused_in_one_round_to_the_same_text_as_link_by_link(monkeypatch):
    result, rounds = fused_in_rounds(chain(8), monkeypatch)
    assert (len(result.applied), rounds) == (8, 1)
    monkeypatch.setattr(producer_fusion, "_SHORTEST_CHAIN", 100)
    stepwise, rounds = fused_in_rounds(chain(8), monkeypatch)
    assert (stepwise.text, rounds) == (result.text, 8)


def test_a_chain_is_fused_up_to_a_producer_that_may_not_move(monkeypatch):
    result, rounds = fused_in_rounds(chain(24, odd=3), monkeypatch)
    assert len(result.applied) == 20
    assert rounds < 20
    assert result.text.index("memref.store") < result.text.index("scf.for")


def test_a_size_query_on_the_end_of_a_chain_keeps_no_link_of_it():
    names = ["%e", *(f"%p{number}" for number in range(5)), "%p"]
    links = [square(init.replace("%e", "%a"), init).replace("%p =", f"{name} =") for init, name in pairwise(names)]
    text = nest(f"{EMPTY}{''.join(links)}%size = tensor.dim %p, %c0 : {WHOLE}\n", "%b", INTO_SLOT, upper="%size")
    before, loop = whycopy.fold(text, only=[FOLD]).text.split("scf.for")
    assert (before.count("linalg.mul"), loop.count("linalg.mul")) == (0, 6)
