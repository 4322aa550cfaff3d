"""`whycopy compare`, on two versions and on logs of the real compiler."""

import json
import re
import subprocess

import pytest

from tests.support.compilers import compiler
from tests.support.corpus import NO_COPY, write_files
from tests.support.reading import FIXTURES, ONE_COPY, invoke

FILLS = (FIXTURES / "separate-fills.mlir").read_text()
LOG = FIXTURES / "separate-fills.log"
LARGER = ONE_COPY.replace("<4x", "<400x")
CALLER = """
func.func private @peek(%t: tensor<4xf32>, %i: index) -> f32 {
  %x = tensor.extract %t[%i] : tensor<4xf32>
  return %x : f32
}
func.func @caller(%t: tensor<4xf32>, %i: index) -> (f32, tensor<4xf32>) {
  %x = func.call @peek(%t, %i) : (tensor<4xf32>, index) -> f32
  %unused = arith.addf %x, %x : f32
  return %x, %t : f32, tensor<4xf32>
}
"""
needs_the_compiler = pytest.mark.skipif(not compiler("llvm-22"), reason="needs mlir-opt-22")


def compared(*arguments):
    return json.loads(invoke("compare", "--format", "json", "--jobs", "1", *arguments).stdout)


def causes(function):
    return [(each["kind"], each["code"], each["change"]["copied_bytes"]) for each in function["causes"]]


@pytest.mark.parametrize(
    ("before", "after", "expected", "worse"),
    [
        (NO_COPY, ONE_COPY, [("came", "read-after-write", 16)], True),
        (ONE_COPY, NO_COPY, [("went", "read-after-write", -16)], False),
        (ONE_COPY, LARGER, [("came", "read-after-write", 1600), ("went", "read-after-write", -16)], True),
        (LARGER, ONE_COPY, [("came", "read-after-write", 16), ("went", "read-after-write", -1600)], False),
        (ONE_COPY, "// moved\n\n" + ONE_COPY.replace("%t", "%7"), [], False),
    ],
    ids=["came", "went", "grew", "shrank", "moved"],
)
def test_two_files(here, before, after, expected, worse):
    write_files(here, {"a.mlir": before, "b.mlir": after})
    found = compared("a.mlir", "b.mlir")
    assert [cause for function in found["functions"] for cause in causes(function)] == expected
    assert found["worse"] == worse == invoke("compare", "--check", "-j1", "a.mlir", "b.mlir").exit_code


def test_a_higher_peak_alone_is_worse(here):
    splat, read = "%{0} = tensor.splat %x : tensor<4xf32>\n", "%v{0} = tensor.extract %{0}[%i] : tensor<4xf32>\n"
    for name, order in {
        "a": splat + read + splat.replace("0", "1"),
        "b": splat + splat.replace("0", "1") + read,
    }.items():
        write_files(here, {f"{name}.mlir": f"func.func @f(%x: f32, %i: index) {{\n{order.format('p', 'q')}return\n}}"})
    result = invoke("compare", "--check", "-j1", "a.mlir", "b.mlir")
    assert (result.exit_code, result.stdout.splitlines()[0]) == (1, "b.mlir: @f: peak +16 B")


def test_an_allowed_copy_is_not_worse(here):
    allowed = ONE_COPY.replace("  %new =", "  // whycopy: allow read-after-write\n  %new =")
    write_files(here, {"a.mlir": NO_COPY, "b.mlir": allowed})
    found = compared("a.mlir", "b.mlir")
    assert (found["after"]["copies"], found["worse"]) == (1, False)


def test_folders_pair_their_files_by_name(here):
    write_files(here, {"old/same.mlir": ONE_COPY, "old/gone.mlir": ONE_COPY, "old/x/changed.mlir": NO_COPY})
    write_files(here, {"new/same.mlir": ONE_COPY, "new/added.mlir": LARGER, "new/x/changed.mlir": ONE_COPY})
    found = compared("old", "new")
    assert [(each["path"], each["worse"]) for each in found["functions"]] == [
        ("new/added.mlir", True),
        ("old/gone.mlir", False),
        ("new/x/changed.mlir", True),
    ]
    assert [found[side]["copied_bytes"] for side in ("before", "after")] == [32, 1632]


def test_a_file_that_does_not_parse_has_not_improved(here):
    write_files(here, {"a.mlir": ONE_COPY, "b.mlir": "func.func @f( {"})
    result = invoke("compare", "--check", "-j1", "--format", "markdown", "a.mlir", "b.mlir")
    assert result.exit_code == 2 and "| went" not in result.stdout and "b.mlir:1:" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.mlir"], "this is no compiler's log"),
        (["a.mlir", "."], "two files or two folders"),
        (["a.mlir", LOG], "pick one of its dumps with --dump"),
        (["a.mlir", "missing.mlir"], "missing.mlir"),
        ([LOG, "--input", "missing.mlir"], "missing.mlir"),
        (["--check", "a.mlir", "empty.mlir"], "empty.mlir is empty"),
    ],
)
def test_what_cannot_be_compared_is_an_error(here, arguments, cause):
    write_files(here, {"a.mlir": ONE_COPY, "empty.mlir": ""})
    result = invoke("compare", "-j1", *arguments)
    assert result.exit_code == 2 and cause in result.stderr


def test_markdown_keeps_names_as_text(here):
    write_files(here, {"a.mlir": NO_COPY, "b|c.mlir": ONE_COPY.replace("@f", '@"<b>|`x"')})
    text = invoke("compare", "-j1", "--format", "markdown", "a.mlir", "b|c.mlir").stdout
    assert "| `b\\|c.mlir` | `` @<b>\\|`x `` | +1 copy, +16 B; +1 allocation, +16 B; peak +16 B | worse |" in text


def test_a_log_names_the_pass_and_the_copies_last_through_later_ones():
    result = invoke("compare", "--check", LOG)
    assert result.exit_code == 1 and "`cse` merged 3 fills into 1: +2 copies, +128 KiB" in result.stdout
    (cse,) = compared(LOG)["passes"]
    assert (cse["lasting"]["copies"], cse["lasting"]["copied_bytes"]) == (2, 128 << 10)
    (cause,) = cse["functions"][0]["causes"]
    lines = LOG.read_text().splitlines()
    assert "linalg.matmul" in lines[cause["line"] - 1] and "IR Dump After CSE" in lines[cse["line"] - 1]
    assert result.stdout.startswith(f"{LOG}:1: the first dump")


def test_a_dump_that_does_not_parse_is_reported_at_its_line(here):
    lines = LOG.read_text().splitlines()
    broken = next(at for at, line in enumerate(lines) if "linalg.generic" in line)
    lines[broken] = lines[broken].replace("ins(%", "ins(%missing")
    write_files(here, {"a.log": "\n".join(lines)})
    result = invoke("compare", "a.log")
    assert result.exit_code == 2 and result.stderr.startswith(f"a.log:{broken + 1}:") and "`cse`" in result.stdout


def log_of(here, text, pipeline, *flags):
    write_files(here, {"in.mlir": text})
    command = ["mlir-opt-22", "in.mlir", f"--pass-pipeline=builtin.module({pipeline})", "--mlir-disable-threading"]
    done = subprocess.run([*command, *flags], capture_output=True, text=True, check=True)
    write_files(here, {"a.log": done.stderr})
    return done.stdout


@needs_the_compiler
@pytest.mark.parametrize(
    "flags",
    [
        "--mlir-print-ir-after-all",
        "--mlir-print-ir-before-all",
        "--mlir-print-ir-before-all --mlir-print-ir-after-all",
        "--mlir-print-ir-after-all --mlir-print-ir-after-change --mlir-print-debuginfo",
        "--mlir-print-ir-after-all --mlir-print-op-generic",
        "--mlir-print-ir-after-all --mlir-print-ir-module-scope",
    ],
)
def test_dumps_of_single_functions(here, flags):
    text = FILLS + CALLER + FILLS[FILLS.index("func.func") :].replace("@heads", '@"more heads"')
    pipeline = "func.func(canonicalize,cse),symbol-dce,func.func(linalg-generalize-named-ops),one-shot-bufferize"
    log_of(here, text, pipeline, *flags.split())
    found = compared("a.log", "--input", "in.mlir")
    assert {each["name"] for each in found["passes"]} == {"cse"} and not found["problems"]
    assert sum(each["lasting"]["copies"] for each in found["passes"]) == found["after"]["copies"] == 4
    assert sorted(each["function"] for each in found["functions"]) == ["heads", "more heads"]
    lines = (here / "a.log").read_text().splitlines()
    places = [
        cause["line"] for each in found["passes"] for function in each["functions"] for cause in function["causes"]
    ]
    assert len(set(places)) == 2 and all("linalg.matmul" in lines[line - 1] for line in places)


@needs_the_compiler
def test_a_module_inside_the_program_replaces_only_itself(here):
    text = FILLS.replace("func.func", "module {\nfunc.func") + "}\n" + ONE_COPY
    log_of(here, text, "symbol-dce,builtin.module(cse)", "--mlir-print-ir-after-all")
    found = compared("a.log")
    assert (found["before"]["copies"], found["after"]["copies"]) == (1, 3)


@needs_the_compiler
def test_the_first_pass_is_named_and_the_figures_are_the_compilers(here):
    output = log_of(
        here, FILLS, "cse,canonicalize,one-shot-bufferize{bufferize-function-boundaries}", "--mlir-print-ir-after-all"
    )
    assert "the first dump, after `cse`, has 2 copies" in invoke("compare", "a.log").stdout
    found = compared("a.log", "--input", "in.mlir")
    assert [each["name"] for each in found["passes"]] == ["cse"]
    real = [len(re.findall(op, output)) for op in (r"memref\.copy", r"memref\.alloc")]
    assert [found["after"]["copies"], found["after"]["allocations"]] == real
