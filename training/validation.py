"""Scores a critic on what it was not trained on, and calibrates it there."""

import math
from collections import defaultdict

import torch
from torch import Tensor

from editnts.model.change import Kind
from editnts.training.objective import critic_scores
from editnts.training.preparation import Prepared

MIN_CALIBRATION_VERDICTS = 20
"""Right ones, and wrong ones, of a kind. With fewer, its calibration stays as it was."""
_BINS = 10


def judge_critic(prepared: Prepared) -> dict[str, float]:
    """Also sets the calibration. The scores are measured on each half of the verdicts with the other half's."""
    judged = sorted((example for example in prepared.valid if example.verdicts), key=lambda e: len(e.row.ids))
    by_kind: dict[Kind, list[list[float]]] = defaultdict(list)
    for example, found in zip(judged, critic_scores(prepared.network, judged), strict=True):
        for index, verdict in enumerate(example.verdicts):
            if not math.isnan(verdict):
                neighbours = prepared.parts.neighbours.odds(example.neighbours[index])
                by_kind[example.kinds[index]].append([found[index].item(), neighbours, 1, verdict])
    scores, crossed = {}, []
    for kind, rows in by_kind.items():
        x, verdicts = torch.tensor(rows)[:, :3], torch.tensor(rows)[:, 3]
        if min(verdicts.sum().item(), (1 - verdicts).sum().item()) >= MIN_CALIBRATION_VERDICTS:
            prepared.parts.manifest.calibration[kind.name.lower()] = calibrate(x, verdicts).tolist()
            odds = torch.empty(len(rows))
            for half in 0, 1:
                odds[half::2] = x[half::2] @ calibrate(x[1 - half :: 2], verdicts[1 - half :: 2])
            scores[f"{kind.name.lower()}_auc"] = auc(odds, verdicts)
            crossed.append(torch.stack([odds.sigmoid(), verdicts]))
    return scores | ({"calibration_gap": calibration_gap(*torch.cat(crossed, 1))} if crossed else {})


def calibrate(x: Tensor, verdicts: Tensor) -> Tensor:
    """Logistic regression by Newton's method, drawn a little towards trusting the first column as it is."""
    identity = torch.eye(x.shape[1])
    weights = torch.zeros(x.shape[1])
    for _ in range(25):
        p = (x @ weights).sigmoid()
        slope = x.T @ (p - verdicts) + weights - identity[0]
        weights = weights - torch.linalg.solve(x.T * (p * (1 - p)) @ x + identity, slope)
    return weights


def auc(odds: Tensor, verdicts: Tensor) -> float:
    """The chance that a right change scores above a wrong one."""
    wrong = odds[verdicts == 0].sort().values
    return (torch.searchsorted(wrong, odds[verdicts == 1]).double().mean() / len(wrong)).item()


def calibration_gap(confidences: Tensor, verdicts: Tensor) -> float:
    """The widest gap, over tenths of the scale, between mean confidence and the share that is right."""
    bins = (confidences * _BINS).long().clamp(max=_BINS - 1)
    return max((confidences - verdicts)[bins == index].mean().abs().item() for index in set(bins.tolist()))
