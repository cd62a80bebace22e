"""Finds what the search may do to a sentence, or why it may do nothing."""

from editnts.model.candidates import candidates
from editnts.model.change import Change, Kind
from editnts.model.inputs import MAX_PIECES
from editnts.model.neighbours import features_of
from editnts.model.parts import Parts
from editnts.model.sentence import Sentence
from editnts.model.weighting import bar

MAX_SENTENCE_CHARACTERS = 3000
MAX_SENTENCE_TOKENS = 300


def open_sentence(sentence: Sentence, parts: Parts, *, screened: bool = True) -> None:
    """Sets its candidates and its row, or its reason. With no row, there is nothing for the network to decide."""
    reading = sentence.reading
    if len(reading.text) > MAX_SENTENCE_CHARACTERS or len(reading.tokens) > MAX_SENTENCE_TOKENS:
        sentence.reason = "too_long"
        return
    if not parts.english.is_english(reading.tokens):
        sentence.reason = "not_english"
        return
    if parts.manifest.search.mode == "table":
        sentence.candidates = _candidates(sentence, parts, screened)
        if not sentence.candidates:
            return
    row = parts.reader.row(reading, list(sentence.candidates) if parts.manifest.network.critic_size else ())
    if row.words[-1] < MAX_PIECES:
        sentence.row = row
    else:
        sentence.reason = "too_long"


def _candidates(sentence: Sentence, parts: Parts, screened: bool) -> dict[Change, float]:
    reading, options, settings = sentence.reading, sentence.options, parts.manifest.search
    screen = settings.screen if screened and parts.manifest.network.critic_size else None
    known: dict[Change, float] = {}

    def odds(change: Change) -> float:
        if change not in known:
            known[change] = parts.neighbours.odds(features_of(reading, change))
        return known[change]

    def has_a_chance(change: Change) -> bool:
        """Only swaps are screened: whether a split is right lies in the grammar, which the neighbours do not see."""
        return screen is None or change.kind is not Kind.SWAP or odds(change) + screen >= bar(change, options, settings)

    found = candidates(
        reading,
        parts.table,
        sentence.locked,
        sentence.variety,
        drop_asides=options.level == "strong",
        wanted=has_a_chance,
    )
    return {change: odds(change) for change in found if not sentence.style.objects_to(change)}
