"""Finds a user's terms in text: whole words, in any letter case or spacing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import regex

from editnts.model.tokens import fold

_PIECE = regex.compile(r"[\p{L}\p{N}\p{M}]+|\S")


@dataclass(slots=True)
class _Node:
    children: dict[str, "_Node"] = field(default_factory=dict)
    value: str | None = None


class Terms:
    def __init__(self, values: Mapping[str, str]) -> None:
        self._root = _Node()
        for term, value in values.items():
            node = self._root
            for piece in _PIECE.findall(term):
                node = node.children.setdefault(fold(piece).casefold(), _Node())
            node.value = value

    def __bool__(self) -> bool:
        return bool(self._root.children)

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The span and value of the longest term that starts at each place. Spans may overlap."""
        matches = list(_PIECE.finditer(text)) if self else []
        pieces = [fold(match[0]).casefold() for match in matches]
        for first in range(len(pieces)):
            node, found = self._root, None
            for last in range(first, len(pieces)):
                if (child := node.children.get(pieces[last])) is None:
                    break
                node = child
                if node.value is not None:
                    found = matches[first].start(), matches[last].end(), node.value
            if found:
                yield found
