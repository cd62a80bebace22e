"""What each format would mistake for markup, and how new words are written so that it does not."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass

LIST_MARKER = (
    r"(?:[-*+•◦▪▫■□●○‣⁃·►▸➢✓✔☐☑☒–—]|\[[ xX]\]"
    r"|\d{1,3}(?:\.\d{1,3}){0,5}[.)]|[A-Za-z][.)]|(?:[ivx]{2,5}|[IVX]{2,5})[.)]"
    r"|\((?:\d{1,3}|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5})\))"
)

_NEVER = re.compile(r"(?!)")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<~|$#]|&(?! )|!\Z")
_MARKDOWN_MARKER = re.compile(r"\A(\d{1,9}(?=[.)](?:\s|\Z))|(?=[-+=>]|:[-|]))")


@dataclass(frozen=True)
class Dialect:
    # (new words, the character before them) -> how to write them, or None if there is no way
    escape: Callable[[str, str], str | None]
    # What opens a new block when it starts a line.
    marker: re.Pattern[str] = _NEVER
    # A word that is a marker, or is one edit away from being one.
    near_marker: re.Pattern[str] = _NEVER
    # Inline markup that means something else at the start of a line, or alone on one.
    needs_company: re.Pattern[str] = _NEVER


def _escape_text(new: str, before: str) -> str | None:
    return None if "|" in new or (before.isspace() and TEXT.marker.match(new)) else new


def _escape_markdown(new: str, before: str) -> str:
    new = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", new)
    if not before.isalnum() or new[:1].isdigit():  # another edit may bring these words to the start of the line
        new = _MARKDOWN_MARKER.sub(r"\1\\", new)
    return "\\" + new if before == "]" and new.startswith(("(", ":")) else new


LINES = Dialect(lambda new, _: new)
HTML = Dialect(lambda new, _: html.escape(new, quote=False))
HTML_IN_MARKDOWN = Dialect(HTML.escape, needs_company=re.compile("<"))  # the block must still start with its tag
TEXT = Dialect(
    _escape_text,
    marker=re.compile(rf"(?:{LIST_MARKER}|#{{1,6}})(?:\s|\Z)|>|[-=_*~]{{2}}"),
    near_marker=re.compile(rf"(?<!\S)(?:\d{{1,3}}\b|{LIST_MARKER}(?!\S)|[-#>=_*~])"),
)
MARKDOWN = Dialect(
    _escape_markdown,
    marker=re.compile(r"(?:\d{1,9}[.)]|[-+*]|#{1,6})(?:\s|\Z)|>|[-=:|]+[ \t]*(?:[-=:|\r\n]|\Z)"),
    near_marker=re.compile(r"(?<!\S)(?:\d{1,9}\b|[-+#>=:])"),
    needs_company=re.compile(r"<|```|~~~|\$\$|\[[^\]]{0,999}\]:"),
)
