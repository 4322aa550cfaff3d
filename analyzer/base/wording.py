"""Numbers and lists in words."""

from collections.abc import Sequence

_LONGEST_FORMULA = 72


def size(byte_count: int) -> str:
    amount, units = float(byte_count), ["B", "KiB", "MiB", "GiB", "TiB"]
    if byte_count.bit_length() > 80:
        return f"2^{byte_count.bit_length() - 1} B"
    while amount >= 1024 and len(units) > 1:
        amount, units = amount / 1024, units[1:]
    return f"{amount:.1f}".removesuffix(".0") + f" {units[0]}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def brief(formula: str) -> str:
    """The formula if it fits in a sentence, and otherwise nothing."""
    return formula if len(formula) <= _LONGEST_FORMULA else ""
