"""Makes the generated parts of the manual. `make docs` runs it, and tests hold the pages against it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.browser import browsers
from tests.support.reading import FIXTURES, run
from tests.support.transcripts import replayed
from whycopy.datalog.library import load_rules
from whycopy.datalog.rules import documented_relations

DOCS = FIXTURES.parent / "docs"
_INTRODUCTION = """\
<!-- Made by `make docs` from rules/documented.dl and the declarations in rules/. -->
# Relations

[Queries](queries.md), [rule files](dialects.md) and [rule tests](rules.md#testing-a-rule) can rely on these: every
later release keeps their columns and their meaning. `whycopy facts FILE RELATION` shows the rows of one.

`Op`, `Use` (an operand), `Value`, `Block` and `Region` are ids, and an `Id` is any of them. One counter numbers them
all in the order of execution, so `<` means "earlier", and what is inside an operation lies between its id and its
`last`. `Name` and `Reason` are symbols. Operands, results and arguments count from 0.
"""


def relations_page():
    relations, lines = load_rules().relations, [_INTRODUCTION]
    for topic, names in documented_relations().items():
        lines += [f"## {topic}", "", "| Relation | Meaning |", "|---|---|"]
        for relation in map(relations.get, names):
            columns = ", ".join(f"{column.name}: {column.type}" for column in relation.columns)
            lines.append(f"| `{relation.name}({columns})` | {relation.doc} |")
        lines.append("")
    return "\n".join(lines)


def take_picture(path):
    report = run(
        "analyze", "fixtures/layers.mlir", "fixtures/gallery", "--format", "html", cwd=FIXTURES.parent, check=True
    ).stdout
    with TemporaryDirectory() as folder, browsers() as browser:
        Path(folder, "report.html").write_text(report, encoding="utf-8")
        page = browser("chromium").new_page(viewport={"width": 1440, "height": 860})
        page.goto(Path(folder, "report.html").as_uri())
        page.locator("#rows tr", has_text="layers.mlir:8").click()
        page.mouse.move(0, 0)
        page.screenshot(path=path)


if __name__ == "__main__":
    (DOCS / "relations.md").write_text(relations_page(), encoding="utf-8")
    take_picture(DOCS / "report.png")
    for page in DOCS.rglob("*.md"):
        with TemporaryDirectory() as folder:
            page.write_text(replayed(page, Path(folder)), encoding="utf-8")
