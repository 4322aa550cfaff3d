"""A file gives the same result however it was saved, and `fold` keeps it saved that way."""

import json

import pytest

from tests.support.reading import FIXTURES, ONE_COPY, errors_in, invoke

CLEAN = (FIXTURES / "running-sum.mlir").read_bytes()
FORMS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "tabs": lambda data: data.replace(b"  ", b"\t"),
    "no final newline": lambda data: data.rstrip(),
    "latin-1 comment": lambda data: data.replace(b"// Adds", b"// Caf\xe9 adds"),
}


def results(path):
    [report] = json.loads(invoke("analyze", path, "--format", "json", "--engine", "clingo").stdout)["files"]
    assert invoke("fold", path, "--write", "--only", "loop-destination", "--engine", "clingo").exit_code == 0
    return [(op["name"], op["line"], op["in_place"]) for op in report["operations"]], path.read_bytes()


@pytest.fixture(scope="module")
def clean_results(tmp_path_factory):
    path = tmp_path_factory.mktemp("clean") / "clean.mlir"
    path.write_bytes(CLEAN)
    return results(path)


@pytest.mark.parametrize("form", FORMS)
def test_the_decisions_are_the_same_and_fold_keeps_the_form(form, clean_results, tmp_path):
    saved = tmp_path / "mon modèle [1].mlir"
    saved.write_bytes(FORMS[form](CLEAN))
    decisions, folded = clean_results
    assert folded != CLEAN
    assert results(saved) == (decisions, FORMS[form](folded))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("// a comment\r" + ONE_COPY.replace("\n", "\r"), "carriage return alone"),
        (ONE_COPY.replace(" into", "\u00a0into"), "U+00A0 no-break space"),
        (f"\x1b[32m{ONE_COPY}\x1b[0m", "terminal colour code"),
        (ONE_COPY.replace("%old", "%\u00e9"), "unexpected character `%`"),
        (ONE_COPY.replace(" into", "\udca0into"), "the byte 0xA0 is not UTF-8"),
        (f"```mlir\n{ONE_COPY}```\n", "Markdown fence"),
        (ONE_COPY.encode("utf-16-le").decode(), "UTF-16"),
        (ONE_COPY + '{-# dialect_resources: {builtin: {w: "0x00', "expected `#-}`"),
    ],
)
def test_a_form_that_mlir_cannot_read_is_named(text, cause):
    [(_, _, message)] = errors_in(text)
    assert cause in message
