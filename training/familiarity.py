"""Lists the words that a lay reader is likely to know, from wordfreq's frequencies and people's ratings of words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from wordfreq import top_n_list, zipf_frequency

from editnts.model.columns import Columns, read_columns
from editnts.model.errors import FileError
from editnts.model.files import read_lines
from editnts.model.readability import syllables

RATINGS = Columns(("word",), ("complexity", "level"))
LEVELS = {"A1": 1.2, "A2": 1.6, "B1": 2.1, "B2": 2.7, "C1": 3.4, "C2": 3.9}
"""CEFR levels on the scale of the ratings, which runs from 1 (very simple) to 6."""
CANDIDATES = 150_000
MIN_EASE = 3.15
EVERYDAY_ZIPF = 4.2
"""A word that comes 16 times in a million is familiar however it is rated: "investment", "mortgage"."""

_RATING = re.compile(r"[1-5](?:[.,][0-9]+)?|6(?:[.,]0+)?")
_WORD = re.compile(r"[a-z]+")
_LOWER_CASE = re.compile(r"(?<![^\s(])[a-z]+(?=[,.;:)]?(?:\s|$))")
_LEGALESE = re.compile(r"(?:here|there|where)(?:by|in|of|on|to|under|upon|with|after|inafter)|forthwith|\w+forth")
# Each rule leads from a form to a word that gives its meaning away.
_SAME_WORD = [
    (r"(?<!s)s$", ""), (r"(?<=[sxzho])es$", ""), (r"ie[sd]$", "y"), (r"(?:ed|ing)$", ""), (r"(?:ed|ing)$", "e"),
    (r"(.)\1(?:ed|ing)$", r"\1"), (r"([iy])s(e|ing|ation)", r"\1z\2"), (r"(?<=..)our", "or"), (r"(?<=[tb])re$", "er"),
    (r"[ao]e(?=...)", "e"), (r"ence$", "ense"), (r"ogue$", "og"), (r"mme$", "m"), (r"(?<=[io])l$", "ll"),
]  # fmt: skip
_DERIVED = [
    (r"(?:ly|ness|ful|less|ment|able|er|est|y)$", ""), (r"(?:able|er|est|y)$", "e"), (r"ably$", "able"),
    (r"i(?:ly|ness|er|est|able)$", "y"), (r"(.)\1(?:er|est|y)$", r"\1"), (r"(?<=ic)ally$", ""),
    (r"(?<=....t)(?:ion|or)$", ""), (r"(?<=....t)(?:ion|or)$", "e"), (r"^(?:un|non|mis|over|under|re|pre)(?=.{5})", ""),
]  # fmt: skip


def familiarity(ratings: Sequence[Path], prose: Sequence[Path]) -> dict[str, list[str]]:
    """The familiar words in all their forms, and those of the others that are known not to be names."""
    rated, common = _read_ratings(ratings)
    common.update(word for path in prose for line in read_lines(path) for word in _LOWER_CASE.findall(line))
    words = {word for word in [*top_n_list("en", CANDIDATES), *rated] if _WORD.fullmatch(word)}
    words = {word for word in words if not _LEGALESE.fullmatch(word)}
    familiar = {word for word in words if _is_easy(word, rated.get(word))}
    simple = {word for word in familiar if len(word) > 2 and rated.get(word, 6) <= LEVELS["B1"]} | {"up"}
    for word in sorted(words - familiar, key=lambda word: (len(word), _is_british(word), word)):
        # A rating of the word itself says more than its parts do: "securities" is not "secure".
        rules = _SAME_WORD if rated.get(word, 0) > LEVELS["C1"] else _SAME_WORD + _DERIVED
        halves = ((word[:i], word[i:]) for i in range(3, len(word)) if len(word) > 6 and word not in rated)
        compound = any(map(simple.issuperset, halves))
        if compound or not familiar.isdisjoint(_sources(word, rules)):
            familiar.add(word)
    return {"familiar": sorted(familiar), "not_names": sorted(filter(_WORD.fullmatch, common - familiar))}


def _is_easy(word: str, rating: float | None) -> bool:
    """A point of rated complexity weighs as much as being ten times rarer. Length stands in for a missing rating."""
    zipf: float = zipf_frequency(word, "en")
    complexity = 2.6 + 0.2 * syllables(word) if rating is None else rating
    return zipf >= EVERYDAY_ZIPF or zipf - (complexity - 3) >= MIN_EASE


def _is_british(word: str) -> bool:
    """Such a word is decided after its American spelling, which is as long."""
    return bool(re.search(r"[iy]s(?:e|ing|ation)|re$|ence$", word))


def _sources(word: str, rules: Sequence[tuple[str, str]]) -> Iterator[str]:
    for pattern, replacement in rules:
        source = re.sub(pattern, replacement, word)
        if len(source) > 2:
            yield source


def _read_ratings(paths: Sequence[Path]) -> tuple[dict[str, float], set[str]]:
    """Each word's mean over the lists, and the words that they write in lower case. A list's easiest sense counts."""
    ratings, common = defaultdict(list), set()
    for path in paths:
        easiest: dict[str, float] = {}
        for line, spellings, value in read_columns(read_lines(path), path, RATINGS):
            rating = float(value.replace(",", ".")) if _RATING.fullmatch(value) else LEVELS.get(value.upper())
            if rating is None:
                raise FileError(
                    f"{path}, line {line}: expected a rating from 1 to 6, or a level from A1 to C2, not {value[:40]!r}"
                )
            for word in map(str.strip, spellings.split("/")):
                easiest[word.lower()] = min(rating, easiest.get(word.lower(), rating))
                common.add(word)
        if not any(easiest):
            raise FileError(f"{path}: rates no words")
        for word, rating in easiest.items():
            ratings[word].append(rating)
    return {word: fmean(found) for word, found in ratings.items()}, common
