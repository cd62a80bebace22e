"""Shares new words among the plain stretches of a span, round the markup and line breaks that must stay."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from editnts.model.documents.pieces import Piece
from editnts.model.documents.slot import Slot

Replacement = tuple[int, int, str]

_TOKEN = regex.compile(r"\w+(?:['’]\w+)*|\X")
_SPACE = re.compile(r"\s")
_MAX_TRIALS = 20_000  # bounds the time that one call can take


class _Path(NamedTuple):
    score: float
    replacements: tuple[Replacement, ...]


def spread(parts: Sequence[Slot | Piece], new: str) -> list[Replacement] | None:
    """The safe way to make `parts` read `new` that leaves most words where they were."""
    boundaries = [0, *(token.end() for token in _TOKEN.finditer(new))]
    paths = {0: _Path(0, ())}  # by how much of `new` has been used
    trials = 0
    for index, part in enumerate(parts):
        if isinstance(part, Piece):
            paths = {used + len(part.text): path for used, path in paths.items() if _reads(part, new, used)}
            continue
        stops = list(_stops(parts[index + 1] if index + 1 < len(parts) else None, new, boundaries))
        trials += len(paths) * len(stops)
        if trials > _MAX_TRIALS:
            return None
        paths = _fill(part, new, paths, stops)
    return list(paths[len(new)].replacements) if len(new) in paths else None


def _reads(piece: Piece, new: str, at: int) -> bool:
    """A line break or a no-break space stands in for any space."""
    if len(piece.text) == 1 and piece.text.isspace():
        return bool(_SPACE.match(new, at))
    return new.startswith(piece.text, at)


def _stops(following: Slot | Piece | None, new: str, boundaries: list[int]) -> Iterator[int]:
    if following is None:
        yield len(new)
    elif isinstance(following, Piece) and following.text:
        yield from (at for at in range(len(new)) if _reads(following, new, at))
    else:
        yield from boundaries


def _fill(slot: Slot, new: str, paths: dict[int, _Path], stops: list[int]) -> dict[int, _Path]:
    old = slot.old
    old_tokens = set(_TOKEN.findall(old.lower()))
    span = slot.piece.source_span(slot.start, slot.end)
    best: dict[int, _Path] = {}
    for used, path in paths.items():
        for stop in stops:
            if stop < used:
                continue
            share = new[used:stop]
            score = path.score + _likeness(old, old_tokens, share) - (bool(share) and slot.just_inside_markup)
            if stop in best and best[stop].score >= score:
                continue
            if share == old:
                best[stop] = _Path(score, path.replacements)
            elif (written := slot.write(share)) is not None:
                best[stop] = _Path(score, (*path.replacements, (*span, written)))
    return best


def _likeness(old: str, old_tokens: set[str], share: str) -> float:
    """Shared words count most, then staying inside the span, then keeping the lines' lengths."""
    shared = old_tokens.intersection(_TOKEN.findall(share.lower()))
    kept = sum(4 if token[0].isalnum() else 1 for token in shared)
    return kept - (2 if share and not old else 0) - abs(len(share) - len(old)) / 1000
