import json

import pytest

import whycopy
from tests.support.reading import FIXTURES, ONE_COPY, invoke
from whycopy.frontend.parser import parse
from whycopy.frontend.source import Source

LOG_PATH = FIXTURES / "syntax/passes.log"
LOG = LOG_PATH.read_text()
TITLES = ["1: After CSE (cse)", "2: After CanonicalizerPass: canonicalize"]


def titles(text, dump=None, **keywords):
    chunks, errors = parse(Source("a.log", text, dump), **keywords)
    assert not errors
    return [chunk.dump for chunk in chunks]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("split", [True, False])
def test_each_dump_is_a_chunk_and_all_else_is_passed_over(line_end, split):
    assert titles(LOG.replace("\n", line_end), split=split) == TITLES


@pytest.mark.parametrize(
    ("banner", "title"),
    [
        (
            "// -----// IR Dump Before A (a) ('func.func' operation: @f) //----- //",
            "Before A (a) ('func.func' operation: @f)",
        ),
        ("// -----// IR Dump After A Failed (a) //----- //", "After A Failed (a)"),
        ("// *** IR Dump After CSE ***", "After CSE"),
        ("*** IR Dump After CSE *** ('func' operation: @f)", "After CSE ('func' operation: @f)"),
    ],
)
def test_the_banners_of_all_versions(banner, title):
    assert titles(f"{banner}\n{ONE_COPY}")[-1] == f"1: {title}"


def test_a_check_line_is_no_banner():
    assert titles(f"// CHECK: // -----// IR Dump After A //----- //\n{ONE_COPY}") == [""]


def test_programs_before_and_in_a_dump_are_all_read():
    text = f"{ONE_COPY}// -----// IR Dump After A //----- //\n{ONE_COPY}\n{ONE_COPY.replace('@f', '@g')}"
    assert [finding.dump for finding in whycopy.analyze(text).findings if finding.cost] == ["", *["1: After A"] * 2]


def test_the_output_of_the_compiler_is_no_part_of_the_last_dump():
    text = "// -----// IR Dump After A //----- //\nmodule {\n}\n\n\n#map = 1\nmodule {\n}\n"
    assert titles(text) == ["1: After A", ""]


@pytest.mark.parametrize(("dump", "index"), [("1", 0), ("2", 1), ("last", 1), ("cse", 0), ("AFTER canonicalize", 1)])
def test_a_dump_is_picked_by_number_or_title(dump, index):
    assert titles(LOG, dump) == [TITLES[index]]


def test_a_broken_dump_does_not_hide_the_others():
    chunks, errors = parse(Source("a.log", LOG.replace("into", "onto", 1)))
    assert ([chunk.dump for chunk in chunks], [error.line for error in errors]) == (TITLES[1:], [4])


def test_a_finding_names_its_dump_and_its_origin():
    [report] = json.loads(invoke("analyze", LOG_PATH, "--dump", "cse", "--format", "json").stdout)["files"]
    assert {op["line"] for op in report["operations"]} == {4, 5, 6}
    [finding] = [finding for finding in report["findings"] if finding["code"] == "read-after-write"]
    assert (finding["line"], finding["dump"], finding["origin"]) == (4, TITLES[0], "step.py:7:4")
    assert "= source: step.py:7:4\n  = dump: 1: After CSE (cse)\n" in invoke("explain", LOG_PATH).stdout


@pytest.mark.parametrize("command", ["analyze", "explain", "facts"])
def test_a_dump_that_is_not_there_lists_those_that_are(command):
    result = invoke(command, LOG_PATH, "--dump", "inline")
    assert result.exit_code == 2
    assert "the log has 2: 1: After CSE (cse); 2: After CanonicalizerPass: canonicalize\n" in result.stderr


def test_only_a_log_has_dumps():
    result = invoke("analyze", "-", "--dump", "1", input=ONE_COPY)
    assert (result.exit_code, "--dump needs a log" in result.stderr) == (2, True)


def test_folding_a_log_keeps_all_that_is_not_ir():
    before, after = LOG.split("// -----// IR Dump After Canon")
    text = f"{before}// -----// IR Dump After A //----- //\n{(FIXTURES / 'running-sum.mlir').read_text()}\n"
    result = whycopy.fold(f"{text}// -----// IR Dump After Canon{after}", only=["loop-destination"])
    assert result.changed
    assert result.text.startswith(before) and result.text.endswith(after)


def test_fold_rewrites_only_the_chosen_dump():
    first, second = (f"// -----// IR Dump After {name} //----- //\nsome logging\n" for name in "AB")
    result = invoke("fold", "-", "--dump", "2", "--only", "read-first", input=first + ONE_COPY + second + ONE_COPY)
    assert result.stdout == first + ONE_COPY + second + whycopy.fold(ONE_COPY, only="read-first").text
    assert not result.stdout.endswith(ONE_COPY)
