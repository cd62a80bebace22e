"""The glossary file: a CSV of terms and the wording that replaces each."""

import re

from editnts.model.columns import Columns, Entry, read_columns
from editnts.model.errors import FileError
from editnts.model.files import StrPath, read_lines
from editnts.model.options import MAX_TERM_LENGTH

FORMAT = 1

COLUMNS = Columns(
    left=(
        *("term", "terms", "word", "words", "phrase", "word or phrase", "term or phrase", "jargon", "find"),
        *("from", "source", "source term", "original", "original term", "old", "before", "complex", "hard"),
        *("complex term", "complex word", "hard word", "medical term", "legal term", "technical term"),
        *("avoid", "instead of", "do not use", "don t use", "don t say", "replace"),
    ),
    right=(
        *("replacement", "replacements", "replace with", "with", "wording", "substitute", "alternative"),
        *("to", "target", "target term", "new", "after", "simple", "simpler", "simplified", "suggestion"),
        *("plain", "plain english", "plain language", "plain term", "plain word", "plain words", "plain wording"),
        *("simple term", "simple word", "lay term", "preferred", "preferred term", "prefer"),
        *("use", "use instead", "say", "try"),
    ),
)

# A spreadsheet that saves the file again may quote the line and pad it with delimiters.
_FORMAT_LINE = re.compile(r'[\s"]*#\s*editnts\s+glossary\b(.*)', re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def read_glossary(path: StrPath) -> dict[str, str]:
    """The `glossary` option of a request. An empty replacement deletes the term."""
    lines = read_lines(path)
    if not any(map(str.strip, lines)):
        raise FileError(f"{path}: is empty; a glossary with no terms needs at least its header, term,replacement")
    entries: dict[str, Entry] = {}
    for line, left, right in read_columns(_without_format_line(lines, path), path, COLUMNS):
        if "\n" in left or "\n" in right:
            raise FileError(f"{path}, line {line}: a cell holds a line break; remove it, or close the cell's quotes")
        entry = Entry(line, " ".join(left.split()), " ".join(right.split()))
        if _CONTROL.search(entry.left + entry.right):
            raise FileError(f"{path}, line {line}: a cell holds a control character; remove it")
        if not entry.left:
            raise FileError(f"{path}, line {line}: the term is empty")
        if max(len(entry.left), len(entry.right)) > MAX_TERM_LENGTH:
            raise FileError(f"{path}, line {line}: a term or replacement has at most {MAX_TERM_LENGTH} characters")
        # Terms match in any letter case, so two that differ only in case are one term.
        first = entries.setdefault(entry.left.casefold(), entry)
        if first.right.casefold() != entry.right.casefold():
            raise FileError(
                f'{path}, lines {first.line} and {line}: "{entry.left}" has two replacements, '
                f'"{first.right}" and "{entry.right}"; keep one'
            )
    return {entry.left: entry.right for entry in entries.values()}


def _without_format_line(lines: list[str], path: StrPath) -> list[str]:
    """Checks the format line and blanks it, so that the other lines keep their numbers."""
    for place, line in enumerate(lines):
        if declared := _FORMAT_LINE.match(line):
            number = declared[1].strip('\t ",;')
            if not re.fullmatch(r"[1-9][0-9]{0,8}", number):
                raise FileError(f'{path}, line {place + 1}: the format line must read "# editnts glossary {FORMAT}"')
            if int(number) > FORMAT:
                raise FileError(
                    f"{path}, line {place + 1}: this is glossary format {number}, and this editnts reads up to "
                    f"format {FORMAT}; upgrade editnts"
                )
            lines[place] = ""
    return lines
