"""Small corpora on disk, and an engine that misbehaves on chosen files."""

import json
import os
import subprocess
import sys
import time

from tests.support.reading import FIXTURES, ONE_COPY, invoke

NO_COPY = ONE_COPY.replace("extract %t", "extract %new")
LOOP = (FIXTURES / "running-sum.mlir").read_text()
# The name of an operation reaches the engine's fact files, so the stand-in below can tell which file it has.
MARKED = 'func.func @f(%t: tensor<4xf32>) {{\n  "trap.{}"(%t) : (tensor<4xf32>) -> ()\n  return\n}}\n'

_SOUFFLE = """\
#!{python}
import os, pathlib, re, signal, sys, time
folder = pathlib.Path(sys.argv[sys.argv.index("-F") + 1])
facts = "".join(path.read_text() for path in folder.glob("*.facts"))
if "trap." in facts:
    with open({log!r}, "a") as log:
        print(os.getpid(), os.getppid(), file=log)
if "trap.hang" in facts or ("trap.once" in facts and len(open({log!r}).readlines()) == 1):
    time.sleep(100)
if "trap.die" in facts:
    os.kill(os.getppid(), signal.SIGKILL)
for name in re.findall(r"^.output (\\w+)", (folder / "program.dl").read_text(), re.MULTILINE):
    (folder / f"{{name}}.csv").touch()
"""


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def analyzed(*arguments):
    """The exit status, and each file's JSON by its path."""
    result = invoke("analyze", "--format", "json", *arguments)
    return result.exit_code, {file["path"]: file for file in json.loads(result.stdout)["files"]}


class TrappedEngine:
    """A `souffle` that derives nothing. It hangs on `trap.hang`, and the first time on `trap.once`; on `trap.die` it
    kills the worker that started it.
    """

    def __init__(self, folder):
        self._log = folder / "log"
        (folder / "souffle").write_text(_SOUFFLE.format(python=sys.executable, log=str(self._log)))
        (folder / "souffle").chmod(0o755)
        self.search_path = f"{folder}{os.pathsep}{os.environ['PATH']}"

    def trapped(self):
        """The ids of each engine process that met a trap, and of its parent."""
        return [int(word) for word in self._log.read_text().split()] if self._log.exists() else []


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return holds
