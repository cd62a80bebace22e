"""Finds template fields and format specifiers, which are opaque in every format."""

import re
from collections.abc import Iterator, Sequence

from editnts.model.documents.pieces import Kind, Piece
from editnts.model.tokens import OPAQUE

# Each branch stops at the next opener or is bounded, so that a search stays linear.
_PLACEHOLDER = re.compile(
    r"""(?=[$\#%{<`\ufffc])(?:
      \$?\{\{\{?[^{}]*+\}\}\}?                          # Mustache, Jinja, Hugo
    | \{%[^{}]*%\} | \{\#[^{}]*\#\} | <%[^<>]*%>
    | \{\w+,\ ?(?:plural|select|selectordinal|number|date|time)\b(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}  # ICU
    | \$\{[^{}\n]*+\} | [\#%]?\{(?:[^{}\s]*+|\ \w+\ )\}
    | (?<!\w)\$[A-Z_][A-Z0-9_]++(?!\w) | (?<!\w)%[A-Z_][A-Z0-9_]++%
    | (?<![\d%])%(?:\(\w+\)|\d\$)?[-+\#]?\d{0,3}(?:\.\d{1,3})?l{0,2}[sdifgrux@](?![^\W_])  # printf
    | (?<!`)`(?![\s`])[^`\n]++(?<!\s)`                  # code, as people write it in plain text too
    | \ufffc
    )""",
    re.VERBOSE,
)


def hide_placeholders(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """Makes each placeholder one opaque piece, even where the parser saw markup inside it."""
    spans = (match.span() for match in _PLACEHOLDER.finditer("".join(piece.text for piece in pieces)))
    span = next(spans, None)
    offset = source_start = 0
    for piece in pieces:
        size, done = len(piece.text), 0
        while span and span[0] < offset + size:
            first, last = span[0] - offset, span[1] - offset
            if first >= 0:
                if first > done:
                    yield piece.cut(done, first)
                source_start = piece.source_span(first, first)[0]
            if last > size:
                break
            source_end = piece.source_span(last, last)[1]
            whole_atom = piece.kind is Kind.ATOM and (first, last) == (0, size)
            yield piece if whole_atom else Piece(Kind.ATOM, OPAQUE, source_start, source_end)
            done, span = last, next(spans, None)
        else:
            if done == 0:
                yield piece
            elif done < size:
                yield piece.cut(done, size)
        offset += size
