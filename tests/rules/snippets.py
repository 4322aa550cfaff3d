"""The boilerplate around the snippets of rule tests."""

import re
from textwrap import dedent

PRELUDE = """\
!t = tensor<8xf32>
!half = tensor<4xf32>
!any = tensor<?xf32>
!square = tensor<4x4xf32>
#same = affine_map<(d) -> (d)>
#reversed = affine_map<(d) -> (7 - d)>
"""
ARGUMENTS = {
    "%a": "!t",
    "%b": "!t",
    "%h": "!half",
    "%q": "!square",
    "%m": "memref<8xf32>",
    "%v": "vector<4xf32>",
    "%f": "f32",
    "%i": "index",
    "%n": "index",
    "%c": "i1",
}


def function(body, beside=""):
    """A function with those `ARGUMENTS` and index constants (`%c0`, `%c4`) that the body names, after `beside`.

    The last block gets its `return`, unless the body has one somewhere.
    """
    names = dict.fromkeys(re.findall(r"%\w+", body))
    arguments = ", ".join(f"{name}: {type}" for name, type in ARGUMENTS.items() if name in names)
    constants = "".join(f"{name} = arith.constant {name[2:]} : index\n" for name in names if re.match(r"%c\d", name))
    returned = re.search(r"return .* : (.*)", body)
    header = f"func.func @test({arguments})" + (f" -> ({returned[1]})" if returned else "")
    ending = "" if "return" in body else "return\n"
    return f"{PRELUDE}{dedent(beside)}\n{header} {{\n{constants}{dedent(body)}\n{ending}}}\n"
