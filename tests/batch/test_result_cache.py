import os
import time
import zlib

import pytest

from tests.support.corpus import LOOP, NO_COPY, write_files
from tests.support.reading import ONE_COPY, invoke
from whycopy.batch import runner

TAUGHT = 'func.func @f(%t: tensor<4xf32>) {\n  "my.op"(%t) : (tensor<4xf32>) -> ()\n  return\n}\n'


@pytest.fixture
def run(here, monkeypatch):
    """The output of a command on one file, and whether it had to be worked out."""
    attempts, real = [], runner.attempt
    monkeypatch.setattr(runner, "attempt", lambda *given: attempts.append(given) or real(*given))
    write_files(here, {"a.mlir": ONE_COPY})

    def run(*arguments):
        attempts.clear()
        return invoke(*arguments).stdout, bool(attempts)

    return run


def entries(folder):
    return [path for path in folder.iterdir() if path.stem != "swept"]


@pytest.mark.parametrize(
    "command",
    [
        *(["analyze", "--format", name] for name in ("text", "json", "sarif", "html")),
        ["fold", "--diff", "--explain"],
        ["query", "q.dl"],
    ],
    ids=" ".join,
)
def test_a_second_run_gives_the_same_without_work(run, here, command):
    write_files(here, {"a.mlir": ONE_COPY + "// -----\n" + LOOP, "q.dl": ".output operation"})
    first, worked = run(*command, "a.mlir")
    assert worked and "tensor" in first
    assert run(*command, "a.mlir") == (first, False)


def test_an_entry_belongs_to_the_text_and_not_to_the_path(run, here):
    first, _ = run("analyze", "a.mlir")
    write_files(here, {"b.mlir": ONE_COPY, "a.mlir": NO_COPY})
    assert run("analyze", "b.mlir") == (first.replace("a.mlir", "b.mlir"), False)
    assert run("analyze", "a.mlir") == ("1 file: 3 tensor operands, all in place\n", True)


@pytest.mark.parametrize("option", [["--model", "llvm-22"], ["--no-function-boundaries"], ["--dump", "last"]])
def test_other_options_are_a_miss(run, option):
    run("analyze", "a.mlir")
    assert run("analyze", "a.mlir", *option)[1]


def test_another_version_is_a_miss(run, monkeypatch):
    run("analyze", "a.mlir")
    monkeypatch.setattr("whycopy.batch.result_cache.product_digest", lambda: "next")
    assert run("analyze", "a.mlir")[1]


def test_a_change_in_an_included_rule_file_is_a_miss(run, here):
    write_files(here, {"a.mlir": TAUGHT, "main.dl": '.include "ops.dl"', "ops.dl": ""})
    assert "unknown-op" in run("analyze", "a.mlir", "--rules", "main.dl")[0]
    write_files(here, {"ops.dl": 'op_only_reads("my.op").'})
    assert "unknown-op" not in run("analyze", "a.mlir", "--rules", "main.dl")[0]


DAMAGES = {
    "empty": lambda data: b"",
    "cut": lambda data: data[:-9],
    "one bit": lambda data: data[:200] + bytes([data[200] ^ 4]) + data[201:],
    "another key": lambda data: zlib.compress(b"x" + zlib.decompress(data)[1:]),
    "another shape": lambda data: zlib.compress(zlib.decompress(data)[:64] + b"\x01"),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_entry_is_a_miss_and_is_mended(run, result_cache, damage):
    first, _ = run("analyze", "a.mlir")
    (entry,) = entries(result_cache)
    entry.write_bytes(DAMAGES[damage](entry.read_bytes()))
    assert [run("analyze", "a.mlir") for _ in range(2)] == [(first, True), (first, False)]


def test_a_cache_that_cannot_be_written_only_costs_time(run, here, monkeypatch):
    first, _ = run("analyze", "a.mlir")
    monkeypatch.setenv("WHYCOPY_CACHE", str(here / "a.mlir"))
    assert run("analyze", "a.mlir") == (first, True)


def test_no_cache_neither_reads_nor_writes(run, result_cache):
    run("analyze", "a.mlir", "--no-cache")
    assert not result_cache.exists()
    run("analyze", "a.mlir")
    assert run("analyze", "a.mlir", "--no-cache")[1]


def test_a_failure_is_not_kept(run, here, result_cache, trapped_engine):
    (here / trapped_engine.search_path.split(os.pathsep)[0] / "souffle").write_text("#!/bin/sh\nexit 3\n")
    assert "could not be analyzed" in run("analyze", "a.mlir", "--engine", "souffle")[0]
    assert not entries(result_cache)


def test_old_entries_are_dropped(run, result_cache):
    run("analyze", "a.mlir")
    for path in result_cache.iterdir():
        os.utime(path, (0, time.time() - 31 * 24 * 60 * 60))
    assert run("analyze", "a.mlir")[1]


def test_bytes_that_are_not_utf_8_survive(run, here):
    write_files(here, {"a.mlir": b"// caf\xe9\n" + ONE_COPY.encode()})
    assert all(invoke("fold", "a.mlir").stdout_bytes.startswith(b"// caf\xe9\n") for _ in range(2))
