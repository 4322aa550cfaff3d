import pytest

from tests.support.corpus import write_files
from whycopy.batch.inputs import Exclusions, find_inputs

FILES = ["a.mlir", "build/b.mlir", "src/build/c.mlir", "src/d.gen.mlir", "src/rebuild/e.mlir"]


def found(tops, *patterns, root="."):
    return "".join(each.path.rpartition("/")[2][0] for each in find_inputs(tops, Exclusions(patterns, root)).files)


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("build", "ade"),
        ("build/", "ade"),
        ("**/build/**", "ade"),
        ("*/build/*", "ade"),
        ("src/build", "abde"),
        ("./src/build", "abde"),
        ("*.gen.mlir", "abce"),
        ("src/*", "ab"),
        ("[ab].mlir", "cde"),
        ("uild", "abcde"),
    ],
)
def test_a_pattern_matches_any_run_of_parts(here, pattern, left):
    write_files(here, dict.fromkeys([*FILES, "notes.txt"], ""))
    assert found(["."], pattern) == found([str(here)], pattern) == found(FILES, pattern) == left


def test_the_folders_above_the_project_do_not_count(here):
    write_files(here, dict.fromkeys(FILES, ""))
    assert found([str(here)], here.name, here.parent.name) == "abcde"
    assert found([str(here)], str(here / "src")) == "ab"


def test_outside_the_project_a_path_starts_at_the_argument(here):
    write_files(here, dict.fromkeys(FILES, ""))
    assert found([str(here / "src/build")], "src", root=here / "other") == "c"
    assert found([str(here / "src")], "build", root=here / "other") == "de"
