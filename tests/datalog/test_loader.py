"""What lies outside the subset is refused with its place and cause."""

import pytest

from whycopy.datalog.loader import load
from whycopy.datalog.rules import RuleError

DECLARATIONS = """\
.type Odd <: number  .type Even <: number  .type Either = Odd | Even
.decl n(x: number)  .decl s(x: symbol)  .decl out(x: number)  .decl odd(x: Odd)  .decl even(x: Even)
"""

# `»` marks the place of the error.
REFUSED = [
    # Soufflé's other features
    ("».comp Graph {}", "did not expect"),
    ("»#include <other.dl>", "did not expect `#`"),
    ("».input n", "`.input` is not needed"),
    (".output n»(IO=stdout)", "did not expect `(`"),
    (".type Pair = »[a: number, b: number]", "did not expect `[`"),
    (".decl r(x: »float)", "unknown type `float`"),
    ("out(1)», n(1) :- s(_).", "did not expect `,`"),
    ("out(x) »<= out(y) :- x < y.", "did not expect `<=`"),
    ("out(2 »^ 3).", "did not expect `^`"),
    ("out(1 »band 3).", "did not expect `band`"),
    ("out(1».5).", "did not expect `.`"),
    ("out(»@hash(1)).", "did not expect `@`"),
    ('s(»"a\\qb").', "did not expect"),
    # Mistakes of spelling
    ("out(1»)", "did not expect the end of the file"),
    ("out(»\N{NO-BREAK SPACE}1).", "did not expect '\\xa0'"),
    ("out(x»é) :- n(xé).", "did not expect `é`"),
    ("out(»\N{ARABIC-INDIC DIGIT THREE}).", "did not expect"),
    ('s(»"\x01").', "did not expect"),
    ("out(»range) :- n(range).", "`range` is a keyword"),
    ("out(»__LINE__) :- n(__LINE__).", "`__LINE__` is a keyword"),
    ("out(»2147483648).", "32 bits"),
    ('.include »"missing.dl"', "there is no file"),
    # Declarations
    (".decl »n(y: number)", "`n` is already declared"),
    (".decl r(x: number, »x: number)", "already has a column `x`"),
    (".decl »_(x: number)", "`_` is not a name"),
    (".type »Odd = symbol", "already a type `Odd`"),
    (".type T = »Missing", "unknown type `Missing`"),
    (".type T = number | »symbol", "may not mix"),
    (".type T <: »Either", "cannot have a subtype"),
    ("»missing(1).", "`missing` is not declared"),
    ("out(1) :- !»missing(1).", "`missing` is not declared"),
    (".output »missing", "`missing` is not declared"),
    # Types
    ("»out(1, 2).", "has 1 columns (x), not 2"),
    ('out(»"a").', "takes a number"),
    ("out(»x) :- s(x).", "takes a number"),
    ('out(x) :- »x = "a".', "different types"),
    ("out(x) :- n(x), s(y), »x != y.", "different types"),
    ("out(1) :- s(x), s(y), »x < y.", "no order"),
    ('out(1) :- x = y, y = "a", z = »x + 1.', "no arithmetic"),
    ("out(y) :- y = min »x : s(x).", "no order"),
    ("out(1) :- s(y), »y = count : n(_).", "no order"),
    ("out(x) :- odd(x), even(»x).", "only values of the type `Even`"),
    ("odd(»x) :- n(x).", "only values of the type `Odd`"),
    ("out(x) :- odd(x), even(y), »x < y.", "different types"),
    ('s(cat("a", »1)).', "must be a symbol"),
    ('s(to_string(»"a")).', "takes a number"),
    ('out(x) :- n(x), contains(»x, "a").', "must be a symbol"),
    # Variables without a value
    ("out(»x).", "nothing gives `x` a value"),
    ("out(1) :- !n(»x).", "nothing gives `x` a value"),
    ("out(1) :- n(»x + 1).", "nothing gives `x` a value"),
    ("out(»x) :- n(x) ; s(_).", "nothing gives `x` a value"),
    ("out(y) :- y = count : { n(x), »z < x }.", "nothing gives `z` a value"),
    ("out(y) :- y = min »z : n(x).", "inside the aggregate"),
    ("out(y) :- n(x), y = sum »x : n(x).", "inside the aggregate"),
    ("out(»_).", "`_` may stand only"),
    ("out(1) :- n(»_ + 1).", "`_` may stand only"),
    ("out(y) :- y = count : { n(x), »_ < x }.", "`_` may stand only"),
    # Evaluation
    ("out(1 / »0).", "division by zero"),
    ("out(x) :- n(x), !»out(x).", "negates or aggregates `out`"),
    ("n(x) :- out(x).  out(y) :- y = count : »n(_).", "negates or aggregates `n`"),
    ("out(y) :- »y = count : { n(x), z = count : s(_) }.", "neither another aggregate"),
    ("out(y) :- »y = count : { (n(x) ; out(x)) }.", "nor a disjunction"),
    ("out(x) :- n(x), odd(x). .plan »0: (2, 1)", "no version 0"),
    ("out(x) :- n(x), out(x). .plan »0: (1, 3)", "each atom from 1 to 2"),
    ("out(1). ».plan 0: (1)", "did not expect"),
]


@pytest.mark.parametrize(("marked", "cause"), REFUSED)
def test_refused(tmp_path, marked, cause):
    path = tmp_path / "rules.dl"
    path.write_text(DECLARATIONS + marked.replace("»", ""), encoding="utf-8")
    with pytest.raises(RuleError) as refusal:
        load([path])
    place, _, message = str(refusal.value).partition(": ")
    assert cause in message
    assert place == f"{path}:3:{marked.index('»') + 1}"


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(RuleError, match=r"missing\.dl: No such file"):
        load([tmp_path / "missing.dl"])


def test_an_error_in_an_included_file_names_that_file(tmp_path):
    (tmp_path / "outer.dl").write_text('.include "inner.dl"')
    (tmp_path / "inner.dl").write_text("\n  missing(1).")
    with pytest.raises(RuleError, match=r"inner\.dl:2:3: `missing` is not declared"):
        load([tmp_path / "outer.dl"])


def test_each_file_is_read_once(tmp_path):
    (tmp_path / "one.dl").write_text('.once .include "other.dl" .decl one()')
    (tmp_path / "other.dl").write_text('.once .include "one.dl" .decl other()')
    assert list(load([tmp_path / "one.dl", tmp_path / "other.dl"]).relations) == ["other", "one"]


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(tmp_path):
    text = "/** A\n doc. */\n.decl n(x: number) // comment\nn(1).\n"
    path = tmp_path / "rules.dl"
    path.write_text(text)
    clean = load([path])
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert vars(load([path])) == vars(clean)


def test_only_a_doc_comment_right_before_a_declaration_documents_it(tmp_path):
    path = tmp_path / "rules.dl"
    path.write_text(
        "/** Stray. */ /**/ .decl bare() /* Plain. */ .decl plain() /** Two\n  lines. */ .decl documented()"
    )
    docs = {name: relation.doc for name, relation in load([path]).relations.items()}
    assert docs == {"bare": "", "plain": "", "documented": "Two lines."}
