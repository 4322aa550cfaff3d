"""After an edit, only the changed components are analyzed, and the report is the one that a whole analysis gives."""

import dataclasses
import re
from textwrap import indent

import pytest

import whycopy
from tests.support.corpus import LOOP, NO_COPY, write_files
from tests.support.programs import program
from tests.support.reading import FIXTURES, ONE_COPY, invoke
from whycopy.analysis import analyze, reuse
from whycopy.base.findings import FileReport
from whycopy.base.options import Options
from whycopy.frontend.source import Source

CALLEE = """\
func.func private @callee(%t: tensor<4xf32>, %v: f32, %i: index) -> f32 {
  %x = tensor.extract %t[%i] : tensor<4xf32>
  return %x : f32
}
"""
CALLER = """\
func.func @caller(%t: !row, %v: f32, %i: index) -> f32 {
  %x = func.call @callee(%t, %v, %i) : (!row, f32, index) -> f32
  %y = tensor.extract %t[%i] : !row
  return %y : f32
}
"""
ALLOWED = ONE_COPY.replace("@f", "@allowed").replace("  %new", "  // whycopy: allow read-after-write\n  %new", 1)
ALIASED = ONE_COPY.replace("@f", "@aliased").replace("tensor<4xf32>", "!wide")
FUNCTIONS = "\n".join([ONE_COPY, CALLEE, LOOP, ALLOWED, CALLER, ALIASED, NO_COPY.replace("@f", "@last")])
ALIASES = "!row = tensor<4xf32>\n!element = f32\n!wide = tensor<64x!element>\n"
LAYOUTS = {
    "bare": ALIASES + FUNCTIONS,
    "module": f"{ALIASES}module @m {{\n{indent(FUNCTIONS, '  ')}}}\n",
    "windows": "\ufeff" + f"{ALIASES}module {{\n{indent(FUNCTIONS, '  ')}}}".replace("\n", "\r\n"),
    "chunks": f"{ONE_COPY}// -----\n{ALIASES}{FUNCTIONS}// -----\n{NO_COPY}",
}
WRITES = "%n = tensor.insert %v into %t[%i] : tensor<4xf32>  %x = tensor.extract %t"
EDITS = {
    "lines are added": (lambda text: text.replace("  %old", "\n\n  %old", 1), {"f"}),
    "a callee writes": (lambda text: text.replace("%x = tensor.extract %t", WRITES), {"callee", "caller"}),
    "an alias changes": (lambda text: text.replace("!element = f32", "!element = f32 "), {"aliased"}),
    "an alias is added": (lambda text: text.replace("!wide =", "#new = 1\n!wide =", 1), set()),
    "a mark goes": (lambda text: text.replace("whycopy: allow", "allow"), {"allowed"}),
    "a name is taken twice": (lambda text: text.replace("@last", "@aliased"), None),
    "a brace goes": (lambda text: re.sub(r"(%y : f32\s*)\}", r"\1", text), None),
    "an alias goes": (lambda text: text.replace("!row =", "!other ="), None),
    "a function is wrapped": (lambda text: re.sub(r"(?s)(func.func @last.*?\})", r"module {\n\1\n}", text), None),
}


@pytest.fixture(autouse=True)
def any_size(monkeypatch):
    monkeypatch.setattr(reuse, "FEWEST_CHARACTERS", 0)


@pytest.fixture
def again(monkeypatch):
    """Checks the report on an edited text, and gives the functions that were analyzed for it."""

    def again(before, after, **settings):
        options, seen, real = Options(engine="clingo", **settings), [], analyze.parse

        def parse(source, **keywords):
            seen.extend(re.findall(r"func.func (?:private )?@(\w+)", source.text))
            return real(source, **keywords)

        expected = list(analyze.analyze_sources([Source("a", before), Source("b", after)], options))
        assert list(reuse.analyze_changes([Source("a", before)], options, "key")) == expected[:1]
        monkeypatch.setattr(analyze, "parse", parse)
        assert list(reuse.analyze_changes([Source("b", after)], options, "key")) == expected[1:]
        return set(seen)

    return again


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_edit(again, layout, edit):
    change, affected = EDITS[edit]
    analyzed = again(LAYOUTS[layout], change(LAYOUTS[layout]))
    assert affected in (None, analyzed)


@pytest.mark.slow
def test_generated_functions_that_change_places(again):
    functions = [re.sub(r"@(\w+)", rf"@\1_{seed}", program(seed)) for seed in range(12)]
    analyzed = again("".join(functions), "".join(reversed(functions[1:])))
    # Only those are analyzed again on which the pass fails.
    failing = {
        each.function for each in whycopy.analyze("".join(functions)).findings if each.code == "not-bufferizable"
    }
    assert {name.partition("_")[2] for name in analyzed} <= {name.partition("_")[2] for name in failing}
    assert len(analyzed) < 14


def test_many_small_functions_share_entries(again, result_cache):
    text = "".join(NO_COPY.replace("@f", f"@f{number}") for number in range(600))
    assert 1 <= len(again(text, text.replace("  %old", "\n  %old", 1))) <= 10
    assert len(list(result_cache.with_name("functions").iterdir())) < 300


def test_taught_operations_keep_their_names(again):
    text = (FIXTURES / "dialects/signal.mlir").read_text() + ALIASES + FUNCTIONS
    assert again(text, text.replace("@last", "@final"), rules=[FIXTURES / "dialects/signal.dl"]) == {"final"}


def test_a_symbol_with_an_escape_could_be_any(again):
    text = LAYOUTS["bare"].replace("call @callee", r'call @"\63allee"')
    assert "caller" in again(text, text.replace("%x = tensor.extract %t", WRITES))


def test_only_a_run_with_the_cache_keeps_functions(here, result_cache):
    write_files(here, {"a.mlir": LAYOUTS["module"]})
    without = invoke("analyze", "a.mlir", "--no-cache", "--format", "json").stdout
    assert not result_cache.with_name("functions").exists()
    assert invoke("analyze", "a.mlir", "--format", "json").stdout == without
    assert len(list(result_cache.with_name("functions").iterdir())) > 5


def test_every_field_of_a_report_is_put_together():
    others = {"path", "op_names", "problems", "timed_out"}
    assert {field.name for field in dataclasses.fields(FileReport)} == {*reuse._BY_LINE, *others}
