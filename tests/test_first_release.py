"""What release 0.1 promised still holds. The files in fixtures/stored were made with it, and are never edited."""

import json
import shutil

import pytest

import whycopy
from tests.support import interface
from tests.support.corpus import NO_COPY, analyzed
from tests.support.reading import FIXTURES, ONE_COPY, invoke
from whycopy.datalog.library import load_rules

STORED = FIXTURES / "stored"
PROMISED = json.loads((STORED / "interface-0.1.json").read_text())
CHOICES = {
    "analyze --format": "text summary json sarif github html",
    "analyze --model": "llvm-24 llvm-22 precise",
    "analyze --heuristic": "bottom-up top-down bottom-up-from-terminators",
    "analyze --engine": "auto clingo",
    "analyze --fail-on": "error warning note read-after-write not-writable parallel-region yield-not-equivalent "
    "unavoidable-conflict implicit-copy needless-copy unsafe-in-place unknown-op fold-available",
    "fold --only": "loop-destination iter-args dead-results sibling-fusion producer-fusion repeat-producer "
    "reuse-destination read-first",
}


def missing(promised, present):
    lost = {name: [each for each in items if each not in present.get(name, ())] for name, items in promised.items()}
    return {name: items for name, items in lost.items() if items or name not in present}


def test_flags():
    assert missing(PROMISED["flags"], interface.flags()) == {}


@pytest.mark.parametrize("option", CHOICES)
def test_choices(option):
    statuses = {each: invoke(*option.split(), each, "-", input=NO_COPY).exit_code for each in CHOICES[option].split()}
    assert statuses == dict.fromkeys(statuses, 0)


@pytest.mark.parametrize(
    ("command", "text", "status"),
    [
        *((command, ONE_COPY, 0) for command in ("analyze", "explain", "fold", "fold --diff", "facts")),
        *((command, NO_COPY, 0) for command in ("analyze --check", "fold --check")),
        *((command, ONE_COPY, 1) for command in ("analyze --check", "analyze --fail-on warning", "fold --check")),
        *((command, "}", 2) for command in ("analyze", "analyze --check", "explain", "fold", "facts")),
        ("analyze --no-such-flag", NO_COPY, 2),
    ],
)
def test_exit_statuses(command, text, status):
    assert invoke(*command.split(), "-", input=text).exit_code == status


def test_json_fields_and_their_types():
    assert missing(PROMISED["json"], interface.json_fields()) == {}
    assert json.loads(invoke("analyze", "-", "--format", "json", input=NO_COPY).stdout)["version"] == 1


def test_python_names():
    assert missing(PROMISED["python"], interface.python_names()) == {}


def test_python_calls():
    report = whycopy.analyze(FIXTURES / "stale-read.mlir", whycopy.Options(model="llvm-22"))
    assert (report.status, report.operations[0]) == ("ok", ("tensor.insert", 2, 13, (None, False, None)))
    assert "read-after-write" in str(whycopy.explain(ONE_COPY, line=2))
    assert whycopy.analyze(whycopy.fold(ONE_COPY, only="read-first").text).functions[0].copies == 0
    assert [(each.line, each.column) for each in whycopy.analyze("\n }").problems] == [(2, 2)]
    with pytest.raises(whycopy.InputError) as raised:
        whycopy.fold("\n }")
    assert (raised.value.line, raised.value.column, bool(raised.value.cause)) == (2, 2, True)
    with pytest.raises(whycopy.RuleError):
        whycopy.analyze(ONE_COPY, whycopy.Options(rules=[FIXTURES / "stale-read.mlir"]))
    with pytest.raises(ValueError, match="no-such-fold"):
        whycopy.fold(ONE_COPY, only="no-such-fold")


def test_the_fixture_for_rule_tests(solve):
    assert solve(ONE_COPY, "out_of_place") == {"tensor.insert(%t)"}
    assert solve.facts("reaches", reach_query=[(1,)], edge=[(1, 2), (3, 1)]) == {(1, 1), (1, 2)}
    stored = (STORED / "rules-1.mlir").read_text()
    assert solve(stored, "reaches", rules=[STORED / "rules-1.dl"]) == {("acme.clear", "%b"), ("acme.scale", "%blend")}


def test_documented_relations_and_their_columns():
    documented = interface.documented_columns((interface.ROOT / "docs/relations.md").read_text(encoding="utf-8"))
    declared = {
        name: ", ".join(f"{column.name}: {column.type}" for column in relation.columns)
        for name, relation in load_rules().relations.items()
    }
    for present in (documented, declared):
        assert {name: present.get(name) for name in PROMISED["relations"]} == PROMISED["relations"]


def test_a_stored_baseline_accepts_what_it_did_and_no_more(here):
    shutil.copytree(FIXTURES, here, dirs_exist_ok=True)
    gate = ["stale-read.mlir", "running-sum.mlir", "--baseline", "stored/baseline-1.json"]
    status, files = analyzed(*gate)
    assert (status, {each["in_baseline"] for file in files.values() for each in file["findings"]}) == (0, {True})
    (here / "stale-read.mlir").write_text(ONE_COPY)
    assert analyzed(*gate)[0] == 1


def test_stored_settings():
    """Their paths count from their own folder."""
    settings = ["--config", STORED / "settings-1.toml"]
    paths = [FIXTURES / name for name in ("dialects/signal.mlir", "syntax", "running-sum.mlir", "stale-read.mlir")]
    code, files = analyzed(*paths, *settings)
    found = {path.rpartition("/")[2]: file["findings"] for path, file in files.items()}
    assert (code, found["signal.mlir"], "known-ops.mlir" in found) == (0, [], False)
    assert [each["severity"] for each in found["running-sum.mlir"] if each["cost"]] == ["warning"]
    assert invoke("fold", "--check", FIXTURES / "running-sum.mlir", *settings).exit_code == 0


def test_stored_rules(monkeypatch):
    monkeypatch.chdir(STORED)
    operations = analyzed("rules-1.mlir", "--rules", "rules-1.dl")[1]["rules-1.mlir"]["operations"]
    assert [each["in_place"] for each in operations] == [
        [False], [True, True], [False, True], [True], [True], [True], [True, None, None]
    ]  # fmt: skip
    assert invoke("query", "rules-1.dl", "rules-1.mlir", "--format", "csv").stdout.splitlines() == [
        "file,line,column,writer,tensor",
        "rules-1.mlir,2,12,acme.clear@2:12,%b@1:35",
        "rules-1.mlir,4,12,acme.scale@4:12,%blend@3:3",
    ]
