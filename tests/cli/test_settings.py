import re

import pytest

from tests.support.corpus import LOOP, write_files
from tests.support.reading import ONE_COPY, invoke, run
from whycopy.cli.settings import SettingsError

STRICT = 'fail-on = ["warning"]\n'


def status(*arguments):
    return invoke("analyze", "-", *arguments, input=ONE_COPY).exit_code


@pytest.mark.parametrize(
    "files",
    [
        {"whycopy.toml": STRICT},
        {"whycopy.toml": "\ufeff" + STRICT.replace("\n", "\r\n")},
        {"whycopy.toml": 'fail_on = "warning"'},
        {"whycopy.toml": "[tool.whycopy]\n" + STRICT},
        {"pyproject.toml": "[tool.whycopy]\n" + STRICT},
        {"whycopy.toml": STRICT, "pyproject.toml": "[tool.whycopy]"},
        {"whycopy.toml": STRICT, "sub/pyproject.toml": '[project]\ndependencies = ["whycopy"]'},
        {"whycopy.toml": STRICT, "sub/pyproject.toml": "not = toml ="},
        {"whycopy.toml": "", "sub/pyproject.toml": "[tool.whycopy]\n" + STRICT},
    ],
)
def test_the_nearest_settings_hold(here, monkeypatch, files):
    write_files(here, files | {"sub/keep": ""})
    monkeypatch.chdir(here / "sub")
    assert (status(), status("--config", "none")) == (1, 0)


def test_the_command_line_wins(here):
    write_files(here, {"whycopy.toml": 'allow-return-allocs-from-loops = true\nfail-on = "error"', "a.mlir": LOOP})
    options = ([], ["--no-allow-return-allocs-from-loops"], ["--fail-on", "warning"])
    assert [invoke("analyze", "a.mlir", *each).exit_code for each in options] == [0, 1, 1]
    assert "warning[yield-not-equivalent]" in invoke("explain", "a.mlir").stdout


def test_an_excluded_file_can_still_be_folded_to_standard_output(here):
    write_files(here, {"whycopy.toml": 'exclude = "a.mlir"', "a.mlir": ONE_COPY})
    assert invoke("fold", "--check", "a.mlir").exit_code == 0
    assert invoke("fold", "a.mlir").stdout.startswith("func.func @f")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('modle = "precise"', "there is no setting `modle`; did you mean `model`?"),
        ('model = "llvm-23"', "`model` cannot be 'llvm-23': it is one of llvm-24, llvm-22, iree, precise"),
        ('jobs = "2"', "`jobs` cannot be '2': Expected `int`, got `str`"),
        ('scheduler = "localhost"', "there is no setting `scheduler`"),
        ("\nmodel = precise", "Invalid value (at line 2, column 9)"),
        ("version = 2", "these settings have version 2"),
        ('version = "1"', "`version` is a number; write it without quotes"),
        (STRICT.encode("utf-16"), "this is UTF-16 text"),
    ],
)
def test_bad_settings_name_their_file_and_cause(here, content, cause):
    write_files(here, {"whycopy.toml": content})
    with pytest.raises(SettingsError, match=re.escape(f"whycopy.toml: {cause}")):
        status()


def test_bad_settings_are_no_traceback_and_do_not_hide_the_help(here):
    write_files(here, {"whycopy.toml": "="})
    done = run("analyze", "-", input="")
    assert (done.returncode, done.stderr[:7], done.stderr.count("\n")) == (2, "error: ", 1)
    assert run("analyze", "--help").returncode == 0
