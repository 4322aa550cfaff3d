import os
import resource
import signal
import subprocess
import time

import pytest

from tests.support.reading import COMMAND, FIXTURES, invoke, run
from whycopy.batch.files import read_source, replace_text
from whycopy.frontend.source import InputError

TEXT = (FIXTURES / "running-sum.mlir").read_text()


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.mlir").write_text(TEXT)
    return tmp_path / "a.mlir"


def is_untouched(path, text=TEXT):
    return path.read_text() == text and list(path.parent.iterdir()) == [path]


def test_writing_keeps_the_mode_and_the_link(path):
    link = path.with_name("link.mlir")
    link.symlink_to(path.name)
    path.chmod(0o751)
    assert invoke("fold", "--write", link).exit_code == 0
    assert link.is_symlink() and path.read_text() != TEXT
    assert (path.stat().st_mode & 0o777, sorted(path.parent.iterdir())) == (0o751, [path, link])


@pytest.mark.parametrize("edited", [TEXT + "// more\n", TEXT[:-1], TEXT.replace("Adds", "Sums")])
def test_a_file_that_changed_meanwhile_is_refused(path, edited):
    source = read_source(str(path))
    path.write_text(edited)
    with pytest.raises(InputError, match="changed while it was being folded"):
        replace_text(source, "new")
    assert is_untouched(path, edited)


@pytest.mark.parametrize("step", ["open", "fsync", "replace"])
@pytest.mark.parametrize(
    ("fault", "raised"), [(PermissionError(13, "denied"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_fault_at_any_step_leaves_the_file_whole_and_alone(path, step, fault, raised, monkeypatch):
    def fail(*_):
        raise fault

    source = read_source(str(path))
    with monkeypatch.context() as patch, pytest.raises(raised):
        patch.setattr(os, step, fail)
        replace_text(source, "new")
    assert is_untouched(path)


def test_a_disk_that_fills_up_leaves_the_file_whole(path):
    limit = (len(TEXT) // 2, len(TEXT) // 2)
    done = run(
        "fold",
        "--write",
        "--engine",
        "clingo",
        path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert (done.returncode, done.stderr) == (
        2,
        f"{path}:1:1: error: cannot write this file, which is left as it is: File too large\n",
    )
    assert is_untouched(path)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written_is_an_error():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "analyze", "-"], input=b"", stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"error: cannot write the output: No space left on device\n")


def test_a_reader_that_stops_early_is_no_error_message(path):
    path.write_text("// a comment\n" * 100_000)
    with subprocess.Popen([*COMMAND, "fold", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_engine_and_removes_its_files(path, number, tmp_path_factory):
    tools, scratch = tmp_path_factory.mktemp("tools"), tmp_path_factory.mktemp("scratch")
    started = tools / "pid"
    (tools / "souffle").write_text(
        f"#!/bin/sh\necho $$ > '{started}.new'\nmv '{started}.new' '{started}'\nexec sleep 60\n"
    )
    (tools / "souffle").chmod(0o755)
    with subprocess.Popen(
        [*COMMAND, "fold", "--write", "--engine", "souffle", path],
        env=os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}", "TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        # A test run in the background would hand down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while not started.exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 128 + number
    assert is_untouched(path) and not list(scratch.iterdir())
    state = subprocess.run(["ps", "-o", "stat=", "-p", started.read_text().strip()], capture_output=True, text=True)
    assert state.stdout.strip()[:1] in ("", "Z")
