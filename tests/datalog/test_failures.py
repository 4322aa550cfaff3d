"""A broken engine is an error, and a broken cache only a miss."""

import os
import subprocess
import sys

import pytest

from whycopy.datalog.engines import EngineError, available_engines, select_engine
from whycopy.datalog.library import load_rules

COPYING = """
func.func @f(%t: tensor<8xf32>, %f: f32, %i: index) -> (tensor<8xf32>, tensor<8xf32>) {
  %w = tensor.insert %f into %t[%i] : tensor<8xf32>
  return %t, %w : tensor<8xf32>, tensor<8xf32>
}
"""


def analyze(*arguments, **environment):
    command = [sys.executable, "-m", "whycopy", "analyze", "-", *arguments]
    changed = os.environ | {name: str(value) for name, value in environment.items()}
    return subprocess.run(command, input=COPYING, env=changed, capture_output=True, text=True)


def install_souffle(folder, script):
    (folder / "souffle").write_text(script)
    (folder / "souffle").chmod(0o755)


# The fifth argument is the folder for the output.
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("#!/bin/sh\necho 'Error: out of memory' >&2; exit 3", "status 3: Error: out of memory"),
        ('#!/bin/sh\n: > "$5/writes.csv"; exit 1', "status 1"),
        ("#!/bin/sh\nkill -KILL $$", "status -9"),
        ("#!/bin/sh\nexit 0", "writes.csv"),
        ('#!/bin/sh\necho nonsense > "$5/writes.csv"', "nonsense"),
        ("#!/no/such/interpreter", "failed"),
    ],
    ids=["complains", "fails after writing", "is killed", "writes nothing", "writes nonsense", "cannot start"],
)
def test_a_broken_souffle_is_an_error(tmp_path, monkeypatch, script, cause):
    install_souffle(tmp_path, script)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(EngineError, match=cause):
        select_engine("souffle").solve(load_rules(), {}, ["writes"])


def test_the_command_reports_it_and_prints_no_result(tmp_path):
    install_souffle(tmp_path, "#!/bin/sh\necho 'Error: out of memory' >&2; exit 3")
    run = analyze("--engine", "souffle", PATH=tmp_path)
    assert run.returncode == 2
    assert "out of memory" in run.stderr
    assert "Traceback" not in run.stderr
    assert "out of place" not in run.stdout


def test_a_failure_of_clingo_is_an_error():
    with pytest.raises(EngineError, match="clingo failed"):
        select_engine("clingo").solve(load_rules(), {"writes": [(1.5,)]}, ["writes"])


def test_auto_takes_souffle_only_where_it_is_on_the_path_and_the_input_is_large(tmp_path, monkeypatch):
    def written(count):
        return select_engine("auto").solve(load_rules(), {"writes": [(use,) for use in range(count)]}, ["writes"])

    monkeypatch.setenv("PATH", str(tmp_path))
    assert available_engines() == ["clingo"]
    assert len(written(50_000)["writes"]) == 50_000
    install_souffle(tmp_path, "#!/bin/sh\nexit 7")
    assert available_engines() == ["clingo", "souffle"]
    assert len(written(50)["writes"]) == 50
    with pytest.raises(EngineError, match="status 7"):
        written(50_000)


def test_auto_keeps_the_embedded_engine_where_the_rules_are_many_for_the_facts(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    install_souffle(tmp_path, "#!/bin/sh\nexit 7")
    clauses = "".join(f"picked(use) :- writes(use), use = {number}.\n" for number in range(200))
    (tmp_path / "many.dl").write_text(f".decl picked(use: Use)\n{clauses}")
    rules, facts = load_rules([tmp_path / "many.dl"]), {"writes": [(use,) for use in range(25_000)]}
    assert len(select_engine("auto").solve(rules, facts, ["picked"])["picked"]) == 200
    with pytest.raises(EngineError, match="status 7"):
        select_engine("auto").solve(rules, facts, ["writes"])


def test_asking_for_a_missing_souffle_says_how_to_get_it(tmp_path):
    run = analyze("--engine", "souffle", PATH=tmp_path)
    assert (run.returncode, run.stdout) == (2, "")
    assert "https://souffle-lang.github.io/install" in run.stderr
    assert "--engine clingo" in run.stderr


def outcome(cache):
    run = analyze("--engine", "clingo", WHYCOPY_CACHE=cache)
    return run.returncode, run.stdout, run.stderr


def test_a_damaged_or_unwritable_cache_changes_nothing(tmp_path):
    cache = tmp_path / "cache"
    expected = outcome(cache)
    assert "read-after-write" in expected[1]
    stored = [path for path in cache.rglob("*") if path.is_file()]
    assert any(path.parent.name == "rules" for path in stored)

    for path in stored:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert outcome(cache) == expected
    # No folder can be made below a file, not even by root.
    assert outcome(stored[0] / "cache") == expected
