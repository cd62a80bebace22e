"""Turns one Markdown paragraph into pieces, each with the limits that keep its markup parsing as it does."""

import re
from collections import Counter
from collections.abc import Iterator

from editnts.model.documents.block import Block
from editnts.model.documents.builder import Builder
from editnts.model.documents.elements import Elements
from editnts.model.documents.html import parse_tag
from editnts.model.documents.markdown_spans import Found
from editnts.model.documents.pieces import ANY, NO_WORD, UNCHANGED, VISIBLE, Kind, class_of
from editnts.model.tokens import OPAQUE

_DELIMITERS = ("emphasis", "strikethrough")
# Text that is not markup now, but that an edit in or beside it could complete.
_STRAY = r"\]\([^()]*+\)|<[A-Za-z/][^<>]*+>|&#?[A-Za-z0-9]++|[*_~`\\\[\]<$|]++"
_STRAYS = re.compile(_STRAY)
_STRAYS_AND_LABELS = re.compile(rf"\[[^\[\]]*+(?=\])|{_STRAY}")
_NEARLY_A_DEFINITION = re.compile(r"\[[^\[\]]*+\]:")


def _is_markup(span: Found) -> bool:
    """Of the two tokens that make "**", markdown-it turns one into the tag and empties the other."""
    return any(token.nesting or not token.content for token in span.tokens)


class Paragraph:
    def __init__(self, builder: Builder, spans: list[Found], elements: Elements, has_references: bool) -> None:
        self._builder = builder
        self._text = builder.excerpt.text
        self._spans = spans
        self._elements = elements
        self._strays = _STRAYS_AND_LABELS if has_references else _STRAYS
        self._locked_until = len(self._text) if _NEARLY_A_DEFINITION.match(self._text) else 0
        self._open: Counter[str] = Counter()
        self._tangled = any(self._is_loose(span) for span in spans if span.rule in _DELIMITERS)

    def blocks(self, heading: bool) -> Iterator[Block]:
        depth, done = self._elements.depth, 0
        for index, span in enumerate(self._spans):
            if span.rule in ("backticks", *_DELIMITERS) and not self._is_matched(span):
                continue
            self._add_text(done, span.start)
            done = span.end
            tag = parse_tag(self._text[span.start : span.end]) if span.rule == "html_inline" else None
            if tag:
                yield from self._elements.tag(self._builder, tag, span.start, span.end, heading)
            elif not self._elements.hidden:
                self._add_markup(index, span)
        self._add_text(done, len(self._text))
        yield from self._elements.finish(self._builder, len(self._text), heading)
        self._elements.unwind(depth)  # such as the <String> of a List<String>

    @staticmethod
    def _is_matched(span: Found) -> bool:
        return bool(span.tokens) if span.rule == "backticks" else _is_markup(span)

    def _neighbours(self, span: Found) -> tuple[str, str]:
        before, after = self._text[span.start - 1 : span.start], self._text[span.end : span.end + 1]
        return class_of(before or " "), class_of(after or " ")

    def _is_loose(self, span: Found) -> bool:
        """Whether a run of delimiters is anything but one whole tag or inert, so that pairs could form anew."""
        if _is_markup(span):
            tags = sum(bool(token.nesting) for token in span.tokens)
            return tags != 1 or any(token.content for token in span.tokens)
        neighbours = self._neighbours(span)
        return neighbours != ("s", "s") and not (neighbours == ("w", "w") and self._text[span.start] == "_")

    def _add_text(self, start: int, end: int) -> None:
        if self._elements.hidden:
            return
        if start < self._locked_until:
            self._builder.prose(start, end, Kind.LOCKED)
            return
        for stray in self._strays.finditer(self._text, start, end):
            self._builder.prose(start, stray.start())
            self._builder.prose(*stray.span(), Kind.LOCKED)
            start = stray.end()
        self._builder.prose(start, end)

    def _add_markup(self, index: int, span: Found) -> None:
        add, start, end = self._builder.add, span.start, span.end
        if span.rule in _DELIMITERS:
            self._add_delimiter(span)
        elif span.rule == "link_open":
            add(Kind.OPEN, "", start, end, ANY, VISIBLE)
            close = next(
                self._spans[at] for at in range(index, len(self._spans)) if self._spans[at].rule == "link_close"
            )
            if self._text[close.start : close.end] in ("]", "][]"):  # the link's text is also its label
                self._locked_until = max(self._locked_until, close.start)
        elif span.rule == "link_close":
            add(Kind.CLOSE, "", start, end, VISIBLE, ANY)
        elif span.rule == "html_inline":
            add(Kind.OPEN, "", start, end)
        elif span.rule == "math":
            add(Kind.ATOM, OPAQUE, start, end, NO_WORD, NO_WORD)
        elif span.rule not in ("escape", "entity"):
            add(Kind.ATOM, OPAQUE, start, end)
        elif span.tokens[-1].type == "hardbreak":
            self._builder.wrap(start, end)
        elif span.tokens[-1].content == self._text[start:end]:
            self._builder.prose(start, end, Kind.LOCKED)
        else:
            add(Kind.ATOM, span.tokens[-1].content, start, end)

    def _add_delimiter(self, span: Found) -> None:
        nesting = sum(token.nesting for token in span.tokens)
        marker = self._text[span.start]
        enclosed = self._open[marker] + min(nesting, 0) > 0
        self._open[marker] += nesting
        before, after = self._neighbours(span)
        # A lone pair stays a pair while it has no space inside it and no word outside it.
        lone = not self._tangled and not enclosed and (before if nesting > 0 else after) != "w"
        outside, inside = (NO_WORD, VISIBLE) if lone else (UNCHANGED, UNCHANGED)
        if nesting > 0:
            self._builder.add(Kind.OPEN, "", span.start, span.end, outside, inside)
        else:
            self._builder.add(Kind.CLOSE, "", span.start, span.end, inside, outside)
