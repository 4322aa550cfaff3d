"""A gate that passes has checked everything: no file, function or finding is left out in silence."""

import json
import re
import subprocess

import pytest

from tests.support.corpus import LOOP, NO_COPY, write_files
from tests.support.reading import FIXTURES, ONE_COPY, invoke, run

STRICT = 'fail-on = ["warning"]\n'
BANNER = "// -----// IR Dump Before CSE (cse) //----- //\n"
READ_THEN_WRITE = """\
func.func @tally(%t: tensor<8xi32>, %one: i32, %at: index) {{
  {}
    %before = tensor.extract %t[%at] : tensor<8xi32>
    %next = tensor.insert %one into %t[%at] : tensor<8xi32>
    %after = tensor.extract %next[%at] : tensor<8xi32>
    "acme.show"(%before, %after) : (i32, i32) -> ()
  {}
  return
}}
"""
PERHAPS_A_LOOP = READ_THEN_WRITE.format('"acme.repeat"() ({', "}) : () -> ()")
SURELY_A_LOOP = READ_THEN_WRITE.format("affine.for %n = 0 to 3 {", "}")


def copying(trips):
    """One copy, in a loop that runs so often."""
    return f"""\
func.func @f(%t: tensor<4xf32>, %v: f32, %i: index) -> f32 {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %many = {"arith.addi %i, %i" if trips is None else f"arith.constant {trips}"} : index
  %sum = scf.for %n = %zero to %many step %one iter_args(%x = %v) -> f32 {{
    %new = tensor.insert %x into %t[%n] : tensor<4xf32>
    %y = tensor.extract %new[%i] : tensor<4xf32>
    scf.yield %y : f32
  }}
  return %sum : f32
}}
"""


def after_accepting(here, accepted, later, *options):
    write_files(here, {"a.mlir": accepted})
    assert invoke("analyze", "a.mlir", "--write-baseline", "known.json").exit_code == 0
    write_files(here, {"a.mlir": later})
    return invoke("analyze", "a.mlir", "--baseline", "known.json", *options)


def test_a_finding_that_became_graver_is_new(here):
    result = after_accepting(here, PERHAPS_A_LOOP, SURELY_A_LOOP, "--fail-on", "error")
    assert (result.exit_code, "unsafe-in-place (graver or costlier" in result.stderr) == (1, True)
    assert after_accepting(here, SURELY_A_LOOP, PERHAPS_A_LOOP, "--fail-on", "unsafe-in-place").exit_code == 0


@pytest.mark.parametrize(
    ("cheap", "costly"),
    [(ONE_COPY, copying(1000)), (ONE_COPY, copying(None)), (copying(10), copying(11)), (copying(10), copying(None))],
    ids=["into a loop", "into a dynamic loop", "more trips", "trips no longer known"],
)
def test_a_finding_that_became_costlier_is_new(here, cheap, costly):
    assert after_accepting(here, cheap, costly).exit_code == 1
    assert after_accepting(here, costly, ONE_COPY).exit_code == 0


def test_a_version_1_baseline_gates_as_it_did_and_is_upgraded(here):
    costly = copying(1000).replace("@f", "@bump").replace("4xf32", "1024xi32").replace("f32", "i32")
    stored = (FIXTURES / "stored/baseline-1.json").read_text()
    write_files(here, {"stored/known.json": stored, "stale-read.mlir": costly, "running-sum.mlir": LOOP})
    gate = ["analyze", ".", "--baseline", "stored/known.json"]
    result = invoke(*gate)
    assert (result.exit_code, "`--write-baseline` upgrades" in result.stderr) == (0, True)

    write_files(here, {"stale-read.mlir": (FIXTURES / "stale-read.mlir").read_text()})
    invoke("analyze", "stale-read.mlir", "--write-baseline", "stored/known.json")
    upgraded = json.loads((here / "stored/known.json").read_text())
    assert upgraded["version"] == 2
    assert upgraded["files"]["../running-sum.mlir"] == json.loads(stored)["files"]["../running-sum.mlir"]
    assert invoke(*gate).exit_code == 0
    write_files(here, {"stale-read.mlir": costly})
    assert invoke(*gate).exit_code == 1


def test_upgrading_on_a_file_with_a_broken_chunk_does_not_accept_a_finding_twice(here):
    stored = (FIXTURES / "stored/baseline-1.json").read_text()
    text = (FIXTURES / "stale-read.mlir").read_text()
    write_files(here, {"stored/known.json": stored, "stale-read.mlir": text + "// -----\n}"})
    assert invoke("analyze", ".", "--write-baseline", "stored/known.json").exit_code == 2
    write_files(here, {"stale-read.mlir": f"{text}// -----\n{text}"})
    assert invoke("analyze", ".", "--baseline", "stored/known.json").exit_code == 1


@pytest.mark.parametrize(
    "line",
    [
        'memref.global "private" @table : memref<4xi8> = uninitialized',
        "W0307 09:15:02.114 pool.cc:88] a thread is slow",
        "step.py:7:4: warning: this is {odd\n    t[i] = v\n    ^",
        "compile.py has started",
        "===---------===\n  ... Pass statistics report ...\n===---------===\nCSE\n  (S) 0 num-cse'd",
    ],
    ids=["a global", "logging", "a diagnostic", "a dotted word", "a report"],
)
@pytest.mark.parametrize("place", ["{0}\n{2}{1}", "{1}{0}\n{2}", "{1}{3}{0}\n{2}"], ids=["top", "banner", "between"])
def test_the_ir_after_an_odd_line_in_a_log_is_analyzed(line, place):
    text = place.format(line, BANNER, ONE_COPY, NO_COPY.replace("@f", "@g"))
    result = invoke("analyze", "--check", "-", input=text)
    assert (result.exit_code, result.stdout.count("warning[read-after-write]")) == (1, 1)


@pytest.mark.parametrize(
    "text",
    [
        BANNER + "".join(f"[worker 1] {line}\n" for line in ONE_COPY.splitlines()),
        BANNER + "loaded 3 files: " + ONE_COPY,
        BANNER + "logging\n" + ONE_COPY.partition("\n")[2],
        f"{BANNER}{NO_COPY}loaded 3 files: {BANNER}{ONE_COPY}",
    ],
    ids=["prefixed lines", "a prefixed header", "a lost header", "a prefixed banner"],
)
def test_ir_in_a_log_that_cannot_be_read_is_an_error(text):
    assert invoke("analyze", "--check", "-", input=text).exit_code == 2


@pytest.mark.parametrize(
    "gate", ["analyze --check", "analyze --fail-on note", "analyze --baseline known.json", "fold --check"]
)
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "<stdin> is empty"),
        ("\n", "<stdin> is empty"),
        ("// nothing yet\n#map = affine_map<(i) -> (i)>\n", "<stdin> holds no operation"),
        (BANNER + "Segmentation fault\n", "<stdin> holds no operation"),
        ("// a comment\r" + ONE_COPY.replace("\n", "\r") + "\n", "carriage return alone"),
        (NO_COPY + "// a comment\r" + ONE_COPY.replace("\n", "\r"), "carriage return alone"),
    ],
    ids=["nothing", "a line feed", "no operation", "a log of a crash", "CR", "CR in a part"],
)
def test_a_gate_that_saw_no_operation_is_an_error(here, gate, text, cause):
    write_files(here, {"known.json": '{"format": "whycopy-baseline", "version": 1, "files": {}}'})
    result = invoke(*gate.split(), "-", input=text)
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_so_is_a_query_that_checks_nothing():
    assert invoke("query", "--check", FIXTURES / "queries/copies-in-loops.dl", "-", input="").exit_code == 2


def test_among_other_files_an_empty_pipe_is_an_error_and_an_empty_file_is_named(here):
    write_files(here, {"a.mlir": "module {}", "b.mlir": ""})
    result = invoke("analyze", "--check", ".")
    assert (result.exit_code, "b.mlir is empty" in result.stderr) == (0, True)
    assert invoke("analyze", "--check", "a.mlir", "-", input="").exit_code == 2


def test_a_gate_may_see_nothing_only_if_all_that_was_named_is_excluded(here):
    write_files(here, {"models/a.mlir": ONE_COPY})
    assert invoke("analyze", "--check", "models", "--exclude", "*.mlir").exit_code == 2
    assert invoke("analyze", "--check", "models/a.mlir", "--exclude", "*.mlir").exit_code == 0
    write_files(here, {"whycopy.toml": 'exclude = "*.mlir"'})
    result = invoke("analyze", "--check", "models")
    assert (result.exit_code, "1 file excluded" in result.stdout) == (0, True)


def test_a_search_reads_each_file_or_names_it(here):
    files = {"in/UP.MLIR": ONE_COPY, "in/b.mlirbc": b"ML\xefR", "in/c.mlir.gz": b"", "other/d.mlir": ONE_COPY}
    write_files(here, files | {"in/a.mlir": NO_COPY, "in/notes.txt": ""})
    (here / "in/linked").symlink_to("../other")
    (here / "in/unmounted").symlink_to("../nowhere")
    result = invoke("analyze", "--check", "in")
    assert (result.exit_code, "in/UP.MLIR:2:10" in result.stdout) == (1, True)
    assert re.findall(r"skipped in/(\S+):", result.stderr) == ["b.mlirbc", "c.mlir.gz", "linked", "unmounted"]
    assert "skipped in/linked" not in invoke("analyze", "in", "--exclude", "linked").stderr


@pytest.mark.parametrize("mark", [".git/HEAD", ".git"], ids=["a clone", "a worktree"])
def test_the_search_for_settings_stops_at_the_root_of_the_repository(here, monkeypatch, mark):
    write_files(here, {"whycopy.toml": 'exclude = "models"', f"clone/{mark}": "", "clone/models/a.mlir": ONE_COPY})
    monkeypatch.chdir(here / "clone")
    result = invoke("analyze", "--check", "models")
    assert (result.exit_code, "outside this repository" in result.stderr) == (1, True)


def test_settings_further_down_are_named_as_skipped(here):
    write_files(here, {"whycopy.toml": "", "models/whycopy.toml": STRICT, "models/a.mlir": ONE_COPY})
    assert re.findall(r"skipped (\S+):", invoke("analyze", ".").stderr) == ["models/whycopy.toml"]


def test_the_summary_names_the_settings(here, monkeypatch):
    write_files(here, {"pyproject.toml": "[tool.whycopy]", "models/a.mlir": NO_COPY})
    monkeypatch.chdir(here / "models")
    assert invoke("analyze", ".").stdout.endswith("; settings: ../pyproject.toml\n")
    assert "settings: ../pyproject.toml" in invoke("fold", "--check", ".").stderr


@pytest.mark.parametrize(
    ("files", "status", "told"),
    [
        ({"whycopy.toml": STRICT + "[tool.whycopy]\njobs = 1"}, 1, "the gate fails"),
        ({"whycopy.toml": STRICT + "[tool.whycopy]\nfail_on = []"}, 2, "set twice"),
        ({"whycopy.toml": "[analyze]\n" + STRICT + "[tool.whycopy]"}, 2, "no setting `analyze`"),
        ({"pyproject.toml": ("[tool.whycopy]\n" + STRICT).encode("utf-16")}, 2, "UTF-16"),
        ({"pyproject.toml": ("[tool.whycopy]\n" + STRICT).encode("utf-16-le")}, 2, "UTF-16"),
        ({"pyproject.toml": "[whycopy]\n" + STRICT}, 2, "`[tool.whycopy]`"),
        ({"pyproject.toml": "[tool.whycopy]\n" + STRICT, "whycopy.toml": ""}, 0, "pyproject.toml are not read"),
        ({"whycopy.toml": b"# caf\xe9\n" + STRICT.encode()}, 1, "the gate fails"),
    ],
)
def test_settings_are_obeyed_or_it_is_said_why_not(here, files, status, told):
    write_files(here, files)
    done = run("analyze", "-", input=ONE_COPY)
    assert (done.returncode, told in done.stderr) == (status, True)


@pytest.mark.parametrize("written", ["next.json", "known.json"])
def test_a_gate_holds_while_a_baseline_is_written(here, written):
    assert after_accepting(here, NO_COPY, LOOP, "--check", "--write-baseline", written).exit_code == 1
    assert invoke("analyze", "a.mlir", "--baseline", written).exit_code == 0


def test_the_gate_of_the_settings_yields_only_to_writing_its_own_baseline(here):
    write_files(here, {"whycopy.toml": STRICT + 'baseline = "known.json"', "a.mlir": ONE_COPY})
    assert invoke("analyze", ".", "--write-baseline", "known.json").exit_code == 0
    write_files(here, {"a.mlir": LOOP})
    assert invoke("analyze", ".", "--write-baseline", "other.json").exit_code == 1


@pytest.mark.parametrize(
    "command", [["analyze", "--fail-on", ""], ["fold", "--check", "--only", "read-first", "--skip", "read-first"]]
)
def test_a_gate_that_can_never_fail_is_an_error(command):
    assert invoke(*command, "-", input=ONE_COPY).exit_code == 2


def test_pre_commit_can_hand_over_a_name_that_starts_with_a_dash(here):
    hooks = re.findall(r"entry: whycopy (.*)", (FIXTURES.parent / ".pre-commit-hooks.yaml").read_text())
    write_files(here, {"-O2.mlir": ONE_COPY})
    check, fold = ([*hook.split(), "--model", "llvm-22", "-O2.mlir"] for hook in hooks)
    assert [invoke(*command).exit_code for command in (check, fold, check)] == [1, 0, 0]


LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'5' * 64}\nsize 4096\n"


@pytest.mark.parametrize(
    ("content", "cause"), [(LFS_POINTER, "Git LFS pointer"), ("// a\n".encode("utf-16"), "save it as UTF-8")]
)
@pytest.mark.parametrize("role", ["", "--rules", "--config", "--baseline"])
def test_a_file_that_cannot_be_read_is_called_what_it_is(here, role, content, cause):
    write_files(here, {"odd": content, "a.mlir": NO_COPY})
    done = run("analyze", "a.mlir", *role.split(), "odd")
    assert (done.returncode, cause in done.stderr) == (2, True)


@pytest.mark.parametrize("role", ["--rules", "--config", "--baseline"])
def test_what_came_along_with_pasted_text_is_named(here, role):
    write_files(here, {"odd": "\n\xa0x", "a.mlir": NO_COPY})
    assert "line 2 has a no-break space" in run("analyze", "a.mlir", role, "odd").stderr


@pytest.mark.parametrize(
    ("prefix", "cause"),
    [
        ("2026-03-07T09:15:02.1140000Z ", "a timestamp"),
        ("build\tRun tests\t2026-03-07T09:15:02.1140000Z ", "a timestamp"),
        ("[09:15:02] ", "a timestamp"),
        ("#12 0.345 ", "a prefix"),
    ],
)
def test_a_ci_log_is_called_what_it_is(prefix, cause):
    result = invoke("analyze", "-", input="".join(f"{prefix}{line}\n" for line in (BANNER + ONE_COPY).splitlines()))
    assert (result.exit_code, f"a CI log with {cause} on each line" in result.stderr) == (2, True)


def test_a_fault_does_not_pass_for_a_failed_gate(here, monkeypatch):
    write_files(here, {"msgspec.py": "raise AttributeError"})
    monkeypatch.setenv("PYTHONPATH", str(here), prepend=":")
    done = run("analyze", "--check", "-", stdin=subprocess.DEVNULL)
    assert (done.returncode, "a fault in whycopy" in done.stderr) == (2, True)
