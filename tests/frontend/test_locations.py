import pytest

from tests.support.reading import read
from whycopy.frontend.locations import origin

ALIASES = """
#layer = loc("layer.py":12:8)
#named = loc("conv1"(#layer))
#cycle = loc(fused[#cycle, #cycle])
"""


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("", ""),
        ("loc(unknown)", ""),
        ('loc("a.py":1:2)', "a.py:1:2"),
        ('loc("a.py":1)', "a.py:1"),
        ('loc("a.py":1:2 to 3:4)', "a.py:1:2"),
        ('loc("encoder/add")', "encoder/add"),
        ("loc(#named)", "layer.py:12:8 (conv1)"),
        ('loc(callsite(#named at "model.py":40:4))', "layer.py:12:8 (conv1), called from model.py:40:4"),
        ('loc(callsite(unknown at "model.py":40:4))', "model.py:40:4"),
        ('loc(fused<"a pass">[unknown, #layer, "b.py":1:1])', "layer.py:12:8"),
        (r'loc("C:\\mod\C3\A8le.py":1:2)', r"C:\modèle.py:1:2"),
        ("loc(#cycle)", ""),
        ("loc(#missing)", ""),
    ],
)
def test_the_origin_is_the_innermost_place_with_its_name_and_caller(location, expected):
    program = read(f'"x.op"() : () -> () {location}{ALIASES}')
    assert origin(program.operations[0], program.chunks[0]) == expected
