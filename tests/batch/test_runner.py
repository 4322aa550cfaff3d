import json
import os
import pickle
import pty
import signal
import subprocess

import pytest

import whycopy
from bench.shapes import SHAPES
from tests.support.corpus import LOOP, MARKED, NO_COPY, analyzed, eventually, is_running, write_files
from tests.support.greedy_task import FillMemoryAndSpin
from tests.support.programs import program
from tests.support.reading import COMMAND, ONE_COPY, invoke
from whycopy.batch import isolation, runner
from whycopy.batch.base import Failure, Limits, attempt
from whycopy.batch.inputs import Exclusions, find_inputs
from whycopy.batch.tasks.analyze import Analyze
from whycopy.frontend.source import Source
from whycopy.reports.json_report import file_json


def statuses(files):
    return {path: file["status"] for path, file in files.items()}


@pytest.mark.slow
def test_neither_the_workers_nor_the_other_files_show_in_a_result(here, monkeypatch):
    texts = {f"{seed:02}.mlir": program(seed) for seed in range(12)} | {"bad.mlir": "func.func @f(", "loop.mlir": LOOP}
    write_files(here, texts)
    one = invoke("analyze", ".", "--format", "json", "--no-cache", "--jobs", 1)
    # Other groups, and a new process for each.
    monkeypatch.setattr(runner, "_SMALLEST_GROUP", 1)
    monkeypatch.setattr(isolation, "_MOST_BYTES_SERVED", 10_000)
    three = invoke("analyze", ".", "--format", "json", "--no-cache", "--jobs", 3)
    assert (one.exit_code, one.stdout, one.stderr) == (2, three.stdout, three.stderr)
    alone = [file_json(whycopy.analyze(here.joinpath(name).relative_to(here))) for name in sorted(texts)]
    assert json.loads(one.stdout)["files"] == json.loads(json.dumps(alone))


def test_fold_takes_a_folder_and_writes_each_file_once(here):
    write_files(here, {"a.mlir": LOOP, "b/c.mlir": ONE_COPY, "b/skip.mlir": LOOP, "d.mlir": NO_COPY, "e.mlir": "}"})
    result = invoke("fold", ".", "a.mlir", "--write", "--exclude", "skip.*", "--jobs", 2)
    assert result.exit_code == 2
    assert [line.split(":")[0] for line in result.stdout.splitlines() if ": applied " in line] == ["a.mlir", "b/c.mlir"]
    assert result.stderr.startswith("e.mlir:1:1: error:") and result.stderr.count("error") == 1
    assert (here / "a.mlir").read_text() == whycopy.fold(LOOP).text != LOOP
    assert (here / "b/skip.mlir").read_text() == LOOP


def test_a_file_that_hangs_or_kills_its_worker_fails_alone(here, trapped_engine, tmp_path_factory, monkeypatch):
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    write_files(here, {f"{name}.mlir": MARKED.format(name) for name in ("a", "die", "hang", "z")})
    status, files = analyzed(".", "--engine", "souffle", "--timeout", 4, "--jobs", 2)
    assert (status, statuses(files)) == (
        2,
        {"a.mlir": "ok", "die.mlir": "error", "hang.mlir": "timeout", "z.mlir": "ok"},
    )
    assert files["hang.mlir"]["message"] == "hang.mlir:1:1: stopped after 4 s; --timeout sets that limit"
    assert "was ended by signal 9" in files["die.mlir"]["message"]
    assert eventually(lambda: not any(map(is_running, trapped_engine.trapped())), 5)
    assert not list(scratch.iterdir())


def test_a_file_that_needs_too_much_memory_fails_alone(here):
    write_files(here, {"large.mlir": SHAPES["chain"](60_000), "small.mlir": ONE_COPY})
    status, files = analyzed(".", "--max-memory", "160M", "--engine", "clingo")
    assert (status, statuses(files)) == (2, {"large.mlir": "error", "small.mlir": "ok"})
    assert "the 160 MiB that --max-memory allows" in files["large.mlir"]["message"]


def test_a_worker_that_spins_at_its_memory_cap_is_ended(monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    order = pickle.dumps((FillMemoryAndSpin(), []))
    answer = isolation.children.ask(order, Limits(seconds=20, bytes=150 << 20))
    assert answer == Failure.of_file("it needs more memory than the 150 MiB that --max-memory allows")


@pytest.mark.parametrize(("limit", "status"), [([], "error"), (["--timeout", 3], "timeout")])
def test_a_pipe_in_a_folder_does_not_hold_up_the_batch(here, limit, status):
    os.mkfifo(write_files(here, {"a.mlir": ONE_COPY}) / "pipe.mlir")
    assert statuses(analyzed(".", *limit)[1]) == {"a.mlir": "ok", "pipe.mlir": status}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_worker_and_no_file_outlives_the_command(here, trapped_engine, tmp_path_factory, number):
    write_files(here, {"a.mlir": MARKED.format("hang"), "b.mlir": NO_COPY})
    scratch = tmp_path_factory.mktemp("scratch")
    with subprocess.Popen(
        [*COMMAND, "analyze", ".", "--engine", "souffle"],
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert eventually(trapped_engine.trapped)
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)
    assert eventually(lambda: not any(map(is_running, trapped_engine.trapped())) and not list(scratch.iterdir()), 10)


def test_a_fault_of_the_product_is_the_outcome_of_its_file(monkeypatch):
    monkeypatch.setattr("whycopy.analysis.analyze.analyze_sources", lambda *_: {}["oops"])
    outcome = attempt(Analyze(whycopy.Options()), [Source("a.mlir", ONE_COPY)])
    assert outcome == Failure.of_file("whycopy has a fault, which this file shows: KeyError: 'oops'")


def test_files_are_read_only_as_the_workers_need_them(here, monkeypatch):
    monkeypatch.setattr(runner, "_LARGEST_GROUP", 1)
    write_files(here, {f"{number}.mlir": NO_COPY for number in range(10)})
    inputs = find_inputs(["."], Exclusions()).files
    read, real = [], type(inputs[0]).read
    monkeypatch.setattr(type(inputs[0]), "read", lambda self, seconds: read.append(self) or real(self, seconds))
    batch = runner.Batch(jobs=1, use_cache=False)
    read_by_then = list(batch.run(Analyze(whycopy.Options()), inputs, lambda *_: len(read)))
    assert max(count - done for done, count in enumerate(read_by_then)) == 2


def test_the_progress_bar_is_for_a_terminal_only(here):
    write_files(here, {"a.mlir": ONE_COPY, "b.mlir": "}", "c.mlir": NO_COPY})
    reader, terminal = pty.openpty()
    shown = subprocess.run(
        [*COMMAND, "analyze", "."], stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    )
    screen = os.read(reader, 1 << 16).decode()
    os.close(reader), os.close(terminal)
    plain = invoke("analyze", ".")
    assert "3/3" in screen and "b.mlir:1:1" in screen
    assert "3/3" not in plain.stderr and shown.stdout.decode() == plain.stdout


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [("--timeout", "0", "above 0"), ("--timeout", "nan", "above 0"), ("--max-memory", "512", "with its unit")],
)
def test_a_limit_that_makes_no_sense_is_bad_usage(option, value, cause):
    result = invoke("analyze", "-", option, value, input="")
    assert (result.exit_code, cause in result.stderr) == (2, True)
