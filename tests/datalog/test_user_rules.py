"""Users' rule files: their mistakes, their own names, their arithmetic, and the cache."""

import os
import threading

import pytest

from whycopy.datalog import library
from whycopy.datalog.engines import EngineError, available_engines, select_engine
from whycopy.datalog.library import load_rules
from whycopy.datalog.rules import RuleError
from whycopy.datalog.symbols import to_symbol, to_text
from whycopy.datalog.user_rules import fold_names
from whycopy.datalog.vocabulary import misspelt_op_warnings
from whycopy.folds import all_folds

LARGEST = 2**31 - 1


@pytest.fixture
def load(tmp_path):
    def load(*texts):
        paths = [tmp_path / f"{position}.dl" for position in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return load_rules(paths)

    return load


@pytest.fixture(params=available_engines())
def run(request, load):
    def run(*texts, **facts):
        rules = load(*texts)
        given = {rules.named(name) if name == "given" else name: rows for name, rows in facts.items()}
        return sorted(select_engine(request.param).solve(rules, given, ["out"])["out"])

    return run


# `»` marks the place of the error.
MISTAKES = [
    ("out(op) :- operation(op, _, _, _), writes(»op).", "`op` is an `Op`, but the column `use` of `writes` is a `Use`"),
    ("out(op) :- operation(op, _, _, _), !out_of_place(»op).", "`operand(use, op, _, _)` relates"),
    ("out(op) :- operand(use, op, _, _), tensor_bytes(»use, _).", "`use` is a `Use`, but"),
    ("out(op) :- operand(use, _, _, _), operation(op, _, _, _), »use = op.", "but `op` is an `Op`"),
    ("out(op) :- operand(_, op, _, _), 2 = count : reads(»op).", "`op` is an `Op`"),
    ("out(op) :- operand(_, op, index, _), reads(»index).", "`index` is a `number`"),
    (".decl mine(x: Id) mine(x) :- reads(x). out(op) :- mine(op), guessed(»op).", "`op` is a `Use`"),
    ('user_finding("a", "note", »bytes, "") :- tensor_bytes(_, bytes).', "`bytes` is a `number`"),
    (
        'out(op) :- finding(»"read-after-wrte", op).',
        "no finding code `read-after-wrte`; did you mean `read-after-write`",
    ),
    ('out(op) :- finding(code, op), code != »"copy".', "no finding code `copy`"),
    ('out(op) :- legal(»"read-frist", op).', "no fold `read-frist`; did you mean `read-first`"),
    ('out(op) :- guessed(op), model(»"llvm-23").', "no model `llvm-23`"),
    ("out(op) :- »tensor_byte(op, _).", "did you mean `tensor_bytes`"),
    ('»finding("mine", op) :- guessed(op).', "cannot add rows to it; `user_finding` adds a finding"),
    ("»out_of_place(use) :- reads(use).", "whycopy derives `out_of_place`"),
    ("»tensor_bytes(value, 4) :- dynamic_shape(value).", "whycopy derives `tensor_bytes`"),
    ('user_finding("a", »"fatal", op, "") :- guessed(op).', "no severity `fatal`"),
    ('user_finding(»"implicit-copy", "note", op, "") :- guessed(op).', "choose a code of your own"),
    ('user_finding(»"two words", "note", op, "") :- guessed(op).', "a code starts with a letter"),
    ('user_finding(»name, "note", op, "") :- operation(op, name, _, _).', "not a computed one"),
    (
        "op_only_reads(name) :- »reads(use), operand(use, op, _, _), operation(op, name, _, _).",
        "itself derived from it",
    ),
]


@pytest.mark.parametrize(("marked", "cause"), MISTAKES)
def test_a_mistake_is_an_error_at_its_place(load, tmp_path, marked, cause):
    with pytest.raises(RuleError) as refusal:
        load(".decl out(op: Id)\n" + marked.replace("»", ""))
    place, _, message = str(refusal.value).partition(": ")
    assert cause in message
    assert place == f"{tmp_path / '0.dl'}:2:{marked.index('»') + 1}"


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (".decl out(op: Op) out(use) :- reads(use).", ":1:23: warning: `use` is a `Use`, but the column `op` of `out`"),
        ('.decl out(use: Use) out(use) :- inserted_copy(use, _, "layuot").', "did you mean `layout`"),
        (".decl out(id: Id) out(id) :- (reads(id) ; guessed(id)), writes(id).", ":1:64: warning: `id` is an `Op`"),
        ('.decl out(op: Op) out(op) :- operation(op, "call", _, _).', ":1:44: warning: `call` matches no op"),
        ('op_is_function("x.func", "return").', "`return` matches no op"),
        (".decl user_finding(code: Name)", "remove the `.decl`"),
    ],
)
def test_what_is_doubtful_but_runs_gets_a_warning(load, text, warning):
    (given,) = load(text).warnings
    assert warning in given


def test_ids_of_different_kinds_may_be_ordered_and_mixed_in_an_id_column(load):
    text = """
        .decl site(id: Id)  site(id) :- reads(id) ; guessed(id).
        .decl out(op: Op)   out(op) :- site(op), operation(op, _, _, _), reads(use), use < op."""
    assert load(text).warnings == []


def test_the_rules_know_every_fold():
    assert fold_names(load_rules()) == set(all_folds())


def test_the_codes_are_known_before_any_input(load):
    text = """
        .decl limit(code: Name, bytes: number)  limit("big", 10).  limit("huge", 1000).
        user_finding(code, severity, value, "") :-
            limit(code, most), tensor_bytes(value, bytes), (bytes > most, severity = "error" ; severity = "note")."""
    assert load(text).user_codes == ["big", "huge"]


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ('op_only_reads("x.y").', False),
        ('op_only_reads(name) :- dialect(name, "x").', False),
        ('op_only_reads("x.y") :- dialect(_, "z").', True),
        ("op_only_reads(name) :- operation(op, name, _, _), !result(_, op, _).", True),
    ],
)
def test_rules_that_look_at_the_program_get_each_file_alone(load, text, spans):
    assert load(text).spans_functions == spans


def test_a_name_that_nearly_occurs(load):
    rules = load('op_only_reads("dsp.fitler"). op_only_reads("dsp.min"). op_only_reads("dsp.peak").')
    (warning,) = misspelt_op_warnings(rules, {"dsp.filter", "dsp.max", "dsp.peak", "dsp.peaks"})
    assert warning.endswith(":1:15: warning: no input has the op `dsp.fitler`; did you mean `dsp.filter`?")


OLD = '.decl tensor_bytes(name: symbol) tensor_bytes("mine"). .decl op_repeats(x: number) op_repeats(1).'


def test_a_relation_of_a_name_that_is_documented_now_stays_the_users_own(run):
    assert run(OLD, ".decl out(x: symbol, y: number) out(x, y) :- tensor_bytes(x), op_repeats(y).") == [("mine", 1)]


def test_a_file_of_the_new_version_beside_it_sees_the_documented_one(run):
    new = "vocabulary(2). .decl out(x: number) out(x) :- tensor_bytes(_, x)."
    assert run(OLD, new, tensor_bytes=[(1, 16)]) == [(16,)]


def test_a_positive_cycle_through_a_built_in_relation_is_run(run):
    text = ".decl out(x: Use) out(x) :- forced(x).  forced(next) :- out(use), next = use + 1, next < 4."
    assert run(text, forced=[(1,)]) == [(1,), (2,), (3,)]


ENDS = ".decl end(x: number) end(2147483647). end(-2147483647 - 1). end(-1). .decl out(x: number) "


@pytest.mark.parametrize(
    ("body", "values"),
    [
        ("x = max(2147483647, -1)", [LARGEST]),
        ("end(a), x = min(a, 2147483647), x > 0", [LARGEST]),
        ("end(a), end(b), a != b, x = max(a, b)", [-1, LARGEST]),
        ("x = 2147483646 + 1", [LARGEST]),
        ("end(a), x = a / 2", [-(2**30), 0, 2**30 - 1]),
        ("end(a), x = a % -1", [0]),
        ("end(a), x = -7 % 2 + 7 / -2", [-4]),
        ("x = sum a : end(a)", [-2]),
        ("end(a), x = 1 / (a - a)", []),
        ("end(a), x = a * a, a = -1", [1]),
    ],
)
def test_arithmetic_is_exact_to_the_ends_of_the_range(run, body, values):
    assert run(f"{ENDS} out(x) :- {body}.") == [(value,) for value in values]


@pytest.mark.parametrize(
    "body",
    [
        "x = 2147483647 + 1",
        "end(a), x = a - 1",
        "end(a), x = a * 2",
        "end(a), x = -a",
        "end(a), x = a / -1",
        "end(x), x * x < 0",
        "x = sum a : { end(a), a < 0 }",
    ],
)
def test_a_result_past_the_range_is_an_error_with_its_place(run, body):
    with pytest.raises(EngineError, match=r"0\.dl:2:\d+: this comes to -?\d{10,}, which is past the 32 bits"):
        run(f"{ENDS}\nout(x) :- {body}.")


def test_the_head_is_computed_only_for_the_rows_that_match(run):
    assert run(f"{ENDS} .decl small(x: number) small(-1). out(a * 2) :- end(a), small(a).") == [(-2,)]


TEXTS = [
    'say "hi"',
    "back\\slash",
    "tab\tand\nline\r",
    "\x00\x7f",
    "\udc80",
    "\ue000\U000f0022",
    "größe",
    "r_out",
    "%x)",
]


def test_any_text_passes_through_an_engine(run):
    text = '.decl given(x: symbol) .decl out(x: symbol) out(cat("<", x, to_string(-1))) :- given(x).'
    rows = run(text, given=[(to_symbol(each),) for each in TEXTS])
    assert {to_text(symbol) for (symbol,) in rows} == {f"<{each}-1" for each in TEXTS}


def test_a_string_with_escapes_matches_the_text(run):
    text = r"""
        .decl given(x: symbol) .decl out(x: symbol)
        out(x) :- given(x), (x = "say \"hi\"" ; contains("\\", x) ; contains("\n", x), !contains("none", x))."""
    rows = run(text, given=[(to_symbol(each),) for each in TEXTS])
    assert {to_text(symbol) for (symbol,) in rows} == set(TEXTS[:3])


def test_rules_are_translated_again_only_when_a_file_has_changed(tmp_path, monkeypatch):
    outer, inner = tmp_path / "outer.dl", tmp_path / "inner.dl"
    outer.write_text('.include "inner.dl"')
    inner.write_text(".decl first()")
    fresh = load_rules([outer])
    with monkeypatch.context() as patch:
        patch.delattr(library, "_translated")
        assert load_rules([outer]).statements() == fresh.statements()
    inner.write_text(".decl second()")
    assert {"first", "second"} & load_rules([outer]).relations.keys() == {"second"}


def test_rules_from_a_pipe_are_read_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.dl")
    for name in ("first", "second"):
        threading.Thread(target=pipe.write_text, args=[f".decl {name}()"], daemon=True).start()
        assert name in load_rules([pipe]).relations
