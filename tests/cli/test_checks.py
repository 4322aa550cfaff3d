"""Users' own findings, `query` as a gate, and `// whycopy: allow`."""

import json

import pytest

import whycopy
from tests.support.corpus import NO_COPY, write_files
from tests.support.reading import ONE_COPY, invoke
from whycopy.reports.formats import FormatName

CHECK = """
user_finding("team-copy", "warning", use, cat("<b>\\"", name, "\\" is copied")) :-
    inserted_copy(use, value, _), value_name(value, name).
"""
COPIED = """
.decl copied(use: Use, index: number)
copied(use, index) :- out_of_place(use), operand(use, _, index, _).
.output copied
"""


@pytest.fixture
def files(here):
    return write_files(here, {"check.dl": CHECK, "q.dl": COPIED, "a.mlir": ONE_COPY, "b.mlir": NO_COPY})


def analyze(*arguments):
    return invoke("analyze", *arguments, "--rules", "check.dl")


def test_a_users_finding_is_at_the_operation_of_its_subject(files):
    report = whycopy.analyze(ONE_COPY, whycopy.Options(rules="check.dl"))
    (own,), (built_in,) = (
        [each for each in report.findings if each.code == code] for code in ("team-copy", "read-after-write")
    )
    assert (own.severity, own.message) == ("warning", '<b>"%t" is copied')
    assert (own.span, own.op, own.function) == (built_in.span, built_in.op, built_in.function)


@pytest.mark.parametrize("format", FormatName)
def test_it_is_in_every_format(files, format):
    result = analyze("a.mlir", "--format", format)
    assert (result.exit_code, "team-copy" in result.stdout) == (0, True)


@pytest.mark.parametrize("place", ["a.mlir", "a.mlir:2"])
def test_explain_shows_it(files, place):
    assert '[team-copy]: <b>"%t" is copied' in invoke("explain", place, "--rules", "check.dl").stdout


def test_it_fails_a_gate_until_a_baseline_accepts_it(files):
    assert [analyze(name, "--fail-on", "team-copy").exit_code for name in ("a.mlir", "b.mlir")] == [1, 0]
    assert analyze("a.mlir", "--fail-on", "team-cpy").exit_code == 2
    analyze("a.mlir", "--write-baseline", "known.json")
    assert analyze("a.mlir", "--fail-on", "team-copy", "--baseline", "known.json").exit_code == 0


def test_an_aggregate_sees_one_whole_file(files):
    count = 'user_finding("n", "note", f, to_string(n)) :- is_function(f), n = count : is_function(_).'
    write_files(files, {"check.dl": count, "b.mlir": NO_COPY + "// -----\n// a call\n" + NO_COPY})
    reports = json.loads(analyze("a.mlir", "b.mlir", "--format", "json").stdout)["files"]
    counts = [[each["message"] for each in report["findings"] if each["code"] == "n"] for report in reports]
    assert counts == [["1"], ["2", "2"]]


@pytest.mark.parametrize("command", [["analyze", "--rules"], ["query"]])
def test_a_misspelt_op_name_is_warned_of_once(files, command):
    write_files(files, {"check.dl": '.decl it(op: Op)\nit(op) :- operation(op, "tensor.isnert", _, _).\n.output it'})
    result = invoke(*command, "check.dl", "a.mlir", "b.mlir")
    assert result.exit_code == 0
    assert (
        result.stderr == "check.dl:2:25: warning: no input has the op `tensor.isnert`; did you mean `tensor.insert`?\n"
    )


def test_query_check_fails_on_any_row(files):
    assert [invoke("query", "q.dl", name, "--check").exit_code for name in ("a.mlir", "b.mlir")] == [1, 0]
    assert invoke("query", "check.dl", "a.mlir", "--check").exit_code == 1


def test_query_as_json_and_from_python(files):
    write_files(files, {"c.mlir": "}"})
    result = invoke("query", "q.dl", ".", "--format", "json")
    answer, use = json.loads(result.stdout), {"line": 2, "column": 32, "name": "tensor.insert(%t)"}
    assert answer["relations"] == {
        "copied": [{"path": "a.mlir", "line": 2, "column": 32, "values": {"use": use, "index": 1}}]
    }
    assert (result.exit_code, [error["path"] for error in answer["errors"]]) == (2, ["c.mlir"])
    assert whycopy.query("q.dl", ONE_COPY) == {"copied": [{"use": whycopy.Thing(**use), "index": 1}]}
    with pytest.raises(whycopy.InputError):
        whycopy.query("q.dl", "}")


def marked(above="", beside="", newline="\n"):
    head, write, *rest = ONE_COPY.splitlines()
    report = whycopy.analyze(newline.join([head, above, f"{write} {beside}", *rest]))
    return report, {each.code: each.message for each in report.findings if each.code != "fold-available"}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "mark",
    [
        {"above": "  // whycopy: allow read-after-write"},
        {"above": "//whycopy:allow read-after-write: the old value is the result\n\n  // CHECK: memref.copy"},
        {"beside": "// whycopy: allow read-after-write."},
    ],
)
def test_a_mark_accepts_the_finding_and_keeps_its_cost(mark, newline):
    report, left = marked(**mark, newline=newline)
    assert (left, [each.code for each in report.allowed], report.functions[0].copies) == ({}, ["read-after-write"], 1)


@pytest.mark.parametrize(
    ("comment", "cause"),
    [
        ("// whycopy: allow implicit-copy", "`tensor.insert` has no `implicit-copy` finding"),
        ("// whycopy: allow read-after-wrte", "did you mean `read-after-write`?"),
        ("// whycopy: allow", "it names no code"),
        ("// whycopy: allow read-after-write\n%c = arith.constant 0 : i32", "`arith.constant` has no"),
    ],
)
def test_a_mark_that_covers_nothing_is_a_note(comment, cause):
    _, left = marked(comment)
    assert (sorted(left), cause in left["unused-allow"]) == (["read-after-write", "unused-allow"], True)


def test_a_string_is_no_mark():
    _, left = marked('"x.note"() {text = "// whycopy: allow read-after-write"} : () -> ()')
    assert list(left) == ["read-after-write"]


def test_one_mark_accepts_several_codes_and_explain_still_explains(files):
    write_files(files, {"a.mlir": ONE_COPY.replace("\n", "\n// whycopy: allow read-after-write, team-copy\n", 1)})
    assert analyze("a.mlir", "--check").exit_code == 0
    assert "comment accepts this" in invoke("explain", "a.mlir:3").stdout
