"""Attribute and type aliases: `#map = ...` and `!t = ...`."""

import re

from whycopy.frontend.ir import Attribute
from whycopy.frontend.source import InputError, Source
from whycopy.frontend.types import Type

_REFERENCE = re.compile(r'"(?:[^"\\]++|\\.)*+"|//[^\n]*+|([#!][\w$-]++)(?![.<])')
_DIALECT_BODY = re.compile(r"[#!][\w$.]++<")
# Aliases of aliases can double at each step. Nothing that the analysis reads comes near this size.
_LONGEST_EXPANSION = 1 << 16
# All expansions together stay in proportion to the text.
_GROWTH = 64


class Aliases:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._room = 1 << 24
        self._expanded: dict[str, str] = {}
        self.definitions: dict[str, str] = {}
        self.types: dict[str, Type] = {}
        """What each token that has been read as a type stands for under these aliases."""
        self.dictionaries: dict[str, dict[str, Attribute]] = {}
        """The same for the text of each attribute dictionary."""

    def define(self, name: str, start: int, end: int) -> None:
        # Locations are many, refer to each other, and are looked up only for a finding.
        is_location = self._source.text.startswith("loc", start)
        self.definitions[name] = self._source.text[start:end] if is_location else self.expand(start, end, strict=False)

    def expand(self, start: int, end: int, *, strict: bool = True) -> str:
        """The text of a span with aliases replaced and comments dropped. If `strict`, each alias must be defined."""
        text = self._source.text[start:end] if end - start <= _LONGEST_EXPANSION else self._without_weights(start, end)
        if not ("#" in text or "!" in text or "//" in text):
            return text
        if text in self._expanded:
            return self._expanded[text]

        self._room += _GROWTH * len(text)

        def replace(reference: re.Match[str]) -> str:
            name = reference[1]
            if name is None:
                return "" if reference[0].startswith("//") else reference[0]
            definition = self.definitions.get(name)
            # The body of a dialect's own type or attribute is the dialect's business.
            if definition is None and strict and not _DIALECT_BODY.search(text, 0, reference.start()):
                raise InputError(self._source, start + reference.start(), f"undefined alias `{name}`")
            if definition is None or len(definition) > min(self._room, _LONGEST_EXPANSION):
                return name
            self._room -= len(definition)
            return definition

        expanded = _REFERENCE.sub(replace, text)
        if strict:
            self._expanded[text] = expanded
        return expanded

    def _without_weights(self, start: int, end: int) -> str:
        """Each large constant is replaced by its offset, so that no two seem equal."""
        text, pieces, kept = self._source.text, [], start
        while (first := text.find("dense<", start, end)) >= 0 and (start := text.find(">", first, end)) >= 0:
            if start - first > _LONGEST_EXPANSION:
                pieces += [text[kept:first], f"dense<__weights_at_{first}__"]
                kept = start
        return "".join([*pieces, text[kept:end]])
