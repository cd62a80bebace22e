"""What the network is asked to get right in a batch."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from editnts.model.inputs import Cursor, Run, Vocabulary, encoder_inputs, padded, step_inputs
from editnts.model.program import Op
from editnts.training.examples import Example
from editnts.training.network import EditNTS
from editnts.training.recipe import Schedule

TEACHER_SCALE = 5.0
"""Nats of log-probability that make one unit of the critic's second output."""
_SCORING_BATCH = 32


def op_weights(ops: Iterable[Op], schedule: Schedule) -> Tensor:
    """The paper's loss weights. STOP is as rare as sentences are long, not hard, so it counts as KEEP."""
    chosen = schedule.loss_weights
    weights = torch.tensor([chosen.keep, chosen.delete, chosen.add, chosen.keep])
    if not schedule.inverse_frequency:
        return weights
    counts = Counter(Op.KEEP if op is Op.STOP else op for op in ops)
    return weights * torch.tensor([counts.total() / 3 / max(1, counts[Op.KEEP if op is Op.STOP else op]) for op in Op])


def losses(
    network: EditNTS, batch: Sequence[Example], vocabulary: Vocabulary, weights: Tensor | None = None
) -> dict[str, Tensor]:
    """For each part of the objective, one loss for each thing predicted: a step, a verdict or a teacher's score."""
    inputs = network.tensors(encoder_inputs([example.row for example in batch]))
    memory, critic = network.encode(inputs)
    found = {}
    width = inputs["words"].shape[1]
    runs = [Run(0, r * width, e.words, Cursor(), e.program) for r, e in enumerate(batch) if e.program]
    if runs:
        steps = network.tensors(step_inputs(runs, vocabulary)[0])
        ops, words, _ = network.step(memory, network.first_state(), steps)
        truth = torch.from_numpy(padded([[step.op for step in run.steps] for run in runs])).to(ops.device)
        real = torch.arange(truth.shape[1], device=ops.device) < steps["step_counts"][:, None]
        truth, loss = truth[real], -ops.gather(2, truth[..., None])[..., 0][real]
        adding = (truth == Op.ADD).nonzero()[:, 0]
        loss = loss.index_add(0, adding, -words.gather(1, steps["added"])[: len(adding), 0])
        found["program"] = loss if weights is None else loss * weights.to(loss.device)[truth]
    if critic is not None:
        critic = torch.cat([row[: len(e.verdicts)] for row, e in zip(critic.float(), batch, strict=True)])
        verdicts = critic.new_tensor([verdict for example in batch for verdict in example.verdicts])
        scores = critic.new_tensor([score for example in batch for score in example.scores]) / TEACHER_SCALE
        judged, scored = ~verdicts.isnan(), ~scores.isnan()
        found["critic"] = functional.binary_cross_entropy_with_logits(
            critic[judged, 0], verdicts[judged], reduction="none"
        )
        found["teacher"] = functional.smooth_l1_loss(critic[scored, 1], scores[scored], reduction="none")
    return found


def critic_scores(network: EditNTS, examples: Sequence[Example]) -> Iterator[Tensor]:
    """The log-odds of each example's candidates."""
    network.eval()
    for first in range(0, len(examples), _SCORING_BATCH):
        batch = examples[first : first + _SCORING_BATCH]
        with torch.no_grad():
            _, critic = network.encode(network.tensors(encoder_inputs([example.row for example in batch])))
        assert critic is not None
        yield from (row[: len(example.verdicts), 0].cpu() for row, example in zip(critic, batch, strict=True))
