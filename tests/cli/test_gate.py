import json
import re

import pytest

from tests.support.corpus import LOOP, NO_COPY, analyzed, write_files
from tests.support.reading import FIXTURES, ONE_COPY, invoke, run
from whycopy.batch.baseline import BaselineError

WRITE = "  %{0} = tensor.insert %v into %t[{1}] : tensor<4xf32>\n"


def with_writes(*indices):
    """One copy for each index."""
    head, _, *rest = ONE_COPY.replace("%i: index", "%i: index, %j: index").splitlines(keepends=True)
    return "".join([head, *(WRITE.format(f"w{at}", index) for at, index in enumerate(indices)), *rest]).replace(
        "%new", "%w0"
    )


def accept(*paths):
    return invoke("analyze", *(paths or ["."]), "--write-baseline", "known.json")


def gate(*arguments):
    return invoke("analyze", *(arguments or ["a.mlir"]), "--baseline", "known.json")


@pytest.mark.parametrize(
    ("text", "wanted", "status"),
    [
        (ONE_COPY, "read-after-write", 1),
        (NO_COPY, "read-after-write", 0),
        (ONE_COPY, "not-writable,read-after-write", 1),
        (ONE_COPY, "not-writable", 0),
        (ONE_COPY, "error", 0),
        (LOOP, "error", 1),
        (LOOP, "warning", 1),
        (ONE_COPY + "// -----\n}", "read-after-write", 2),
        (NO_COPY, "read-after-right", 2),
    ],
)
def test_fail_on(text, wanted, status):
    assert invoke("analyze", "-", "--fail-on", wanted, input=text).exit_code == status


def test_a_failing_gate_leaves_the_json_whole_and_names_the_findings():
    result = invoke("analyze", "-", "--format", "json", "--fail-on", "warning", input=ONE_COPY)
    assert json.loads(result.stdout)["files"][0]["status"] == "ok"
    assert result.stderr == "the gate fails on 1 finding:\n  <stdin>:2:10: read-after-write\n"


HARMLESS = {
    "moved lines": lambda text: "// a licence\n\n" + NO_COPY.replace("@f", "@other") + text.replace("{\n", "{\n\n"),
    "renumbered values": lambda text: re.sub(r"%(\w+)", lambda name: f"%{sum(name[1].encode())}", text),
    "saved on Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n").replace("  ", "\t"),
    "generic form": lambda text: text.replace(
        "tensor.insert %v into %t[%i] : tensor<4xf32>",
        '"tensor.insert"(%v, %t, %i) : (f32, tensor<4xf32>, index) -> tensor<4xf32>',
    ),
    "a copy less": lambda text: with_writes("%i"),
}


@pytest.mark.parametrize("edit", HARMLESS)
def test_a_baseline_survives(here, edit):
    write_files(here, {"a.mlir": with_writes("%i", "%j")})
    assert accept().exit_code == 0
    write_files(here, {"a.mlir": HARMLESS[edit](with_writes("%i", "%j"))})
    result = gate()
    assert (result.exit_code, "warning" in result.stdout) == (0, False)


@pytest.mark.parametrize(
    "text",
    [with_writes("%i", "%i"), with_writes("%i").replace("4x", "400x"), with_writes("%i").replace("@f", "@g")],
    ids=["one more of the same", "a larger copy", "another function"],
)
def test_a_new_copy_fails(here, text):
    write_files(here, {"a.mlir": with_writes("%i")})
    accept()
    write_files(here, {"a.mlir": text})
    result = gate()
    assert (result.exit_code, result.stdout.count("warning[read-after-write]")) == (1, 1)
    assert gate("a.mlir", "--fail-on", "not-writable").exit_code == 0


def test_among_like_findings_the_one_whose_text_is_new_is_blamed(here):
    write_files(here, {"a.mlir": with_writes("%i")})
    accept()
    write_files(here, {"a.mlir": with_writes("%j", "%i").replace("[%j] :", "[%j] {added} :")})
    findings = analyzed("a.mlir", "--baseline", "known.json")[1]["a.mlir"]["findings"]
    assert [(each["line"], each["in_baseline"]) for each in findings if each["cost"]] == [(2, False), (3, True)]


def test_a_copy_that_becomes_an_allocation_is_not_new_but_the_reverse_is(here):
    fill = ONE_COPY.replace("tensor.insert %v into %t[%i] :", "OP outs(%t : tensor<4xf32>) BODY ->")
    generic = 'linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}'
    reading, ignoring = (
        fill.replace("OP", generic).replace("BODY", f"{{\n^bb0(%e: f32):\n linalg.yield {name} : f32\n}}")
        for name in ("%e", "%v")
    )
    for accepted, later, status in ((reading, ignoring, 0), (ignoring, reading, 1)):
        write_files(here, {"a.mlir": accepted})
        accept()
        write_files(here, {"a.mlir": later})
        assert gate().exit_code == status


def test_a_baseline_holds_from_another_folder(here, monkeypatch):
    write_files(here, {"sub/a.mlir": ONE_COPY})
    accept()
    monkeypatch.chdir(here / "sub")
    assert invoke("analyze", here / "sub/a.mlir", "--baseline", "../known.json").exit_code == 0


def test_writing_keeps_the_entries_of_other_files_and_of_broken_ones(here):
    write_files(here, dict.fromkeys(["mended.mlir", "other.mlir", "broken.mlir", "gone.mlir"], ONE_COPY))
    accept()
    write_files(here, {"mended.mlir": NO_COPY, "broken.mlir": "}"})
    (here / "gone.mlir").unlink()
    assert accept("mended.mlir", "broken.mlir").exit_code == 2
    assert list(json.loads((here / "known.json").read_text())["files"]) == ["broken.mlir", "other.mlir"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"format": "whycopy-baseline",\n<<<<<<< HEAD', "known.json:2:1: this is not a baseline"),
        ('{"version": 1, "files": []}', "it lacks"),
        ('{"format": "whycopy-baseline", "version": 3}', "has version 3"),
        ('{"format": "whycopy-baseline", "version": 1, "files": {"a": [{}]}}', "missing required field `function`"),
        ("{}".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_file_that_is_no_baseline_is_neither_used_nor_overwritten(here, content, cause):
    before = (write_files(here, {"a.mlir": ONE_COPY, "known.json": content}) / "known.json").read_bytes()
    for command in (gate, accept):
        with pytest.raises(BaselineError, match=cause):
            command()
    assert (here / "known.json").read_bytes() == before


def test_a_missing_baseline_says_how_to_make_one(here):
    done = run("analyze", "-", "--baseline", "known.json", input="")
    assert (done.returncode, done.stderr) == (
        2,
        "error: known.json: there is no such baseline; `--write-baseline` makes one\n",
    )


def test_the_pre_commit_hooks_run_as_defined(here):
    hooks = dict(
        re.findall(r"id: (\S+)(?s:.*?)entry: whycopy (.*)", (FIXTURES.parent / ".pre-commit-hooks.yaml").read_text())
    )
    write_files(here, {"a.mlir": ONE_COPY})
    assert [invoke(*hooks[name].split(), "a.mlir").exit_code for name in ("whycopy", "whycopy-fold", "whycopy")] == [
        1,
        0,
        0,
    ]
