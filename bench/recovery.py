"""How much of each operation the frontend recovers from custom syntax, by the generic form that a compiler prints.

Usage: python -m bench.recovery [--compiler iree-opt] [--show COUNT] FOLDER...

An operation counts if the compiler accepts its chunk and locates it at its own name, which leaves out those that the
text only implies. It is recovered if it has the same results, the same values as operands, and the same regions with
as many arguments in each block. The order of operands, and which values are tensors, are counted apart.
"""

import argparse
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from whycopy.batch.files import read_source
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source, decode, encode

PRINTING = ["--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-print-local-scope"]
LOCATION = re.compile(r'\("<stdin>":(\d+):(\d+)\)')
GOAL = 0.99


def generic_form(compiler, source):
    command = [compiler, "--split-input-file", "--allow-unregistered-dialect", *PRINTING]
    printed = subprocess.run(command, input=encode(source.text), capture_output=True).stdout
    chunks, errors = parse(Source(f"{source.path} in generic form", decode(printed)))
    if errors:
        raise errors[0]
    return Program(chunks)


def written_operations(program, source):
    """The compiler's operations, by the offset of their names in `source`."""
    found = {}
    for op in sorted(program.operations, key=lambda op: op.id):
        text = program.chunk_of(op.id).source.text
        place = LOCATION.fullmatch(text, op.location_start, op.end)
        if place and 0 < int(place[1]) <= source.line_count and int(place[2]):
            start, end = source.line_span(int(place[1]))
            start += len(decode(encode(source.text[start:end])[: int(place[2]) - 1]))
            name = re.match(r'"?([\w$.]*)', source.text[start:end])[1]
            if f".{op.name}".endswith(f".{name}"):
                found.setdefault(start, op)
    return found


def written_regions(op, places):
    return [
        region for region in op.regions if any(inner in places for block in region.blocks for inner in block.operations)
    ]


def identity(value, places):
    if value.producer:
        return places.get(value.producer, -1), "result", value.index
    # Custom syntax may list a block's arguments in any order, so the block is all that can be compared.
    return places.get(value.block.region.op, -1), "argument", value.block.region.blocks.index(value.block)


def parts(op, places):
    operands = [identity(use.value, places) for use in op.operands]
    regions = written_regions(op, places)
    values = [*op.results, *(use.value for use in op.operands)]
    return {
        "results": len(op.results),
        "operands": sorted(operands),
        "regions": sorted([len(block.arguments) for block in region.blocks] for region in regions),
        "operand order": operands,
        "tensors": (
            [result.type.kind == "tensor" for result in op.results],
            sum(value.type.kind == "tensor" for value in values),
        ),
    }


def compare(source, compiler):
    """Each operation's name, offset, form, and the parts that differ."""
    theirs = written_operations(generic_form(compiler, source), source)
    ours = {op.name_start: op for op in Program(parse(source)[0]).operations if op.form != "implicit"}
    their_places = {op: offset for offset, op in theirs.items()}
    our_places = {op: offset for offset, op in ours.items() if offset in theirs}
    for offset, real in theirs.items():
        if offset not in ours:
            yield real.name, offset, "guessed", ["the operation"]
            continue
        op = ours[offset]
        wanted, got = parts(real, their_places), parts(op, our_places)
        # Results that the text does not name cannot be used, so nothing depends on how many there are.
        unnamed = ("results", "tensors") if op.start == op.name_start else ()
        yield real.name, offset, op.form, [part for part in wanted if wanted[part] != got[part] and part not in unnamed]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--compiler", default="iree-opt")
    parser.add_argument("--show", type=int, default=20, help="how many kinds of miss to list")
    arguments = parser.parse_args()
    total, recovered, exact, misses = Counter(), Counter(), Counter(), defaultdict(list)
    for path in sorted(path for folder in arguments.folders for path in folder.rglob("*.mlir")):
        source = read_source(str(path))
        for name, offset, form, differences in compare(source, arguments.compiler):
            for group in ("all", form):
                total[group] += 1
                recovered[group] += set(differences) <= {"operand order", "tensors"}
                exact[group] += not differences
            if differences:
                misses[name, differences[0]].append(f"{path}:{source.line_of(offset)}")
    for (name, part), places in sorted(misses.items(), key=lambda miss: -len(miss[1]))[: arguments.show]:
        print(f"{len(places):5} {name}: {part}, as at {places[0]}")
    for group, count in total.items():
        print(
            f"{group}: {count:,} operations, {recovered[group] / count:.2%} recovered, "
            f"{exact[group] / count:.2%} also with operand order and tensors"
        )
    return int(not total or recovered["all"] < GOAL * total["all"])


if __name__ == "__main__":
    raise SystemExit(main())
