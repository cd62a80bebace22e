"""Where a sentence may be cut in two: each piece is a sentence, and no condition or list is parted."""

from itertools import pairwise

from editnts.model.change import Change
from editnts.model.guards.senses import senses_in
from editnts.model.reading import Reading
from editnts.model.table import Entry
from editnts.model.tokens import fold, is_word

MIN_SENTENCE_WORDS = 13
MIN_PIECE_WORDS = 4

_FINITE = ("VBZ", "VBP", "VBD", "MD")
_PRONOUNS = frozenset({"it", "they", "he", "she", "we", "you", "i"})
_PERSONAL = {"he": {"he", "his"}, "she": {"she", "her"}, "we": {"we"}, "you": {"you"}, "i": {"i"}}
_SINGULAR = frozenset({"it", "he", "she", "this", "that"})
_PLURAL = frozenset({"they", "these", "we", "you"})
_PLURAL_VERBS = frozenset({"are", "were", "have", "do", "aren't", "weren't", "haven't", "don't", "include"})
_SINGULAR_VERBS = frozenset({"is", "was", "has", "does", "isn't", "wasn't", "hasn't", "doesn't", "includes"})
_CONNECTIVES = frozenset({"", ",", "and", "but", "so", "then", "yet"})
_SUBORDINATORS = frozenset(
    {"although", "though", "while", "whereas", "because", "since", "after", "before", "once", "as"}
)
_CONDITIONS = frozenset({"if", "unless", "when", "until", "except"})
_MODALS = frozenset({"must", "should", "may", "can"})
_REPORTED = frozenset(
    """said says say stated states believe believes believed think thinks thought claim claims claimed argue argues
    argued suggest suggests suggested assume assumes suppose agree agrees ensure ensures whether alleged
    alleges""".split()
)


def has_room_to_split(reading: Reading, span: range, entry: Entry) -> bool:
    """The checks that need no mends and no tags."""
    words = reading.words
    if reading.heading or reading.depths[span.start] or reading.cases[span.start] == "title" or "?" in words:
        return False
    opening = _opening(entry)
    left, right = words[: span.start], words[span.stop :]
    sizes = sum(map(is_word, left)), sum(map(is_word, opening + right))
    if sum(sizes) < MIN_SENTENCE_WORDS or min(sizes) < MIN_PIECE_WORDS or not any(map(is_word, right)):
        return False
    if not opening and not (right[0][0].isalpha() and right[0] not in ("and", "or", "which", "nor", "including")):
        return False
    return not (opening[:1] in (("but",), ("so",)) and opening[0] == reading.word(reading.first_word))


def splits_soundly(reading: Reading, change: Change) -> bool:
    """For a split that has room."""
    span, opening = change.span, _opening(change.entry)
    return (
        _names_someone(reading, span, opening)
        and not _parts_a_condition(reading, span, opening)
        and not _parts_a_list(reading, span)
        and _opens_a_sentence(reading, span.stop, opening)
        and is_a_sentence(reading, 0, span.start)
    )


def splits_go_together(reading: Reading, first: Change, second: Change) -> bool:
    """Whether what lies between two splits is a sentence too."""
    start, end = first.span.stop, second.span.start
    if sum(map(is_word, reading.words[start:end])) < MIN_PIECE_WORDS:
        return False
    # The second split's pronoun was judged with the sentence's own subject before it, not the first split's.
    if _PRONOUNS.intersection(second.swap.new) and first.swap.new != second.swap.new:
        return False
    return first.swap.new[-1] not in (".", "but", "so") or is_a_sentence(reading, start, end)


def _opening(entry: Entry) -> tuple[str, ...]:
    """The new words that start the second piece."""
    return tuple(map(fold, entry.new[entry.new.index(".") + 1 :]))


def _names_someone(reading: Reading, span: range, opening: tuple[str, ...]) -> bool:
    """A new pronoun has something to stand for. After "and" or "but" that is the subject so far."""
    pronoun = next((word for word in opening if word in _PRONOUNS), None)
    old, left = reading.words[span.start : span.stop], reading.words[: span.start]
    if pronoun is None or pronoun in old:
        return True
    if pronoun in _PERSONAL and _PERSONAL[pronoun].isdisjoint(left):
        return False
    subject = reading.word(reading.first_word)
    return subject not in _PRONOUNS or subject == pronoun or not {"and", "but"}.intersection(old)


def _parts_a_condition(reading: Reading, span: range, opening: tuple[str, ...]) -> bool:
    words = reading.words
    left, old, right = words[: span.start], words[span.start : span.stop], words[span.stop :]
    first = reading.word(reading.first_word)
    if senses_in(left) & _CONDITIONS or first in ("should", "where", "provided", "once", "upon", "subject"):
        return True
    if any(word in ("where", "provided") and before == "," for before, word in pairwise(left)):
        return True
    if ";" in old:
        return bool(senses_in(right[:3]) & {"unless", "except"}) or "provided" in right[:2]
    if old == (",", "so") and senses_in(right[:5]) & {"can", "not"}:
        return True  # it may mean "so that", and give a purpose
    if "and" in old and _shares_a_force(reading, span):
        return True
    if "and" in old and not opening[1:]:
        # A later condition, or an earlier "says that", may govern both halves.
        own = (opening + right)[0] in _CONDITIONS
        later = not own and bool(senses_in(right) & {"if", "unless"}) and (bool(opening) or "," not in old)
        return later or bool(_REPORTED.intersection(left))
    return False


def _shares_a_force(reading: Reading, span: range) -> bool:
    """Whether a "not" or a modal may reach the verb after "and": "Do not take it and drive"."""
    senses = senses_in(reading.words[: span.start])
    word, tag = reading.word(span.stop), reading.tag(span.stop)
    if tag in ("MD", "VBZ", "PRP", "DT") or word in ("are", "was", "were", "do", "don't"):
        return False
    negated = bool(senses & {"not", "forbid", "waive"})
    bare = tag in ("VB", "VBP", "VBN", "RB")
    return (negated and (bare or reading.words[span.start] != ",")) or (bare and bool(senses & _MODALS))


def _parts_a_list(reading: Reading, span: range) -> bool:
    outside = [(i, word) for i, word in enumerate(reading.words) if not reading.depths[i]]
    left = [word for i, word in outside if i < span.start]
    old = reading.words[span.start : span.stop]
    semicolons = [i for i, word in outside if word == ";"]
    if semicolons and (":" in left or any(reading.word(i + 1) in ("and", "or") for i in semicolons[1:])):
        return True
    if "or" in old or {"either", "neither"}.intersection(left) or ("only" in left and "not" in left and "but" in old):
        return True
    if "and" not in old:
        return False
    if {"both", "between"}.intersection(left) and "and" not in left:
        return True
    # "It stores the file, checks it, and sends it": the item before has no subject of its own.
    comma = max((i for i, word in outside if word == "," and i < span.start), default=0)
    return (
        comma > 0
        and reading.tags[comma + 1] in (*_FINITE, "VB")
        and _has_verb(reading, 0, comma)
        and "which" not in left
    )


def _has_verb(reading: Reading, start: int, end: int) -> bool:
    return any(reading.tags[i] in _FINITE and not reading.depths[i] for i in range(start, end))


def is_a_sentence(reading: Reading, start: int, end: int) -> bool:
    """It has a finite verb or gives an order, outside any clause that opens it ("Though ..., ")."""
    words = reading.words
    start = max(start, reading.first_word)
    if words[start] in _SUBORDINATORS | _CONDITIONS:
        start = next((i + 1 for i in range(start, end) if words[i] == ","), end)
    return start < end and (_has_verb(reading, start, end) or words[start] == "please" or reading.tags[start] == "VB")


def _opens_a_sentence(reading: Reading, at: int, opening: tuple[str, ...]) -> bool:
    """The second piece has a subject, and a verb that agrees with it."""
    words, tags = reading.words, reading.tags
    subject = next((word for word in reversed(opening) if word != "also"), "")
    first = next((i for i in range(at, len(words)) if not tags[i].startswith("RB")), at)
    word, tag = words[first], tags[first]
    if subject in _CONNECTIVES:
        addressed = reading.word(reading.first_word) not in _PRONOUNS - {"you"}
        lacks_subject = word == "are" or tag in ("VBZ", "VBD", "MD") or (tag in ("VB", "VBP") and not addressed)
        return not lacks_subject and is_a_sentence(reading, at, len(words))
    if subject not in _SINGULAR | _PLURAL | _PRONOUNS:
        return True  # the new words bring their own verb
    if opening[-1] == "also" and (tag == "MD" or word in _SINGULAR_VERBS | _PLURAL_VERBS - {"include"}):
        return False
    if subject in _SINGULAR:
        return word not in _PLURAL_VERBS and tag in ("VBZ", "VBD", "MD", "VBN")
    return word not in _SINGULAR_VERBS and tag in ("VBP", "VBD", "MD", "VBN", "VB")
