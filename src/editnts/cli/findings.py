"""What `editnts simplify --check` prints."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from editnts.cli.terminal import printable
from editnts.model.result import Edit
from editnts.model.suggestions import suggestions

FINDINGS_STATUS = 1

_LINE_END = re.compile(r"\r\n?|\n")


def findings(name: str, text: str, edits: Sequence[Edit]) -> Iterator[str]:
    """One line for each change, in the form that compilers use. A column counts code points."""
    starts = [0, *(end.end() for end in _LINE_END.finditer(text))]
    for suggestion in suggestions(text, edits):
        # A cut takes the space before its words along.
        at = suggestion.end - len(suggestion.old.lstrip() or suggestion.old)
        line = bisect_right(starts, at)
        yield printable(f"{name}:{line}:{at - starts[line - 1] + 1}: {suggestion.message}").replace("\n", "\\n")
