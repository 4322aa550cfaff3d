"""What GitHub's documentation asks of SARIF files and annotations."""

import json
import subprocess

import pytest

from tests.support.corpus import write_files
from tests.support.reading import ONE_COPY, invoke
from whycopy.frontend.source import Source
from whycopy.reports import markdown, sarif
from whycopy.reports.line_hashes import line_hashes

LOCATED = ONE_COPY.replace("xf32>\n", 'xf32> loc("src/model.py":2:5)\n', 1)


def run(*arguments):
    return json.loads(invoke("analyze", "--format", "sarif", *arguments).stdout)["runs"][0]


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def conflict(*arguments):
    return next(result for result in run(*arguments)["results"] if result["ruleId"] == "read-after-write")


def sized(count):
    return "".join(ONE_COPY.replace("@f", f"@f{n}").replace("<4x", f"<{n}x") for n in range(1, count + 1))


@pytest.fixture
def checkout(here, monkeypatch):
    for name in ("GITHUB_WORKSPACE", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)
    write_files(here, {"src/model.py": "def f(t):\n    t[0] = 1\n", "models/a.mlir": LOCATED, "build/a.mlir": LOCATED})
    subprocess.run("git init -q . && git add src models", shell=True, check=True)
    return here


def test_paths_count_from_the_root_wherever_it_runs(checkout, monkeypatch):
    for folder, path in [(checkout, "models"), (checkout / "src", "../models"), (checkout.parent, checkout / "models")]:
        monkeypatch.chdir(folder)
        result = conflict(path)
        assert place(result["locations"][0]) == ("models/a.mlir", 2)
        assert place(result["relatedLocations"][-1]) == ("src/model.py", 2)
        assert "file=models/a.mlir,line=2" in invoke("analyze", "--format", "github", path).stdout


def test_a_finding_in_generated_mlir_goes_on_its_source(checkout):
    result = conflict("build")
    assert place(result["locations"][0]) == ("src/model.py", 2)
    assert place(result["relatedLocations"][-1]) == ("build/a.mlir", 2)
    expected = line_hashes(Source("", (checkout / "src/model.py").read_text()), {2})[2]
    assert result["partialFingerprints"]["primaryLocationLineHash"] == expected
    assert "::warning file=src/model.py,line=2,col=5," in invoke("analyze", "--format", "github", "build").stdout
    assert "is read afterwards (from src/model.py:2:5)\n" in invoke("analyze", "build").stdout


def test_every_rule_is_described_in_full(checkout):
    for rule in run("models")["tool"]["driver"]["rules"]:
        assert len(rule["shortDescription"]["text"]) < len(rule["fullDescription"]["text"]) <= 1024
        assert rule["help"]["text"]


def test_a_line_hash_goes_by_the_text_without_blanks():
    def hashes(text):
        return line_hashes(Source("", text), {1, 2})

    units = [*map(ord, "a\n"), 0xD83D, 0xDE00, 0xFFFF]
    assert hashes("a\n😀")[1] == f"{sum(unit * 37 ** (99 - at) for at, unit in enumerate(units)) % 2**64:x}:1"
    assert hashes(" a\t\r\n b") == hashes("a\nb") != hashes("a\nc")
    first, second = hashes("x\n" * 200).values()
    assert second == first.replace(":1", ":2")


def test_past_the_limit_the_costliest_results_are_kept(here, monkeypatch):
    monkeypatch.setattr(sarif, "MOST_RESULTS", 3)
    write_files(here, {"a.mlir": sized(5)})
    found = run("a.mlir")
    assert [result["properties"]["copied_bytes"] for result in found["results"]] == [12, 16, 20]
    (said,) = found["invocations"][0]["toolExecutionNotifications"]
    assert "at most 3 results" in said["message"]["text"] and found["invocations"][0]["executionSuccessful"]


def test_the_costliest_annotations_come_first_and_the_summary_has_the_rest(here, monkeypatch):
    write_files(here, {"a.mlir": sized(12), "summary.md": "an earlier command's\n"})
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(here / "summary.md"))
    lines = invoke("analyze", "--format", "github", "a.mlir").stdout.splitlines()
    assert all(f"a copy of {4 * size} B" in line for size, line in zip(range(12, 0, -1), lines, strict=False))
    summary = (here / "summary.md").read_text()
    assert summary.startswith("an earlier command's\n### whycopy")
    assert [row.split(" | ")[2] for row in summary.splitlines() if "read-after-write" in row] == ["8 B", "4 B"]


def test_text_from_the_input_is_no_markdown():
    assert markdown.prose("<b>[a](b) | @all `x|y`") == r"\<b\>\[a\](b) \| `@all` `x\|y`"
    assert markdown.code("a`b\n") == "`` a`b\ufffd ``"
