import pytest

from tests.rules.snippets import function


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
        %middle = tensor.cast {origin} : !half to !half
        %right = tensor.cast %middle : !half to !half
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
