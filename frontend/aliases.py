"""Attribute and type aliases: `#map = ...` and `!t = ...`."""

import re

from whycopy.frontend.source import InputError, Source

_REFERENCE = re.compile(r'"(?:[^"\\]++|\\.)*+"|//[^\n]*+|([#!][\w$-]++)(?![.<])')
# Aliases of aliases can double at each step. Nothing that the analysis reads comes near this size.
_LONGEST_EXPANSION = 1 << 16


class Aliases:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._expanded: dict[str, str] = {}
        self.definitions: dict[str, str] = {}

    def define(self, name: str, start: int, end: int) -> None:
        self.definitions[name] = self.expand(start, end, strict=False)

    def expand(self, start: int, end: int, *, strict: bool = True) -> str:
        """The text of a span with aliases replaced and comments dropped. If `strict`, each alias must be defined."""
        text = self._source.text[start:end]
        if len(text) > _LONGEST_EXPANSION or not ("#" in text or "!" in text or "//" in text):
            return text
        if text in self._expanded:
            return self._expanded[text]

        def replace(reference: re.Match[str]) -> str:
            name = reference[1]
            if name is None:
                return "" if reference[0].startswith("//") else reference[0]
            definition = self.definitions.get(name)
            if definition is None and strict:
                raise InputError(self._source, start + reference.start(), f"undefined alias `{name}`")
            return name if definition is None or len(definition) > _LONGEST_EXPANSION else definition

        expanded = _REFERENCE.sub(replace, text)
        if strict:
            self._expanded[text] = expanded
        return expanded
