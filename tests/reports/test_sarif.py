import json
import sys
from pathlib import Path

import jsonschema
import pytest

from tests.support.corpus import LOOP, MARKED, write_files
from tests.support.reading import FIXTURES, ONE_COPY, invoke

SCHEMA = Path(sys.prefix, "sarif.schema.json")


def log(*arguments):
    return json.loads(invoke("analyze", "--format", "sarif", *arguments).stdout)


def results(*arguments):
    return log(*arguments)["runs"][0]["results"]


def offsets(text, region):
    starts = [0, *(at + 1 for at, character in enumerate(text) if character == "\n")]
    return [starts[region[f"{end}Line"] - 1] + region[f"{end}Column"] - 1 for end in ("start", "end")]


def text_at(text, location):
    return text[slice(*offsets(text, location["physicalLocation"]["region"]))]


@pytest.mark.skipif(not SCHEMA.exists(), reason="needs `make sarif-schema`")
def test_it_is_valid(here):
    write_files(here, {"two words é.mlir": LOOP, "broken.mlir": "func.func @f( {", "binary.mlir": b"\0\0"})
    invoke("analyze", FIXTURES / "gallery", "--write-baseline", "baseline.json")
    found = log(".", FIXTURES, "--baseline", "baseline.json")
    schema = json.loads(SCHEMA.read_text(encoding="utf-8-sig"))
    jsonschema.validate(found, schema)
    (run,) = found["runs"]
    assert {"fixes", "codeFlows", "relatedLocations"} <= {key for result in run["results"] for key in result}
    assert {result["baselineState"] for result in run["results"]} == {"new", "unchanged"}
    assert not run["invocations"][0]["executionSuccessful"]
    run["results"][0]["level"] = "fatal"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(found, schema)


def test_locations_count_characters(here):
    text = ONE_COPY.replace("@f", '@"größe😀"')
    write_files(here, {"a b.mlir": text})
    (conflict,) = (result for result in results("a b.mlir") if result["ruleId"] == "read-after-write")
    assert conflict["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "a%20b.mlir"}
    assert text_at(text, conflict["locations"][0]) == "tensor.insert"
    assert [text_at(text, each) for each in conflict["relatedLocations"]] == ["%t"] * 3
    steps = conflict["codeFlows"][0]["threadFlows"][0]["locations"]
    assert [text_at(text, step["location"]) for step in steps] == ["%t", "%new"]


@pytest.mark.parametrize(
    "text",
    [LOOP, ONE_COPY, ONE_COPY.replace("\n", "\r\n"), ONE_COPY.replace("\n", " ").strip()],
    ids=["loop", "plain", "crlf", "one line"],
)
def test_a_fix_gives_what_the_fold_gives(here, text):
    write_files(here, {"a.mlir": text})
    (fix,) = (fix for result in results("a.mlir") for fix in result.get("fixes", ()))
    fixed = text
    for replacement in reversed(fix["artifactChanges"][0]["replacements"]):
        start, end = offsets(text, replacement["deletedRegion"])
        fixed = fixed[:start] + replacement["insertedContent"]["text"] + fixed[end:]
    assert text != fixed == invoke("fold", "a.mlir").stdout_bytes.decode()


def test_fingerprints_survive_moved_lines_and_renamed_values(here):
    write_files(here, {"a.mlir": ONE_COPY, "b.mlir": "// moved\n\n" + ONE_COPY.replace("%t", "%7")})
    before, after = (
        [result["partialFingerprints"]["whycopy/v1"] for result in results(name)] for name in ("a.mlir", "b.mlir")
    )
    assert before == after and before[0] != before[1]


def test_text_from_the_input_is_no_link_or_placeholder(here):
    write_files(here, {"a.mlir": MARKED.format("[a](b){0}")})
    assert r"trap.\[a\](b){{0}}" in results("a.mlir")[0]["message"]["text"]
