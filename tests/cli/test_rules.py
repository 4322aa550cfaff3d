"""`--rules`, and the advice that leads to it."""

import re

import pytest

import whycopy
from tests.support.reading import FIXTURES, decisions, invoke
from whycopy.datalog.rules import RuleError

SIGNAL = FIXTURES / "dialects/signal.mlir"
RULES = FIXTURES / "dialects/signal.dl"


def test_the_example_in_the_manual(tmp_path):
    manual = (FIXTURES.parent / "docs/dialects.md").read_text()
    program, rules = (re.search(f"```{language}\n(.*?)```", manual, re.DOTALL)[1] for language in ("mlir", "prolog"))
    assert (program, rules) == (SIGNAL.read_text(), RULES.read_text())
    assert all(path.read_text() in manual for path in FIXTURES.glob("dialects/kernel.*"))
    assert len(rules.splitlines()) < 10
    result = invoke("analyze", SIGNAL, "--rules", RULES)
    assert (result.exit_code, result.stdout) == (0, "1 file: 6 tensor operands, all in place\n")
    assert result.stdout in manual


def test_a_taught_write_conflicts_like_any_other():
    text = SIGNAL.read_text().replace("dsp.peak %smooth", "dsp.peak %raw")
    options = whycopy.Options(rules=RULES)
    [finding] = [finding for finding in whycopy.analyze(text, options).findings if finding.cost]
    assert (finding.code, finding.op, finding.cost.copies, finding.cost.bytes) == (
        "read-after-write",
        "dsp.filter",
        1,
        4096,
    )
    assert "read-after-write" in str(whycopy.explain(text, options, line=3))
    assert "dsp.scale" in str(whycopy.explain(text, options, line=5))


def test_the_summary_is_a_rule_file_with_the_costliest_op_first(tmp_path):
    output = invoke("analyze", SIGNAL).stdout
    lines = re.findall(r"^    (\w+\(.*)", output, re.MULTILINE)
    assert lines[:2] == ["vocabulary(2).", 'destination_passing("dsp.filter").  // 1 time, 2 operands out of place']
    assert "--mlir-print-op-generic" in output
    (tmp_path / "dsp.dl").write_text("\n".join(lines))
    assert all(False not in bits for _, bits in decisions(SIGNAL.read_text(), rules=[tmp_path / "dsp.dl"]))


def test_a_description_that_does_not_fit_is_said(tmp_path):
    (tmp_path / "dsp.dl").write_text('op_reads("dsp.filter", 0).')
    output = invoke("explain", f"{SIGNAL}:3", "--rules", tmp_path / "dsp.dl").stdout
    assert "your rules do not fit it: they say nothing of operand 1, which is a tensor" in output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\ndestination_pasing("x.op").', ":2:1: `destination_pasing` is not declared"),
        ("// next year's\n  vocabulary(3).", ":2:3: this whycopy reads `vocabulary(1).` to `vocabulary(2).`"),
    ],
)
def test_an_error_in_the_rules_points_at_their_file_and_line(text, message, tmp_path):
    path = tmp_path / "x.dl"
    path.write_text(text)
    with pytest.raises(RuleError, match=re.escape(f"{path}{message}")):
        invoke("analyze", "-", "--rules", path, input="")
