"""One text on its way: it is read a few sentences at a time, so a long document need not hold up a short one."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

from editnts.model.candidates import mask
from editnts.model.documents import blocks
from editnts.model.guards.facts import quoted
from editnts.model.house_style import HouseStyle
from editnts.model.options import Options
from editnts.model.parts import Parts
from editnts.model.reading import Reading
from editnts.model.reply import Reply
from editnts.model.result import Result
from editnts.model.sentence import Sentence
from editnts.model.spelling import variety_of


class Job:
    def __init__(self, text: str, options: Options, style: HouseStyle, parts: Parts, max_depth: int) -> None:
        self._options = options
        self._style = style
        self._parts = parts
        self._unread = self._read(text, max_depth)
        self._taken: deque[Sentence] = deque()
        self._reply = Reply(text, options)

    def take(self, limit: int) -> list[Sentence]:
        """The next sentences, ready to be edited. Empty at the end of the text."""
        self._collect()
        sentences = list(islice(self._unread, limit))
        self._taken += sentences
        return sentences

    def result(self) -> Result:
        self._collect()
        assert not self._taken, "a sentence was taken but not edited"
        return self._reply.result(self._parts.manifest.title)

    def _collect(self) -> None:
        """Keeps only what the reply needs of each edited sentence."""
        while self._taken and self._taken[0].outcomes is not None:
            self._reply.add(self._taken.popleft())

    def _read(self, text: str, max_depth: int) -> Iterator[Sentence]:
        english, variety = self._parts.english, variety_of(text)
        for block in blocks(text, self._options.format, max_depth):
            prose = block.text
            terms = [(start, end) for start, end, _ in self._style.protect.find(prose)]
            protected, locked = mask(len(prose), terms), mask(len(prose), terms + quoted(prose))
            for start, end in [(0, len(prose))] if block.one_sentence else english.sentences(prose):
                reading = Reading(prose[start:end], english, heading=block.heading)
                sentence = Sentence(
                    block, start, reading, self._options, self._style, variety, protected[start:end], locked[start:end]
                )
                self._apply_glossary(sentence)
                yield sentence

    def _apply_glossary(self, sentence: Sentence) -> None:
        forced, text = sentence.forced, sentence.reading.text
        for change in list(self._style.glossary_changes(sentence.reading, sentence.protected)):
            fits = sentence.place(change) and (not forced or sentence.apart(forced[-1], change))
            if fits and change.text != text[change.start : change.end]:
                forced.append(change)
            sentence.protected[change.start : change.end] = b"\x01" * (change.end - change.start)
