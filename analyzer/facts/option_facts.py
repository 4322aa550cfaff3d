"""The options of the pass for a program, and the facts that state them."""

from __future__ import annotations

import re

from whycopy.base.options import Model, Options
from whycopy.base.pass_options import LayoutMap, PassOptions, parse_pass_options
from whycopy.datalog.engines import Table
from whycopy.frontend import attributes
from whycopy.frontend.ir import Chunk
from whycopy.frontend.program import Program
from whycopy.frontend.source import InputError

_TITLE_START = "// -----// IR Dump "
_TITLE = re.compile(rf"{_TITLE_START}(Before|After) [^\n{{]*\bone-shot-bufferize\{{(.*)\}}")


def pass_options_of(chunk: Chunk, options: Options) -> PassOptions:
    """In a log, a dump of One-Shot's input or output has the options in that pass's title, unless the user gave some.

    Raises InputError if the title has an option that is not known.
    """
    if not chunk.dump or options.one_shot_bufferize is not None or options.model == Model.IREE:
        return options.pass_options
    text = chunk.source.text
    title = _TITLE.match(text, text.rfind(_TITLE_START, 0, chunk.body.start))
    if not title:
        # Where only the outputs of passes are printed, One-Shot's input has the title of the pass before it.
        title = _TITLE.match(text, text.find(_TITLE_START, chunk.body.end))
        if not title or title[1] != "After":
            return options.pass_options
    try:
        return parse_pass_options(title[2], PassOptions())
    except ValueError as error:
        cause = f"{error} (`--one-shot-bufferize` overrides the options in this title)"
        raise InputError(chunk.source, title.start(2), cause) from None


def common_pass_options(program: Program, options: Options) -> PassOptions:
    """Those of the program's chunks if all agree, and else the user's."""
    found = {pass_options_of(chunk, options) for chunk in program.chunks}
    return found.pop() if len(found) == 1 else options.pass_options


def option_facts(program: Program, options: Options, chosen: PassOptions) -> dict[str, Table]:
    switches = {
        "reject-unknown-ops": not chosen.allow_unknown_ops,
        "allow-return-allocs-from-loops": chosen.allow_return_allocs_from_loops,
        "ignore-parallel-regions": not chosen.check_parallel_regions,
        "copy-before-write": chosen.copy_before_write,
        "identity-boundaries": chosen.function_boundary_type_conversion == LayoutMap.IDENTITY,
        "declared-result-layouts": chosen.function_boundary_type_conversion != LayoutMap.INFER,
        "no-default-memory-space": chosen.must_infer_memory_space or chosen.use_encoding_for_memory_space,
        "test-analysis-only": chosen.test_analysis_only,
    }
    skipped = program.named("func.func") if chosen.no_analysis_func_filter else []
    return {
        "model": [(str(options.model),)],
        "iree_ops": [()] * (options.model == Model.IREE),
        "function_boundaries": [()] * chosen.function_boundaries,
        "distinct_arguments": [()] * options.distinct_arguments,
        "pass_option": [(name,) for name, is_on in switches.items() if is_on],
        # Fact files have no escapes, and no dialect has any other name.
        "dialect_filter": [(name if name.isidentifier() else "-",) for name in chosen.dialect_filter],
        "no_analysis_function": [
            (op.id,) for op in skipped if attributes.symbol(op, "sym_name") in chosen.no_analysis_func_filter
        ],
    }
