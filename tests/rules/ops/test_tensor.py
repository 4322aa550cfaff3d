import pytest

from tests.rules.snippets import function


def test_asking_for_a_shape_touches_nothing(solve):
    code = function("""
        %size = tensor.dim %a, %c0 : !t
        %rank = tensor.rank %a : !t
    """)
    assert solve(code, "reads", "writes", "unknown_op") == (set(), set(), set())


def test_new_tensors_are_writable_and_all_but_the_empty_one_have_contents(solve):
    code = function("""
        %empty = tensor.empty() : !t
        %splat = tensor.splat %f : !t
        %listed = tensor.from_elements %f, %f : tensor<2xf32>
        %generated = tensor.generate {
        ^body(%k: index):
          tensor.yield %f : f32
        } : !t
    """)
    read_only, defined_by = solve(code, "read_only", "defined_by")
    assert read_only == set()
    assert defined_by == {("%splat", "%splat"), ("%listed", "%listed"), ("%generated", "%generated")}


def test_extract_concat_and_pad_only_read(solve):
    code = function("""
        %x = tensor.extract %a[%i] : !t
        %joined = tensor.concat dim(0) %a, %h : (!t, !half) -> tensor<12xf32>
        %padded = tensor.pad %h low[0] high[4] {
        ^body(%k: index):
          tensor.yield %f : f32
        } : !half to !t
    """)
    reads, writes, aliases = solve(code, "reads", "writes", "aliases")
    assert reads == {"tensor.extract(%a)", "tensor.concat(%a)", "tensor.concat(%h)", "tensor.pad(%h)"}
    assert writes == aliases == set()


def test_reshaping_keeps_the_buffer_and_reads_it_only_to_collapse(solve):
    code = function("""
        %shape = tensor.from_elements %c2, %c4 : tensor<2xindex>
        %cast = tensor.cast %a : !t to !any
        %expanded = tensor.expand_shape %a [[0, 1]] output_shape [2, 4] : !t into tensor<2x4xf32>
        %collapsed = tensor.collapse_shape %q [[0, 1]] : !square into tensor<16xf32>
        %reshaped = tensor.reshape %a(%shape) : (!t, tensor<2xindex>) -> tensor<2x4xf32>
    """)
    reads, writes, becomes = solve(code, "reads", "writes", "equivalent_result")
    assert (reads, writes) == ({"tensor.collapse_shape(%q)", "tensor.reshape(%shape)"}, set())
    assert becomes == {
        ("tensor.cast(%a)", "%cast"),
        ("tensor.expand_shape(%a)", "%expanded"),
        ("tensor.collapse_shape(%q)", "%collapsed"),
        ("tensor.reshape(%a)", "%reshaped"),
    }


def test_a_slice_aliases_its_source_without_being_all_of_it(solve):
    code = function("%s = tensor.extract_slice %a[0] [4] [1] : !t to !half")
    reads, writes, aliases, becomes = solve(code, "reads", "writes", "aliases", "equivalent_result")
    assert aliases == {("tensor.extract_slice(%a)", "%s")}
    assert reads == writes == becomes == set()


def test_an_insert_reads_and_writes_its_destination(solve):
    code = function("%w = tensor.insert %f into %a[%i] : !t  // as put")
    assert solve(code, "reads", "writes", "equivalent_result") == ({"put(%a)"}, {"put(%a)"}, {("put(%a)", "%w")})


@pytest.mark.parametrize(
    ("part", "reads"),
    [("%h into %a[0] [4] [1] : !half", {"put(%h)", "put(%a)"}), ("%b into %a[0] [8] [1] : !t", {"put(%b)"})],
)
def test_inserting_a_slice_reads_the_destination_unless_it_covers_it(solve, part, reads):
    code = function(f"%w = tensor.insert_slice {part} into !t  // as put")
    assert solve(code, "reads", "writes", "equivalent_result") == (reads, {"put(%a)"}, {("put(%a)", "%w")})


def test_a_parallel_insertion_reads_only_its_source(solve):
    code = function("""
        %r = scf.forall (%k) in (2) shared_outs(%x = %a) -> !t {  // as loop
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %h into %x[%k] [4] [1] : !half into !t  // as put
          }
        }
    """)
    reads, writes, aliases = solve(code, "reads", "writes", "aliases")
    assert (reads, writes) == ({"loop(%a)", "put(%h)"}, {"loop(%a)", "put(%x)"})
    assert aliases == {("loop(%a)", "%r")}
