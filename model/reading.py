"""One sentence as the table, the guards and the mends see it."""

from functools import cached_property
from itertools import groupby
from typing import Literal

from editnts.model.english import English
from editnts.model.tokens import Token, Words, fold, is_word, tokenize

Case = Literal["plain", "upper", "title"]

SMALL_WORDS = frozenset({"a", "an", "the", "and", "or", "but", "of", "to", "in", "on", "at", "by", "for", "as"})
"""Those that Title Case leaves alone."""
_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


class Reading:
    def __init__(self, text: str, english: English, *, heading: bool = False) -> None:
        self.text = text
        self.english = english
        self.heading = heading

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.text)

    @cached_property
    def words(self) -> Words:
        return tuple(fold(token.text) for token in self.tokens)

    def word(self, index: int) -> str:
        """The folded token, or nothing outside the sentence."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def tag(self, index: int) -> str:
        return self.tags[index] if 0 <= index < len(self.tokens) else ""

    @cached_property
    def tags(self) -> list[str]:
        """Tagging is the costliest part of a reading, so guards ask for it last."""
        pairs = zip(self.tokens, self.cases, strict=True)
        return self.english.tags([token.text if case == "plain" else token.text.lower() for token, case in pairs])

    @cached_property
    def cases(self) -> list[Case]:
        """The case style that each token stands in. One or two words in capitals are an acronym, not a style."""
        lettered = [(i, token.text) for i, token in enumerate(self.tokens) if token.text[0].isalpha()]
        texts = [text for _, text in lettered]
        if texts and all(map(str.isupper, texts)) and max(map(len, texts)) > 4:
            return ["upper"] * len(self.tokens)
        long = [text for text in texts[1:] if len(text) > 4 or (len(text) > 2 and text[0].isupper())]
        titled = long and all(text[0].isupper() for text in [texts[0], *long])
        if titled and (self.words[-1] not in ".?!" or all(t[0].isupper() or t in SMALL_WORDS for t in texts)):
            return ["title"] * len(self.tokens)
        cases: list[Case] = ["plain"] * len(self.tokens)
        for upper, group in groupby(lettered, key=lambda item: item[1].isupper()):
            run = list(group)
            if upper and len(run) > 2 and max(len(text) for _, text in run) > 5:
                first, last = run[0][0], run[-1][0]
                cases[first : last + 1] = ["upper"] * (last + 1 - first)
        return cases

    @cached_property
    def depths(self) -> list[int]:
        """How many brackets are open before each token."""
        depths, depth = [], 0
        for word in self.words:
            depths.append(depth)
            depth = max(0, depth + _DEPTH.get(word, 0))
        return depths

    @cached_property
    def first_word(self) -> int:
        """Where the sentence begins, after any bullet, emoji or label such as "(a)"."""
        labelled = self.words[:1] == ("(",) and self.word(2) == ")"
        return next((i for i, word in enumerate(self.words) if is_word(word) and (i > 2 or not labelled)), 0)

    def opens(self, index: int) -> bool:
        """Whether a capital here need not mark a name."""
        return index == self.first_word or self.word(index - 1) == ":"
