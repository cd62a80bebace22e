"""Tokens that know their place in the text."""

from collections.abc import Iterable
from typing import NamedTuple

import regex

Words = tuple[str, ...]

OPAQUE = "\ufffc"
"""Stands for code, a placeholder or anything else in a sentence that is not prose."""

# A compound ("long-term", "In/Outpatients", "patient's", "setup.py", "2.5") is one token: no edit reaches inside it.
_TOKEN = regex.compile(
    r"""
      (?:https?://|ftp://|www\.|mailto:) [^\s<>"“”\ufffc]* [^\s<>"“”\ufffc.,;:!?'’)\]]
    | (?:\p{L}\.){2,8} (?![\p{L}\p{N}])
    | (?:Dr|Mr|Mrs|Ms|Prof|St|Jr|Sr|Inc|Ltd|Co|Corp|Fig|vs|al|cf)\. (?![\p{L}\p{N}])
    | (?: (?<![^\s(]) (?:[\#@/\\_]|--?|[.~]/?) )?
      [\p{L}\p{N}] [\p{L}\p{N}\p{M}_\u00ad]*+
      (?: (?: [-‐‑'’/\\.@&=+] | :: | (?<=\d)[,:](?=\d) ) [\p{L}\p{N}] [\p{L}\p{N}\p{M}_\u00ad]*+ )*+
      (?: \(s?\) | [-‐](?=[\s,]) )?
    | \.{2,}+ | -{2,}+
    | (?!\s) \X
    """,
    regex.VERBOSE,
)
_STRAIGHT = str.maketrans("’‘“”‐‑", "''\"\"--")
_CLOSING = frozenset(".,;:!?)]}%")
_OPENING = frozenset("([{$£€")


class Token(NamedTuple):
    text: str
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    return [Token(match[0], *match.span()) for match in _TOKEN.finditer(text)]


def fold(word: str) -> str:
    """The form in which the table and the networks know a token."""
    return word.lower() if word.isascii() else word.lower().translate(_STRAIGHT)


def words_of(text: str) -> Words:
    return tuple(fold(word) for word in _TOKEN.findall(text))


def is_word(token: str) -> bool:
    return token[:1].isalnum()


def needs_space(left: str, right: str) -> bool:
    return right not in _CLOSING and left not in _OPENING


def join(words: Iterable[str]) -> str:
    """Spaces new words. The input's own text never passes through here."""
    text = previous = ""
    for word in words:
        text += " " * bool(previous and needs_space(previous, word)) + word
        previous = word
    return text
