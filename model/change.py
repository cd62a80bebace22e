"""A change, with the mends that it needs: spacing, a/an and capitals."""

from dataclasses import dataclass
from enum import IntEnum

import regex

from editnts.model.program import Swap
from editnts.model.reading import SMALL_WORDS, Case, Reading
from editnts.model.table import Entry
from editnts.model.tokens import Words, fold, is_word, join, needs_space

ARTICLES = ("a", "an")

_LETTERED = frozenset({"annex", "appendix", "exhibit", "hepatitis", "option", "part", "plan", "type", "vitamin"})
_WORD = regex.compile(r"[\w'’/-]+")
_LETTERS = regex.compile(r"[\p{L}'’/-]+")
_VOWEL_SOUND = regex.compile(
    r"(?!e[uw]|onc?e\b|one-|u[bcfklrstv][aeiou]|uni(?!m[aip]|n[cfhjstv]|d[e])|unanim)[aeiou]"
    r"|h(?:our|onest|ono|eir)|8|1[18](?:\d{3})*(?!\d)|[fhlmnrsx](?:-|$)"
)


class Kind(IntEnum):
    SWAP = 0
    SPLIT = 1
    CUT = 2
    ASIDE = 3
    GLOSSARY = 4


@dataclass(eq=False)
class Change:
    kind: Kind
    entry: Entry
    at: int
    """The token at which the entry's old words start."""
    swap: Swap
    """In folded tokens, with a mended article."""
    reach: range
    """The tokens that it rewrites or whose first sound it relies on. Changes whose reaches meet exclude each other."""
    start: int
    end: int
    text: str
    """What the sentence's characters from `start` to `end` become."""
    confidence: float = 1.0

    @property
    def span(self) -> range:
        """The tokens of the entry's old words."""
        return range(self.at, self.at + len(self.entry.old))


def kind_of(entry: Entry) -> Kind:
    return Kind.SPLIT if "." in entry.new else Kind.SWAP if any(map(is_word, entry.new)) else Kind.CUT


def article_for(word: str) -> str:
    """By sound: an hour, a unit, an MRI, a NATO base."""
    letters = word.split("-")[0]
    spelt_out = letters.isupper() and (len(letters) <= 3 or not regex.search("[AEIOU]", letters[1:3]))
    vowel = word[0] in "AEFHILMNORSX" if spelt_out and word[0].isalpha() else _VOWEL_SOUND.match(word.lower())
    return "an" if vowel else "a"


def make_change(reading: Reading, at: int, entry: Entry, kind: Kind, wording: str | None = None) -> Change:
    """Fits an entry to its place. `wording` is the new words' own spacing, where a user gave it."""
    tokens = reading.tokens
    start, end, new = at, at + len(entry.old), list(entry.new)
    follower = tokens[end].text if end < len(tokens) else ""
    sound = follower.lower() if follower and reading.cases[end] == "upper" else follower
    low, high = start, end

    if new and fold(new[-1]) in ARTICLES and is_word(follower) and wording is None:
        new[-1], high = article_for(sound), end + 1
    if _is_article(reading, start - 1) and is_word(leader := new[0] if new else sound):
        low, high = start - 1, max(high, end + (not new))
        if (article := article_for(leader)) != reading.words[low]:
            start, new = low, [article, *new]
            wording = None if wording is None else f"{article} {wording}".strip()
    swap = Swap(start, end, tuple(map(fold, new)))

    case = reading.cases[min(at, len(tokens) - 1)]
    capital = start < len(tokens) and tokens[start].text[0].isupper() and reading.opens(start)
    if kind is Kind.GLOSSARY and tokens[start].text.istitle() and reading.word(start - 1) in ('"', "'", "("):
        capital = True
    text = _styled(wording if wording is not None else join(_capitals(new)), case, capital)
    left = tokens[start].start if start < len(tokens) else len(reading.text)
    right = tokens[end - 1].end if end > start else left
    if follower and ((new[-1:] == ["."] and wording is None) or (not new and capital)):
        high = end + 1
        if (mended := _capitalised(follower)) != follower:
            gap = (reading.text[right : tokens[end].start] or " ") if new else ""
            text, right, end = text + gap + mended, tokens[end].end, end + 1
    left, right, text = _spaced(reading, start, end, left, right, text)
    return Change(kind, entry, at, swap, range(low, high), left, right, text)


def _is_article(reading: Reading, index: int) -> bool:
    """The "A" of "vitamin A" is not one."""
    if reading.word(index) not in ARTICLES or (reading.word(index) == "a" and reading.word(index - 1) in _LETTERED):
        return False
    return reading.tokens[index].text != "A" or reading.opens(index) or reading.cases[index] == "upper"


def _capitalised(word: str) -> str:
    """A word with a capital or a digit of its own ("iPhone", "p53") has one spelling only."""
    return word[0].upper() + word[1:] if word.islower() and _LETTERS.fullmatch(word) else word


def _capitals(words: list[str]) -> Words:
    return tuple(
        _capitalised(word) if before == "." else word for before, word in zip(["", *words], words, strict=False)
    )


def _styled(text: str, case: Case, capital: bool) -> str:
    if case == "upper":
        return text.upper()
    if case == "title":
        text = _WORD.sub(lambda word: word[0] if word[0] in SMALL_WORDS else _capitalised(word[0]), text)
    return _WORD.sub(lambda word: _capitalised(word[0]), text, count=1) if capital else text


def _spaced(reading: Reading, start: int, end: int, left: int, right: int, text: str) -> tuple[int, int, str]:
    """Takes in, or adds, the spaces on either side, where the new text needs other spacing than the old."""
    tokens = reading.tokens
    before = tokens[start - 1] if start else None
    after = tokens[end] if end < len(tokens) else None
    if not text:
        if before and not (after and needs_space(before.text, after.text)) and before.text not in "([":
            return before.end, right, ""
        if after and before and before.end == left:
            return (
                (left, after.start, "") if is_word(reading.word(start)) else (left, right, " " * (right == after.start))
            )
        return left, after.start if after else right, ""
    if before and not needs_space("", text[0]):
        left = before.end
    elif before and before.end == left and not is_word(reading.word(start)) and needs_space(before.text, text[0]):
        text = " " + text
    if after and after.start == right and is_word(after.text):
        text += " "
    return left, right, text
