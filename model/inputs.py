"""Sentences and programs as the arrays that the networks read, in training and in serving alike."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from editnts.model.change import Change, Kind
from editnts.model.program import Op, Step
from editnts.model.reading import Reading
from editnts.model.table import RECORD_FEATURES
from editnts.model.tokens import OPAQUE, Words

Arrays = dict[str, NDArray[Any]]

RESERVED = ("<keep>", "<delete>", "<start>", "<end>", "<unknown>")
START, END, UNKNOWN = 2, 3, 4
CRITIC_KINDS = (Kind.SWAP, Kind.SPLIT, Kind.CUT, Kind.ASIDE)
CRITIC_FEATURES = RECORD_FEATURES + len(CRITIC_KINDS)
CRITIC_VIEWS = 4
"""The old words, the new words, and the words that follow as read after the new and after the old."""
FOLLOWING_PIECES = 2
MAX_WORD_PIECES = 6
MAX_PIECES = 480
HIDDEN = -1e4


class Vocabulary:
    """The words that a program can ADD. KEEP and DELETE have ids too, since an edit is embedded like a word."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._ids = {word: index for index, word in enumerate(words)}

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, word: str) -> int:
        return self._ids.get(word, UNKNOWN)


class Branch(NamedTuple):
    """A candidate's new words and the pieces that follow them, laid after the sentence.

    A branch sees itself, and the sentence but for the pieces that it stands in for. Nothing sees a branch. So one
    pass of the encoder reads every candidate in its context, each as if it were alone.
    """

    old_start: int
    old_end: int
    start: int
    new_end: int
    end: int
    features: tuple[float, ...]


class Row(NamedTuple):
    ids: list[int]
    marks: list[int]
    """Each piece's position for a transformer; each word's Penn tag for the BiLSTM."""
    words: list[int]
    """The first piece of each token, and then the piece that ends the sentence."""
    branches: list[Branch]


class Reader:
    """Turns a sentence into an encoder's row: word pieces if there is a tokenizer, else words and tags."""

    def __init__(self, vocabulary: Vocabulary, tokenizer: Tokenizer | None, tags: Sequence[str]) -> None:
        self._vocabulary = vocabulary
        self._tokenizer = tokenizer
        self._tags = {tag: index for index, tag in enumerate(tags, 1)}
        self._first, self._last, self._unknown = (
            tokenizer.encode("[CLS] [SEP] [UNK]", add_special_tokens=False).ids if tokenizer else (0, 0, 0)
        )

    def row(self, reading: Reading, changes: Sequence[Change] = ()) -> Row:
        if self._tokenizer is None:
            ids = [*(self._vocabulary[word] for word in reading.words), END]
            return Row(ids, [*(self._tags.get(tag, 0) for tag in reading.tags), 0], list(range(len(ids))), [])
        ids, words = [self._first], []
        for pieces in [*self._pieces(reading.words), [self._last]]:
            words.append(len(ids))
            ids += pieces
        length, positions, branches = len(ids), list(range(len(ids))), []
        for change in changes:
            old_start, old_end, start = words[change.swap.start], words[change.swap.end], len(ids)
            new = [piece for pieces in self._pieces(change.swap.new) for piece in pieces]
            ids += new + ids[old_end : min(length, old_end + FOLLOWING_PIECES)]
            positions += (min(old_start + i, MAX_PIECES) for i in range(len(ids) - start))
            features = (*change.entry.record.features(), *(change.kind is kind for kind in CRITIC_KINDS))
            branches.append(Branch(old_start, old_end, start, start + len(new), len(ids), features))
        return Row(ids, positions, words, branches)

    def _pieces(self, words: Words) -> list[list[int]]:
        assert self._tokenizer is not None
        readable = ["code" if word == OPAQUE else word for word in words]
        encoding = self._tokenizer.encode(readable, is_pretokenized=True, add_special_tokens=False)
        pieces: list[list[int]] = [[] for _ in words]
        for word, piece in zip(encoding.word_ids, encoding.ids, strict=True):
            pieces[word or 0].append(piece)
        return [found[:MAX_WORD_PIECES] or [self._unknown] for found in pieces]


def padded(rows: Sequence[Sequence[int]], width: int = 0) -> NDArray[np.int64]:
    array = np.zeros((len(rows), max(width, 1, *map(len, rows))), np.int64)
    for target, row in zip(array, rows, strict=True):
        target[: len(row)] = row
    return array


def encoder_inputs(rows: Sequence[Row], width: int = 0) -> Arrays:
    """With a `width`, words are padded to it as well as pieces, so that no sum depends on the other rows."""
    ids, words = padded([row.ids for row in rows], width), padded([row.words for row in rows], width)
    size, width = ids.shape
    most = max(1, *(len(row.branches) for row in rows))
    mask = np.full((size, 1, width, width), HIDDEN, np.float32)
    views = np.zeros((size, most, CRITIC_VIEWS, width), np.float32)
    features = np.zeros((size, most, CRITIC_FEATURES), np.float32)
    for r, row in enumerate(rows):
        mask[r, 0, :, : row.words[-1] + 1] = 0
        for b, (old_start, old_end, start, new_end, end, values) in enumerate(row.branches):
            replaced = old_end + end - new_end
            mask[r, 0, start:end, old_start:replaced] = HIDDEN
            mask[r, 0, start:end, start:end] = 0
            features[r, b] = values
            for view, (low, high) in enumerate(
                [(old_start, old_end), (start, new_end), (new_end, end), (old_end, replaced)]
            ):
                views[r, b, view, low:high] = 1 / max(1, high - low)
    lengths = np.array([len(row.words) for row in rows], np.int32)
    return {
        "ids": ids,  # [rows, pieces]
        "marks": padded([row.marks for row in rows], width),
        "mask": mask,
        "lengths": lengths,
        "words": words + width * np.arange(size)[:, None],  # [rows, words], into the flattened pieces
        "word_mask": np.where(np.arange(words.shape[1]) < lengths[:, None, None], 0, HIDDEN).astype(np.float32),
        "views": views.reshape(size, -1, width),
        "features": features,  # [rows, candidates, features]
    }


class Cursor(NamedTuple):
    """Where a program stands."""

    pointer: int = 0
    edit: int = START
    """The id of its last step."""
    wrote: int | None = START
    """The id of the word that its last step wrote, which the interpreter has yet to read."""


class Run(NamedTuple):
    """Steps to score, going on from one row of the last call's state."""

    parent: int
    offset: int
    """Where the sentence's first word is in the flattened memory."""
    words: Words
    cursor: Cursor
    steps: Sequence[Step]


def advance(cursor: Cursor, step: Step, words: Words, vocabulary: Vocabulary) -> Cursor:
    if step.op is Op.ADD:
        return Cursor(cursor.pointer, vocabulary[step.word], vocabulary[step.word])
    if step.op is Op.STOP:
        return cursor
    return Cursor(cursor.pointer + 1, step.op, vocabulary[words[cursor.pointer]] if step.op is Op.KEEP else None)


def step_inputs(runs: Sequence[Run], vocabulary: Vocabulary) -> tuple[Arrays, list[Cursor]]:
    """The step graph's inputs, and where each run ends."""
    width = max(len(run.steps) for run in runs)
    pointers, edits, written, read, asked, added, ends = [], [], [], [], [], [], []
    for r, (_, offset, words, cursor, steps) in enumerate(runs):
        cursors = [cursor]
        for t, step in enumerate(steps):
            cursors.append(advance(cursors[-1], step, words, vocabulary))
            if step.op is Op.ADD:
                asked.append(r * width + t)
                added.append(cursors[-1].edit)
        ends.append(cursors.pop())
        pointers.append([offset + c.pointer for c in cursors])
        edits.append([c.edit for c in cursors])
        written.append([c.wrote for c in cursors if c.wrote is not None])
        read.append(list(accumulate(int(c.wrote is not None) for c in cursors)))
    words_in = padded(written)
    counts = np.array([len(row) for row in written], np.int32)
    inputs: Arrays = {
        "parents": np.array([run.parent for run in runs], np.int64),
        "pointers": padded(pointers),  # [runs, steps]: k_t, into the flattened memory
        "edits": padded(edits),  # z_(t-1)
        "step_counts": np.array([len(run.steps) for run in runs], np.int32),
        "written": words_in,  # [runs, words]: y
        "written_counts": np.maximum(counts, 1),
        "wrote": (counts > 0).astype(np.float32)[:, None],
        "read": padded(read) + (words_in.shape[1] + 1) * np.arange(len(runs))[:, None],  # j_(t-1); 0 is the old state
        "asked": np.array(asked or [0], np.int64),  # the flattened steps that ADD
        "added": np.array(added or [UNKNOWN], np.int64)[:, None],
    }
    return inputs, ends
