import json

import pytest

from tests.support.reading import ONE_COPY, invoke, run

BAD = {
    "syntax": (ONE_COPY.replace(" into ", " onto ").encode(), "2:27", "expected `into`, found `onto`"),
    "undefined": (ONE_COPY.replace("extract %t", "extract %u").encode(), "3:25", "undefined value `%u`"),
    "missing": (None, "1:1", "No such file or directory"),
    "binary": (b"\x7fELF\x02\x01\x01\x00\x00", "1:8", "this is a binary file"),
    "bytecode": (b"ML\xefR\x0dMLIR22\x00", "1:1", "MLIR bytecode; print it as text first"),
    "utf-16": (ONE_COPY.encode("utf-16"), "1:1", "save it as UTF-8"),
}


@pytest.fixture(params=BAD)
def bad(request, tmp_path):
    content, place, cause = BAD[request.param]
    path = tmp_path / "bad.mlir"
    if content is not None:
        path.write_bytes(content)
    return path, f"{path}:{place}: ", cause


@pytest.mark.parametrize("command", ["analyze", "explain", "facts"])
def test_bad_input_gets_its_place_its_cause_and_status_2(command, bad):
    path, place, cause = bad
    result = invoke(command, path)
    first_line = result.stderr.splitlines()[0]
    assert result.exit_code == 2
    assert first_line.startswith(f"{place}error: ")
    assert cause in first_line


def test_the_other_files_are_still_reported(bad, tmp_path):
    path, place, _ = bad
    good = tmp_path / "good.mlir"
    good.write_text(ONE_COPY)
    result = invoke("analyze", "--format", "json", good, path, good)
    before, failed, after = json.loads(result.stdout)["files"]
    assert result.exit_code == 2
    assert (failed["status"], failed["message"][: len(place)]) == ("error", place)
    assert before == after
    warnings = [finding["code"] for finding in after["findings"] if finding["severity"] == "warning"]
    assert (after["status"], warnings) == ("ok", ["read-after-write"])


@pytest.mark.parametrize(("command", "shown"), [("analyze", ":4:10"), ("explain", ":4:10"), ("facts", "@4:10")])
def test_the_other_chunks_are_still_reported(command, shown):
    result = invoke(command, "-", input="func.func @broken(\n// -----\n" + ONE_COPY)
    assert result.exit_code == 2
    assert result.stderr.startswith("<stdin>:1:18: error: this `(` is never closed")
    assert shown in result.stdout


def test_the_real_process_shows_a_caret_and_no_traceback():
    done = run("explain", "-", input=ONE_COPY.replace(" into ", " onto "))
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.splitlines() == [
        "<stdin>:2:27: error: expected `into`, found `onto`",
        "2 |   %new = tensor.insert %v onto %t[%i] : tensor<4xf32>",
        "  |                           ^",
    ]


def test_a_folder_without_mlir_files_is_an_error(tmp_path):
    result = invoke("analyze", tmp_path)
    assert (result.exit_code, "a folder that holds some" in result.stderr) == (2, True)


def test_a_line_past_the_end_is_an_error():
    result = invoke("explain", "--", "-:99", input=ONE_COPY)
    assert (result.exit_code, result.stderr) == (2, "error: <stdin> has no line 99: its lines are 1 to 5\n")


def test_a_misspelt_relation_gets_a_suggestion():
    result = invoke("facts", "-", "tensor_uses", input=ONE_COPY)
    assert (result.exit_code, "did you mean tensor_use" in result.stderr) == (2, True)
