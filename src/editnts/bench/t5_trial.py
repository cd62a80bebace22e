"""Finds the t5 peer's best settings on this machine: one set for a sentence alone, and one for batches."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache

from editnts.bench import t5, timing
from editnts.bench.sentences import spaced
from editnts.bench.t5 import Settings
from editnts.bench.timing import Group, System, Timer, alone_and_together, child_process, timer

BACK_ENDS: dict[str, dict[str, dict[str, str]]] = {
    "cpu": {"default": {}, "no MKL": {"CT2_USE_MKL": "0"}},
    "cuda": {"default": {}},
}
"""The default is MKL on Intel's processors only, and on others MKL is far slower. A process picks one for good."""
BATCH_SIZES = {"cpu": (32, 16, 64), "cuda": (128, 64, 256)}
"""The threads are chosen at the first."""
TRIAL_SINGLES = 4


def t5_peer(
    texts: Sequence[str], outputs: Sequence[str], device: str, threads: int, singles: Sequence[int], stack: ExitStack
) -> System:
    with child_process() as converter:  # torch comes and goes with it
        folder = t5.cached(converter)
    lengths = t5.token_counts(folder, outputs)
    children = {name: stack.enter_context(child_process(**variables)) for name, variables in BACK_ENDS[device].items()}
    by_length = sorted(range(len(texts)), key=lengths.__getitem__)

    def timer_for(settings: Settings) -> Timer:
        return timer(t5.Translate(folder, device, settings, texts, lengths), children[settings.back_end])

    @cache
    def tokens_per_second(settings: Settings) -> float:
        """On sentences of middling length, which are as alike as those in a batch of the sorted whole."""
        time.sleep(timing.SETTLE_S)
        groups: list[Group] = [(place,) for place in _middle(by_length, TRIAL_SINGLES)]
        if settings.batch_size > 1:
            groups = [_middle(by_length, settings.batch_size * settings.inter_threads)]
        _, *times = timer_for(settings)([(by_length[0],), *groups])
        return sum(lengths[place] for group in groups for place in group) / sum(times)

    alone, together = choose(tokens_per_second, device, threads)
    measure = alone_and_together(timer_for(alone), timer_for(together), len(texts), singles)
    return System(t5.TITLE, measure, {"one_sentence": alone._asdict(), "batches": together._asdict()})


def choose(speed: Callable[[Settings], float], device: str, threads: int) -> tuple[Settings, Settings]:
    """The back end and the threads are chosen first, and then the batch size, which keeps the trial short."""
    back_ends, sizes = BACK_ENDS[device], BATCH_SIZES[device]
    # Powers of two that fit, and all the threads; at most four widths, however many cores there are.
    widths = spaced(sorted({2**power for power in range(1, threads.bit_length())} - {threads}), 2)
    widths = sorted({1, *widths, threads}) if device == "cpu" else [threads]
    alone = max((Settings(back_end, 1, width, 1) for back_end in back_ends for width in widths), key=speed)
    layouts = (Settings(back_end, threads // width, width, sizes[0]) for back_end in back_ends for width in widths)
    layout = max(layouts, key=speed)
    return alone, max((layout._replace(batch_size=size) for size in sizes), key=speed)


def _middle(places: Sequence[int], count: int) -> Group:
    first = max(0, (len(places) - count) // 2)
    return tuple(places[first : first + count])
