"""Loops that carry two tensors, and write, read and yield them in any order."""

from tests.generators import endless
from tests.generators.states import two_states

TENSOR, VECTOR = "tensor<4xi32>", "vector<4xi32>"
IDENTITY = "affine_map<(d) -> (d)>"


@endless
def programs(random):
    if random.random() < 0.4:
        return two_states(random)
    tensors, written, sums, lines = ["%a", "%b"], [], "%sum", []
    for step in range(random.randint(2, 6)):
        source = random.choice(["%a", "%b", "%sevens", *tensors])
        destination = random.choice(["%spare", "%new", "%sevens", source])
        kind = random.choice(["read", "read", "whole", "whole", "part", "generic", "accumulate"])
        if kind == "read":
            lines.append(f"%v{step} = vector.transfer_read {source}[%c0], %seven : {TENSOR}, {VECTOR}")
            lines.append(f"%twice{step} = arith.addi {sums}, {sums} : {VECTOR}")
            lines.append(f"%sum{step} = arith.addi %twice{step}, %v{step} : {VECTOR}")
            sums = f"%sum{step}"
            continue
        # What a write keeps of its destination has to be defined.
        destination = "%sevens" if destination in ("%spare", "%new") and kind in ("part", "accumulate") else destination
        if destination == "%new":
            destination = f"%new{step}"
            lines.append(
                f"{destination} = {random.choice(['tensor.empty', 'bufferization.alloc_tensor'])}() : {TENSOR}"
            )
        if kind in ("whole", "part"):
            lines.append(
                f"%w{step} = vector.transfer_write {sums}, {destination}[%c{int(kind == 'part')}] : {VECTOR}, {TENSOR}"
            )
        else:
            read = random.choice([IDENTITY, "affine_map<(d) -> (3 - d)>"])
            lines += [
                f'%w{step} = linalg.generic {{indexing_maps = [{read}, {IDENTITY}], iterator_types = ["parallel"]}}',
                f"    ins({source} : {TENSOR}) outs({destination} : {TENSOR}) {{",
                "^bb0(%in: i32, %out: i32):",
                f"  %more = arith.addi %in, {'%out' if kind == 'accumulate' else '%seven'} : i32",
                "  linalg.yield %more : i32",
                f"}} -> {TENSOR}",
            ]
        tensors.append(f"%w{step}")
        written.append(f"%w{step}")
    yielded = [random.choice([*written, *written, own]) for own in ("%a", "%b")]
    if random.random() < 0.5:
        old = random.choice(["%a", "%b"])
        lines += [f"%last = tensor.extract {old}[%c1] : {TENSOR}", "vector.print %last : i32"]
    body = "\n    ".join(lines)
    return f"""func.func @main() {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.constant {random.choice([3, 2, 1, 0])} : index
  %seven = arith.constant 7 : i32
  %counted = arith.constant dense<[1, 2, 3, 4]> : {TENSOR}
  %first = tensor.insert %seven into %counted[%c0] : {TENSOR}
  %second = arith.constant dense<[50, 60, 70, 80]> : {TENSOR}
  %ones = arith.constant dense<1> : {VECTOR}
  %sevens = tensor.splat %seven : {TENSOR}
  %spare = tensor.empty() : {TENSOR}
  %r:3 = scf.for %i = %c0 to %trips step %c1 iter_args(%a = %first, %b = %second, %sum = %ones)
      -> ({TENSOR}, {TENSOR}, {VECTOR}) {{
    {body}
    scf.yield {", ".join(yielded)}, {sums} : {TENSOR}, {TENSOR}, {VECTOR}
  }}
  %x = vector.transfer_read %r#0[%c0], %seven : {TENSOR}, {VECTOR}
  %y = vector.transfer_read %r#1[%c0], %seven : {TENSOR}, {VECTOR}
  vector.print %x : {VECTOR}
  vector.print %y : {VECTOR}
  vector.print %r#2 : {VECTOR}
  return
}}"""
