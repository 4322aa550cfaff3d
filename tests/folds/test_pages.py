"""The manual's pages on folds say what the folds really do."""

import re
from pathlib import Path

import pytest

from tests.support.folding import folded
from whycopy.datalog import vocabulary
from whycopy.datalog.loader import extended
from whycopy.datalog.syntax import read_statements
from whycopy.folds import all_folds
from whycopy.folds.verdicts import KERNEL_WORDING, NO_GAIN_WORDING

DOCS = Path(__file__).parents[2] / "docs"


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def missing(names, *pages):
    text = "".join((DOCS / page).read_text() for page in pages)
    return [name for name in names if f"`{name}`" not in text]


@pytest.mark.parametrize("fold", all_folds())
def test_the_page_shows_the_real_result_and_every_reason(fold):
    before, after = blocks((DOCS / f"folds/{fold}.md").read_text(), "mlir")
    assert folded(fold, before) == after
    assert missing([*all_folds()[fold].wording, *all_folds()[fold].no_gain], f"folds/{fold}.md") == []


def test_the_folds_are_listed_in_their_order():
    assert re.findall(r"^\| \[`(.*?)`\]\(folds/", (DOCS / "folding.md").read_text(), re.MULTILINE) == list(all_folds())


def test_every_identity_and_every_shared_reason_is_worded_and_described():
    relations = vocabulary.load_rules().relations

    def heads(relation):
        return {clause.symbols[0][0][1:-1] for clause in relations[relation].clauses if '"' in clause.symbols[0][0]}

    assert heads("violation") <= {*KERNEL_WORDING, *NO_GAIN_WORDING}
    assert missing([*heads("equal"), *KERNEL_WORDING, *NO_GAIN_WORDING], "folds/kernel.md", "folds/weighing.md") == []


def test_the_worked_example_is_a_fold_that_passes_its_tests(tmp_path, monkeypatch):
    section = (DOCS / "rules.md").read_text().partition("## Adding a fold")[2]
    (rule_file := tmp_path / "unused_write.dl").write_text(*blocks(section, "prolog"))
    rules = extended(vocabulary._untaught_rules(), read_statements(rule_file, {}))
    monkeypatch.setattr(vocabulary, "_untaught_rules", lambda: rules)
    names = {}
    for code in blocks(section, "python"):
        exec(code, names)
    monkeypatch.setitem(all_folds(), "unused-write", names["FOLD"])
    tests = [test for name, test in names.items() if name.startswith("test_")]
    assert len(tests) == 2
    for test in tests:
        test()
