"""Types, as far as the analysis and the costs need them."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import lru_cache

_SHAPED = re.compile(r"(tensor|memref|vector)<(\*x|(?:(?:\d{1,19}|\?|\[\d{1,19}\])x)*+)(.+)>", re.DOTALL)
_NUMBER_TYPE = re.compile(r"(?:[su]?i|b?f|tf)(\d{1,8})(?:E\w+)?")
_SCALAR = re.compile(rf"index|none|{_NUMBER_TYPE.pattern}")
_MOST_SIZE_BITS = 512
_BLANKS = re.compile(r"\s+|//[^\n]*")


@dataclass(frozen=True, slots=True)
class Type:
    text: str
    """The spelling without aliases and white space, so equal types compare equal."""
    kind: str = "other"
    """`tensor`, `memref`, `vector` or `other`."""
    shape: tuple[int | None, ...] | None = None
    """None for a dynamic size, and for no shape at all. A scalable size is given by its minimum."""
    element: str = ""

    @property
    def static_shape(self) -> tuple[int, ...] | None:
        if self.shape is None or None in self.shape:
            return None
        return tuple(size for size in self.shape if size is not None)

    @property
    def bytes(self) -> int | None:
        """The size of a buffer of this type on a 64-bit target, where the type tells it."""
        if self.kind == "other":
            return _scalar_bytes(self.text)
        size, type = 1, self
        # The deepest that MLIR allows is a memref of memrefs of vectors.
        for _ in range(3):
            if (shape := type.static_shape) is None:
                return None
            size, type = size * math.prod(shape), parse_type(type.element)
            if type.kind == "other":
                element = _scalar_bytes(type.text)
                return size * element if element and size.bit_length() < _MOST_SIZE_BITS else None
        return None

    def with_element(self, element: str) -> Type:
        if self.kind == "other":
            return parse_type(element)
        head, _, tail = self.text.partition(self.element)
        return parse_type(head + element + tail)


UNKNOWN = Type("?")
INDEX = Type("index")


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
def parse_type(spelling: str) -> Type:
    text = _BLANKS.sub("", spelling)
    shaped = _SHAPED.fullmatch(text)
    if not shaped:
        return Type(text)
    kind, sizes, rest = shaped.groups()
    shape = tuple(None if size == "?" else int(size.strip("[]")) for size in sizes.split("x")[:-1] if size != "*")
    return Type(text, kind, None if sizes == "*x" else shape, split_commas(rest)[0])


def split_commas(text: str) -> list[str]:
    """`text` cut at the commas that are outside all brackets."""
    if "," not in text:
        return [text.strip()]
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r'"(?:[^"\\]|\\.)*"|->|[][<>(){},]', text):
        if mark[0] == "," and not depth:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
        elif len(mark[0]) == 1:
            depth += (mark[0] in "<([{") - (mark[0] in ">)]}")
    return [*parts, text[start:].strip()]
