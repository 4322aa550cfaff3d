import pytest

from tests.rules.snippets import function
from tests.support.programs import program


def test_a_read_is_over_first_or_is_the_write_itself_or_expects_what_it_makes(solve):
    code = function("""
        %x = tensor.extract %a[%i] : !t  // as early
        %w = tensor.insert %f into %a[%i] : !t  // as put
        %y = tensor.extract %w[%i] : !t  // as late
    """)
    assert solve(code, "exemption") == {
        ("early(%a)", "put(%a)", "read-first"),
        ("put(%a)", "put(%a)", "same-operand"),
        ("late(%w)", "put(%a)", "makes-definition"),
    }


def test_only_the_pairs_that_are_asked_are_answered(solve):
    code = function("""
        %x = tensor.extract %a[%i] : !t  // as get
        %w = tensor.insert %f into %a[%i] : !t  // as put
    """)
    assert solve(code, "exemption", asked=[("get(%a)", "put(%a)")]) == {("get(%a)", "put(%a)", "read-first")}
    assert solve(code, "exemption", asked=[]) == set()


def test_undefined_contents_are_the_only_reason_for_a_read_of_an_empty_tensor(solve):
    code = function("""
        %empty = tensor.empty() : !t
        %w = tensor.insert %f into %empty[%i] : !t  // as put
        %x = tensor.extract %empty[%i] : !t  // as get
    """)
    assert solve(code, "exemption") == {
        ("put(%empty)", "put(%empty)", "undefined-contents"),
        ("get(%empty)", "put(%empty)", "undefined-contents"),
    }


def test_a_hole_in_the_hazards_keeps_its_own_name(solve):
    code = function("%r = linalg.map { math.exp } ins(%a : !t) outs(%a : !t)  // as exp")
    assert solve(code, "exemption") == {("exp(%a)#0", "exp(%a)#1", "elementwise")}


def test_the_other_arm_is_exclusive_and_the_same_arm_is_not(solve):
    code = function("""
        scf.if %c {
          %x = tensor.extract %a[%i] : !t  // as same
          %w = linalg.fill ins(%f : f32) outs(%a : !t) -> !t  // as fill
        } else {
          scf.if %c {
            %y = tensor.extract %a[%i] : !t  // as other
          }
        }
    """)
    assert solve(code, "exemption") == {
        ("same(%a)", "fill(%a)", "read-first"),
        ("other(%a)", "fill(%a)", "exclusive-regions"),
    }


def test_a_write_may_come_before_the_definition_make_it_or_lie_inside_it(solve):
    code = function("""
        %before = linalg.fill ins(%f : f32) outs(%a : !t) -> !t  // as before
        %r = scf.execute_region -> !t {
          %w = linalg.fill ins(%f : f32) outs(%before : !t) -> !t  // as inside
          scf.yield %w : !t  // as yield
        }
        %x = tensor.extract %r[%i] : !t  // as get
    """)
    assert solve(code, "exemption") == {
        ("yield(%w)", "before(%a)", "before-definition"),
        ("yield(%w)", "inside(%before)", "makes-definition"),
        ("get(%r)", "before(%a)", "before-definition"),
        ("get(%r)", "inside(%before)", "inside-definition"),
    }


@pytest.mark.parametrize(("model", "why"), [("llvm-24", "no-path"), ("llvm-22", "outside-argument-block")])
def test_a_write_and_a_read_on_two_branches(solve, model, why):
    code = function("""
          cf.cond_br %c, ^left, ^right
        ^left:
          %x = tensor.extract %a[%i] : !t  // as get
          %0 = linalg.fill ins(%f : f32) outs(%b : !t) -> !t  // as put
          return
        ^right:
          %y = tensor.extract %b[%i] : !t  // as get
          %1 = linalg.fill ins(%f : f32) outs(%a : !t) -> !t  // as put
          return
    """)
    # Whichever branch is numbered first, one pair has its read first and the other its write.
    assert sorted(reason for _, _, reason in solve(code, "exemption", model=model)) == [why, "read-first"]


def test_the_insertions_of_one_in_parallel_are_simultaneous(solve):
    code = function("""
        %r = scf.forall (%k) in (2) shared_outs(%x = %a) -> !t {
          %s = tensor.extract_slice %x[%i] [4] [1] : !t to !half  // as take
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %s into %x[%k] [4] [1] : !half into !t  // as put
          }
        }
    """)
    assert solve(code, "exemption", asked=[("take(%x)", "put(%x)"), ("put(%s)", "put(%x)")]) == {
        ("take(%x)", "put(%x)", "read-first"),
        ("put(%s)", "put(%x)", "simultaneous"),
    }


@pytest.mark.parametrize("model", ["llvm-24", "llvm-22"])
def test_in_generated_programs_each_write_in_place_is_exempt_for_each_read_of_its_class(solve, model):
    asked, exemptions = solve("// -----\n".join(map(program, range(30))), "asked", "exemption", model=model)
    assert len(asked) > 500
    assert {(read, write) for read, write, _ in exemptions} == asked
