"""Finds the prose in a document, and puts changes back without touching anything else."""

from collections.abc import Iterator

from editnts.model.documents.block import Block
from editnts.model.documents.html import read_html
from editnts.model.documents.markdown import read_markdown
from editnts.model.documents.plain import read_lines, read_text
from editnts.model.options import Format
from editnts.model.tokens import OPAQUE

__all__ = ["OPAQUE", "Block", "blocks"]


def blocks(text: str, format: Format, max_depth: int = 200) -> Iterator[Block]:
    """The blocks of prose in `text`, in order. Iterating raises InputError if the markup is too deep or tangled."""
    if format == "lines":
        return read_lines(text)
    return {"text": read_text, "markdown": read_markdown, "html": read_html}[format](text, max_depth)
