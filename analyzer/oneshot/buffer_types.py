"""The arithmetic of rules/costs/layouts.dl: the memref type of each tensor, and whether it suits its users.

The rules say where each type comes from and what each operation needs. This multiplies out the strides along those
edges, and returns its answers as the facts `copied_for_layout` and `buffer_type_failure`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from functools import cache
from typing import NamedTuple

from whycopy.arithmetic import layouts
from whycopy.arithmetic.layouts import Layout, fully_dynamic
from whycopy.arithmetic.view_layouts import VIEWS, collapse, cuts_rows
from whycopy.base.pass_options import LayoutMap
from whycopy.datalog.engines import Table
from whycopy.datalog.tables import Tables
from whycopy.facts.buffers import declared_layouts
from whycopy.facts.solver import Solver
from whycopy.frontend import attributes
from whycopy.frontend.facts.calls import callees
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.types import Type

RELATIONS = [
    "type_matters",
    "type_origin",
    "type_requirement",
    "type_source",
    "copies_result",
    "never_copied",
    "model_has",
    "allocations_deferred",
]
_ERASED_IF_UNUSED = ("tensor.empty", "bufferization.alloc_tensor")
# Their lowerings know only the default memory space.
_DEFAULT_SPACE_ONLY = ("tensor.concat", "tensor.generate", "tensor.splat")


class BufferType(NamedTuple):
    layout: Layout
    space: str | None
    """Empty for the default memory space, and None where the pass cannot infer one."""
    maker: int = 0
    """The operation that has to be bufferized before the layout is known, if there is one."""
    guess: Layout = None
    """The layout that the pass assumes until then."""
    of_argument: bool = False
    """The layout is dynamic because that of a function argument is."""
    stays_tensor: bool = False
    """The value is not bufferized, so a `to_buffer` of it stays as it is and copies nothing."""

    def known_at(self, id: int) -> BufferType:
        """As the pass sees it when it has bufferized the operations before `id`."""
        return self._replace(layout=self.guess) if self.maker > id else self


class BufferTypes:
    def __init__(
        self, solver: Solver, tables: Tables, out_of_place: Container[int], copied_yields: Callable[[], Container[int]]
    ) -> None:
        """`copied_yields` costs a run of the rules, so it is called only if a type depends on it."""
        self._program, self._options = solver.program, solver.pass_options
        self._values = [self._program.value(row.value) for row in tables.type_matters]
        self._origins = {row.value: row.kind for row in tables.type_origin}
        self._requirements = {row.use: row.needs for row in tables.type_requirement}
        self._sources: dict[Value, list[Use]] = defaultdict(list)
        for source in tables.type_source:
            self._sources[self._program.value(source.value)].append(self._program.use(source.use))
        self._out_of_place, self._copied_yields = out_of_place, cache(copied_yields)
        self._copied_results = {row.result for row in tables.copies_result if row.use in out_of_place}
        self._keeps_buffer = {row.use for row in tables.copies_result} | {row.use for row in tables.never_copied}
        behaviours = {row.behaviour for row in tables.model_has}
        self._checks_casts = "checked-identity-casts" in behaviours
        self._typed_views = ["tensor.extract_slice", *["tensor.expand_shape"] * ("typed-expansions" in behaviours)]
        self._defers_allocations = bool(tables.allocations_deferred)
        self._types: dict[Value, BufferType] = {}
        self._widened: set[Value] = set()
        self._failures: dict[int, str] = {}

    def facts(self) -> dict[str, Table]:
        # A loop starts with the type of its init, and gets a dynamic layout if what it passes back has another.
        while changing := self._infer():
            self._widened |= changing
        copies = []
        for id, needs in self._requirements.items():
            if needs == "edge":
                self._check_edge(self._program.use(id))
            elif why := self._why_copied(self._program.use(id), needs):
                copies.append((id, why))
        self._failures |= {value.id: "no-incoming-type" for value in self._circular_arguments()}
        return {"copied_for_layout": copies, "buffer_type_failure": sorted(self._failures.items())}

    def _infer(self) -> set[Value]:
        """Types all values, each after its sources, and returns the block arguments that a back edge contradicts."""
        self._types, self._failures = {}, {}
        stack, opened = self._values[::-1], set()
        while stack:
            value = stack.pop()
            if value not in opened:
                opened.add(value)
                stack += [value, *(use.value for use in self._forward(value) if use.value not in opened)]
            elif value not in self._types:
                self._types[value] = self._type_of(value)
        return {value for value in self._values if value not in self._widened and self._is_contradicted(value)}

    def _forward(self, value: Value) -> list[Use]:
        return [use for use in self._sources[value] if value.producer or use.id < value.id]

    def _is_contradicted(self, argument: Value) -> bool:
        own, contradicted = self._types[argument], False
        asked = min((use.id for use in argument.uses), default=self._program.size)
        for use in (use for use in self._sources[argument] if not argument.producer and use.id > argument.id):
            passed = self._operand(use).known_at(asked)
            self._check_spaces(argument, [own, passed])
            contradicted |= passed.layout != own.layout
        return contradicted and own.layout != fully_dynamic(argument.type.shape)

    def _operand(self, use: Use) -> BufferType:
        found = self._types.get(use.value) or self._unknown(use.value.type)
        if use.id in self._out_of_place and use.id not in self._keeps_buffer:
            return self._new_buffer(use.value.type, found.space)
        ends_loop = use.op.name == "scf.condition" or (use.op.name == "scf.yield" and _is_for(use.op.parent))
        if ends_loop and (found.layout or found.guess) and use.id in self._copied_yields():
            return self._new_buffer(use.value.type, found.space)
        return found

    def _new_buffer(self, type: Type, space: str | None) -> BufferType:
        return self._unknown(type)._replace(stays_tensor=True) if self._defers_allocations else BufferType(None, space)

    def _type_of(self, value: Value) -> BufferType:
        sources, op = self._forward(value), value.producer
        if value.id in self._origins or not sources:
            found = self._origin(value, self._origins.get(value.id, "allocation"), sources)
        elif op and op.name in VIEWS:
            found = self._view(op, self._operand(sources[0]))
        else:
            found = self._join(value, sources)._replace(stays_tensor=False)
        if value.id in self._copied_results:
            return self._new_buffer(value.type, found.space)
        return BufferType(fully_dynamic(value.type.shape), found.space) if value in self._widened else found

    def _default_space(self, type: Type) -> str | None:
        if self._options.use_encoding_for_memory_space:
            return None if type.shape is None else _space(type.encoding)
        return None if self._options.must_infer_memory_space else ""

    def _unknown(self, type: Type) -> BufferType:
        conversion = self._options.unknown_type_conversion
        is_static = conversion == LayoutMap.IDENTITY_IF_STATIC and type.static_shape is not None
        layout = None if conversion == LayoutMap.IDENTITY or is_static else fully_dynamic(type.shape)
        return BufferType(layout, self._default_space(type))

    def _signature(self, type: Type, function: Operation | None = None, index: int = 0) -> BufferType:
        """The type of a function's result, or of its argument at `index`."""
        space = self._default_space(type) or ""
        if function and (declared := self._program.derived(declared_layouts).get((function, index))):
            return BufferType(layouts.parse_layout(declared, type.shape), space)
        if self._options.function_boundary_type_conversion == LayoutMap.IDENTITY:
            return BufferType(None, space)
        return BufferType(fully_dynamic(type.shape), space, of_argument=True)

    def _origin(self, value: Value, kind: str, sources: list[Use]) -> BufferType:
        op = value.producer
        if kind == "signature":
            return self._signature(value.type, None if op else value.block.region.op, value.index)
        found = self._unknown(value.type)
        if kind == "memref" and op and op.operands:
            found = _stated(
                next((use for use in op.operands if use.value.type.kind == "memref"), op.operands[0]).value.type
            )
        elif kind == "part-of-memref":
            found = BufferType(fully_dynamic(value.type.shape), found.space)
        elif kind == "allocation":
            space = self._operand(sources[0]).space if sources else found.space
            stated = attributes.text(op, "memory_space") if op else ""
            found = BufferType(None, _space(stated) if stated else space)
        elif kind == "late-allocation" and op:
            found = BufferType(None, found.space, op.id, found.layout)
            if found.space and op.name in _DEFAULT_SPACE_ONLY:
                self._failures[value.id] = "default-space-only"
        if kind == "unknown" or (kind.endswith("allocation") and self._defers_allocations and not _is_global(op)):
            found = self._unknown(value.type)._replace(stays_tensor=True)
        if found.space is None and not sources and self._needs_buffer(value):
            self._failures[value.id] = "no-memory-space"
        return found

    def _needs_buffer(self, value: Value) -> bool:
        if self._origins.get(value.id) == "unknown":
            return any(use.id not in self._keeps_buffer or use.op.name in VIEWS for use in value.uses)
        return bool(value.uses) or not value.producer or value.producer.name not in _ERASED_IF_UNUSED

    def _view(self, op: Operation, source: BufferType) -> BufferType:
        view = VIEWS[op.name]
        layout, guess = view(op, source.layout), view(op, source.guess) if source.maker else None
        if self._defers_allocations and op.operands[0].value.producer:
            # The pass takes the result of a bufferized operation for unknown, and computes the result's type from that.
            stated = view(op, self._unknown(op.operands[0].value.type).layout)
            if stated != layout and op.name in self._typed_views:
                self._failures[op.id] = "filtered-types"
            layout = stated if op.name == "tensor.cast" else layout
        of_argument = source.of_argument and layout is not None and not cuts_rows(op)
        return BufferType(layout, source.space, source.maker, guess, of_argument)

    def _join(self, value: Value, sources: list[Use]) -> BufferType:
        op = value.producer
        types = [self._operand(use) for use in sources]
        if len(types) == 1:
            return types[0] if not op or op.name != "func.call" else types[0]._replace(maker=0, guess=None)
        self._check_spaces(value, types)
        if self._defers_allocations:
            return self._unknown(value.type)
        # The yield of the first arm is cast to the result's type before the pass has seen the later arms.
        asked = sources[0].id if op and op.regions and not _is_for(op) else self._program.size
        seen = {*(each.layout for each in types), *(each.known_at(asked).layout for each in types)}
        if len(seen) == 1:
            return max(types, key=lambda each: each.maker)
        return BufferType(fully_dynamic(value.type.shape), types[0].space)

    def _check_spaces(self, value: Value, types: list[BufferType]) -> None:
        is_loop_result = _is_for(value.producer)
        if len({each.space for each in types} - {None}) > 1 and not is_loop_result:
            self._failures[value.id] = "different-memory-spaces"

    def _check_edge(self, use: Use) -> None:
        """The operand of a second edge to a block is cast, unchecked, to the type that the first gives."""
        edge = next(each for each in use.op.successors if use.index in each.operands)
        given, wanted = self._operand(use), self._types[edge.block.arguments[edge.operands.index(use.index)]]
        if given.space != wanted.space or layouts.contradict(given.layout, wanted.layout, use.value.type.shape or ()):
            self._failures[use.id] = "repeated-edge"

    def _why_copied(self, use: Use, needs: str) -> str:
        given, shape = self._operand(use), use.value.type.shape
        if shape is None or not (use.op.results or needs in ("argument", "result")):
            return ""
        why = "argument-layout" if given.of_argument else "layout"
        if self._defers_allocations and needs in ("identity", "collapsible"):
            return ""
        if needs == "identity":
            return "" if layouts.is_identity(given.layout) else why
        if needs == "collapsible":
            is_free = layouts.is_identity(given.layout) or collapse(use.op, given.layout) is not None
            return "" if is_free else why
        if given.stays_tensor and needs != "argument":
            return ""
        if needs == "memref":
            wanted = _stated(use.op.results[0].type)
            if use.op.results[0].type.shape is None:
                return ""
        elif needs == "argument":
            wanted = self._signature(use.value.type, self._program.derived(callees)[use.op][1], use.index)
        else:
            wanted = self._signature(use.value.type)
        if given.space not in (wanted.space, None):
            why = "memory-space"
        elif layouts.casts_safely(given.layout, wanted.layout, shape, checked=self._checks_casts):
            return ""
        if wanted.layout and None in (wanted.layout.offset, *wanted.layout.strides):
            self._failures[use.id] = "cannot-allocate"
        return why

    def _circular_arguments(self) -> Iterator[Value]:
        """The block arguments whose type the pass looks for only among values that wait for that very type."""
        candidates = [
            value
            for value in self._values
            if not value.producer
            and len(value.block.region.blocks) > 1
            and self._sources[value]
            and not any(use.value.producer for use in self._forward(value))
        ]
        if candidates:
            import networkx

            graph: networkx.DiGraph[Value] = networkx.DiGraph()
            graph.add_edges_from((value, use.value) for value, uses in self._sources.items() for use in uses)
            cycles = networkx.strongly_connected_components(graph)
            cycle_of = {value: number for number, cycle in enumerate(cycles) for value in cycle}
            for value in candidates:
                if all(cycle_of[use.value] == cycle_of[value] for use in self._sources[value]):
                    yield value


def _is_global(op: Operation | None) -> bool:
    return op is not None and op.name in ("arith.constant", "ml_program.global_load")


def _is_for(op: Operation | None) -> bool:
    return op is not None and op.name == "scf.for"


def _space(attribute: str) -> str:
    """MLIR drops the type `i64` of a memory space, and takes 0 for the default."""
    space = attribute.replace(" ", "").removesuffix(":i64")
    return "" if space.partition(":")[0] == "0" else space


def _stated(memref: Type) -> BufferType:
    return BufferType(layouts.parse_layout(memref.layout, memref.shape), _space(memref.memory_space))
