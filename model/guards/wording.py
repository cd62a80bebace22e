"""No half-made edits: nothing doubled or stranded, and no term lost where the sentence names or explains it."""

from itertools import pairwise

from editnts.model.change import ARTICLES, Change, Kind
from editnts.model.program import apply
from editnts.model.reading import Reading
from editnts.model.tokens import Words, is_word

FUNCTION_WORDS = frozenset(
    """a an the this that these those it they he she we you i its their his her our your them and or but so also of to
    in on at by for with from as up out off about into than is are was were be been being has have had do does did not
    no can may must will would should if when which who what there more most any all each some such""".split()
)
_DETERMINERS = (*ARTICLES, "the")
_ENDINGS = ("ing", "ed", "es", "ly", "s", "e")
_PAUSES = frozenset(",;:")
_NAMING = frozenset({"called", "termed", "named", "term", "terms", "word", "phrase", "dubbed"})
_NAMING_BEFORE_AS = frozenset({"known", "to", "defined", "described"})
_RELATIVES = frozenset({"that", "which", "who"})
_COPULAS = frozenset({"is", "are", "was", "were", "been"})
_PLURALS = frozenset(
    {"people", "children", "men", "women", "staff", "personnel", "police", "criteria", "teeth", "feet"}
)
_INDEFINITE = ("anyone", "everyone", "someone", "anybody", "nobody", "anything", "everything")
_COUNT_ONE = frozenset({"a", "an", "another", "each", "every"})
_NUMBERED = _COUNT_ONE | {"this", "these", "those", "much", "many", "few", "little", "several"}
_AGREEING = frozenset({"was", "were", "it", "its", "they", "them", "their"})
_DEFINING = frozenset({"means", "refers"})
_ECHO_REACH = 7
"""A word that comes again within this many tokens reads as a slip."""


def reads_cleanly(reading: Reading, change: Change) -> bool:
    start, end, new = change.swap
    old = reading.words[start:end]
    if any(old.count(a) - old.count(b) != new.count(a) - new.count(b) for a, b in ("()", "[]")):
        return False
    joined = (reading.word(start - 1), *new, reading.word(end))
    if any(_clashes(left, right) for left, right in pairwise(joined)):
        return False
    if change.kind is Kind.SPLIT:
        return True
    if not new and (old[-1] == reading.word(start - 1) == "," or old[0] == reading.word(end) == ","):
        return False  # one comma of a pair would be left
    if not new and reading.word(start - 1) in ARTICLES and not is_word(reading.word(end)):
        return False
    if not new and start <= reading.first_word and not reading.word(end)[:1].isalpha():
        return False
    return not any(fault(reading, change) for fault in (_echoes, _is_named, _strands_a_complement, _breaks_agreement))


def go_together(reading: Reading, first: Change, second: Change) -> bool:
    """Whether two changes that are each sound, the first to the left, are sound as a pair."""
    if first.reach.stop > second.reach.start or first.end > second.start:
        return False
    gap = second.swap.start - first.swap.end
    if gap == 0 and not (first.swap.new and second.swap.new and not _clashes(first.swap.new[-1], second.swap.new[0])):
        return False
    if {"but", "so"} & set(first.swap.new) & set(second.swap.new):
        return False
    shared = _stems(first.swap.new) & _stems(second.swap.new)
    if shared and first.entry.old != second.entry.old:  # two things that the writer told apart would become one
        return Kind.SPLIT in (first.kind, second.kind) and gap > _ECHO_REACH
    return True


def _clashes(left: str, right: str) -> bool:
    if left == right or (left.endswith(".") and right == "."):
        return True
    if left in _PAUSES or left in ("", "(", "."):
        return right in _PAUSES or right in (".", ")") or (left in _PAUSES and not right)
    return left in _DETERMINERS and (right in _DETERMINERS or not right or right in _PAUSES or right in (".", ")"))


def _stem(word: str) -> str:
    for ending in _ENDINGS if word.endswith(_ENDINGS) else ():
        if word.endswith(ending) and len(word) - len(ending) >= 2:
            return word.removesuffix(ending)
    return word


def _stems(words: Words) -> set[str]:
    return {_stem(word) for word in words if is_word(word) and word not in FUNCTION_WORDS}


def _echoes(reading: Reading, change: Change) -> bool:
    """Whether new words repeat near ones ("skills and skills"), or a long phrase is in the sentence already."""
    start, end, new = change.swap
    words = reading.words
    fresh = _stems(new) - _stems(words[start:end])
    near = words[max(0, start - _ECHO_REACH) : start] + words[end : end + _ECHO_REACH]
    if fresh & _stems(near) or ("also" in new and "also" in near):
        return True
    if len(fresh) < 2:
        return False
    rest = apply(words, [change.swap._replace(new=("",))])
    return any(tuple(rest[i : i + len(new)]) == new for i in range(len(rest)))


def _strands_a_complement(reading: Reading, change: Change) -> bool:
    """A "that is" can go before a participle or a preposition ("items that are sold"), not before a noun."""
    old, at = change.entry.old, change.span.stop
    if change.entry.new or old[-1] not in _COPULAS or not _RELATIVES.intersection(old):
        return False
    tags = [tag for tag in reading.tags[at : at + 4] if tag != "RB"] + ["", ""]
    return tags[0] not in ("VBN", "VBD", "VBG", "IN") and not (tags[0] == "JJ" and tags[1] in ("IN", "TO"))


def _is_plural(noun: str) -> bool:
    return noun in _PLURALS or (noun.endswith("s") and not noun.endswith(("ss", "us", "is", "'s")))


def _breaks_agreement(reading: Reading, change: Change) -> bool:
    """Whether a noun changes its number ("information" to "details") where another word agrees with it."""
    old, new, span = change.entry.old, change.entry.key[1], change.span
    if new[-1:] in [(word,) for word in _COUNT_ONE] and old[-1] not in _COUNT_ONE:
        return reading.tag(span.stop) == "NNS"
    if new[-1:] and new[-1].endswith(_INDEFINITE) and len(old) > len(new):  # "any person or company"
        return reading.word(span.stop) in ("or", "and", ",") and reading.tag(span.stop + 1).startswith(("NN", "JJ"))
    if len(old) != 1 or len(new) != 1 or _is_plural(old[0]) == _is_plural(new[0]):
        return False
    if not reading.tag(span.start).startswith("NN") or reading.word(span.start - 1) == "of":
        return False
    if _NUMBERED.intersection(reading.words[max(0, span.start - 2) : span.start]):
        return True
    later = range(span.stop, len(reading.words))
    return any(reading.tags[i] in ("VBZ", "VBP") or reading.words[i] in _AGREEING for i in later)


def _is_named(reading: Reading, change: Change) -> bool:
    """Whether the old words are mentioned, not used: "called hypertension", "annual percentage rate (APR)"."""
    span = change.span
    if _NAMING.intersection(change.entry.old) or change.entry.old[-1] == "as":
        return False
    before = span.start - 1 - (reading.word(span.start - 1) in _DETERMINERS)
    for at in (
        (before, before - 1)
        if reading.word(before) not in FUNCTION_WORDS and is_word(reading.word(before))
        else (before,)
    ):
        if reading.word(at) in _NAMING and reading.word(at - 1) not in ("these", "the", "any"):
            return change.entry.old[0] not in FUNCTION_WORDS
        if reading.word(at) == "as" and reading.word(at - 1) in _NAMING_BEFORE_AS:
            return True
    if _DEFINING.intersection(reading.words[span.stop : span.stop + 3]) and span.start < reading.first_word + 4:
        return True
    for at in range(span.stop, min(span.stop + 4, len(reading.words) - 2)):
        short = reading.tokens[at + 1].text.removesuffix("s")
        if reading.words[at] == "(" and short.isupper() and reading.words[at + 2] == ")":
            return at - span.stop < len(short) and any(word[0].upper() in short for word in change.entry.old)
    return False
