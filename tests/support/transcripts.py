"""Runs the `console` blocks of a page of the manual."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.reading import FIXTURES


def replayed(page, folder):
    """The text of the page, with what each command prints today. They run in order, beside a copy of the fixtures."""
    shutil.copytree(FIXTURES, folder / "fixtures")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def printed(command):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, shell=True, cwd=folder, env=environment, text=True, **streams).stdout

    def block(match):
        commands = re.findall(r"^\$ (.*)", match[0], re.MULTILINE)
        return "```console\n" + "".join(f"$ {command}\n{printed(command)}" for command in commands) + "```"

    return re.sub(r"```console\n.*?```", block, page.read_text(encoding="utf-8"), flags=re.DOTALL)
