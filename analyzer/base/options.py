"""The settings of an analysis."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from whycopy.base.assumptions import assumed_sizes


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
    rules: Sequence[Path | str] = ()
    """Soufflé files that describe the user's own operations."""
    assume_size: Sequence[str] = ()
    """Values for dynamic sizes, each like `128`, `%n=128` or `dim(%past, 2)=128`."""

    def __post_init__(self) -> None:
        files = [self.rules] if isinstance(self.rules, str | Path) else self.rules
        object.__setattr__(self, "rules", tuple(files))
        sizes = [self.assume_size] if isinstance(self.assume_size, str | int) else self.assume_size
        object.__setattr__(self, "assume_size", tuple(map(str, sizes)))
        assumed_sizes(self.assume_size)
        for name, choices in (("model", Model), ("heuristic", Heuristic), ("engine", EngineName)):
            if getattr(self, name) not in list(choices):
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
