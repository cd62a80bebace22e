"""A trace as a checker reports it: one span and its replacement for each change."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from editnts.model.result import Edit

Action = Literal["replace", "delete", "split"]

_WORD_BEFORE = re.compile(r"\w+[ \t]*\Z")
_WORD_AFTER = re.compile(r"[ \t]*\w+")
_WORD_REACH = 60
_SENTENCE_END = re.compile(r"\.[^\w\s]*(?:\s|\Z)")


class Suggestion(NamedTuple):
    start: int
    old: str
    new: str

    @property
    def end(self) -> int:
        return self.start + len(self.old)

    @property
    def action(self) -> Action:
        if len(_SENTENCE_END.findall(self.new)) > len(_SENTENCE_END.findall(self.old)):
            return "split"
        # A cut may leave the next word with a new capital.
        old, new = (re.findall(r"\w+", side.lower()) for side in (self.old, self.new))
        return "delete" if len(new) < len(old) and old[len(old) - len(new) :] == new else "replace"

    @property
    def message(self) -> str:
        old, new = (" ".join(side.split()) for side in (self.old, self.new))
        if self.action == "split":
            return f'Split the sentence: replace "{old}" with "{new}"'
        return f'Replace "{old}" with "{new}"' if new else f'Delete "{old}"'


def suggestions(text: str, edits: Sequence[Edit]) -> list[Suggestion]:
    """They ascend and never overlap, and any of them can be applied. The edits' offsets must be in code points."""
    found = list(_spans(edits))
    for index, suggestion in enumerate(found):
        if not suggestion.old.strip():
            low = found[index - 1].end if index else 0
            high = found[index + 1].start if index + 1 < len(found) else len(text)
            found[index] = _with_a_word(text, suggestion, low, high)
    return found


def _spans(edits: Sequence[Edit]) -> Iterator[Suggestion]:
    """A span runs from a change's first edit to its last, so changes that interleave have to share one."""
    last = {edit.change: index for index, edit in enumerate(edits)}
    first = stop = 0
    for index, edit in enumerate(edits):
        if edit.op != "KEEP":
            stop = max(stop, last[edit.change] + 1)
        if index + 1 == stop:
            run = edits[first:stop]
            old, new = ("".join(edit.text for edit in run if edit.op != other) for other in ("ADD", "DELETE"))
            yield Suggestion(run[0].start, old, new)
        if index + 1 >= stop:
            first = index + 1


def _with_a_word(text: str, suggestion: Suggestion, low: int, high: int) -> Suggestion:
    """An editor cannot underline an insertion, so it takes in a neighbour from between `low` and `high`."""
    start, old, new = suggestion
    if before := _WORD_BEFORE.search(text, max(low, start - _WORD_REACH), start):
        return Suggestion(before.start(), before[0] + old, before[0] + new)
    if after := _WORD_AFTER.match(text, suggestion.end, min(high, suggestion.end + _WORD_REACH)):
        return Suggestion(start, old + after[0], new + after[0])
    return suggestion
