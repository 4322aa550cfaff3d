"""The settings of an analysis."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from whycopy.base.assumptions import assumed_sizes
from whycopy.base.pass_options import Heuristic, LayoutMap, PassOptions, parse_pass_options

__all__ = ["Aim", "EngineName", "Heuristic", "Model", "Options"]


class Model(StrEnum):
    LLVM_24 = "llvm-24"
    LLVM_22 = "llvm-22"
    IREE = "iree"
    PRECISE = "precise"


class Aim(StrEnum):
    """The cost that wins where a fold would lower one and raise another."""

    COPIES = "copies"
    PEAK = "peak"
    ALLOCATIONS = "allocations"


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
    one_shot_bufferize: str | None = None
    """The pass's own option string, with the pass's own defaults."""
    split_input_file: bool = True
    distinct_arguments: bool = False
    rules: Sequence[Path | str] = ()
    """Soufflé files that describe the user's own operations."""
    assume_size: Sequence[str] = ()
    """Values for dynamic sizes, each like `128`, `%n=128` or `dim(%past, 2)=128`."""
    aim: Aim | str = Aim.COPIES
    """Which cost `fold` lowers first."""

    def __post_init__(self) -> None:
        files = [self.rules] if isinstance(self.rules, str | Path) else self.rules
        object.__setattr__(self, "rules", tuple(files))
        sizes = [self.assume_size] if isinstance(self.assume_size, str | int) else self.assume_size
        object.__setattr__(self, "assume_size", tuple(map(str, sizes)))
        assumed_sizes(self.assume_size)
        for name, choices in (("model", Model), ("heuristic", Heuristic), ("engine", EngineName), ("aim", Aim)):
            if getattr(self, name) not in list(choices):
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        if self.model == Model.IREE and self.one_shot_bufferize is not None:
            raise ValueError("the model `iree` runs the pass with IREE's own options, so it takes no option string")
        # A mistake in the string is reported at once.
        _ = self.pass_options

    @property
    def pass_options(self) -> PassOptions:
        """What the pass is run with. The option string overrides the fields that it also sets."""
        base = PassOptions(
            heuristic=Heuristic(self.heuristic), allow_return_allocs_from_loops=self.allow_return_allocs_from_loops
        )
        if self.one_shot_bufferize is not None:
            return parse_pass_options(self.one_shot_bufferize, base)
        if self.model == Model.IREE:
            unknown = LayoutMap.IDENTITY_IF_STATIC
            return replace(base, allow_unknown_ops=True, check_parallel_regions=False, unknown_type_conversion=unknown)
        return replace(base, allow_unknown_ops=True, function_boundaries=self.function_boundaries)
