import pytest

from tests.rules.snippets import function
from whycopy import Options, analyze

BUMP = "\n%x = tensor.extract %a[%i] : !t\n%w = tensor.insert %f into %a[%i] : !t\n"
SWITCH = """
    %r = scf.index_switch %i -> !t case 0 { scf.yield %a : !t } default { scf.yield OTHER : !t }
    %w = tensor.insert %f into %r[%i] : !t
"""


def found(body, code, model="llvm-24"):
    report = analyze(function(body), Options(model=model))
    assert report.status == "ok"
    return [finding for finding in report.findings if finding.code == code]


def test_a_miscompile_shows_its_write_its_read_and_the_loop():
    (finding,) = found(f"affine.for %k = 0 to 4 {{{BUMP}}}", "unsafe-in-place")
    assert (finding.severity, finding.op) == ("error", "tensor.insert")
    assert {label.role for label in finding.labels} == {"definition", "write", "read", "loop"}
    assert [step.name for step in finding.control_path] == ["the write", "affine.for", "the read"]
    assert found(BUMP, "unsafe-in-place") == []


def test_an_unknown_op_makes_it_a_may():
    (finding,) = found(f'"other.region"() ({{{BUMP}}}) : () -> ()', "unsafe-in-place")
    assert finding.severity == "note"
    assert "may change the result" in finding.message
    assert "not proven: it depends on what `other.region` does" in finding.notes


def test_a_write_to_a_constant_behind_a_switch():
    body = "%table = arith.constant dense<1.0> : !t" + SWITCH.replace("OTHER", "%table")
    (finding,) = found(body, "unsafe-in-place", "llvm-22")
    assert "`%table` is a constant" in finding.message
    assert found(body, "unsafe-in-place", "llvm-24") == []


def test_values_that_only_share_a_class_are_no_miscompile():
    body = "%either = arith.select %c, %a, %b : !t\naffine.for %k = 0 to 4 {\n%x = tensor.extract READ[%i] : !t\n"
    body += "%w = linalg.fill ins(%f : f32) outs(%a : !t) -> !t\n}"
    assert found(body.replace("READ", "%b"), "unsafe-in-place") == []
    assert len(found(body.replace("READ", "%either"), "unsafe-in-place")) == 1


@pytest.mark.parametrize(
    ("body", "blame"),
    [
        ("%w = tensor.insert %f into %a[%c0] : !t\n%x = tensor.extract %a[%c1] : !t", "touch different elements"),
        (f"scf.for %k = %c0 to %c1 step %c1 {{{BUMP}}}", "even with a single trip"),
    ],
)
def test_a_needless_copy_names_the_rule_to_blame_and_is_not_counted_twice(body, blame):
    (finding,) = found(body, "needless-copy")
    assert blame in finding.notes[0]
    assert finding.cost is None
    assert found(body, "needless-copy", "precise") == found(body, "read-after-write", "precise") == []


def test_a_copy_that_is_needed_is_not_called_needless():
    body = "%w = tensor.insert %f into %a[%i] : !t\n%x = tensor.extract %a[%n] : !t"
    assert len(found(body, "read-after-write")) == 1
    assert found(body, "needless-copy") == []


def test_a_needed_copy_is_not_called_needless_where_a_switch_has_joined_the_classes():
    body = """
        %view = tensor.cast %a : !t to !t
        %r = scf.index_switch %i -> !t case 0 { scf.yield %a : !t } default { scf.yield %view : !t }
        %w = linalg.fill ins(%f : f32) outs(%a : !t) -> !t
        %x = tensor.extract %view[%i] : !t
    """
    assert len(found(body, "read-after-write", "llvm-22")) == 1
    assert found(body, "needless-copy", "llvm-22") == []


@pytest.mark.parametrize(("reads", "severities"), [(3, []), (300, ["note"])])
def test_slices_too_many_to_compare_give_no_certain_miscompile(reads, severities):
    lines = ["%w = vector.transfer_write %v, %a[%c0] : vector<4xf32>, !t"]
    lines += [f"%part{each} = tensor.extract_slice %a[4] [4] [1] : !t to !half" for each in range(reads)]
    lines += [f"%x{each} = tensor.extract %part{each}[%c0] : !half" for each in range(reads)]
    body = "scf.execute_region {\n{}\nscf.yield\n}"
    assert [each.severity for each in found(body.replace("{}", "\n".join(lines)), "unsafe-in-place")] == severities


def switch_between(first, second):
    arms = f"case 0 {{ scf.yield {first} : !t }} default {{ scf.yield {second} : !t }}"
    return f"%r = scf.index_switch %i -> !t {arms}\n"


SPLATS = "%one = tensor.splat %f : !t\n%two = tensor.splat %f : !t\n"
WRITE, READ = "%w = tensor.insert %f into %two[%i] : !t\n", "%x = tensor.extract %r[%n] : !t\n"


def test_a_write_is_no_miscompile_for_a_read_that_may_take_its_result_or_another_buffer():
    assert found(SPLATS + WRITE + switch_between("%w", "%one") + READ, "unsafe-in-place", "llvm-22") == []


def test_a_write_into_the_later_of_two_choices_is_a_miscompile():
    (finding,) = found(SPLATS + switch_between("%one", "%two") + WRITE + READ, "unsafe-in-place", "llvm-22")
    assert finding.severity == "error"


def test_harmless_reads_in_the_same_alias_set_hide_no_miscompile():
    harmless = "".join(f"%view{each} = tensor.cast %one : !t to !t\n" for each in range(12))
    reads = "".join(f"%x{each} = tensor.extract %view{each}[%n] : !t\n" for each in range(12))
    body = SPLATS + harmless + switch_between("%one", "%two") + WRITE + reads + READ
    assert [each.severity for each in found(body, "unsafe-in-place", "llvm-22")] == ["error"]


def test_a_write_into_a_copied_view_that_is_still_read_is_a_miscompile():
    body = """
        %view = tensor.cast %a : !t to !t
        %other = tensor.insert %f into %a[%n] : !t
        %y = tensor.extract %other[%n] : !t
        cf.br ^next
        ^next:
        %w = tensor.insert %f into %view[%i] : !t
        %x = tensor.extract %view[%n] : !t
    """
    messages = [each.message for each in found(body, "unsafe-in-place", "llvm-22")]
    assert any("`%view` is read afterwards" in message for message in messages)
