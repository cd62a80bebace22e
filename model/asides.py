"""Asides that `strong` may drop: brackets, examples and which-clauses."""

from collections.abc import Iterator

from editnts.model.guards.senses import senses_in
from editnts.model.guards.splits import is_a_sentence
from editnts.model.reading import Reading
from editnts.model.table import Entry
from editnts.model.tokens import is_word

MIN_REST_WORDS = 6
MAX_ASIDE_TOKENS = 24

_OPENERS = [
    tuple(opener.split())
    for opener in """which, who, where, such as, including, like, for example, also known, also called, especially,
    particularly, notably, mostly, mainly, usually, often, sometimes, with, making, a, an""".split(",")
]
_HARMLESS_SENSES = frozenset({"or", "can", "about", "almost"})
_WARNINGS = tuple(
    """warn danger risk caution fatal death harm toxic poison allerg emergenc dos overdos limit avoid pregnan penalt
    prohibit requir subject serious severe urgent unsafe one once provided tablet fee liab applicable""".split()
)


def asides(reading: Reading) -> Iterator[tuple[int, Entry]]:
    """None holds a dose, limit, warning or condition. Figures, names and quotations are guarded as in any change."""
    words = reading.words
    for start, end in _spans(reading):
        aside = words[start:end]
        if (
            len(aside) <= MAX_ASIDE_TOKENS
            and sum(map(is_word, words[:start] + words[end:])) >= MIN_REST_WORDS
            and senses_in(aside) <= _HARMLESS_SENSES
            and senses_in(aside, sure=False).isdisjoint({"if", "not", "forbid", "must", "more", "less", "most"})
            and (reading.word(end) != "." or is_a_sentence(reading, 0, start))
            and not any(word.startswith(_WARNINGS) for word in aside)
        ):
            yield start, Entry(aside, ())


def _spans(reading: Reading) -> Iterator[tuple[int, int]]:
    words, last = reading.words, len(reading.words) - 1
    for start in range(reading.first_word + 1, last):
        if reading.depths[start]:
            continue
        if words[start] == "(" and ")" in words[start:]:
            end = words.index(")", start) + 1
            if any(len(word) > 3 for word in words[start:end]):  # not a label such as (a) or (iii)
                yield start, end
        elif words[start] == "," and any(words[start + 1 : start + 1 + len(opener)] == opener for opener in _OPENERS):
            commas = [i for i in range(start + 2, last) if words[i] in ",;:" and not reading.depths[i]]
            if commas and words[commas[0]] == "," and words[commas[0] + 1] not in ("and", "or"):
                yield start, commas[0] + 1
            if words[last] == "." and (not commas or _is_a_list(reading, start, commas[-1])):
                yield start, last


def _is_a_list(reading: Reading, start: int, last_comma: int) -> bool:
    return reading.words[start + 1] in ("such", "including", "like") and bool(
        {"and", "or"} & set(reading.words[last_comma:])
    )
