"""The manual's examples run, its links lead somewhere, and its tables name what the code has."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support.manual import relations_page
from tests.support.reading import invoke, run
from tests.support.transcripts import replayed
from whycopy import analyze, explain
from whycopy.diagnosis.in_place import EXEMPTIONS
from whycopy.reports.json_report import file_json

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.DOTALL)


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_the_readme_shows_a_real_explanation():
    (shown,) = blocks("README.md", "text")
    assert shown in str(explain(Path("fixtures/stale-read.mlir")))


def test_the_python_example():
    (example,) = blocks("docs/python.md", "python")
    names = {}
    exec(example, names)
    assert names["result"].changed


@pytest.mark.parametrize("page", ["docs/rules.md", "docs/queries.md"])
def test_the_example_rule_tests(page, solve):
    names = {}
    exec(blocks(page, "python")[0], names)
    tests = [test for name, test in names.items() if name.startswith("test_")]
    assert tests
    for test in tests:
        test(solve)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
def test_the_commands_print_what_is_shown(page, tmp_path):
    assert replayed(page, tmp_path) == text(page), "`make docs` renews it"


def test_the_architecture_quotes_real_facts_and_rules(tmp_path):
    (program,), (facts, rule) = (blocks("docs/architecture.md", language) for language in ("mlir", "prolog"))
    invoke("facts", "-", "--output", tmp_path, input=program)
    for relation, columns in re.findall(r"^(\w+)\((.*?)\)\.", facts, re.MULTILINE):
        assert columns.replace('"', "").replace(", ", "\t") in (tmp_path / f"{relation}.facts").read_text().splitlines()
    assert rule in text("rules/ops/interface.dl")


def test_the_architecture_has_every_folder():
    folders = [folder for top in ("analyzer", "rules") for folder in (ROOT / top).glob("[a-z]*/")]
    names = [f"{folder.relative_to(ROOT)}/".removeprefix("analyzer/") for folder in folders]
    assert [name for name in names if f"| `{name}` |" not in text("docs/architecture.md")] == []


def test_the_reference_of_relations_is_current():
    assert relations_page() == text("docs/relations.md"), "`make docs` renews it"


def test_the_example_query_is_the_fixture():
    assert blocks("docs/queries.md", "prolog") == [
        text(f"fixtures/queries/{name}.dl") for name in ("large-copy", "copies-in-loops")
    ]


def test_the_example_settings(tmp_path):
    (tmp_path / "whycopy.toml").write_text(blocks("docs/ci.md", "toml")[0])
    shutil.copytree(ROOT / "fixtures", tmp_path / "fixtures")
    codes = [run("analyze", f"fixtures/{name}", cwd=tmp_path).returncode for name in ("dialects", "stale-read.mlir")]
    assert codes == [0, 1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text(page)):
        content = (page.parent / target if target else page).read_text(encoding="utf-8", errors="replace")
        headings = re.findall(r"^#+ (.*)", content, re.MULTILINE)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
        ]


def test_every_exemption_and_json_field_is_described():
    def keys(data):
        children = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
        return {*(data if isinstance(data, dict) else ()), *(key for child in children for key in keys(child))}

    fields = keys(file_json(analyze(Path("fixtures/stale-read.mlir"))))
    assert [field for field in fields if f"`{field}`" not in text("docs/json.md")] == []
    assert [name for name in EXEMPTIONS if f"`{name}`" not in text("docs/findings.md")] == []
