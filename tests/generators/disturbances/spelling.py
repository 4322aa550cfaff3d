"""Other ways to write the same program. Each takes text that `mlir-opt` has printed."""

import re

_NAMES = ["slice", "empty", "blank", "tile", "init", "offset", "size", "c0", "c1", "cst", "a-1", "x.y", "$", "_", "0"]
_COMMENTS = ["// %0 = scf.for {", '// "} ) ]', "// CHECK: tensor.empty() : tensor<4xi32>", "// é → ∑", "//"]
_STRING = r'"(?:[^"\\\n]|\\.)*"'


def _some(random, pattern, new, text, share=0.5):
    return re.sub(pattern, lambda match: new(match) if random.random() < share else match[0], text)


def _outside_strings(random, pattern, new, text, share):
    return _some(
        random, f"{_STRING}|{pattern}", lambda match: match[0] if match[0][0] == '"' else new(match), text, share
    )


def properties(text, random):
    """Inherent attributes go from the dictionary to the properties in custom form, and back in generic form."""
    text = _some(random, r"(linalg\.(?:conv|pool|depth)\w+) (\{.*?\}) ins", lambda m: f"{m[1]} <{m[2]}> ins", text, 0.8)
    return _some(random, r"(?m)\) <(\{.*\})> (: \(.*)$", lambda match: f") {match[1]} {match[2]}", text)


def aliases(text, random):
    defined = {}

    def alias(sigil, meaning):
        return defined.setdefault(meaning, f"{sigil}alias{len(defined)}")

    text = _some(random, r"dense<[^<>]*> : tensor<\w+>|array<i\d+[^<>]*>", lambda match: alias("#", match[0]), text)
    text = _some(random, r"(constant|value =) (-?\d+ : \w+)", lambda match: f"{match[1]} {alias('#', match[2])}", text)
    text = _some(random, r"(?<=tensor<)([\d?x]+x)i32>", lambda match: f"{match[1]}{alias('!', 'i32')}>", text, 0.2)
    text = _some(random, r"\b(?:tensor|memref|vector)<[\w?]+>", lambda match: alias("!", match[0]), text)
    return "".join(f"{name} = {meaning}\n" for meaning, name in defined.items()) + text


def numbers(text, random):
    """Hexadecimal integers, leading zeros, and dense constants as lists or as strings of bytes."""

    def blob(match):
        data = b"".join(
            int(n).to_bytes(int(match[3]) // 8, "little", signed=True) for n in re.findall(r"-?\d+", match[1])
        )
        return f'dense<"0x{data.hex().upper()}">{match[2]}'

    def integer(match):
        return random.choice([f"0x{int(match[0]):X}", f"0x{int(match[0]):X}", f"0{match[0]}"])

    text = _some(random, r"dense<([-\d\[\], ]+)>( : tensor<[\dx]*i(32|64)>)", blob, text, 0.4)
    text = _some(
        random, r"dense<(\d+)>( : tensor<(\d)xi64>)", lambda m: f"dense<{[int(m[1])] * int(m[3])}>{m[2]}", text
    )
    return _outside_strings(random, r"(?<=[ \[<(])\d+(?=[ \],>)])", integer, text, 0.5)


def escapes(text, random):
    """Symbols and the keys of dictionaries become strings, and letters in strings become escapes."""

    def escaped(name):
        position = random.randrange(len(name))
        return f'"{name[:position]}\\{ord(name[position]):02X}{name[position + 1 :]}"'

    text = _some(random, r'"([a-z][\w.]*)"', lambda match: escaped(match[1]), text, 0.3)
    text = _outside_strings(random, r"@(\w+)", lambda match: "@" + escaped(match[1]), text, 0.5)
    keys = "strides|dilations|indexing_maps|iterator_types|in_bounds|permutation_map|static_\\w+|value|callee"
    return _some(
        random, rf"(?:(?<=\{{)|(?<=, ))({keys}) =", lambda m: random.choice([f'"{m[1]}"', escaped(m[1])]) + " =", text
    )


def names(text, random):
    """Values get names that a rewriter might choose for its own, or that are hard to tell from what follows them."""
    renamed = {}
    spare = [f"%{stem}{suffix}" for suffix in ("", "_0", "_1") for stem in _NAMES if stem != "0" or not suffix]
    random.shuffle(spare)

    def rename(match):
        if match[0] not in renamed:
            renamed[match[0]] = spare.pop() if spare and random.random() < 0.7 else f"%{len(renamed) + 1}"
        return renamed[match[0]]

    return re.sub(r"%[\w$.]+(?:-\d\w*)?", rename, text)


def spaces(text, random):
    """Blanks come and go wherever MLIR allows, and lines are broken and joined."""
    text = _some(random, r"(%[\w$.-]+)(#\d+|:\d+ =)", lambda match: f"{match[1]} {match[2]}", text, 0.7)
    text = _some(random, r"\b(tensor|memref)<([\d?x]+x)", lambda m: f"{m[1]} < {m[2].replace('x', ' x ')}", text, 0.3)
    text = _some(random, r"(%\d+) - (\d)", lambda match: f"{match[1]}-{match[2]}", text)
    gaps = ["{} ", " {} ", "{}", "{}\t", "{}\n      ", "\n{} "]
    text = _outside_strings(random, r"(,| =| :| ->) ", lambda m: random.choice(gaps).format(m[1].strip()), text, 0.2)
    text = _outside_strings(random, r"[\[\]()]", lambda match: f" {match[0]} ", text, 0.1)
    return _some(random, r"\n +(?=[%}])", lambda _: " ", text, 0.15)


def comments(text, random):
    text = _some(random, r"\n", lambda _: random.choice([" ", "\n  "]) + random.choice(_COMMENTS) + "\n", text, 0.25)
    return _some(random, r", (?=%)", lambda _: f", {random.choice(_COMMENTS)}\n    ", text, 0.1)


def crlf(text, _):
    return text.replace("\n", "\r\n")


SPELLINGS = [properties, aliases, numbers, escapes, names, spaces, comments, crlf]
"""In an order in which each still finds what it looks for."""
