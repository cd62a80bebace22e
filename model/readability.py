"""The Flesch-Kincaid grade level, with syllables counted from spelling."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import regex

# A number with its separators is one word, and so are contractions, hyphenated words and "e.g.".
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*+(?:(?:['’.\-‐‑]|(?<=\d)[,:](?=\d))[\p{L}\p{M}\p{N}]++)*+")
_PIECE = re.compile(r"[a-zé']+|[0-9][0-9,.:]*")
_VOWELS = re.compile(r"[aeiouyé]+")

MAX_WORD_LETTERS = 100
"""No word is longer, and one pattern run over a megabyte would stop every other thread for seconds."""

_C = "[^aeiouyé]"
# Each match is a run of vowel letters that is not sounded.
_SILENT = re.compile(
    rf"""
      (?<={_C})(?<!{_C}[lr])e$ | (?<=[lrw]l|rr)e$                   # make, belle; not table, centre
    | (?<=[^aeiouyétd])(?<!{_C}[lr])ed$ | (?<=[lrw]l|rr)ed$         # walked, called; not wanted, tabled
    | (?<=[^aeiouyéscxzg])(?<![cs]h)(?<!{_C}[lr])es$ | (?<=[lrw]l)es$   # makes; not boxes, tables
    | (?<=[gq])ue[sd]?$ (?<!argue) (?<!argue[sd])                   # league, unique
    | (?<=[aeiouy][^aeiouy])e(?=(?:ly|ments?|ful|fully|less|ness|ty|ways?|works?|lines?|times?|house|holds?)$)
        (?<!^ele)(?<!ple)(?<!cre)                                   # lately, movement; not element
    | (?<=[lnr][cgsv]|dg|qu)e(?=(?:ly|ments?|ful|less|ness)$)           # largely, announcement
    | ^(?:some|home|life|fire|base|fore|else|wide|trade|space|stake|whole|wave|nine)
        (?=[bcfghmptw]|l[aio]|sp|sty|sa|one$)(?!(?:ments?|ful|ty|ways?|works?|lines?|times?|holds?)$)  # somewhere
    | ^(?:there|where|here)(?=[bfw]) | ^every(?!one)
    | (?<=^bus)i(?=ness) | (?<=ic)a(?=lly$)
    """,
    re.VERBOSE,
)
# Each match is a syllable that shares a run of vowel letters with another, or has no vowel letter.
_EXTRA = re.compile(
    r"""
      (?<![cst])(?<!rr)(?<![aeiou])i(?=a)(?!ament) | (?<=[ct])i(?=at|a[cs]?$)     # media, associate; not social
    | (?<![cgstxh])(?<![aeiou])(?<!ll)(?<!un)(?<!in)(?<!av)i(?=o) | (?<=[ct])i(?=os?$)  # radio; not nation, million
    | i(?=u) | (?<![gq])u(?=a)(?!ad|as[i]) | (?<![gq])u(?=o|e[lntr]|id|in(?!gs?$)|it[yi])
    | (?<![gcp])e(?=o)(?!u) | (?<=[nt])e(?=ous) | (?<=^g)e(?=o[^r]) | (?<=ucl)e(?=[aiu]) | (?<=[sl])e(?=um)
    | (?<=[aeiouy][^aeiouy])e(?=a[sn]?$)(?<!^oce)(?<!le)(?<!me) | (?<=cr)e(?=at[^u])
    | (?<=^r)e(?=act|alit|ali[sz]|i[mn]\w\w|us|el)
    | (?<=[aeiouy])(?<![gq]u)(?=ings?$) | (?<=[aeiou])y(?=[aou]|e(?![sd]?$)|i(?!ngs?$)) | (?<=[^aeiou])y(?=[ao])
    | (?<=[^aeiouy])i(?=et(?!h)|ers?$|est$)(?<!^[pt]i)(?<!^pri)(?<!ldi) | (?:(?<=[^ctr])|(?<=[^f]r)|(?<=^sc))i(?=en[tc])
    | (?<=p)o(?=e[mt]) | (?<=^c)o(?=op|ord|inc|ex) | (?<=[aeiouy]s|th)m(?=s?$) | (?<=[dszlv])n(?='t$)
    | (?:(?<=[sxz])|(?<=[cgs]e|[cs]h))'(?=s$) | (?<=[aeiouy])é | é(?=[aiou]) | ^mc
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Counts:
    sentences: int = 0
    words: int = 0
    syllables: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.sentences + other.sentences, self.words + other.words, self.syllables + other.syllables)


def syllables(word: str) -> int:
    """At least 1. A number counts as one, since how it is read aloud is not the writer's choice."""
    return _syllables(word[:MAX_WORD_LETTERS].lower())


@lru_cache(maxsize=1024)  # the commonest words, and those of a sentence whose edited form is counted next
def _syllables(word: str) -> int:
    word = word.replace("’", "'")
    if not word.isascii():
        # The é of "café" is sounded, so it is the one accent that stays.
        word = unicodedata.normalize("NFKD", word).replace("e\u0301", "é")
        word = "".join(letter for letter in word if not unicodedata.combining(letter))
    return max(1, sum(map(_piece_syllables, _PIECE.findall(word))))


def _piece_syllables(piece: str) -> int:
    stem = piece.partition("'")[0]
    return max(1, len(_VOWELS.findall(stem)) - len(_SILENT.findall(stem))) + len(_EXTRA.findall(piece))


def count(sentence: str) -> Counts:
    """The counts of one sentence. With no word in it (U+FFFC, which stands for code, is none) it is no sentence."""
    words = _WORD.findall(sentence)
    return Counts(1, len(words), sum(map(syllables, words))) if words else Counts()


def fkgl(counts: Counts) -> float | None:
    """The US school grade, unrounded; very easy text scores below zero. None if there are no words."""
    if not counts.words or not counts.sentences:
        return None
    return 0.39 * counts.words / counts.sentences + 11.8 * counts.syllables / counts.words - 15.59
