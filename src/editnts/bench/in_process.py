"""The engine as a Python caller meets it, and its floor: the encoder graph with nothing round it."""

from collections.abc import Sequence

from editnts.bench.timing import Group, System, Work, alone_and_together, timer
from editnts.model.engine import Engine
from editnts.model.inputs import MAX_PIECES, Arrays
from editnts.model.opening import open_sentence
from editnts.model.options import Options
from editnts.model.runtime import Runtime
from editnts.model.sentence import Sentence

GREEDY = Options(beam_size=1)


def whole(title: str, engine: Engine, texts: Sequence[str], options: Options) -> System:
    """Text in, trace out."""
    return _system(title, lambda group: engine.simplify([texts[place] for place in group], options), len(texts))


def floor(title: str, engine: Engine, texts: Sequence[str], *, bare: bool) -> System:
    """The encoder on the batches of a real run, or with `bare` on every sentence without its candidates' branches."""
    batches = floor_batches(engine, texts, bare=bare)
    return _system(title, lambda group: engine.layout.share_out(_encode, batches[group]), len(texts))


def floor_batches(engine: Engine, texts: Sequence[str], *, bare: bool) -> dict[Group, list[Arrays]]:
    """For each text alone and for all together, the encoder's inputs, the largest first."""
    prepared = [_prepare(engine, text, bare=bare) for text in texts]
    batches = {}
    for group in [*((place,) for place in range(len(texts))), tuple(range(len(texts)))]:
        sentences = [sentence for place in group for sentence in prepared[place]]
        shares = [[sentence] for sentence in sentences] if engine.layout.lanes else [sentences]
        found = (inputs for share in shares for _, inputs in engine.batches(share))
        batches[group] = sorted(found, key=lambda inputs: -inputs["ids"].size)
    return batches


def _prepare(engine: Engine, text: str, *, bare: bool) -> list[Sentence]:
    sentences = engine.start(text, GREEDY).take(len(text))  # no text has more sentences than characters
    for sentence in sentences:
        if not bare:
            open_sentence(sentence, engine.parts)
        elif (row := engine.parts.reader.row(sentence.reading)).words[-1] < MAX_PIECES:
            sentence.row = row
    return sentences


def _encode(batches: Sequence[Arrays], runtime: Runtime) -> None:
    for inputs in batches:
        runtime.encode(inputs)


def _system(title: str, work: Work, count: int) -> System:
    return System(title, alone_and_together(timer(work), timer(work), count, range(count)))
