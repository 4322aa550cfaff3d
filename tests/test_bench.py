"""A benchmark must leave nothing behind that slows the next one."""

import psutil

from bench.processes import PEER, measure, peer_command


def script(path, body):
    path.parent.mkdir(parents=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_a_peer_that_is_stopped_does_not_outlive_its_launcher(tmp_path, monkeypatch):
    started = tmp_path / "pid"
    folder = tmp_path / "lib/python3/site-packages/iree/compiler/_mlir_libs"
    program = script(folder / PEER, f"echo $$ > '{started}'; exec sleep 20")
    launcher = script(tmp_path / "bin" / PEER, f"'{program}'; exit")
    monkeypatch.setenv("PATH", str(launcher.parent), prepend=":")
    assert not measure(peer_command(), limit=1).finished
    assert not psutil.pid_exists(int(started.read_text()))
