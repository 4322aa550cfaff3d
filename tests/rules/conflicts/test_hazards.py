import pytest

from tests.rules.snippets import function


def test_a_write_spoils_a_later_read(solve):
    code = function("""
        %w = tensor.insert %f into %a[%i] : !t  // as put
        %x = tensor.extract %a[%i] : !t
    """)
    assert solve(code, "hazard_pairs") == {("%a", "put(%a)", "later-read")}


def test_a_write_spoils_no_earlier_read_nor_its_own_nor_one_of_its_result(solve):
    code = function("""
        %x = tensor.extract %a[%i] : !t
        %w = tensor.insert %f into %a[%i] : !t
        %y = tensor.extract %w[%i] : !t
    """)
    assert solve(code, "hazard_pairs") == set()


def test_only_the_writes_after_the_definition_count(solve):
    code = function("""
        %0 = linalg.fill ins(%f : f32) outs(%a : !t) -> !t
        %1 = linalg.fill ins(%f : f32) outs(%a : !t) -> !t
        %2 = linalg.fill ins(%f : f32) outs(%a : !t) -> !t  // as last
        %x = tensor.extract %1[%i] : !t
    """)
    assert solve(code, "hazard_pairs") == {("%1", "last(%a)", "later-read")}


def test_undefined_contents_cannot_be_spoiled(solve):
    code = function("""
        %empty = tensor.empty() : !t
        %w = tensor.insert %f into %empty[%i] : !t
        %x = tensor.extract %empty[%i] : !t
    """)
    assert solve(code, "hazard_pairs") == set()


def test_of_two_updates_of_one_value_the_first_spoils_the_second(solve):
    code = function("""
        %0 = tensor.insert %f into %a[%i] : !t  // as first
        %1 = tensor.insert %f into %a[%n] : !t
    """)
    assert solve(code, "hazard_pairs") == {("%a", "first(%a)", "later-read")}


def two_outputs(first, second, after=""):
    return function(f"""
        %r:2 = linalg.generic {{indexing_maps = [#same, #reversed], iterator_types = ["parallel"]}}  // as both
            outs(%a, %a : !t, !t) {{
        ^body(%first: f32, %second: f32):
          linalg.yield {first}, {second} : f32, f32
        }} -> (!t, !t)
        {after}
    """)


def test_an_updated_operand_is_spoiled_by_the_other_writes_of_its_operation(solve):
    assert solve(two_outputs("%first", "%f"), "hazard_pairs") == {("%a", "both(%a)#1", "later-read")}
    assert solve(two_outputs("%f", "%second"), "hazard_pairs") == {("%a", "both(%a)#0", "later-read")}


def test_an_operation_that_updates_one_tensor_twice_spoils_itself_both_ways(solve):
    code = function('"toy.op"(%a, %a, %b) : (!t, !t, !t) -> ()  // as op')
    assert solve(code, "hazard_pairs") == {("%a", "op(%a)#0", "later-read"), ("%a", "op(%a)#1", "later-read")}


def test_a_result_is_spoiled_by_the_write_that_makes_another_result(solve):
    code = two_outputs("%f", "%f", after="%x = tensor.extract %r#0[%i] : !t")
    assert solve(code, "hazard_pairs") == {("%r#0", "both(%a)#1", "same-op")}


@pytest.mark.parametrize(("types", "pairs"), [(["!t"], set()), (["!t", "!t"], {("%r#0", "call(%a)", "same-op")})])
def test_a_write_that_may_go_to_several_results_spoils_them(solve, types, pairs):
    results = ", ".join(types)
    code = function(
        f"""
        %r:{len(types)} = func.call @external(%a) : (!t) -> ({results})  // as call
        %x = tensor.extract %r#0[%i] : !t
        """,
        beside=f"func.func private @external(!t) -> ({results})",
    )
    assert solve(code, "hazard_pairs") == pairs


def test_a_write_in_the_body_of_a_loop_spoils_the_read_of_its_init(solve):
    code = function("""
        %r = scf.for %k = %c0 to %n step %c1 iter_args(%x = %a) -> !t {
          %w = linalg.fill ins(%f : f32) outs(%a : !t) -> !t  // as fill
          scf.yield %x : !t
        }
    """)
    assert solve(code, "hazard_pairs") == {("%a", "fill(%a)", "later-read")}


def test_a_nested_read_is_spoiled_by_the_writes_before_the_operations_around_it(solve):
    code = function("""
        %0 = linalg.fill ins(%f : f32) outs(%a : !t) -> !t  // as outer
        scf.if %c {
          %1 = linalg.fill ins(%f : f32) outs(%a : !t) -> !t  // as inner
          scf.if %c {
            %x = tensor.extract %a[%i] : !t
          }
          %2 = linalg.fill ins(%f : f32) outs(%a : !t) -> !t
        }
    """)
    assert solve(code, "hazard_pairs") == {("%a", "outer(%a)", "later-read"), ("%a", "inner(%a)", "later-read")}


@pytest.mark.parametrize(
    ("loop", "pairs"),
    [
        ("scf.for %k = %c0 to %n step %c1", {("%a", "fill(%a)", "next-iteration")}),
        ("affine.for %k = 0 to 4", set()),  # A fault of both compilers.
    ],
)
def test_a_loop_brings_a_later_write_before_the_read(solve, loop, pairs):
    code = function(f"""
        {loop} {{
          %x = tensor.extract %a[%k] : !t
          %w = linalg.fill ins(%f : f32) outs(%a : !t) -> !t  // as fill
        }}
    """)
    assert solve(code, "hazard_pairs") == pairs


def test_in_a_loop_an_update_spoils_itself_unless_its_definition_repeats(solve):
    code = function("""
        scf.for %k = %c0 to %n step %c1 {
          %fresh = tensor.splat %f : !t
          %0 = tensor.insert %f into %fresh[%k] : !t
          %1 = tensor.insert %f into %a[%k] : !t  // as put
        }
    """)
    assert solve(code, "hazard_pairs") == {("%a", "put(%a)", "next-iteration")}


@pytest.mark.parametrize(
    ("op", "end", "pairs"),
    [("scf.if", "scf.yield", set()), ("toy.both", "toy.end", {("%a", "fill(%a)", "other-region")})],
)
def test_a_write_in_another_region_counts_unless_the_two_exclude_each_other(solve, op, end, pairs):
    code = function(f"""
        "{op}"(%c) ({{
          %x = tensor.extract %a[%i] : !t
          "{end}"() : () -> ()
        }}, {{
          %w = linalg.fill ins(%f : f32) outs(%a : !t) -> !t  // as fill
          "{end}"() : () -> ()
        }}) : (i1) -> ()
    """)
    assert solve(code, "hazard_pairs") == pairs


def test_a_write_in_the_other_region_of_a_while_counts_though_the_definition_repeats(solve):
    code = function("""
        %empty = tensor.empty() : !t
        scf.while : () -> () {
          %0 = linalg.fill ins(%f : f32) outs(%empty : !t) -> !t  // as before
          scf.condition(%c)
        } do {
          scf.if %c {
            %1 = linalg.fill ins(%f : f32) outs(%empty : !t) -> !t
            %x = tensor.extract %1[%i] : !t
          }
          scf.yield
        }
    """)
    assert solve(code, "hazard_pairs") == {("%1", "before(%empty)", "other-region")}


@pytest.mark.parametrize(
    ("making", "spoiled"),
    [
        ("%w = linalg.fill ins(%f : f32) outs(%empty : !t) -> !t", True),
        ("%view = tensor.cast %empty : !t to !t \n %w = linalg.fill ins(%f : f32) outs(%view : !t) -> !t", True),
        ("%w = tensor.splat %f : !t \n %either = arith.select %c, %w, %empty : !t", True),
        ("%w = tensor.splat %f : !t", False),
    ],
)
def test_the_init_of_a_loop_spoils_a_definition_inside_it_that_may_share_its_buffer(solve, making, spoiled):
    code = function(f"""
        %empty = tensor.empty() : !t
        %r = scf.for %k = %c0 to %n step %c1 iter_args(%y = %empty) -> !t {{  // as loop
          {making}
          %x = tensor.extract %w[%i] : !t
          scf.yield %y : !t
        }}
    """)
    assert solve(code, "hazard_pairs") == ({("%w", "loop(%empty)", "enclosing-op")} if spoiled else set())


def test_so_does_the_init_of_each_loop_further_out(solve):
    code = function("""
        %empty = tensor.empty() : !t
        %0 = scf.for %k = %c0 to %n step %c1 iter_args(%y = %empty) -> !t {  // as outer
          %1 = scf.for %l = %c0 to %n step %c1 iter_args(%z = %y) -> !t {
            %w = linalg.fill ins(%f : f32) outs(%empty : !t) -> !t
            %x = tensor.extract %w[%i] : !t
            scf.yield %z : !t
          }
          scf.yield %1 : !t
        }
    """)
    assert solve(code, "hazard_pairs") == {("%w", "outer(%empty)", "enclosing-op")}


def test_the_insertions_of_one_in_parallel_do_not_spoil_each_other(solve):
    code = function("""
        %r = scf.forall (%k) in (2) shared_outs(%x = %a) -> !t {
          %s = tensor.extract_slice %x[%i] [4] [1] : !t to !half
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %h into %x[%k] [4] [1] : !half into !t
            tensor.parallel_insert_slice %s into %x[%n] [4] [1] : !half into !t
          }
        }
    """)
    assert solve(code, "hazard_pairs") == set()


def test_an_exemption_is_a_hole_for_one_read_and_one_write(solve):
    code = function("""
        %s = tensor.extract_slice %a[0] [4] [1] : !t to !half
        %0 = linalg.fill ins(%f : f32) outs(%s : !half) -> !half  // as tile
        %1 = linalg.fill ins(%f : f32) outs(%a : !t) -> !t  // as whole
        %x = tensor.extract %a[%i] : !t
        %r = tensor.insert_slice %h into %a[0] [4] [1] : !half into !t  // as put
    """)
    assert solve(code, "hazard_pairs") == {
        ("%a", "tile(%s)", "later-read"),
        ("%a", "whole(%a)", "later-read"),
        ("put(%a)", "whole(%a)", "later-read"),
    }


def test_elementwise_access_is_no_exemption_where_a_loop_repeats_it_on_the_same_contents(solve):
    code = function("""
        scf.for %k = %c0 to %n step %c1 {
          scf.if %c {
            %fresh = tensor.splat %f : !t
            %0 = linalg.map { math.exp } ins(%fresh : !t) outs(%fresh : !t)  // as once
            %1 = linalg.map { math.exp } ins(%a : !t) outs(%a : !t)
          }
        }
    """)
    assert solve(code, "exempt") == {("once(%fresh)#0", "once(%fresh)#1", "elementwise")}


@pytest.mark.parametrize(("model", "exempt"), [("llvm-24", ["once"]), ("llvm-22", ["once", "nested"])])
def test_nor_where_a_cycle_of_blocks_does_which_llvm_22_sees_only_directly(solve, model, exempt):
    code = function("""
          %x = tensor.splat %f : !t
          cf.br ^loop
        ^loop:
          %0 = linalg.map { math.exp } ins(%x : !t) outs(%x : !t)
          scf.if %c {
            %1 = linalg.map { math.exp } ins(%x : !t) outs(%x : !t)  // as nested
          }
          cf.cond_br %c, ^loop, ^exit
        ^exit:
          %2 = linalg.map { math.exp } ins(%x : !t) outs(%x : !t)  // as once
    """)
    assert solve(code, "exempt", model=model) == {(f"{op}(%x)#0", f"{op}(%x)#1", "elementwise") for op in exempt}


@pytest.mark.parametrize(("model", "pairs"), [("llvm-24", {("%a", "fill(%a)", "later-read")}), ("llvm-22", set())])
def test_llvm_22_overlooks_a_write_outside_the_block_of_an_argument(solve, model, pairs):
    code = function("""
          cf.br ^next
        ^next:
          %w = linalg.fill ins(%f : f32) outs(%a : !t) -> !t  // as fill
          %x = tensor.extract %a[%i] : !t
    """)
    assert solve(code, "hazard_pairs", model=model) == pairs


@pytest.mark.parametrize(
    ("other", "pairs"), [("%a", {("%either", "fill(%fresh)", "next-iteration")}), ("%fresh", set())]
)
def test_an_overlooked_definition_still_makes_the_loop_count_for_the_others(solve, other, pairs):
    code = function(f"""
          cf.br ^next
        ^next:
          scf.for %k = %c0 to %n step %c1 {{
            %fresh = tensor.splat %f : !t
            %either = arith.select %c, %fresh, {other} : !t
            %x = tensor.extract %either[%i] : !t
            %w = linalg.fill ins(%f : f32) outs(%fresh : !t) -> !t  // as fill
          }}
    """)
    assert solve(code, "hazard_pairs", model="llvm-22") == pairs


@pytest.mark.parametrize(
    ("other", "pairs"), [("%a", {("%either", "fill(%carried)", "next-iteration")}), ("%carried", set())]
)
def test_an_overlooked_definition_makes_the_loop_count_for_its_block_argument(solve, other, pairs):
    code = function(f"""
          cf.br ^next
        ^next:
          %start = tensor.splat %f : !t
          %end = scf.for %k = %c0 to %n step %c1 iter_args(%carried = %start) -> !t {{
            %either = arith.select %c, %carried, {other} : !t
            %x = tensor.extract %either[%i] : !t
            %w = linalg.fill ins(%f : f32) outs(%carried : !t) -> !t  // as fill
            scf.yield %w : !t
          }}
    """)
    assert solve(code, "hazard_pairs", model="llvm-22") == pairs
