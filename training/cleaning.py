"""Drops the pairs that would teach the wrong thing, and finds those that would spoil an evaluation."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from editnts.model.errors import FileError
from editnts.model.files import content_suffix, read_lines
from editnts.training.corpus import Pair, read_records

_BRACKETS = {"lrb": "(", "rrb": ")", "lsb": "[", "rsb": "]", "lcb": "{", "rcb": "}"}
_ESCAPED_BRACKET = re.compile(r"-([lr][rsc]b|[LR][RSC]B)-|(?<!\S)([lr]rb)(?!\S)")
_ESCAPED_SIGN = re.compile(r"\\([/*])")
_DOUBLE_QUOTE = re.compile(r"(?<!`)``(?!`)|(?<!')''(?!')")
_SINGLE_QUOTE = re.compile(r"(?<!\S)`(?!\S)")
# UTF-8 that was read as Latin-1 or Windows-1252. A tokeniser may since have cut off or lost the second character.
_MOJIBAKE = re.compile(r"[\ufffd\x80-\x9f]|[ÃÂ][\xa0-\xbf]|â€|Ã(?![A-Z])|(?<!\S)[âÂ](?!\S)")
_WORD = re.compile(r"[^\W_]+")
_SENTENCE_GAP = re.compile(r"(?<=[.!?])[\"'”’)]*\s+(?=[^a-z])|\n\s*\n|\n(?=\s*(?:[-*•#|>]|\d+[.)]))")
_MARKUP = re.compile(r"<[^<>]*>|\]\([^()]*\)|&\w+;")
_OPENERS = {"a", "an", "the", "he", "she", "it", "they", "we", "you", "i", "his", "her", "its", "this", "there"}

# The sides of a short pair can be right and share no word: "Discontinue immediately" and "Stop now".
MIN_WORDS_TO_JUDGE = 8
MIN_SHARED_WORDS = 0.2
MAX_GROWTH = 2.5
MAX_SHRINKAGE = 5.0


def unescape(sentence: str) -> str:
    """Undoes the Penn Treebank's escapes and quotes, and evens out white space. Tokens are not joined."""
    sentence = _ESCAPED_BRACKET.sub(lambda match: _BRACKETS[(match[1] or match[2]).lower()], sentence)
    sentence = _SINGLE_QUOTE.sub("'", _DOUBLE_QUOTE.sub('"', _ESCAPED_SIGN.sub(r"\1", sentence)))
    return " ".join(sentence.split())


def clean(pairs: Iterable[Pair], max_words: int, keep_identical: bool) -> tuple[list[Pair], Counter[str]]:
    """The pairs worth training on, in order, and how many were dropped for each reason."""
    kept: dict[Pair, None] = {}
    dropped: Counter[str] = Counter()
    for source, target in pairs:
        pair = Pair(unescape(source), unescape(target))
        reason = "duplicate" if pair in kept else _fault(pair, max_words, keep_identical)
        if reason:
            dropped[reason] += 1
        else:
            kept[pair] = None
    return list(kept), dropped


def _fault(pair: Pair, max_words: int, keep_identical: bool) -> str | None:
    source, target = (_WORD.findall(side.lower()) for side in pair)
    if not source or not target:
        return "empty"
    if max(len(source), len(target)) > max_words:
        return "too_long"
    if any(_MOJIBAKE.search(side) for side in pair):
        return "mojibake"
    if pair.source == pair.target:
        return None if keep_identical else "identical"
    return "misaligned" if _is_misaligned(source, target) else None


def _is_misaligned(source: list[str], target: list[str]) -> bool:
    if len(target) > MAX_GROWTH * len(source) + 5 or len(source) > MAX_SHRINKAGE * len(target) + 5:
        return True
    if min(len(source), len(target)) < MIN_WORDS_TO_JUDGE:
        return False
    # Four letters stand in for a stem, so that "payment" meets "payments".
    left, right = {word[:4] for word in source}, {word[:4] for word in target}
    return len(left & right) < MIN_SHARED_WORDS * min(len(left), len(right))


class LeakFilter:
    """Tells whether a sentence is, or nearly is, one of the held-out sentences in some folders.

    A near match shares most of its word trigrams with one held-out sentence. A stock phrase is too short for that.
    A template is not ("X is a commune in the north of France"), so two sentences about different names do not match.
    """

    MIN_SHARED = 4
    MIN_SHARE_OF_LONGER = 0.7
    # One sentence may also hold the other, if what they share is longer than a stock phrase.
    MIN_SHARED_INSIDE = 8
    MIN_SHARE_OF_SHORTER = 0.6

    def __init__(self, paths: Iterable[Path]) -> None:
        self._letters: set[str] = set()
        self._sentences: list[str] = []
        self._sizes: list[int] = []
        holders: defaultdict[int, list[int]] = defaultdict(list)
        spellings: Counter[str] = Counter()
        for sentence in dict.fromkeys(chain.from_iterable(map(_held_out, paths))):
            cased = _words(sentence)
            spellings.update(cased)
            text = " ".join(cased).lower()
            self._letters.add(_letters(text))
            trigrams = _trigrams(text.split())
            number = len(self._sentences)
            for trigram in trigrams:
                holders[trigram].append(number)
            self._sentences.append(text)
            self._sizes.append(len(trigrams))
        self._letters.discard("")
        self._holders = dict(holders)
        # "However" opens sentences more often than not, so a word needs only a tenth of its uses in lower case.
        self._common = _OPENERS | {
            word for word, uses in spellings.items() if word.islower() and 9 * uses >= spellings[word.capitalize()]
        }

    def leaks(self, sentence: str) -> bool:
        text = " ".join(_words(sentence)).lower()
        if _letters(text) in self._letters:
            return True
        words = text.split()
        trigrams = _trigrams(words)
        hits = [self._holders[trigram] for trigram in trigrams if trigram in self._holders]
        if len(hits) < min(self.MIN_SHARED_INSIDE, max(self.MIN_SHARED, self.MIN_SHARE_OF_LONGER * len(trigrams))):
            return False
        near = [
            self._sentences[number].split()
            for number, shared in Counter(chain.from_iterable(hits)).items()
            if shared >= self.MIN_SHARED and self._overlaps(shared, len(trigrams), self._sizes[number])
        ]
        name = self._first_name(words)
        if name is None or any(name in others for others in near):
            return bool(near)
        # No near sentence has this one's name. If one has another name in its place, they only share a template.
        return bool(near) and all(self._first_name(others) in (None, *words) for others in near)

    def _overlaps(self, shared: int, size: int, other_size: int) -> bool:
        if shared >= self.MIN_SHARE_OF_LONGER * max(size, other_size):
            return True
        return shared >= max(self.MIN_SHARED_INSIDE, self.MIN_SHARE_OF_SHORTER * min(size, other_size))

    def _first_name(self, words: list[str]) -> str | None:
        """The first name, number or unseen word. Letter case cannot tell, since some corpora have none."""
        return next((word for word in words if word not in self._common), None)


def _held_out(path: Path) -> Iterator[str]:
    if not path.exists():
        raise FileError(f"{path}: no such folder, so its sentences cannot be kept out of training")
    below = (file for file in path.rglob("*") if not any(part[0] == "." for part in file.relative_to(path).parts))
    files = sorted(file for file in below if file.is_file()) if path.is_dir() else [path]
    if not files:
        raise FileError(f"{path}: holds no files, so there is nothing to keep out of training")
    for file in files:
        if content_suffix(file) == ".jsonl":
            for _, record in read_records(file):
                for text in _texts(record):
                    yield from _SENTENCE_GAP.split(_MARKUP.sub(" ", text))
        else:
            for line in read_lines(file):
                yield from line.split("\t")


def _texts(value: object) -> Iterator[str]:
    """The strings in a JSON value that are long enough to be prose and not an id or a label."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif isinstance(value, str) and len(value.split()) > 2:
        yield value


def _words(sentence: str) -> list[str]:
    """Words as they survive any corpus's tokeniser: with no escapes, accents or punctuation."""
    sentence = _ESCAPED_BRACKET.sub(" ", sentence)
    if not sentence.isascii():
        sentence = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", sentence))
    return _WORD.findall(sentence)


def _letters(text: str) -> str:
    return re.sub(r"\d+", "", text.replace(" ", ""))


def _trigrams(words: list[str]) -> set[int]:
    return set(map(hash, zip(words, words[1:], words[2:], strict=False)))
