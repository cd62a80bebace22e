"""Keeps the parsers' time and memory in proportion to the document."""

from editnts.model.errors import InputError

_FREE_STEPS = 100_000
_STEPS_PER_CHARACTER = 2


def too_deep(max_depth: int) -> InputError:
    return InputError(f"markup is nested more than {max_depth} deep", "text")


def too_tangled() -> InputError:
    return InputError("markup is too tangled to read", "text")


class Budget:
    """Counts a parser's steps. Real documents take far less than one a character; backtracking takes many."""

    def __init__(self, size: int, max_depth: int) -> None:
        self.max_depth = max_depth
        self._steps = _FREE_STEPS + _STEPS_PER_CHARACTER * size

    def step(self, depth: int = 0) -> None:
        if depth > self.max_depth:
            raise too_deep(self.max_depth)
        self._steps -= 1
        if self._steps < 0:
            raise too_tangled()
