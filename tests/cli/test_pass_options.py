"""The pass's option string reaches every command: from the flag, the settings, or the titles of a log."""

import json

import pytest

from tests.support.corpus import write_files
from tests.support.reading import invoke

# With function boundaries the argument is writable, and without them it is copied.
WRITE = """func.func @f(%t: tensor<4xf32>, %x: f32, %i: index) {
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  return
}
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"a.mlir": WRITE, "q.dl": ".output out_of_place"}))
    return tmp_path


def report(*arguments):
    (file,) = json.loads(invoke("analyze", "--format", "json", *arguments).stdout)["files"]
    return file


def copied_lines(*arguments):
    return [finding["line"] for finding in report(*arguments)["findings"] if finding["code"] == "not-writable"]


@pytest.mark.parametrize(
    ("command", "sign"),
    [
        (["analyze", "a.mlir"], "not-writable"),
        (["explain", "a.mlir"], "not-writable"),
        (["facts", "a.mlir", "out_of_place"], "tensor.insert(%t)"),
        (["query", "q.dl", "a.mlir"], "tensor.insert(%t)"),
    ],
)
def test_function_boundaries_are_off_unless_named(command, sign):
    assert sign in invoke(*command, "--one-shot-bufferize=allow-unknown-ops").stdout
    assert sign not in invoke(*command, "--one-shot-bufferize=bufferize-function-boundaries").stdout


def test_the_flag_adds_function_boundaries_to_the_string():
    assert copied_lines("a.mlir", "--one-shot-bufferize=") == [2]
    assert copied_lines("a.mlir", "--one-shot-bufferize=", "--function-boundaries") == []


def test_the_settings_hold_the_string(here):
    write_files(here, {"whycopy.toml": 'one-shot-bufferize = "allow-unknown-ops"'})
    assert copied_lines("a.mlir") == [2]
    assert copied_lines("a.mlir", "--one-shot-bufferize=bufferize-function-boundaries") == []


@pytest.mark.parametrize("command", ["analyze", "fold"])
def test_an_unknown_option_is_bad_usage(command):
    result = invoke(command, "a.mlir", "--one-shot-bufferize=copy-before-writes")
    assert result.exit_code == 2
    assert "`copy-before-write`" in result.stderr


def log(*titles):
    return "".join(f"// -----// IR Dump {title} //----- //\n{WRITE}" for title in titles)


def test_a_dump_has_the_options_in_the_title_of_its_pass(here):
    one_shot = "OneShotBufferizePass: one-shot-bufferize{bufferize-function-boundaries=false dialect-filter={}  }"
    files = {
        "before.log": log("Before CSEPass: cse", f"Before {one_shot}", "Before CSEPass: cse"),
        "after.log": log("After CSEPass: cse", "After CSEPass: cse", f"After {one_shot}"),
    }
    write_files(here, files)
    assert copied_lines("before.log") == [8]
    assert copied_lines("after.log") == [8, 13]
    assert copied_lines("before.log", "--one-shot-bufferize=bufferize-function-boundaries") == []
    assert invoke("explain", "before.log").stdout.count("[not-writable]") == 1
    assert "not-writable" in invoke("explain", "before.log:8").stdout


def test_an_unknown_option_in_a_title_fails_only_that_dump(here):
    write_files(here, {"a.log": log("Before CSEPass: cse", "Before Pass: one-shot-bufferize{create-deallocs=false}")})
    file = report("a.log")
    assert (file["status"], [op["line"] for op in file["operations"]]) == ("error", [3])
    assert "a.log:6:" in file["message"]
    assert "no option `create-deallocs`" in file["message"]
