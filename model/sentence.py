"""One sentence on its way from a document, through the search, to the reply."""

import re
from dataclasses import dataclass, field

from editnts.model.candidates import compatible
from editnts.model.change import Change
from editnts.model.documents import Block
from editnts.model.house_style import HouseStyle
from editnts.model.inputs import Row
from editnts.model.options import Options
from editnts.model.program import Swap, trim
from editnts.model.reading import Reading
from editnts.model.spelling import Variety

Replacement = tuple[int, int, str]

_PIECES = re.compile(r"\s+|\S+")


@dataclass(eq=False)
class Sentence:
    block: Block
    offset: int
    """Where it starts in the block's text."""
    reading: Reading
    options: Options
    style: HouseStyle
    variety: Variety
    protected: bytearray
    """One byte a character, set where the user's terms are."""
    locked: bytearray
    """The same for `protect` terms and quotations, where no candidate may be."""
    reason: str | None = None
    """Why the model skips it."""
    forced: list[Change] = field(default_factory=list)
    """From the glossary."""
    candidates: dict[Change, float] = field(default_factory=dict)
    """Each with the log-odds that its neighbours give it."""
    row: Row | None = None
    """What the encoder reads. None if the search has nothing to decide."""
    outcomes: list[list[Change]] | None = None
    """The changes of each hypothesis, best first, once the sentence is edited."""
    placed: dict[Change, list[Replacement]] = field(default_factory=dict)

    def place(self, change: Change) -> list[Replacement]:
        """The change in the document's own offsets. Empty if it would harm markup or a line break."""
        if change not in self.placed:
            # Words that an entry holds only as context ("renal function" to "kidney function") stay KEEPs.
            old = _PIECES.findall(self.reading.text[change.start : change.end])
            first, last, new = trim(old, Swap(0, len(old), tuple(_PIECES.findall(change.text))))
            start, end = (self.offset + change.start + len("".join(old[:count])) for count in (first, last))
            self.placed[change] = self.block.place(start, end, "".join(new)) or []
        return self.placed[change]

    def apart(self, first: Change, second: Change) -> bool:
        """Whether the first ends before the second begins, in tokens and in the document."""
        return first.reach.stop <= second.reach.start and self.place(first)[-1][1] <= self.place(second)[0][0]

    def allows(self, one: Change, other: Change) -> bool:
        first, second = (one, other) if one.swap <= other.swap else (other, one)
        return self.apart(first, second) and compatible(self.reading, first, second)

    def admits(self, change: Change) -> bool:
        """Whether the change can be made beside the user's own terms."""
        if any(self.protected[change.start : change.end]) or not self.place(change):
            return False
        return all(self.allows(forced, change) for forced in self.forced)
