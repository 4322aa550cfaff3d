"""The engines that evaluate rules/*.dl."""

import shutil

from whycopy.engines.base import Engine, EngineError, Table

__all__ = ["Engine", "EngineError", "Table", "available_engines", "select_engine"]


def available_engines() -> list[str]:
    return ["clingo", "souffle"] if shutil.which("souffle") else ["clingo"]


def select_engine(name: str = "auto") -> Engine:
    executable = shutil.which("souffle") if name != "clingo" else None
    if executable or name == "souffle":
        from whycopy.engines.souffle import INSTALLATION_PAGE, Souffle

        if executable is None:
            advice = f"install it as {INSTALLATION_PAGE} describes, or use `--engine clingo`, which is built in"
            raise EngineError(f"there is no `souffle` on PATH: {advice}")
        return Souffle(executable)
    from whycopy.engines.embedded import Clingo

    return Clingo()
