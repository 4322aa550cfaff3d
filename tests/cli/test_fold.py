import pytest

import whycopy
from tests.support.execution import MLIR_OPT, needs_llvm
from tests.support.reading import invoke
from whycopy.folds import attempts
from whycopy.frontend.editor.spans import Edit

BEFORE = """\
func.func @f(%n: index, %x: i8) -> i8 {
  %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> (i8) {
    vector.print %a : i8
    scf.yield %a : i8
  }
  return %r : i8
}
"""
AFTER = """\
func.func @f(%n: index, %x: i8) -> i8 {
  scf.for %i = %n to %n step %n {
    vector.print %x : i8
  }
  return %x : i8
}
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "a.mlir"
    path.write_text(BEFORE)
    return path


@pytest.fixture
def spoil(monkeypatch):
    """Let the editor make the edits that a function gives for its own."""
    edits_for = attempts.edits_for
    return lambda fault: monkeypatch.setattr(attempts, "edits_for", lambda *given: fault(edits_for(*given)))


def also(old, new):
    """One more edit, of the first `old`."""
    return lambda edits: [*edits, Edit(BEFORE.index(old), BEFORE.index(old) + len(old), new)]


def test_standard_output_holds_only_the_result(file):
    result = invoke("fold", "--explain", file)
    assert (result.exit_code, result.stdout, file.read_text()) == (0, AFTER, BEFORE)
    assert f"{file}: applied iter-args (1 time)\n" in result.stderr


def test_standard_input():
    assert invoke("fold", "-", input=BEFORE).stdout == AFTER


def test_write_keeps_line_ends_odd_bytes_and_the_mode(file):
    def saved(text):
        return b"\xef\xbb\xbf// caf\xe9\r\n" + text.rstrip().replace("\n", "\r\n").encode()

    file.write_bytes(saved(BEFORE))
    file.chmod(0o640)
    assert invoke("fold", "--write", file).exit_code == 0
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (saved(AFTER), 0o640)


def test_write_does_not_touch_a_file_without_a_fold(file):
    file.write_text(AFTER)
    inode = file.stat().st_ino
    result = invoke("fold", "--write", file)
    assert (result.exit_code, result.output, file.stat().st_ino) == (0, "", inode)


def test_diff(file):
    result = invoke("fold", "--diff", file)
    header, body = result.stdout.splitlines()[:3], result.stdout.splitlines(keepends=True)[3:]
    assert header == [f"--- {file}", f"+++ {file}", "@@ -1,7 +1,6 @@"]
    assert ["".join(line[1:] for line in body if line[0] != other) for other in "+-"] == [BEFORE, AFTER]
    assert (result.exit_code, file.read_text()) == (0, BEFORE)


@pytest.mark.parametrize(("text", "status"), [(BEFORE, 1), (AFTER, 0)])
def test_check(file, text, status):
    file.write_text(text)
    result = invoke("fold", "--check", file)
    assert (result.exit_code, "would apply iter-args" in result.stdout, file.read_text()) == (
        status,
        bool(status),
        text,
    )


@pytest.mark.parametrize(
    ("only", "skip", "expected"),
    [
        (["iter-args"], [], AFTER),
        (["dead-results"], [], BEFORE),
        (["dead-results", "iter-args"], [], AFTER),
        ([], ["dead-results"], AFTER),
        ([], ["dead-results", "iter-args"], BEFORE),
        (["iter-args"], ["iter-args"], BEFORE),
    ],
)
def test_only_and_skip(file, only, skip, expected):
    flags = [*(f"--only={name}" for name in only), *([f"--skip={', '.join(skip)}"] if skip else [])]
    assert invoke("fold", *flags, file).stdout == expected
    assert whycopy.fold(file, only=only, skip=skip).text == expected


def test_explain_shows_the_proof_or_the_refusal_at_its_line(file):
    assert "4 |     scf.yield %a : i8\n" in invoke("fold", "--check", "--explain", file).stdout
    file.write_text(BEFORE.replace("%x: i8", "%x: i8, %y: i8").replace("yield %a", "yield %y"))
    refusal = "is refused for `%a` of this `scf.for`, as it is not proven safe: differs-at-zero-trips"
    assert refusal in invoke("fold", "--explain", file).stderr
    file.write_text(AFTER)
    assert "no fold has a candidate here" in invoke("fold", "--explain", file).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--skip", "iter_args"], "there is no fold `iter_args`; the folds are missing-copy, "),
        (["--only", "all"], "there is no fold `all`"),
        (["--write", "--check"], "--write cannot be used with --check"),
        (["--write", "-"], "--write needs a file"),
        (["-"], "several results cannot share standard output"),
        (["--write", "--verify", "no-such-mlir-opt"], "`no-such-mlir-opt` is not an executable file"),
    ],
)
def test_bad_usage(file, flags, cause):
    result = invoke("fold", *flags, file)
    assert (result.exit_code, result.stdout, file.read_text()) == (2, "", BEFORE)
    assert cause in result.stderr


def test_a_broken_file_is_left_whole_and_the_others_are_folded(file):
    broken, text = file.with_name("0.mlir"), f"{BEFORE}// -----\nfunc.func @g("
    broken.write_text(text)
    result = invoke("fold", "--write", file.parent)
    assert (result.exit_code, broken.read_text(), file.read_text()) == (2, text, AFTER)
    assert f"{broken}:9:13: error" in result.stderr


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (also("return", "return ("), "the result of iter-args at line 2, column 48 does not parse"),
        (also("step %n", "step %x"), "at line 2, column 48 is wrong at a `scf.for`: its operands are not those"),
        (also("-> i8 {", "-> i16 {"), "at line 2, column 48 is wrong at a `func."),
        (lambda _: [][0], "at line 2, column 48 cannot be written (IndexError"),
        (lambda _: [Edit(0, 5), Edit(3, 8)], "edits overlap"),
    ],
)
def test_a_faulty_fold_leaves_the_file_and_says_how_to_get_past_it(file, spoil, fault, cause):
    spoil(fault)
    result = invoke("fold", "--write", file)
    assert (result.exit_code, result.stdout, file.read_text()) == (2, "", BEFORE)
    assert cause in result.stderr
    assert "this is a fault in whycopy, and `--skip iter-args` gets past it" in result.stderr
    assert invoke("fold", "--write", "--skip", "iter-args", file).exit_code == 0
    with pytest.raises(whycopy.FoldError):
        whycopy.fold(file)


def test_any_other_fault_leaves_the_file_too(file, spoil):
    spoil(lambda _: 1 / 0)
    result = invoke("fold", "--write", file)
    assert (result.exit_code, result.stdout, file.read_text()) == (2, "", BEFORE)
    assert "a fold failed halfway (ZeroDivisionError" in result.stderr


@needs_llvm
def test_verify_accepts_chunks_unregistered_dialects_and_a_byte_order_mark(file):
    template = '\ufeff{0}// -----\n{0}"x.y"() : () -> ()\n'
    file.write_bytes(template.format(BEFORE).encode())
    assert invoke("fold", "--write", "--verify", MLIR_OPT, file).exit_code == 0
    assert file.read_bytes() == template.format(AFTER).encode()


@needs_llvm
@pytest.mark.parametrize("flags", [[], ["--write"], ["--diff"], ["--check"]])
def test_verify_stops_an_invalid_result_that_whycopy_lets_through(file, spoil, monkeypatch, flags):
    spoil(also("-> i8 {", "-> i16 {"))
    monkeypatch.setattr(attempts.Attempt, "_verify", lambda _: None)
    result = invoke("fold", "--verify", MLIR_OPT, *flags, file)
    assert (result.exit_code, result.stdout, file.read_text()) == (2, "", BEFORE)
    assert f"accepts the input, but rejects the result:\n{file} (folded):5:3: error" in result.stderr


@needs_llvm
def test_verify_says_if_the_input_was_already_invalid(file):
    file.write_text(BEFORE.replace("-> i8 {", "-> i16 {"))
    result = invoke("fold", "--verify", MLIR_OPT, file)
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"already rejects the input, before any fold:\n{file}:6:3: error" in result.stderr


@pytest.mark.parametrize(("script", "cause"), [("#!/bin/sh\nexit 3\n", "status 3"), ("no program", "cannot run")])
def test_verify_with_a_program_that_does_not_work(file, script, cause):
    program = file.with_name("opt")
    program.write_text(script)
    program.chmod(0o755)
    result = invoke("fold", "--write", "--verify", program, file)
    assert (result.exit_code, file.read_text()) == (2, BEFORE)
    assert cause in result.stderr


@pytest.mark.parametrize(("flag", "stream"), [("--diff", "stderr"), ("--write", "stdout")])
def test_the_remarks_end_with_the_costs_of_all_changed_files(file, flag, stream):
    # The loop counts as writing its init, so One-Shot copies the constant.
    text = BEFORE.replace(", %x: i8) -> i8 {", ") -> i8 {\n%x = arith.constant dense<1> : i8")
    text = text.replace("vector.print %a : i8", "").replace("i8", "tensor<256xf32>").replace("<1>", "<1.0>")
    for name in ("a.mlir", "b.mlir"):
        file.with_name(name).write_text(text)
    assert getattr(invoke("fold", flag, file.parent), stream).splitlines()[-3:] == [
        "allocations: 2 (2 KiB) -> 0",
        "copies:      2 (2 KiB) -> 0",
        "peak:        1 KiB -> 0 B",
    ]


SWAP = """\
func.func @f(%t: tensor<4xi8>, %x: i8, %i: index) -> (tensor<4xi8>, i8) {
  %new = tensor.insert %x into %t[%i] : tensor<4xi8>
  %old = tensor.extract %t[%i] : tensor<4xi8>
  return %new, %old : tensor<4xi8>, i8
}
"""


@pytest.mark.parametrize("flags", [[], ["--diff"], ["--check"], ["--write"]])
def test_an_argument_that_is_now_overwritten_is_said_without_asking(file, flags):
    file.write_text(SWAP)
    output = invoke("fold", *flags, file).output
    assert "note[argument-overwritten]: `@f` now writes into its argument `%t`" in output
    assert "`bufferization.writable = false`" in output


def test_a_dump_of_a_log_is_folded_and_the_rest_of_the_log_stays(file):
    def log(*dumps):
        titles = ("Canonicalizer (canonicalize)", "CSE (cse)")
        return "".join(
            f"// -----// IR Dump After {each} //----- //\n{dump}\n" for each, dump in zip(titles, dumps, strict=True)
        )

    file.write_text(log(BEFORE, BEFORE))
    assert invoke("fold", "--dump", "1", file).stdout == log(AFTER, BEFORE)
    assert invoke("fold", "--dump", "cse", file).stdout == log(BEFORE, AFTER)
    assert f"{file}:12:8" in invoke("fold", "--explain", "--dump", "cse", file).stderr
    missing = invoke("fold", "--write", "--dump", "inline", file)
    assert (missing.exit_code, file.read_text()) == (2, log(BEFORE, BEFORE))
    assert invoke("fold", "--write", "--dump", "2", file).exit_code == 0
    assert file.read_text() == log(BEFORE, AFTER)
