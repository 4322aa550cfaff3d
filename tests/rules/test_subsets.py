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


def put_back(steps):
    """`steps` lead to `%x` from `%s` and `%twin`, which are both the slice where `%x` is put."""
    return function(f"""
        %s = tensor.extract_slice %a[0] [4] [1] : !t to !half
        %twin = tensor.extract_slice %a[0] [4] [1] : !t to !half
        {steps}
        %r = tensor.insert_slice %x into %a[0] [4] [1] : !half into !t  // as put
    """)


WRITTEN_BACK = {("put(%x)", "put(%a)", "written-back")}


@pytest.mark.parametrize(("other", "exempt"), [("%twin", WRITTEN_BACK), ("%s", WRITTEN_BACK), ("%h", set())])
def test_every_path_back_must_meet_the_slice(solve, other, exempt):
    code = put_back(f"""
        %either = arith.select %c, %s, {other} : !half
        %x = tensor.cast %either : !half to !half
    """)
    assert solve(code, "subset_exempt") == exempt


@pytest.mark.parametrize(("origin", "exempt"), [("%twin", WRITTEN_BACK), ("%shared", set())])
def test_the_search_gives_up_where_two_paths_meet_before_the_slice(solve, origin, exempt):
    code = put_back(f"""
        %shared = tensor.cast %s : !half to !half
        %left = tensor.cast %shared : !half to !half
        %right = tensor.cast {origin} : !half to !half
        %either = arith.select %c, %left, %right : !half
        %x = tensor.cast %either : !half to !half
    """)
    assert solve(code, "subset_exempt") == exempt


@pytest.mark.parametrize(("arms", "exempt"), [("%near, %far", WRITTEN_BACK), ("%far, %near", set())])
def test_a_value_that_still_waits_to_be_searched_is_not_met_twice(solve, arms, exempt):
    code = put_back(f"""
        %near = tensor.cast %s : !half to !half
        %far = tensor.cast %near : !half to !half
        %x = arith.select %c, {arms} : !half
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
