"""Reads plain text, where only layout tells a wrapped sentence from a heading, a list or an address."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from editnts.model.documents.block import Block
from editnts.model.documents.builder import Builder, Excerpt, Span, line_spans
from editnts.model.documents.dialects import LINES, LIST_MARKER, TEXT, Dialect
from editnts.model.documents.limits import too_deep

_MAX_TITLE_WORDS = 10
_MAX_TITLE_LENGTH = 72

_QUOTE = re.compile(r"(?:[ \t]*+>(?![=\d]))*+")
_RULE = re.compile(r"[-=_*~#+|:─━═—][-=_*~#+|:─━═— \t]+")
_HASHES = re.compile(r"#{1,6}[ \t]+")
_MARKER = re.compile(rf"(?:{LIST_MARKER}[ \t]+(?:\[[ xX]\] +)?|[•◦▪‣●][ \t]*)(?=\S)")
_SURE_MARKER = re.compile(r"[^\w(–—]|\(?[1aAi][.)]")
_CLAUSE_NUMBER = re.compile(r"\d{1,3}(?:\.\d{1,3}){1,5}[ \t]+(?=[A-Z][a-z])")
_ROW = re.compile(r"\A\||\|\Z| \| |\|[^|]*\||\t")
_CELL = re.compile(r"[^|\t]+")
_SENTENCE_END = re.compile(r"[.!?…][\"'’”)\]]{0,3}\Z")
_GREETING = re.compile(r"(?i:dear|hi|hello|good (?:morning|afternoon|evening)|to whom)\b[^,:!?]{0,60}[,:]")
_SIGN_OFF = re.compile(
    r"(?:yours(?: \w+)?|sincerely(?: yours)?|(?:with )?(?:(?:kind|best|warm)(?:est)? )?(?:regards|wishes)"
    r"|(?:many )?thanks|thank you|best|cheers),",
    re.IGNORECASE,
)
_FIELD = re.compile(r"[A-Z][\w-]{0,20}(?: \w{1,20})?: ")
_LINKS = frozenset(("a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "&"))
_UNFINISHED = _LINKS | {"as", "be", "but", "if", "is", "not", "that", "than", "your", "our", "dr", "mr", "mrs", "ms"}


class _Line(NamedTuple):
    text: str  # without quotation marks, indent or trailing space
    start: int
    indent: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def read_lines(source: str) -> Iterator[Block]:
    for span in line_spans(source):
        yield from _block(source, [span], LINES, one_sentence=True)


def read_text(source: str, max_depth: int) -> Iterator[Block]:
    for lines in _stanzas(source, max_depth):
        yield from _Stanza(source, lines).blocks()


def _block(
    source: str, spans: Sequence[Span], dialect: Dialect = TEXT, heading: bool = False, one_sentence: bool = False
) -> Iterator[Block]:
    builder = Builder(source, Excerpt(source, spans), dialect)
    builder.prose(0, len(builder.excerpt.text))
    return builder.finish(heading, one_sentence)


def _stanzas(source: str, max_depth: int) -> Iterator[list[_Line]]:
    """Runs of lines with no blank line between them, at one depth of email quotation."""
    lines: list[_Line] = []
    last_depth = 0
    for start, end in line_spans(source):
        prefix = _matched(_QUOTE, source[start:end])
        depth = prefix.count(">")
        if depth > max_depth:
            raise too_deep(max_depth)
        rest = source[start + len(prefix) : end].lstrip()
        if lines and (not rest or depth != last_depth):
            yield lines
            lines = []
        if rest:
            lines.append(_Line(rest.rstrip(), end - len(rest), end - len(rest) - start))
        last_depth = depth
    if lines:
        yield lines


def _matched(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.match(text)
    return found[0] if found else ""


def _is_name(text: str) -> bool:
    """Whether a line could be part of an address or a signature."""
    if len(text) > _MAX_TITLE_LENGTH:
        return False
    return not any(word.isalpha() and word.islower() and word not in _LINKS for word in text.split())


def _is_short(text: str) -> bool:
    return len(text) <= _MAX_TITLE_LENGTH and len(text.split()) <= _MAX_TITLE_WORDS


class _Stanza:
    def __init__(self, source: str, lines: list[_Line]) -> None:
        self._source = source
        self._lines = lines
        # A line of one word may be a URL that overflows the width.
        self._width = max((line.indent + len(line.text) for line in lines if " " in line.text), default=0)
        self._punctuated = any(_SENTENCE_END.search(line.text[-4:]) for line in lines)
        self._address = not self._punctuated and all(_is_name(line.text) for line in lines)

    def blocks(self) -> Iterator[Block]:
        spans: list[Span] = []
        item: _Line | None = None  # the first line of the list item being read
        signed = False
        for index, line in enumerate(self._lines):
            following = self._lines[index + 1] if index + 1 < len(self._lines) else None
            previous = self._lines[index - 1] if spans else None
            marker = self._marker(previous, line, item is not None)
            text, start = line.text[len(marker) :], line.start + len(marker)
            fresh = previous is None or bool(_SENTENCE_END.search(previous.text[-4:]))
            signs = fresh and bool(_SIGN_OFF.fullmatch(text))
            signed = signed or signs
            free = fresh and not marker and not (item and line.indent > item.indent)
            labels: list[Span] | None = None
            if _RULE.fullmatch(line.text):
                labels = []
            elif hashes := _matched(_HASHES, text):
                labels = [(start + len(hashes), line.end)]
            elif _ROW.search(text):
                labels = [(start + cell.start(), start + cell.end()) for cell in _CELL.finditer(text)]
            elif free and (signs or (signed and _is_name(text)) or self._stands_alone(line, following, not spans)):
                labels = [(start, line.end)]

            if spans and (marker or labels is not None or (item and previous and self._leaves(item, previous, line))):
                yield from _block(self._source, spans)
                spans, item = [], None
            if labels is None:
                spans.append((start, line.end))
                item = line if marker else item
            for label in labels or ():
                yield from _block(self._source, [label], heading=True)
        if spans:
            yield from _block(self._source, spans)

    def _is_full(self, line: _Line, following: _Line) -> bool:
        """Whether the next word would not have fitted, which is true of every wrapped line."""
        return line.indent + len(line.text) + 1 + len(following.text.split(maxsplit=1)[0]) > self._width

    def _marker(self, previous: _Line | None, line: _Line, in_list: bool) -> str:
        """The line's list marker. A wrapped sentence can also put "12." or a dash at the start of a line."""
        marker = _matched(_MARKER, line.text)
        if previous is None or previous.text.endswith((".", ":", ";")):
            return marker or _matched(_CLAUSE_NUMBER, line.text)
        if marker and (in_list or _SURE_MARKER.match(marker) or not self._is_full(previous, line)):
            return marker
        return ""

    def _leaves(self, item: _Line, previous: _Line, line: _Line) -> bool:
        """Whether a line after a list item starts something new."""
        if line.indent > item.indent or not line.text[0].isupper():
            return False
        return not self._is_full(previous, line)

    def _stands_alone(self, line: _Line, following: _Line | None, first: bool) -> bool:
        text = line.text
        if following and _RULE.fullmatch(following.text):
            return first or _is_short(text)
        if _GREETING.fullmatch(text) and _is_short(text):
            return _is_name(text) or not following or not following.text[0].islower()
        if _SENTENCE_END.search(text[-4:]):
            return False
        if following is None:
            return first and not text.endswith((",", ";", ":")) and (text.isupper() or _is_short(text))
        if text.endswith((";", "-", "–", "—")) or text.rsplit(maxsplit=1)[-1].lower() in _UNFINISHED:
            return False
        if self._address or (_FIELD.match(text) and _FIELD.match(following.text)):
            return True
        full = self._is_full(line, following)
        if text.endswith(","):
            return not full and _is_name(text) and _is_name(following.text)
        if text.isupper():
            if following.text.isupper():
                return not (full and self._punctuated)
            return not full or (first and " " in text and following.text[0].isupper())
        if _MARKER.match(following.text) and _SURE_MARKER.match(following.text):
            return first and _is_short(text) and not text.endswith(":")
        return not full and _is_short(text) and not following.text[0].islower()
