"""whycopy harms nothing around it: other files, the terminal, the CI service, or the machine."""

import os
import resource
import shutil
import signal
import subprocess
import sys

import pytest

from tests.support.corpus import LOOP, MARKED, write_files
from tests.support.reading import COMMAND, FIXTURES, ONE_COPY, invoke, run

TAUGHT = ["--rules", FIXTURES / "dialects/signal.dl"]
WEIGHTS = {
    "hex": f'dense<"0x{"A5C3" * 2048}">',
    "list": f"dense<[{', '.join(['1.53125'] * 1024)}]>",
    "lines": "dense<[" + ",\n".join(["1.53125"] * 1024) + "]>",
}
TWO_LOOPS = """\
func.func @extremes(%samples: memref<32xi32>, %start: i32) -> (i32, i32) {
  %low = affine.for %n = 0 to 32 iter_args(%least = %start) -> i32 {
    %sample = affine.load %samples[%n] : memref<32xi32>
    %table = arith.constant WEIGHTS : tensor<1024xf32>
    %weight = tensor.extract %table[%n] : tensor<1024xf32>
    %next = arith.minsi %least, %sample : i32
    affine.yield %next : i32
  }
  %high = affine.for %n = 0 to 32 iter_args(%most = %start) -> i32 {
    %sample = affine.load %samples[%n] : memref<32xi32>
    %table = arith.constant WEIGHTS : tensor<1024xf32>
    %weight = tensor.extract %table[%n] : tensor<1024xf32>
    %next = arith.maxsi %most, %sample : i32
    affine.yield %next : i32
  }
  return %low, %high : i32, i32
}
"""
NAMES = {
    "my model.mlir": "my model.mlir",
    "a\x1b[2J.mlir": r'"a\033[2J.mlir"',
    "a\n::error::b.mlir": r'"a\n::error::b.mlir"',
    'a"\\.mlir': r'"a\"\\.mlir"',
    "::warning::z.mlir": '"::warning::z.mlir"',
    "##[error]z.mlir": r'"\043#[error]z.mlir"',
}


def run_python(code, *arguments, **keywords):
    """The command, in a Python that has run `code` first."""
    program = f"{code}\nimport runpy\nrunpy.run_module('whycopy', run_name='__main__')"
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, **keywords)


def test_only_whycopys_own_files_are_removed_from_the_cache_folder(here, monkeypatch):
    others = [f"cache/results/{name}" for name in ("run.csv", "swept", "0" * 64)]
    write_files(here, dict.fromkeys(others, "mine") | {"a.mlir": ONE_COPY})
    for name in others:
        os.utime(name, (0, 0))
    monkeypatch.setenv("WHYCOPY_CACHE", str(here / "cache"))
    assert invoke("analyze", "a.mlir").exit_code == 0
    assert [(os.path.exists(name) and os.path.getmtime(name)) for name in others] == [0.0] * 3
    assert [(here / name).read_text() for name in others] == ["mine"] * 3


@pytest.mark.slow
def test_a_flipped_bit_in_any_cached_file_is_a_miss(here, monkeypatch, cache_folder):
    commands = [["analyze", "-", "--engine", "clingo", *more] for more in ([], ["--no-cache"], TAUGHT)]
    expected = [(0, run(*command, input=ONE_COPY).stdout, "") for command in commands]
    monkeypatch.setenv("WHYCOPY_CACHE", str(shutil.copytree(cache_folder, here / "cache")))
    entries = [path for path in (here / "cache").rglob("*") if path.is_file() and path.stat().st_size]
    assert len(entries) >= 4
    for path in entries:
        data = path.read_bytes()
        # Where the content is legible, the bit is one that matters.
        at = data.find(b":-") if b"r_writes(" in data else len(data) // 2
        path.write_bytes(data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :])
    runs = [run(*command, input=ONE_COPY) for command in commands]
    assert [(done.returncode, done.stdout, done.stderr) for done in runs] == expected


@pytest.mark.parametrize("spelling", WEIGHTS)
@pytest.mark.parametrize("command", ["analyze --format sarif", "analyze --format html", "analyze --format json"])
def test_no_report_carries_a_large_constant(command, spelling):
    result = invoke(*command.split(), "-", input=TWO_LOOPS.replace("WEIGHTS", WEIGHTS[spelling]))
    assert (result.exit_code, "sibling-fusion" in result.stdout) == (0, True)
    assert result.stdout.count("A5C3") + result.stdout.count("1.53125") < 512


def test_a_search_of_a_folder_writes_only_inside_it(here):
    write_files(here, dict.fromkeys(["outside.mlir", "in/a.mlir", "in/vendor/b.mlir"], LOOP))
    (here / "in/out.mlir").symlink_to("../outside.mlir")
    (here / "in/b.mlir").symlink_to("vendor/b.mlir")
    result = invoke("fold", "--write", "in", "--exclude", "vendor")
    changed = [(here / name).read_text() != LOOP for name in ("outside.mlir", "in/vendor/b.mlir", "in/a.mlir")]
    assert (result.exit_code, changed, "skipped in/out.mlir" in result.stderr) == (0, [False, False, True], True)


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
@pytest.mark.parametrize("name", list(NAMES)[:4], ids=ascii)
def test_a_diff_applies_whatever_the_file_is_called(here, name):
    write_files(here, {name: ONE_COPY})
    diff, folded = invoke("fold", "--diff", name).stdout, invoke("fold", name).stdout
    assert diff.startswith(f"--- {NAMES[name]}")
    subprocess.run(["patch", "-p0", "--batch"], input=diff, text=True, capture_output=True, check=True)
    assert (here / name).read_text() == folded != ONE_COPY


@pytest.mark.parametrize("name", list(NAMES)[1:], ids=ascii)
def test_a_name_stays_text_in_every_line(here, name):
    two = ONE_COPY + ONE_COPY.replace("@f", "@g")
    write_files(here, {name: two, name.replace(".mlir", ".mlirbc"): "", "b.mlir": ONE_COPY, "q.dl": ".output reads"})
    commands = [["analyze", "--check", name], ["explain", name], ["fold", "--check", "--explain", name]]
    outputs = [invoke(*command).output for command in [*commands, ["query", "q.dl", name]]]
    write_files(here, {name: two + "// -----\n}"})
    outputs.append(invoke("analyze", ".", "--jobs", 1).output)
    for output in outputs:
        assert NAMES[name] in output
        assert [line for line in output.split("\n") if line.lstrip().startswith("::") or "##[" in line] == []
        assert "\x1b" not in output and "\ufffd" not in output


@pytest.mark.parametrize("command", ["explain", "facts"])
def test_every_command_keeps_the_limit_on_time(here, trapped_engine, command):
    write_files(here, {"whycopy.toml": 'timeout = 1\nengine = "souffle"', "a.mlir": MARKED.format("hang")})
    done = subprocess.run([*COMMAND, command, "a.mlir"], capture_output=True, text=True, timeout=60)
    assert (done.returncode, "stopped after 1 s" in done.stderr) == (2, True)


def greedy():
    """A few lines that take some hundred MiB."""
    return '%r:1500000 = "acme.many"() : () -> (' + ", ".join(["i1"] * 1_500_000) + ")\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps these limits")
class TestMemory:
    def test_every_command_keeps_the_limit(self, here):
        write_files(here, {"whycopy.toml": 'max-memory = "128M"', "a.mlir": greedy()})
        done = run("explain", "a.mlir")
        assert (done.returncode, "more memory than the 128 MiB" in done.stderr) == (2, True)

    @pytest.mark.parametrize("command", ["analyze", "fold"])
    def test_running_out_under_ulimit_is_said(self, here, command):
        lines = [f"  %t{n + 1} = tensor.insert %v into %t{n}[%i] : tensor<4xf32>" for n in range(20_000)]
        text = "\n".join(["func.func @f(%t0: tensor<4xf32>, %v: f32, %i: index) {", *lines, "  return\n}"])
        write_files(here, {"a.mlir": text})
        limit = (160 << 20, 160 << 20)
        done = run(
            command, "a.mlir", "--engine=clingo", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit)
        )
        assert (done.returncode, "160 MiB that `ulimit -v` allows; raise" in done.stderr) == (2, True)


@pytest.mark.parametrize("module", ["lark", "typer"])
def test_ctrl_c_during_start_up_is_quiet(module):
    interrupt = f"""
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, given: event == "import" and given[0] == "{module}" and os.kill(os.getpid(), 2))
"""
    done = run_python(interrupt, "analyze", "-", input=ONE_COPY)
    assert (done.returncode, done.stderr) == (130, "")


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_killed_write_leaves_nothing_for_good(here, step):
    write_files(here, {"a.mlir": LOOP})
    assert invoke("fold", "--check", "a.mlir").exit_code == 1
    die = f"import os\nos.{step} = lambda *_: os.kill(os.getpid(), 9)"
    assert run_python(die, "fold", "--write", "--no-cache", "a.mlir").returncode == -signal.SIGKILL
    assert (here / "a.mlir").read_text() == LOOP
    assert run("fold", "--write", "a.mlir").returncode == 0
    assert os.listdir() == ["a.mlir"]


def test_writing_keeps_extended_attributes(here):
    write_files(here, {"a.mlir": LOOP})
    try:
        os.setxattr("a.mlir", "user.origin", b"exported")
    except (AttributeError, OSError):
        pytest.skip("this file system has no extended attributes")
    assert invoke("fold", "--write", "a.mlir").exit_code == 0
    assert (here / "a.mlir").read_text() != LOOP
    assert os.getxattr("a.mlir", "user.origin") == b"exported"


def test_not_even_root_replaces_a_read_only_file(here):
    write_files(here, {"a.mlir": LOOP})
    os.chmod("a.mlir", 0o444)
    result = invoke("fold", "--write", "a.mlir")
    assert (result.exit_code, "read-only" in result.stderr, (here / "a.mlir").read_text()) == (2, True, LOOP)


def test_an_old_engine_on_path_is_passed_over_and_named(here, monkeypatch):
    old = '#!/bin/sh\n[ "$1" = --version ] && echo "Version: 2.2" && exit\necho "unrecognized option" >&2; exit 1\n'
    # Large enough for `auto` to prefer Soufflé.
    many = "".join(ONE_COPY.replace("@f", f"@f{number}").replace("t %t", "t %new") for number in range(900))
    write_files(here, {"tools/souffle": old, "a.mlir": many})
    os.chmod("tools/souffle", 0o755)
    monkeypatch.setenv("PATH", str(here / "tools"), prepend=os.pathsep)
    cause = "has version 2.2, and whycopy needs 2.3 or later"
    result = invoke("analyze", "a.mlir")
    assert (result.exit_code, f"{cause}, so the embedded engine is used" in result.stderr) == (0, True)
    done = run("analyze", "a.mlir", "--engine", "souffle")
    assert (done.returncode, cause in done.stderr) == (2, True)
