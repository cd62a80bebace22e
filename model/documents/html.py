"""Reads HTML with the standard library's parser."""

import re
from collections.abc import Iterator
from html import unescape
from html.parser import HTMLParser

from editnts.model.documents.block import Block
from editnts.model.documents.builder import Builder, Excerpt, body_start
from editnts.model.documents.dialects import HTML, Dialect
from editnts.model.documents.elements import Elements, Tag
from editnts.model.documents.pieces import UNCHANGED, Kind
from editnts.model.tokens import OPAQUE

_Attributes = list[tuple[str, str | None]]

_SPECIAL = re.compile(r"&(?:#[0-9]{1,32}|#[xX][0-9a-fA-F]{1,32}|[A-Za-z][A-Za-z0-9]{0,31});?|<")
_BROKEN_TAG = re.compile(r"<[A-Za-z/!?]")


class _Scanner(HTMLParser):
    """Lists where each thing starts, with a tag, the length of a text, or None for a comment or the like."""

    CDATA_CONTENT_ELEMENTS = ("script", "style", "textarea", "xmp", "iframe", "noembed", "noframes")  # type: ignore[misc]

    def __init__(self, text: str) -> None:
        super().__init__()
        self.events: list[tuple[int, Tag | int | None]] = []
        self._lines = [0, *(newline.end() for newline in re.finditer("\n", text))]
        # Masking "&" keeps each text at its source length. "<![" makes older Pythons raise; HTML reads it as a comment.
        # There is no close(): it takes quadratic time on unfinished tags, which a browser drops anyway.
        self.feed(text.replace("&", "_").replace("<![", "<!_"))
        self._note(None)

    def _note(self, event: Tag | int | None) -> None:
        line, column = self.getpos()
        self.events.append((self._lines[line - 1] + column, event))

    def handle_starttag(self, tag: str, attrs: _Attributes) -> None:
        self._note(Tag(tag, untranslated=_is_untranslated(attrs)))

    def handle_startendtag(self, tag: str, attrs: _Attributes) -> None:
        self._note(Tag(tag, empty=True))

    def handle_endtag(self, tag: str) -> None:
        self._note(Tag(tag, closing=True))

    def handle_data(self, data: str) -> None:
        self._note(len(data))

    def handle_comment(self, data: str) -> None:
        self._note(None)

    def handle_decl(self, decl: str) -> None:
        self._note(None)

    def handle_pi(self, data: str) -> None:
        self._note(None)


def _is_untranslated(attributes: _Attributes) -> bool:
    values = {name: (value or "").lower().split() for name, value in attributes}
    return values.get("translate") == ["no"] or "notranslate" in values.get("class", ())


def parse_tag(text: str) -> Tag | None:
    """The tag that `text` is, or None for a comment or a declaration."""
    event = _Scanner(text).events[0][1]
    return event if isinstance(event, Tag) else None


def read_html(source: str, max_depth: int) -> Iterator[Block]:
    return read_fragment(source, Excerpt(source, [(body_start(source), len(source))]), Elements(max_depth), HTML)


def read_fragment(source: str, excerpt: Excerpt, elements: Elements, dialect: Dialect) -> Iterator[Block]:
    builder = Builder(source, excerpt, dialect)
    events = _Scanner(excerpt.text).events
    for index, (start, event) in enumerate(events[:-1]):
        end = events[index + 1][0]
        if isinstance(event, Tag):
            yield from elements.tag(builder, event, start, end)
        elif elements.hidden:
            continue
        elif event is None:
            builder.add(Kind.OPEN, "", start, end)
        elif _BROKEN_TAG.match(excerpt.text, start):
            builder.add(Kind.ATOM, OPAQUE, start, end)
        else:
            _add_text(builder, start, start + event)
            if start + event < end:  # the parser drops "</>" without a word
                builder.add(Kind.OPEN, "", start + event, end)
    yield from elements.finish(builder, events[-1][0])


def _add_text(builder: Builder, start: int, end: int) -> None:
    for found in _SPECIAL.finditer(builder.excerpt.text, start, end):
        builder.prose(start, found.start())
        decoded = unescape(found[0])
        if decoded == found[0] or not found[0].endswith(";"):
            # Without its semicolon, a reference depends on the character after it.
            builder.add(Kind.LOCKED if decoded == found[0] else Kind.ATOM, decoded, *found.span(), right=UNCHANGED)
        else:
            builder.add(Kind.ATOM, decoded, *found.span())
        start = found.end()
    builder.prose(start, end)
