"""Short functions for tests of costs and reports, in which `T4` stands for `tensor<4xf32>`."""

import re
from textwrap import dedent, indent


def function(body, name="f"):
    """Line 1 is the signature, so the body starts on line 2. It returns nothing unless the body says so."""
    body = dedent(body).strip("\n")
    returned = re.search(r"^return .* : (.*)$", body, re.M)
    signature = f"func.func @{name}(%a: T8, %b: T4, %m: T4x6, %x: f32, %i: index, %c: i1)"
    text = f"{signature} -> ({returned[1] if returned else ''}) {{\n{indent(body, '  ')}\n"
    text += "}\n" if re.search(r"^return", body, re.M) else "  return\n}\n"
    return re.sub(r"\bT([\d?]+(?:x[\d?]+)*)", r"tensor<\1xf32>", text)


SHARED_FILL = """
    %e = tensor.empty() : T4
    %z = linalg.fill ins(%x : f32) outs(%e : T4) -> T4
    %p = tensor.insert %x into %z[%i] : T4
    %q = tensor.insert %x into %z[%i] : T4
    %r = tensor.insert %x into %z[%i] : T4
    return %p, %q, %r : T4, T4, T4
"""
SCRATCH_TILE = """
    %e = tensor.empty() : T4
    %t = linalg.fill ins(%x : f32) outs(%e : T4) -> T4
    %r = tensor.insert_slice %t into %a[2] [4] [1] : T4 into T8
    return %r : T8
"""
TILE_IN_PLACE = SCRATCH_TILE.replace("tensor.empty() : T4", "tensor.extract_slice %a[2] [4] [1] : T8 to T4")
