"""What the text of an attribute stands for, in each spelling that MLIR accepts. None means that it is no such thing."""

import re
from functools import lru_cache

from whycopy.frontend.types import Type, parse_type, split_commas

_DIGITS = r"0x[0-9A-Fa-f]{1,64}|\d{1,80}"
_INTEGER = re.compile(rf"(-?)\s*({_DIGITS})\s*(?::\s*(?:index|[su]?i\d+))?")
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_ESCAPE = re.compile(rb'\\(?:([0-9A-Fa-f]{2})|(["\\nt]))')
_ESCAPED = {b"n": b"\n", b"t": b"\t"}
_ARRAY = re.compile(r"array\s*<\s*[su]?i\d+\s*(?::(.*))?>", re.DOTALL)
_DENSE = re.compile(r"dense\s*<([^<>]*)>\s*:(.*)", re.DOTALL)
_ENTRY = re.compile(rf"({_STRING.pattern}|[\w$.]+)\s*(?:=(.*))?", re.DOTALL)
_ENUM = re.compile(r"#[\w.]+\s*<\s*(?:\w+\s*<\s*(\w+)\s*>|(?:\w+\s+)?(\w+))\s*>")
# A splat of more elements than this is data, and no list of sizes or strides.
_MOST_ELEMENTS = 1024


@lru_cache(maxsize=4096)
def integer(text: str) -> int | None:
    """As it is written, so `255 : i8` is 255; `signed` gives the -1 that it also stands for."""
    found = _INTEGER.fullmatch(text)
    return int(found[1] + found[2], 16 if "x" in found[2] else 10) if found else None


def signed(number: int, width: int) -> int:
    """What the lowest `width` bits are in two's complement."""
    half = 1 << (width - 1)
    return (number + half) % (2 * half) - half


def boolean(text: str) -> bool | None:
    if text in ("true", "false"):
        return text == "true"
    number = integer(text)
    return bool(number) if number is not None and text.endswith("i1") else None


@lru_cache(maxsize=4096)
def integers(text: str) -> tuple[int, ...] | None:
    """`array<i64: 1, 2>`, `[1, 2 : i32]`, or `dense<...> : type` as a list, a splat or hexadecimal bytes."""
    if array := _ARRAY.fullmatch(text):
        return _each_integer(f"[{array[1] or ''}]")
    if dense := _DENSE.fullmatch(text):
        return _dense_integers(dense[1].strip(), parse_type(dense[2]))
    return _each_integer(text) if text.startswith("[") else None


def _each_integer(array: str) -> tuple[int, ...] | None:
    numbers = [integer(element) for element in elements(array)]
    return None if None in numbers else tuple(number for number in numbers if number is not None)


def _dense_integers(data: str, type: Type) -> tuple[int, ...] | None:
    shape, width = type.static_shape, type.element_type.integer_width
    if shape is None or len(shape) != 1 or shape[0] > _MOST_ELEMENTS or width not in (8, 16, 32, 64):
        return None
    if re.fullmatch(rf'"0x(?:[0-9A-Fa-f]{{{width // 4}}})*"', data):
        raw, size = bytes.fromhex(data[3:-1]), width // 8
        numbers = [int.from_bytes(raw[start : start + size], "little") for start in range(0, len(raw), size)]
    else:
        numbers = list(_each_integer(data if data.startswith("[") else f"[{data}]") or ())
    numbers *= shape[0] if len(numbers) == 1 else 1
    return tuple(signed(number, width) for number in numbers) if len(numbers) == shape[0] else None


def unescaped(inside: str) -> str:
    """The characters between the quotes of a string. MLIR may write any byte as two hexadecimal digits."""
    if "\\" not in inside:
        return inside
    raw = inside.encode("utf-8", "surrogateescape")
    raw = _ESCAPE.sub(lambda found: bytes([int(found[1], 16)]) if found[1] else _ESCAPED.get(found[2], found[2]), raw)
    return raw.decode("utf-8", "surrogateescape")


def string(text: str) -> str | None:
    found = _STRING.match(text)
    return unescaped(found[1]) if found else None


def name(text: str) -> str:
    """A symbol, a key or an operation's name, quoted or not, in one spelling that is safe to print."""
    text = text.removeprefix("@")
    if (quoted := string(text)) is None:
        return text
    if quoted.isprintable() and "\\" not in quoted:
        return quoted
    return "".join(each if each.isprintable() and each != "\\" else _escape(each) for each in quoted)


def _escape(character: str) -> str:
    return "".join(f"\\{byte:02X}" for byte in character.encode("utf-8", "surrogateescape"))


@lru_cache(maxsize=256)
def enumerator(text: str) -> str | None:
    """The `parallel` of `"parallel"`, `#linalg.iterator_type<parallel>` and `#linalg<iterator_type<parallel>>`."""
    found = _ENUM.fullmatch(text)
    return found[1] or found[2] if found else string(text)


def elements(array: str) -> list[str]:
    """The texts of the elements of `[a, b]`, or of the entries of `{a = 1, b}`."""
    return list(_elements(array))


@lru_cache(maxsize=1024)
def _elements(array: str) -> tuple[str, ...]:
    return tuple(filter(None, split_commas(array[1:-1])))


def dictionary(entries: str) -> dict[str, str]:
    """The value's text for each key; empty for a unit attribute."""
    found = filter(None, map(_ENTRY.fullmatch, elements(entries)))
    return {name(entry[1]): (entry[3] or "").strip() for entry in found}


def function_type(text: str) -> tuple[list[Type], list[Type]] | None:
    """The inputs and results of `(a, b) -> c`."""
    depth = 0
    for mark in re.finditer(rf"{_STRING.pattern}|[()]", text if text.startswith("(") else ""):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if not depth:
            results = text[mark.end() :].strip().removeprefix("->").strip()
            listed = elements(results) if results.startswith("(") else [results]
            return list(map(parse_type, elements(text[: mark.end()]))), list(map(parse_type, listed))
    return None
