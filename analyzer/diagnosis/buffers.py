"""Each function's buffers and floor, and for those at the peak what they hold and what would shrink them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from whycopy.base.findings import Buffer, Finding, Footprint
from whycopy.costs import floor
from whycopy.costs.floor import Contents
from whycopy.costs.footprint import Entry, Ledger, Ledgers
from whycopy.costs.polynomials import Polynomial
from whycopy.datalog.tables import Tables
from whycopy.facts.places import Places, holder
from whycopy.frontend.ir import Operation
from whycopy.oneshot.decisions import Decisions

RELATIONS = floor.RELATIONS


class Buffers:
    def __init__(
        self, decisions: Decisions, tables: Tables, places: Places, findings: Sequence[tuple[int, Finding]]
    ) -> None:
        """`findings` come with the id of the thing that each is about."""
        self._places = places
        self._findings = {id: finding for id, finding in findings if finding.cost and finding.cost.allocations}
        self._ledgers = ledgers = Ledgers(decisions, tables, places)
        self._contents: dict[Operation, list[Contents]] = defaultdict(list)
        for contents in floor.live_contents(places.program, tables, ledgers.lifetimes):
            assert contents.value.producer
            self._contents[ledgers.owner(contents.value.producer)].append(contents)

    def footprints(self) -> dict[Operation, Footprint]:
        return {function: self._footprint(function, ledger) for function, ledger in self._ledgers.functions.items()}

    def _footprint(self, function: Operation, ledger: Ledger) -> Footprint:
        ledgers = self._ledgers
        plain = ledgers.footprint(function)
        if not ledger.allocations and not ledger.copies:
            return plain
        remedies = self._remedies(function, ledger)
        return replace(
            plain,
            floor_bytes=min(floor.floor(self._contents[function], ledgers.sizes, ledgers.lifetimes), plain.peak_bytes),
            buffers=tuple(
                self._buffer(function, ledger, entry, remedies.get(entry.site))
                for entry in ledger.allocations
                if entry.site in ledger.lifetimes
            ),
            allocated_formula=self._formula(ledger.allocations),
            copied_formula=self._formula(ledger.copies),
        )

    def _buffer(self, function: Operation, ledger: Ledger, entry: Entry, remedy: str | None) -> Buffer:
        lifetime, op = ledger.lifetimes[entry.site], entry.op
        # An operand's new buffer is known by the result that the operation leaves in it.
        named = op.results[0] if len(op.results) == 1 else entry.value
        return Buffer(
            name=named.name,
            op=op.name,
            span=self._places.span(op),
            type=entry.cost.type,
            bytes=entry.cost.bytes,
            formula=entry.cost.formula,
            last_line=self._places.line(self._ending_at(lifetime.last)),
            first=lifetime.first - function.id,
            last=lifetime.last - function.id,
            at_peak=remedy is not None,
            help=remedy or "",
        )

    def _formula(self, entries: Sequence[Entry]) -> str:
        """The sum of the sizes that are not known; empty unless each is the same on every run."""
        parts = []
        for entry in entries:
            if entry.cost.runs is None:
                return ""
            if entry.cost.bytes is None:
                size = self._ledgers.sizes.shapes.bytes(entry.value)
                if size is None or size.depths:
                    return ""
                parts.append(size * Polynomial.of(entry.cost.runs))
        return Polynomial.sum(parts).in_bytes() if parts else ""

    def _ending_at(self, id: int) -> Operation:
        """The operation that ends here. The terminator of a region ends with the operation around it."""
        op = holder(self._places.program.entity(id))
        assert op
        while (parent := op.parent) and parent.last == id and self._ledgers.owner(op) is not parent:
            op = parent
        return op

    def _remedies(self, function: Operation, ledger: Ledger) -> dict[int, str]:
        """For the site of each buffer at the peak."""
        if not ledger.peak_bytes:
            return {}
        live = [each for each in ledger.on_any_path if each.first <= ledger.peak_id <= each.last]
        sites = {site for each in live for site in each.sites}
        # The last buffer is still empty where it is allocated. The peak lasts until the first of them is done with.
        busy = self._ending_at(min(each.last for each in live if each.bytes))
        owners = self._ledgers.lifetimes.owners(sorted(sites))
        held = defaultdict(list)
        for contents in self._contents[function]:
            held[owners.get(contents.value.id)].append(contents)
        spare = {
            each.value.type: each
            for each in self._contents[function]
            if each.last_read.op is busy and each.is_replaceable and each.value.id in owners
        }
        return {
            entry.site: self._remedy(entry, held[entry.site], busy, spare.get(entry.value.type), owners)
            for entry in ledger.allocations
            if entry.site in sites
        }

    def _remedy(
        self, entry: Entry, held: list[Contents], busy: Operation, spare: Contents | None, owners: dict[int, int]
    ) -> str:
        """`busy` is the last operation during which the peak holds, and `spare` an input that it could overwrite."""
        line, end = self._places.line, busy.last + len(busy.results)
        earlier = [each for each in held if each.value.id <= end]
        now = max(earlier, key=lambda each: each.last, default=None)
        if now is None or now.last < busy.id:
            if len(earlier) == len(held):
                return f"the `{busy.name}` on line {line(busy)} works in it; only smaller tensors would shrink it"
            written = line(held[len(earlier)].value)
            if now is None:
                return f"it is empty until line {written}; allocate it just before that line"
            return (
                f"it holds nothing from line {line(now.last_read)} to line {written}, which reuses it; "
                "give that write a `tensor.empty` of its own"
            )
        name, maker, read = f"`{now.value.name}`", now.value.producer, line(now.last_read.op)
        if now.is_constant and maker and maker.name == "linalg.fill":
            return f"it keeps the fill {name} until line {read}; repeat the fill for each reader"
        if now.is_constant:
            return f"it holds {name}, which is computed from constants alone; compute that ahead of time"
        finding = self._findings.get(entry.site) or next(
            (self._findings[use.id] for use in entry.op.operands if use.id in self._findings), None
        )
        if finding and finding.fold:
            return f"it is made because of the {finding.code} on line {finding.line}; {finding.help}"
        if maker is not busy and now.last_read.op.name.endswith("return"):
            return f"it holds {name}, which is returned; compute that later, or into a destination from the caller"
        if maker is busy and spare and owners[spare.value.id] != entry.site:
            return f"it takes {name}, which line {line(busy)} could write over its input `{spare.value.name}`"
        if busy.name in ("tensor.pad", "tensor.concat") and (maker is busy or now.last <= end):
            return f"it holds {name}; compute what the `{busy.name}` on line {line(busy)} copies in its final place"
        if maker is busy:
            return f"it takes {name} from the `{busy.name}` on line {line(busy)}; tile that and fuse it with its reader"
        if now.last <= end:
            return (
                f"it holds {name} for the `{busy.name}` on line {line(busy)}; tile that and fuse its producer into it"
            )
        return f"it keeps {name} from line {line(now.value)} for line {read}; bring those two closer together"
