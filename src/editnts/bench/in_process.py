"""The engine as a Python caller meets it, and its floor: the encoder graph with nothing round it."""

from collections.abc import Sequence
from itertools import chain

from editnts.bench.timing import Group, System, Work, alone_and_together, timer
from editnts.model.editor import _SENTENCES_AT_ONCE
from editnts.model.engine import Engine
from editnts.model.inputs import MAX_PIECES, Arrays
from editnts.model.options import Options
from editnts.model.sentence import Sentence

GREEDY = Options(beam_size=1)


def whole(title: str, engine: Engine, texts: Sequence[str], options: Options) -> System:
    """Text in, trace out."""
    return _system(title, lambda group: engine.simplify([texts[place] for place in group], options), len(texts))


def floor(title: str, engine: Engine, texts: Sequence[str], *, bare: bool) -> System:
    """The encoder on the batches of a real run, or with `bare` on every sentence without its candidates' branches."""
    batches = floor_batches(engine, texts, bare=bare)
    return _system(title, lambda group: [engine.encode(call) for call in batches[group]], len(texts))


def floor_batches(engine: Engine, texts: Sequence[str], *, bare: bool) -> dict[Group, list[list[Arrays]]]:
    """For each text alone and for all together, the encoder's inputs in each call that `simplify` makes to `edit`."""
    prepared = [_prepare(engine, text, bare=bare) for text in texts]
    batches = {}
    for group in [*((place,) for place in range(len(texts))), tuple(range(len(texts)))]:
        sentences = list(chain.from_iterable(prepared[place] for place in group))
        firsts = range(0, len(sentences), _SENTENCES_AT_ONCE)
        batches[group] = [engine.encoder_batches(sentences[first : first + _SENTENCES_AT_ONCE]) for first in firsts]
    return batches


def _prepare(engine: Engine, text: str, *, bare: bool) -> list[Sentence]:
    sentences = engine.start(text, GREEDY).take(len(text))  # no text has more sentences than characters
    for sentence in sentences if bare else ():
        row = engine.parts.reader.row(sentence.reading)
        sentence.row = row if row.words[-1] < MAX_PIECES else None
    return sentences


def _system(title: str, work: Work, count: int) -> System:
    return System(title, alone_and_together(timer(work), timer(work), count, range(count)))
