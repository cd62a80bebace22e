"""Follows HTML's open elements, to know where blocks end and what is not prose."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from editnts.model.documents.block import Block
from editnts.model.documents.builder import Builder
from editnts.model.documents.limits import too_deep
from editnts.model.documents.pieces import ANY, VISIBLE, Kind
from editnts.model.tokens import OPAQUE


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_LABELS = _names("h1 h2 h3 h4 h5 h6 title caption th td dt summary legend option button")
_ENDS_PARAGRAPH = _names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hgroup hr li listing main menu nav ol p plaintext pre search section summary table ul xmp"
)
_BLOCKS = (
    _ENDS_PARAGRAPH | _LABELS | _names("body col colgroup head html noscript optgroup select tbody tfoot thead tr")
)
_OPAQUE = _names("code kbd var samp tt svg math textarea img input embed object iframe video audio canvas")
_UNSEEN = _names("script style template pre xmp listing plaintext noembed noframes rt rp")

_CELLS = _names("td th")
_SECTIONS = _CELLS | _names("tr thead tbody tfoot caption colgroup")
_SCOPES = _names("table td th caption button object template")
# start tag -> (the open elements that it ends, those that it does not look beyond)
_IMPLIED_ENDS = {
    "li": (_names("li"), _SCOPES | _names("ul ol menu")),
    "a": (_names("a"), _SCOPES),
    "body": (_names("head"), _SCOPES),
    "option": (_names("option"), _names("select")),
    "optgroup": (_names("option optgroup"), _names("select")),
    "tr": (_CELLS | _names("tr caption colgroup"), _names("table")),
    **dict.fromkeys(("rt", "rp"), (_names("rt rp"), _names("ruby"))),
    **dict.fromkeys(("dt", "dd"), (_names("dt dd"), _SCOPES | _names("dl"))),
    **dict.fromkeys(_CELLS, (_CELLS, _names("table"))),
    **dict.fromkeys(("thead", "tbody", "tfoot"), (_SECTIONS, _names("table"))),
}


class Tag(NamedTuple):
    name: str
    closing: bool = False
    empty: bool = False  # written <x/>
    untranslated: bool = False


class _Element(NamedTuple):
    name: str
    hidden: bool
    label: bool


_ROOT = _Element("", hidden=False, label=False)


class Elements:
    """The stack of open elements. It lasts for a whole document, as HTML in Markdown can wrap several blocks."""

    def __init__(self, max_depth: int) -> None:
        self._max_depth = max_depth
        self._stack = [_ROOT]
        self._counts: Counter[str] = Counter()
        self._opaque_start: int | None = None

    @property
    def depth(self) -> int:
        return len(self._stack) - 1

    @property
    def hidden(self) -> bool:
        return self._stack[-1].hidden

    def tag(self, builder: Builder, tag: Tag, start: int, end: int, label: bool = False) -> Iterator[Block]:
        """Takes the tag at `start:end` of the builder's excerpt, and yields the block that it ends."""
        if tag.name in _BLOCKS and not (self.hidden and self._counts["svg"] + self._counts["math"]):
            yield from self.finish(builder, start, label)
        if tag.name == "br":
            if not self.hidden:
                builder.wrap(start, end)
        elif tag.closing:
            yield from self._close(builder, tag, start, end, label)
        else:
            self._open(builder, tag, start, end)

    def finish(self, builder: Builder, end: int, label: bool = False) -> Iterator[Block]:
        self._end_opaque(builder, end)
        return builder.finish(label or self._stack[-1].label)

    def unwind(self, depth: int) -> None:
        while self.depth > depth:
            self._counts[self._stack.pop().name] -= 1

    def _open(self, builder: Builder, tag: Tag, start: int, end: int) -> None:
        if tag.name in _ENDS_PARAGRAPH:
            self._imply_end(_names("p"), _SCOPES)
        if tag.name in _IMPLIED_ENDS:
            self._imply_end(*_IMPLIED_ENDS[tag.name])
        parent = self._stack[-1]
        opaque = tag.name in _OPAQUE or tag.untranslated
        if not parent.hidden and tag.name not in _BLOCKS:
            self._end_opaque(builder, start)
            if opaque:
                self._opaque_start = start
            else:
                builder.add(Kind.OPEN, "", start, end, ANY, ANY if tag.name in _VOID else VISIBLE)
        if not tag.empty and tag.name not in _VOID:
            hidden = parent.hidden or opaque or tag.name in _UNSEEN
            label = tag.name in _LABELS or (parent.label and tag.name not in _BLOCKS)
            self._stack.append(_Element(tag.name, hidden, label))
            self._counts[tag.name] += 1
            if self.depth > self._max_depth:
                raise too_deep(self._max_depth)
        if not self.hidden:
            self._end_opaque(builder, end)

    def _close(self, builder: Builder, tag: Tag, start: int, end: int, label: bool) -> Iterator[Block]:
        if self._counts[tag.name]:
            depth = next(depth for depth in range(self.depth, 0, -1) if self._stack[depth].name == tag.name)
            if not self.hidden and any(element.name in _BLOCKS for element in self._stack[depth + 1 :]):
                yield from self.finish(builder, start, label)
            self.unwind(depth - 1)
        if not self.hidden and not self._end_opaque(builder, end) and tag.name not in _BLOCKS:
            builder.add(Kind.CLOSE, "", start, end, VISIBLE, ANY)

    def _imply_end(self, names: frozenset[str], scopes: frozenset[str]) -> None:
        depth = self.depth
        while any(self._counts[name] for name in names):
            while depth and self._stack[depth].name not in names:
                if self._stack[depth].name in scopes:
                    return
                depth -= 1
            depth -= 1
            self.unwind(depth)

    def _end_opaque(self, builder: Builder, end: int) -> bool:
        start, self._opaque_start = self._opaque_start, None
        if start is not None:
            builder.add(Kind.ATOM, OPAQUE, start, end)
        return start is not None
