import pytest

from tests.rules.snippets import function


def tile(taken="%i", put="%i", destination="%a"):
    return function(f"""
        %view = tensor.cast %a : !t to !t
        %s = tensor.extract_slice %a[{taken}] [4] [1] : !t to !half
        %w = linalg.fill ins(%f : f32) outs(%s : !half) -> !half  // as fill
        %r = tensor.insert_slice %w into {destination}[{put}] [4] [1] : !half into !t  // as put
    """)


IN_ITS_TILE = {("put(%a)", "fill(%s)", "matching-slice"), ("put(%w)", "put(%a)", "written-back")}


@pytest.mark.parametrize(("taken", "put"), [("%i", "%i"), ("%c4", "4")])
def test_a_tile_may_be_written_and_put_back_where_it_came_from(solve, taken, put):
    assert solve(tile(taken, put), "subset_exempt", "exempt") == (IN_ITS_TILE, IN_ITS_TILE)


def test_it_may_not_be_put_elsewhere(solve):
    assert solve(tile(put="%n"), "subset_exempt") == set()


def test_a_cast_of_the_destination_is_another_tensor(solve):
    assert solve(tile(destination="%view"), "subset_exempt") == set()


def test_a_parallel_insertion_writes_a_tile_back_too(solve):
    code = function("""
        %r = scf.forall (%k) in (2) shared_outs(%x = %a) -> !t {
          %s = tensor.extract_slice %x[%k] [4] [1] : !t to !half
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %s into %x[%k] [4] [1] : !half into !t  // as put
          }
        }
    """)
    assert solve(code, "subset_exempt") == {("put(%s)", "put(%x)", "written-back")}


@pytest.mark.parametrize(
    ("filled", "exempt"), [("%home", {("move(%w)", "move(%home)", "written-back")}), ("%a", set())]
)
def test_materializing_writes_back_what_was_computed_in_its_destination(solve, filled, exempt):
    code = function(f"""
        %home = tensor.empty() : !t
        %w = linalg.fill ins(%f : f32) outs({filled} : !t) -> !t
        %r = bufferization.materialize_in_destination %w in %home : (!t, !t) -> !t  // as move
    """)
    assert solve(code, "subset_exempt") == exempt


@pytest.mark.parametrize(
    ("model", "index", "exempt"),
    [
        ("llvm-24", "%c4", {("get(%a)", "put(%a)", "disjoint-subsets")}),
        ("llvm-24", "%c3", set()),
        ("llvm-22", "%c4", set()),
    ],
)
def test_llvm_24_lets_a_transfer_read_beside_a_write(solve, model, index, exempt):
    code = function(f"""
        %w = vector.transfer_write %v, %a[%c0] : vector<4xf32>, !t  // as put
        %x = vector.transfer_read %a[{index}], %f : !t, vector<4xf32>  // as get
    """)
    assert solve(code, "subset_exempt", model=model) == exempt


@pytest.mark.parametrize(("offset", "reads"), [(4, {"take(%a)", "get(%s)"}), (3, set())])
def test_llvm_24_lets_a_slice_beside_an_insertion_be_read(solve, offset, reads):
    code = function(f"""
        %s = tensor.extract_slice %a[{offset}] [4] [1] : !t to !half  // as take
        %w = tensor.insert_slice %h into %a[0] [4] [1] : !half into !t  // as put
        %x = tensor.extract %s[%i] : !half  // as get
    """)
    assert solve(code, "subset_exempt") == {(read, "put(%a)", "disjoint-subsets") for read in reads}


@pytest.mark.parametrize(("index", "exempt"), [("%c0", {("put(%a)", "fill(%s)", "matching-slice")}), ("%c2", set())])
def test_a_transfer_replaces_the_slice_of_its_own_size_and_place(solve, index, exempt):
    code = function(f"""
        %s = tensor.extract_slice %a[0] [4] [1] : !t to !half
        %w = linalg.fill ins(%f : f32) outs(%s : !half) -> !half  // as fill
        %r = vector.transfer_write %v, %a[{index}] : vector<4xf32>, !t  // as put
    """)
    assert solve(code, "subset_exempt") == exempt


def test_a_linalg_copy_back_into_the_buffer_that_its_source_came_from(solve):
    def code(destination):
        return function(f"""
            %e = tensor.empty() : !t
            %x = linalg.fill ins(%f : f32) outs(%e : !t) -> !t
            %r = linalg.copy ins(%x : !t) outs({destination} : !t) -> !t
        """)

    assert solve(code("%e"), "subset_exempt") == {("linalg.copy(%x)", "linalg.copy(%e)", "written-back")}
    assert solve(code("%a"), "subset_exempt") == set()
