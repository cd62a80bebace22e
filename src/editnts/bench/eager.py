"""A peer: our own network and search, with eager torch in place of the exported graphs."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from editnts.bench.in_process import GREEDY
from editnts.bench.sentences import spaced
from editnts.bench.timing import Group, System, Unavailable, alone_and_together, child_process, timer
from editnts.model.editor import Editor
from editnts.model.layout import Layout

TITLE = "our network, eager torch"
PACKAGES = ("onnx", "safetensors", "torch", "transformers")
WARM_UP_SENTENCES = 32


@dataclass(frozen=True)
class Eager:
    bundle: Path
    device: str
    threads: int
    texts: Sequence[str]

    def __call__(self, group: Group) -> list[str]:
        editor = _editor(self.bundle, self.device, self.threads)
        return [result.text for result in editor.simplify([self.texts[place] for place in group], GREEDY)]


def eager_peer(work: Eager, singles: Sequence[int], stack: ExitStack) -> System:
    timed, count = timer(work, stack.enter_context(child_process())), len(work.texts)
    timed([tuple(spaced(range(count), WARM_UP_SENTENCES))])
    return System(TITLE, alone_and_together(timed, timed, count, singles))


@cache
def _editor(bundle: Path, device: str, threads: int) -> Editor:
    import torch

    from editnts.training.checkpoint import load_model
    from editnts.training.network import EditNTS, TorchRuntime

    if device == "cuda" and not torch.cuda.is_available():
        raise Unavailable("this build of torch cannot use the GPU")
    torch.set_num_threads(threads)
    parts, weights = load_model(bundle)
    network = EditNTS(parts).eval()
    network.load_state_dict(weights)
    return Editor(parts, Layout.batched(TorchRuntime(network.to(device))))
