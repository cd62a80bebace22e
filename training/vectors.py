"""Word vectors: reads GloVe's and word2vec's files, and trains vectors where there are none."""

import lzma
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gensim import utils
from gensim.models import KeyedVectors, Word2Vec
from numpy.typing import NDArray

from editnts.model.errors import FileError, InputError
from editnts.model.files import StrPath, content_suffix
from editnts.model.tokens import fold, words_of
from editnts.training.cleaning import LeakFilter, unescape

Vector = NDArray[np.float32]

MIN_USES_FOR_STAND_IN = 3

# Not str.split, which also cuts at a no-break space. To GloVe, word2vec and fastText that is part of a word.
_FIELD = re.compile(r"[^ \t\n]+")


def read_vectors(path: StrPath, words: Iterable[str], size: int) -> dict[str, Vector]:
    """The vectors that the file has for these words. Only they are held in memory.

    A name with .bin is word2vec's binary form. Any other is text, with word2vec's header or, like GloVe, without. A
    word that is not there in lower case takes the first vector of another case, as "paris" does that of "Paris".
    """
    wanted = set(words)
    read = _read_binary if content_suffix(path) == ".bin" else _read_text
    found: dict[str, Vector] = {}
    try:
        # An absolute path, because gensim would fetch anything that looks like an address.
        for word, vector in read(Path(path).absolute(), wanted, size):
            if not np.isfinite(vector).all():
                raise FileError(f"{path}: the vector of {word!r} holds something that is not a finite number")
            if word in wanted:
                found[word] = vector
            else:
                found.setdefault(fold(word), vector)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise FileError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    if wanted and not found:
        raise FileError(f"{path}: has a vector for none of the {len(wanted)} words of the vocabulary")
    return found


def _read_text(path: Path, wanted: set[str], size: int) -> Iterator[tuple[str, Vector]]:
    """Not gensim's reader, which parses every number, and stops at the words with spaces that GloVe 840B has."""
    checked = False
    with utils.open(path, encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            word = first[0] if (first := _FIELD.search(line)) else ""
            if not word or (checked and word not in wanted and fold(word) not in wanted):
                continue
            values = _FIELD.findall(line)[1:]
            if not checked and len(values) == 1 and (word + values[0]).isdecimal():
                _check_size(path, int(values[0]), size)
            elif not (checked and len(values) > size and not _is_number(values[0])):
                if len(values) != size or not all(map(_is_number, values)):
                    numbers, hint = sum(map(_is_number, values)), _hint(line)
                    raise FileError(f"{path}, line {number}: expected a word and {size} numbers, not {numbers}{hint}")
                checked = True
                if word in wanted or fold(word) in wanted:
                    yield word, np.array(values, dtype=np.float32)


def _hint(line: str) -> str:
    """The likely cause, for a line that is not a word and its numbers."""
    if line.startswith("PK\3\4"):
        return "; this is a zip archive, so unpack it and name one of its files"
    if "\ufffd" in line or "\0" in line:
        return "; text must be UTF-8, and a binary file needs .bin in its name"
    if re.search(r"[,;]-?[0-9]", line):
        return "; part them by spaces or tabs, and write decimals with a point"
    return ""


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _check_size(path: Path, found: int, size: int) -> None:
    if found != size:
        raise FileError(f"{path}: its vectors have {found} dimensions, and the recipe needs {size}")


def _read_binary(path: Path, wanted: set[str], size: int) -> list[tuple[str, Vector]]:
    kept: list[tuple[str, Vector]] = []

    class Sieve(KeyedVectors):  # type: ignore[misc]
        """Stores nothing itself, since Google News would take 3.6 GB."""

        def __init__(self, vector_size: int, count: int, dtype: type) -> None:
            _check_size(path, vector_size, size)
            super().__init__(vector_size, 0, dtype)

        def add_vector(self, key: str, vector: Vector) -> int:
            if key in wanted or fold(key) in wanted:
                kept.append((key, vector))
            self.next_index += 1
            return 0

        def set_vecattr(self, key: str, attr: str, val: int) -> None:
            """Counts are of no use here."""

    try:
        Sieve.load_word2vec_format(str(path), binary=True, unicode_errors="replace")
    except ValueError:
        raise FileError(f"{path}: not word2vec's binary form, which opens with a count and a size") from None
    return kept


def train_vectors(sentences: Sequence[Sequence[str]], size: int, seed: int) -> KeyedVectors:
    """NTS-w2v's local vectors, from tokenised sentences: hierarchical softmax, and a window of ten words."""
    return _word2vec(sentences, vector_size=size, seed=seed, hs=1, negative=0, window=10, min_count=1)


def train_stand_ins(sentences: Iterable[str], size: int, held_out: LeakFilter) -> KeyedVectors:
    """Skip-gram vectors to use in place of GloVe or Google News, from each distinct sentence that is not held out."""
    distinct = dict.fromkeys(
        tuple(map(sys.intern, words_of(unescape(sentence))))  # one string for a word, and not one for each use
        for sentence in dict.fromkeys(sentences)
        if not held_out.leaks(sentence)
    )
    return _word2vec(list(distinct), vector_size=size, seed=0, sg=1, min_count=MIN_USES_FOR_STAND_IN)


def write_vectors(vectors: KeyedVectors, path: Path) -> None:
    """In the form that its name tells. It appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.absolute().with_name(f".partial.{path.name}")
    vectors.save_word2vec_format(str(partial), binary=content_suffix(path) == ".bin")
    partial.replace(path)


def _word2vec(sentences: Sequence[Sequence[str]], **settings: Any) -> KeyedVectors:
    model = Word2Vec(workers=1, **settings)  # with more threads, the result would depend on their timing
    model.build_vocab(sentences)
    if len(model.wv) < 2:
        raise InputError(f"too little text for word vectors: they need two words used {model.min_count} times or more")
    model.train(sentences, total_examples=model.corpus_count, epochs=model.epochs)
    return model.wv
