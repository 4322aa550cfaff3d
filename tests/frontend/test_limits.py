import tracemalloc

import pytest

import whycopy
from tests.support.reading import ONE_COPY, errors_in, invoke, read
from whycopy.frontend import limits
from whycopy.frontend.parser import parse
from whycopy.frontend.source import Source

DEEP = 12_000


def nested(opening, inside, closing, depth=DEEP):
    return opening * depth + inside + closing * depth


@pytest.mark.parametrize(
    "text",
    [
        nested("module {", "", "}"),
        nested("x.op {\n", "", "}\n"),
        nested('"x.op"() ({', "", "}) : () -> ()"),
        f"x.op {nested('[', '1', ']')}",
        f'"x.op"() {{a = {nested("{a = ", "1", "}")}}} : () -> ()',
        f'"x.op"() : () -> {nested("(", "i1", ") -> i1")}'.replace("-> (", "-> ((", 1) + ")",
        f'"x.op"() : () -> () loc({nested("fused[", "unknown", "]")})',
    ],
    ids=["modules", "guessed", "generic", "lists", "dictionaries", "function types", "locations"],
)
def test_deep_nesting_is_read(text):
    assert read(text).operations


@pytest.mark.parametrize("name", ["tensor", "complex", "tuple"])
def test_a_deeply_nested_type_has_no_size(name):
    [op] = read(f'%r = "x.op"() : () -> tensor<4x{nested(name + "<", "f32", ">")}>').operations
    assert op.results[0].type.bytes is None


def test_a_copy_is_explained_deep_inside_regions():
    head, *body, _, _ = ONE_COPY.splitlines(keepends=True)
    inside = nested("scf.execute_region {\n", "".join(body), "scf.yield\n}\n", 1500)
    assert "read-after-write" in str(whycopy.explain(f"{head.partition(' ->')[0]} {{\n{inside}return\n}}"))


def test_nesting_past_the_limit_is_refused_at_the_first_bracket_too_many():
    cause = "brackets nest more than 100,000 deep here, which is whycopy's limit"
    assert errors_in("(" * 10_000_000) == [(1, limits.DEEPEST_NESTING + 1, cause)]


def test_a_few_characters_cannot_ask_for_endless_results():
    assert "more than 4,000,000 results" in errors_in("%r:999999999999 = x.op")[0][2]


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "large.mlir").open("wb") as file:
        file.truncate(limits.MOST_BYTES + 1)
    result = invoke("analyze", tmp_path)
    assert (result.exit_code, "larger than 4 GiB" in result.stderr) == (2, True)


WEIGHTS = "0x" + "3F80" * 1_000_000
TYPE = "tensor<1000000xbf16>"
DENSE = f'dense<"{WEIGHTS}"> : {TYPE}'
RESOURCES = f'{{-# dialect_resources: {{builtin: {{w: "{WEIGHTS}"}}}} #-}}'
CONSTANTS = {
    "custom": f"%c = arith.constant {DENSE}\n",
    "generic": f'%c = "arith.constant"() <{{value = {DENSE}}}> : () -> {TYPE}\n',
    "alias": f"#w = {DENSE}\n%c = arith.constant #w\n",
    "guessed": f"%c = x.constant {DENSE}\n",
    "resource": f"%c = arith.constant dense_resource<w> : {TYPE}\n{RESOURCES}\n",
}


@pytest.mark.parametrize("form", CONSTANTS)
def test_weights_are_neither_copied_nor_counted_as_code(form, monkeypatch):
    monkeypatch.setattr(limits, "MOST_CODE", 1000)
    assert "text besides its weights" in errors_in(ONE_COPY * 10)[0][2]
    source = Source("weights.mlir", CONSTANTS[form])
    read("")
    tracemalloc.start()
    [chunk], _ = parse(source)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(WEIGHTS) / 8
    assert chunk.body.blocks[0].operations[0].results[0].type.bytes == 2_000_000


def test_different_weights_never_seem_equal():
    first, second = read(
        CONSTANTS["generic"] + CONSTANTS["generic"].replace("%c", "%d").replace('80">', '81">')
    ).operations
    assert first.attributes["value"] != second.attributes["value"]


def test_a_long_line_is_shortened_around_the_caret():
    result = invoke("analyze", "-", input=CONSTANTS["custom"].replace(": tensor", ": tenser"))
    _, line, caret = result.stderr.splitlines()
    assert len(line) < 120 and line.startswith("1 | %c = arith.constant")
    assert line[caret.index("^") :].startswith("tenser")


def test_aliases_that_double_stay_small():
    doubling = "".join(f"#a{number + 1} = [#a{number}, #a{number}]\n" for number in range(100))
    assert max(map(len, read(f"#a0 = 1\n{doubling}").chunks[0].aliases.values())) < 200_000
