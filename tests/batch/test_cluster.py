"""A real Dask cluster on this machine, started as a user would start it."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.support.corpus import LOOP, MARKED, eventually, is_running, write_files
from tests.support.programs import program
from tests.support.reading import COMMAND, FIXTURES, invoke, run
from whycopy.batch import executors
from whycopy.batch.base import BatchError

pytest.importorskip("distributed")


class Cluster:
    def __init__(self, folder, processes):
        self._folder, self._processes = folder, processes
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", "address.json")
        assert eventually(lambda: (folder / "address.json").exists() and (folder / "address.json").stat().st_size)
        self.address = json.loads((folder / "address.json").read_text())["address"]

    def _start(self, *arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *local]
        # In a folder of its own, none of the paths that the client names leads anywhere.
        process = self._processes.enter_context(subprocess.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL))
        self._processes.callback(process.terminate)
        return process

    def add_worker(self, *options):
        return self._start("worker", self.address, "--nthreads", "1", *options)


@pytest.fixture
def cluster(tmp_path_factory, trapped_engine):
    with ExitStack() as processes:
        yield Cluster(tmp_path_factory.mktemp("elsewhere"), processes)


def test_a_cluster_gives_the_same_bytes_without_seeing_the_files(here, cluster):
    cluster.add_worker()
    files = {f"in/{seed}.mlir": program(seed) for seed in range(30)} | {"in/bad.mlir": "}", "loop.mlir": LOOP}
    files |= {f"in/{path.name}": path.read_text() for path in (FIXTURES / "dialects").iterdir()}
    write_files(here, files)
    for command in (["analyze", "in", "--format", "json", "--rules", "in/signal.dl"], ["fold", "--diff", "loop.mlir"]):
        local, remote = (
            run(*command, "--no-cache", "--engine", "clingo", *where)
            for where in ([], ["--scheduler", cluster.address])
        )
        assert len(local.stdout) > 500
        assert (remote.returncode, remote.stdout, remote.stderr) == (local.returncode, local.stdout, local.stderr)


@pytest.mark.slow
def test_the_work_of_a_killed_worker_goes_to_another(here, cluster, trapped_engine):
    first = cluster.add_worker("--no-nanny")
    write_files(here, {f"{name}.mlir": MARKED.format(name) for name in ("a", "once", "z")})
    command = [*COMMAND, "analyze", ".", "--format", "json", "--engine", "souffle", "--no-cache"]
    with subprocess.Popen([*command, "--scheduler", cluster.address], stdout=subprocess.PIPE) as client:
        orphans = eventually(trapped_engine.trapped)
        first.kill()
        cluster.add_worker()
        output = client.communicate(timeout=90)[0]
    assert (client.returncode, output) == (0, subprocess.run(command, capture_output=True).stdout)
    assert eventually(lambda: not any(map(is_running, orphans)), 10)


def test_limits_hold_on_a_cluster_and_a_lost_scheduler_is_an_error(here, cluster, trapped_engine):
    cluster.add_worker()
    write_files(here, {"hang.mlir": MARKED.format("hang")})
    command = ["analyze", ".", "--engine", "souffle", "--scheduler", cluster.address]
    assert "stopped after 2 s" in run(*command, "--timeout", 2).stderr
    seen = trapped_engine.trapped()
    with subprocess.Popen([*COMMAND, *command], stderr=subprocess.PIPE, text=True) as client:
        assert eventually(lambda: trapped_engine.trapped() != seen)
        cluster.scheduler.kill()
        complaint = client.communicate(timeout=90)[1]
    os.kill(trapped_engine.trapped()[-2], 9)
    assert (client.returncode, complaint) == (2, f"error: lost the Dask scheduler at {cluster.address}\n")


def test_a_cluster_that_cannot_serve_says_why(cluster, monkeypatch):
    def analyze():
        invoke("analyze", FIXTURES / "stale-read.mlir", "--scheduler", cluster.address)

    with monkeypatch.context() as patch, pytest.raises(BatchError, match="no worker has joined"):
        patch.setattr(executors, "_SECONDS_FOR_A_WORKER", 0.5)
        analyze()
    cluster.add_worker()
    monkeypatch.setattr("whycopy.batch.runner.product_digest", lambda: "another")
    with pytest.raises(BatchError, match="another version of whycopy"):
        analyze()
    cluster.scheduler.kill()
    cluster.scheduler.wait()
    monkeypatch.setattr(executors, "_SECONDS_TO_CONNECT", 0.5)
    with pytest.raises(BatchError, match="cannot reach a Dask scheduler"):
        analyze()


@pytest.mark.slow
def test_the_loss_of_the_last_worker_is_an_error(here, cluster, trapped_engine):
    worker = cluster.add_worker("--no-nanny")
    write_files(here, {"hang.mlir": MARKED.format("hang")})
    command = [*COMMAND, "analyze", ".", "--engine", "souffle", "--scheduler", cluster.address, "--timeout", "10"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as client:
        try:
            assert eventually(trapped_engine.trapped)
            worker.kill()
            complaint = client.communicate(timeout=60)[1]
        finally:
            client.kill()
    assert (client.returncode, "has lost its last worker" in complaint) == (2, True)


def test_a_cluster_of_another_version_is_an_error(here, cluster):
    cluster.add_worker()
    write_files(here, {"distributed-2099.1.0.dist-info/METADATA": "Name: distributed\nVersion: 2099.1.0\n"})
    # Dask takes its version from the metadata or, in older releases, from the module.
    program = "import distributed as d, runpy; d.__version__ = '2099.1.0'; runpy.run_module('whycopy', {}, '__main__')"
    command = ["analyze", FIXTURES / "stale-read.mlir", "--scheduler", cluster.address]
    done = subprocess.run([sys.executable, "-c", program, *command], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), "distributed 2099.1.0" in done.stderr) == (2, 1, True)
