"""Edit programs: the expert that writes them (the paper's section 3.2) and the executor that runs them."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from editnts.model.tokens import Words


class Op(IntEnum):
    KEEP = 0
    DELETE = 1
    ADD = 2
    STOP = 3


class Step(NamedTuple):
    op: Op
    word: str = ""

    def __str__(self) -> str:
        return f"ADD({self.word})" if self.op is Op.ADD else self.op.name


KEEP, DELETE, STOP = Step(Op.KEEP), Step(Op.DELETE), Step(Op.STOP)


class Swap(NamedTuple):
    """Tokens `start` to `end` give way to `new`. Either side may be empty."""

    start: int
    end: int
    new: Words


def expert(source: Sequence[str], target: Sequence[str]) -> list[Step]:
    """The shortest path from source to target with no substitution. Of equal paths, the one that ADDs first."""
    # common[i][j]: the longest common subsequence of source[i:] and target[j:]
    common = [[0] * (len(target) + 1) for _ in range(len(source) + 1)]
    for i in reversed(range(len(source))):
        row, below = common[i], common[i + 1]
        for j in reversed(range(len(target))):
            row[j] = below[j + 1] + 1 if source[i] == target[j] else max(below[j], row[j + 1])
    steps, i, j = [], 0, 0
    while i < len(source) or j < len(target):
        if i < len(source) and j < len(target) and source[i] == target[j]:
            steps.append(KEEP)
            i, j = i + 1, j + 1
        elif j < len(target) and common[i][j + 1] == common[i][j]:
            steps.append(Step(Op.ADD, target[j]))
            j += 1
        else:
            steps.append(DELETE)
            i += 1
    return steps


def execute(source: Sequence[str], program: Iterable[Step]) -> list[str]:
    """Runs a program. What an early STOP leaves is kept."""
    return apply(source, swaps_in(program))


def swaps_in(program: Iterable[Step]) -> list[Swap]:
    """Each unbroken run of ADDs and DELETEs."""
    swaps: list[Swap] = []
    pointer = 0
    for op, word in program:
        if op is Op.STOP:
            break
        if op is not Op.KEEP:
            start, _, new = swaps.pop() if swaps and swaps[-1].end == pointer else Swap(pointer, pointer, ())
            swaps.append(Swap(start, pointer, (*new, word)) if op is Op.ADD else Swap(start, pointer + 1, new))
        pointer += op is not Op.ADD
    return swaps


def apply(source: Sequence[str], swaps: Iterable[Swap]) -> list[str]:
    """The source with ascending swaps made."""
    output: list[str] = []
    pointer = 0
    for start, end, new in swaps:
        output += [*source[pointer:start], *new]
        pointer = end
    return [*output, *source[pointer:]]


def program_for(source: Sequence[str], swaps: Iterable[Swap], start: int, end: int) -> list[Step]:
    """The steps that take the pointer from `start` to `end` and make these ascending swaps on the way."""
    steps: list[Step] = []
    for swap in swaps:
        steps += [KEEP] * (swap.start - start) + expert(source[swap.start : swap.end], swap.new)
        start = swap.end
    return steps + [KEEP] * (end - start)


def trim(source: Sequence[str], swap: Swap) -> Swap:
    """The swap without the words that its two sides begin or end with."""
    start, end, new = swap
    while new and start < end and source[end - 1] == new[-1]:
        end, new = end - 1, new[:-1]
    while new and start < end and source[start] == new[0]:
        start, new = start + 1, new[1:]
    return Swap(start, end, new)
