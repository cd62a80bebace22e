"""What no change may touch: figures, names, addresses and quotations."""

import regex

from editnts.model.guards.senses import MEASURES
from editnts.model.reading import Reading

# An unclosed quotation runs to the end of its paragraph, as it does when it goes on in the next one.
_QUOTATION = regex.compile(
    r"""[“„«][^”»]*+[”»]? | (?<![\w.,!?])"[^"]*+"? | (?<![\w.,!?])['‘](?=\S)(?:[^'’]|(?<=\w)['’](?=\w)){1,600}+['’]""",
    regex.VERBOSE,
)
_ORDINARY = regex.compile(r"[\p{L}'-]+|and/or|\p{L}\.\p{L}\.|[,;:.()&—–-]")
_NAME_MARKS = frozenset(
    """act agency association authority bank board bureau centre center college commission committee company corp.
    corporation council court department dr dr. foundation fund hospital inc inc. institute limited llc ltd ltd.
    ministry mr mr. mrs mrs. ms ms. office plc road school service services society street trust university""".split()
)
_NAME_REACH = 3
_PERIODS = frozenset({"one", "minute", "hour", "day", "week", "month", "year", "period", "deadline", "time"})
_SOMETIMES_UNITS = frozenset({"minute", "second", "degree", "degrees", "unit", "units", "foot", "feet", "drops"})


def quoted(paragraph: str) -> list[tuple[int, int]]:
    return [match.span() for match in _QUOTATION.finditer(paragraph)]


def is_fixed(reading: Reading, index: int) -> bool:
    """Whether the token is, or is part of, a fact that has one wording."""
    word = reading.words[index]
    if not _ORDINARY.fullmatch(word):
        return True
    if word == "within":  # "within 30 days" is a bound; "in 30 days" is not
        return any(map(_counts, reading.words[index + 1 : index + 6]))
    if word in _SOMETIMES_UNITS and (_counts(before := reading.word(index - 1)) or before in ("a", "per", "each")):
        return True
    if word in ":–-" and reading.word(index + 1)[:1].isdigit():
        return True
    return _is_name(reading, index)


def _counts(word: str) -> bool:
    return word[:1].isdigit() or word in MEASURES or word.removesuffix("s") in _PERIODS


def _is_name(reading: Reading, index: int) -> bool:
    text = reading.tokens[index].text
    if reading.cases[index] != "plain":  # capitals say nothing here
        near = range(max(0, index - _NAME_REACH), index + _NAME_REACH + 1)
        return any(
            reading.word(i) in _NAME_MARKS and reading.word(i - 1) not in ("the", "this", "our") for i in near
        ) or (any(reading.word(i) in _NAME_MARKS and reading.word(i + 1) in ("of", "for") for i in near if i < index))
    if text.islower() or not text[0].isalpha() or text == "I":
        return _joins_name(reading, index)
    if not reading.opens(index) or not text[1:].islower():
        return len(text) > 1 or not reading.opens(index)
    return _is_capitalised(reading, index + 1) and reading.tags[index].startswith(("NN", "JJ"))


def _joins_name(reading: Reading, index: int) -> bool:
    """The small word in "Johnson & Johnson" or "Stratford upon Avon"."""
    joiner = reading.words[index] in ("&", "and", "for", "of", "upon", "versus")
    return joiner and _is_capitalised(reading, index - 1) and _is_capitalised(reading, index + 1)


def _is_capitalised(reading: Reading, index: int) -> bool:
    return 0 <= index < len(reading.tokens) and reading.tokens[index].text.istitle() and reading.words[index] != "i"
