"""The JSON schema, GitHub's annotations and the summary of a corpus."""

import json

import jsonschema

from tests.support.corpus import MARKED, write_files
from tests.support.programs import program
from tests.support.reading import FIXTURES, ONE_COPY, invoke
from whycopy.base.findings import CODES

SCHEMA = FIXTURES.parent / "docs" / "report.schema.json"


def closed(schema):
    """The published schema lets later releases add fields. Today's output must have none that it lacks."""
    return schema | {"unevaluatedProperties": False} if "title" in schema and "required" in schema else schema


def test_the_json_is_what_its_schema_says(here):
    write_files(here, {f"{seed}.mlir": program(seed) for seed in range(40)} | {"broken.mlir": "func.func @f( {"})
    invoke("analyze", FIXTURES / "gallery", "--write-baseline", "baseline.json")
    schema = json.loads(SCHEMA.read_text(), object_hook=closed)
    for arguments in [(".", FIXTURES), (FIXTURES / "gallery", "--baseline", "baseline.json")]:
        jsonschema.validate(json.loads(invoke("analyze", "--format", "json", *arguments).stdout), schema)
    assert schema["$defs"]["finding"]["unevaluatedProperties"] is False
    assert schema["$defs"]["finding"]["properties"]["code"]["examples"] == list(CODES)


def test_the_summary_has_the_costliest_first():
    summary = json.loads(invoke("analyze", "--format", "json", FIXTURES / "gallery").stdout)["summary"]
    kibibytes = {by: [(each["name"], each["copied_bytes"] // 1024) for each in summary[by]] for by in summary}
    assert kibibytes["by_cause"] == [("read-after-write", 192), ("not-writable", 16), ("implicit-copy", 8)]
    assert kibibytes["by_op"] == [("tensor.insert", 144), ("linalg.matmul", 64), ("tensor.insert_slice", 8)]
    assert kibibytes["by_fold"] == [("repeat-producer", 64), ("fill-constant", 16), ("reuse-destination", 8)]
    assert [size for _, size in kibibytes["by_file"]] == [128, 64, 24]
    text = invoke("analyze", "--format", "summary", FIXTURES / "gallery").stdout
    assert text.splitlines()[2].split() == ["192", "KiB", "2", "2", "read-after-write"]


def annotations(*arguments):
    return invoke("analyze", "--format", "github", *arguments).stdout.splitlines()[:-1]


def test_an_annotation_counts_from_the_top_of_the_checkout(here, monkeypatch):
    write_files(here, {"models/a,b.mlir": ONE_COPY})
    monkeypatch.setenv("GITHUB_WORKSPACE", str(here))
    monkeypatch.chdir("models")
    (warning,) = (line for line in annotations(".") if line.startswith("::warning"))
    place = "file=models/a%2Cb.mlir,line=2,col=10,endColumn=23,title=whycopy%3A read-after-write"
    assert warning.startswith(f"::warning {place}::this write needs a copy of 16 B because `%25t` is read")
    assert "%0Aline 3: this later read" in warning


def test_text_from_the_input_starts_no_workflow_command(here):
    write_files(here, {"a\n::error::x.mlir": MARKED.format("%0A::error::x"), "broken.mlir": "%"})
    lines = annotations(".")
    assert [line.split()[0] for line in lines] == ["::error", "::notice"]
    assert "%250A::error::x" in lines[1] and "file=broken.mlir" in lines[0]


def test_a_baseline_leaves_only_new_annotations(here):
    write_files(here, {"old.mlir": ONE_COPY})
    invoke("analyze", ".", "--write-baseline", "baseline.json")
    write_files(here, {"new.mlir": ONE_COPY})
    assert {line.split()[1].split(",")[0] for line in annotations(".", "--baseline", "baseline.json")} == {
        "file=new.mlir"
    }
