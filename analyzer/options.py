"""The settings of an analysis."""

from dataclasses import dataclass
from enum import StrEnum


class Model(StrEnum):
    LLVM_24 = "llvm-24"
    LLVM_22 = "llvm-22"
    PRECISE = "precise"


class Heuristic(StrEnum):
    BOTTOM_UP = "bottom-up"
    TOP_DOWN = "top-down"
    BOTTOM_UP_FROM_TERMINATORS = "bottom-up-from-terminators"


class EngineName(StrEnum):
    AUTO = "auto"
    SOUFFLE = "souffle"
    CLINGO = "clingo"


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each field is the command-line option of the same name. Choices may be given as plain strings."""

    model: Model | str = Model.LLVM_24
    heuristic: Heuristic | str = Heuristic.BOTTOM_UP
    engine: EngineName | str = EngineName.AUTO
    function_boundaries: bool = True
    allow_return_allocs_from_loops: bool = False
    split_input_file: bool = True
    distinct_arguments: bool = False

    def __post_init__(self) -> None:
        for name, choices in (("model", Model), ("heuristic", Heuristic), ("engine", EngineName)):
            if getattr(self, name) not in list(choices):
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
