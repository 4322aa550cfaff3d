"""Types, taken apart as far as the analysis needs, and put together again from their parts."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

Shape = tuple[int | None, ...]
"""The size of each dimension, with None for a dynamic one."""

_SIZE = r"\d{1,19}|\?|\[ ?\d{1,19} ?\]"
_SHAPED = re.compile(rf"(tensor|memref|vector) ?< ?(\* ?x|(?:(?:{_SIZE}) ?x ?)*+)(.+)>", re.DOTALL)
_NUMBER_TYPE = re.compile(r"(?:[su]?i|b?f|tf)(\d{1,8})(?:E\w+)?")
_INTEGER_TYPE = re.compile(r"index|[su]?i([1-9]\d{0,7})")
_SCALAR = re.compile(rf"index|none|{_NUMBER_TYPE.pattern}")
_MOST_SIZE_BITS = 512
_STRING_OR_BLANKS = re.compile(r'("(?:[^"\\]++|\\.)*+")|(?:\s++|//[^\n]*+)++')
_PADDED_NUMBER = re.compile(r'("(?:[^"\\]++|\\.)*+")|(?<=[\[,=:])0(?:x[0-9A-Fa-f]{1,16}|\d{1,19})(?![\w.])')
_MEMORY_SPACE = re.compile(r'[\d"{]|#[\w.]*(?:space|storage_class|descriptor_type)\b', re.IGNORECASE)


@dataclass(frozen=True)
class Type:
    """Get one from `parse_type` or `shaped_type`, or from another by a `with_` method.

    The parts are MLIR text without aliases, and are empty where the type has none.
    """

    text: str
    """The spelling without white space, in decimal. Types are compared by it, but MLIR may not read it."""
    spelling: str = field(compare=False)
    """The text to write into a program."""
    kind: str = field(default="other", compare=False)
    """`tensor`, `memref`, `vector` or `other`."""
    shape: Shape | None = field(default=None, compare=False)
    """None for an unranked type, and for one without a shape. A scalable size is given by its minimum."""
    element: str = field(default="", compare=False)
    scalable: frozenset[int] = field(default=frozenset(), compare=False)
    """The dimensions of a vector whose size is a multiple of `vscale`."""
    encoding: str = field(default="", compare=False)
    layout: str = field(default="", compare=False)
    """A dialect's attribute that stands alone in a memref type counts as a layout, unless it is a known space."""
    memory_space: str = field(default="", compare=False)

    @cached_property
    def element_type(self) -> Type:
        """The type itself, if it has no shape."""
        return self if self.kind == "other" else parse_type(self.element)

    @cached_property
    def integer_width(self) -> int | None:
        """The bits of an integer type, or of `index` on a 64-bit target."""
        found = _INTEGER_TYPE.fullmatch(self.text)
        return int(found[1] or 64) if found else None

    @cached_property
    def static_shape(self) -> tuple[int, ...] | None:
        if self.shape is None or None in self.shape:
            return None
        return tuple(size for size in self.shape if size is not None)

    @cached_property
    def bytes(self) -> int | None:
        """The size of a buffer of this type on a 64-bit target, where the type tells it."""
        if self.kind == "other":
            return _scalar_bytes(self.text)
        size, type = 1, self
        # The deepest that MLIR allows is a memref of memrefs of vectors.
        for _ in range(3):
            if (shape := type.static_shape) is None:
                return None
            size, type = size * math.prod(shape), type.element_type
            if type.kind == "other":
                element = _scalar_bytes(type.text)
                return size * element if element and size.bit_length() < _MOST_SIZE_BITS else None
        return None

    def with_shape(self, shape: Iterable[int | None] | None) -> Type:
        """The same type with other sizes. Whether an encoding or a layout still fits is for the caller to know."""
        return _assembled(replace(self, shape=None if shape is None else tuple(shape)))

    def with_element(self, element: Type) -> Type:
        """The same shape of another element; `element` itself, if there is no shape."""
        return element if self.kind == "other" else _assembled(replace(self, element=element.spelling))


UNKNOWN = Type("?", "?")
INDEX = Type("index", "index")


def shaped_type(kind: str, shape: Iterable[int | None] | None, element: Type) -> Type:
    """A tensor, memref or vector type without an encoding, a layout or a memory space."""
    return _assembled(Type("", "", kind, element=element.spelling)).with_shape(shape)


def _assembled(parts: Type) -> Type:
    """`parts` with the text that MLIR prints for them."""
    if parts.kind == "other":
        raise ValueError(f"{parts.spelling} has no shape")
    sizes = ["*"] if parts.shape is None else ["?" if size is None else str(size) for size in parts.shape]
    sizes = [f"[{size}]" if dimension in parts.scalable else size for dimension, size in enumerate(sizes)]
    parameters = filter(None, ("x".join([*sizes, parts.element]), parts.encoding, parts.layout, parts.memory_space))
    spelling = f"{parts.kind}<{', '.join(parameters)}>"
    return replace(parts, text=_normal_form(spelling), spelling=spelling)


def _normal_form(spelling: str) -> str:
    text = _STRING_OR_BLANKS.sub(r"\1", spelling)
    return _PADDED_NUMBER.sub(lambda found: found[1] or str(int(found[0], 16 if "x" in found[0] else 10)), text)


def is_scalar_name(word: str) -> bool:
    return _SCALAR.fullmatch(word) is not None


def _scalar_bytes(name: str) -> int | None:
    if name == "index":
        return 8
    if name.startswith("complex<") and not name.startswith("complex<complex<"):
        part = _scalar_bytes(name[len("complex<") : -1])
        return part and 2 * part
    number = _NUMBER_TYPE.fullmatch(name)
    return 1 << max((int(number[1]) - 1).bit_length() - 3, 0) if number else None


@lru_cache(maxsize=4096)
def parse_type(written: str) -> Type:
    """The type that `written` spells, whose aliases must be expanded already."""
    spelling = _STRING_OR_BLANKS.sub(lambda found: found[1] or " ", written).strip()
    shaped = _SHAPED.fullmatch(spelling)
    if not shaped:
        return Type(_normal_form(spelling), spelling)
    kind, listed, rest = shaped.groups()
    sizes = re.findall(_SIZE, listed)
    shape = None if "*" in listed else tuple(None if size == "?" else int(size.strip("[ ]")) for size in sizes)
    scalable = frozenset(dimension for dimension, size in enumerate(sizes) if size.startswith("["))
    element, *parameters = split_commas(rest)
    parts = Type("", "", kind, shape, element, scalable)
    if kind != "memref":
        return _assembled(replace(parts, encoding=", ".join(parameters)))
    is_space = shape is None or (len(parameters) == 1 and _MEMORY_SPACE.match(parameters[0]))
    layout = parameters.pop(0) if parameters and not is_space else ""
    return _assembled(replace(parts, layout=layout, memory_space=", ".join(parameters)))


def split_commas(text: str) -> list[str]:
    """`text` cut at the commas that are outside all brackets."""
    if "," not in text:
        return [text.strip()]
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r'"(?:[^"\\]|\\.)*"|->|[<>]=(?=\s*[-\w(])|[][<>(){},]', text):
        if mark[0] == "," and not depth:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
        elif len(mark[0]) == 1:
            depth += (mark[0] in "<([{") - (mark[0] in ">)]}")
    return [*parts, text[start:].strip()]
