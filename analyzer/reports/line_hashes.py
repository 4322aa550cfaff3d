"""The fingerprint by which GitHub's code scanning follows an alert from commit to commit.

Its upload action computes the same one, and warns of any that differs: a polynomial in 37, modulo 2^64, of the 100
UTF-16 units from the start of the line that are no blanks, then how many lines so far begin alike.
"""

import re
from collections import Counter
from collections.abc import Collection
from functools import reduce

from whycopy.frontend.source import Source, encode

_UNITS = 100
_END_OF_FILE = "\uffff"
# Twice as many characters, since a line may end in two.
_WINDOW = re.compile(rf"(?:[ \t]*+[^ \t]){{0,{2 * _UNITS}}}+")


def line_hashes(source: Source, lines: Collection[int]) -> dict[int, str]:
    seen: Counter[bytes] = Counter()
    hashes = {}
    for line in range(1, min(max(lines, default=0), source.line_count) + 1):
        window = _window(source.text, source.line_span(line)[0] if line > 1 else 0)
        seen[window] += 1
        if line in lines:
            digest = reduce(lambda total, unit: (total * 37 + unit) % 2**64, memoryview(window).cast("H"), 0)
            hashes[line] = f"{digest:x}:{seen[window]}"
    return hashes


def _window(text: str, start: int) -> bytes:
    found = _WINDOW.match(text, start)
    assert found
    plain = found[0].replace("\r\n", "\n").replace("\r", "\n").replace(" ", "").replace("\t", "")
    padded = (encode(plain).decode(errors="replace") + _END_OF_FILE).ljust(_UNITS, "\0")
    # Without its mark, this codec gives the units in the machine's own order.
    return padded.encode("utf-16")[2 : 2 + 2 * _UNITS]
