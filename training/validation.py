"""Scores a network on what it was not trained on, and calibrates its critic there."""

import math
from collections import defaultdict

import torch
from torch import Tensor

from editnts.model.change import Kind
from editnts.model.editor import Editor
from editnts.model.options import Options
from editnts.training.evaluation import read_set
from editnts.training.metrics import score
from editnts.training.network import TorchRuntime
from editnts.training.objective import batches, critic_scores, losses
from editnts.training.preparation import Prepared
from editnts.training.recipe import Places, Recipe

MIN_CALIBRATION_VERDICTS = 60
_BINS = 10


def validate(prepared: Prepared, recipe: Recipe, places: Places) -> dict[str, float]:
    prepared.network.eval()
    scores = _program_loss(prepared, recipe.training.batch_size) | _judge_critic(prepared)
    if recipe.data.valid_set:
        valid, count = read_set(places.path(recipe.data.valid_set)), recipe.data.valid_sentences
        editor = Editor(prepared.parts, TorchRuntime(prepared.network))
        outputs = [result.text for result in editor.simplify(valid.sources[:count], Options(format="lines"))]
        scores["sari"] = score(valid.sources[:count], outputs, [lines[:count] for lines in valid.references]).sari
    return {name: round(value, 4) for name, value in scores.items()}


@torch.no_grad()
def _program_loss(prepared: Prepared, batch_size: int) -> dict[str, float]:
    pairs = batches([example for example in prepared.valid if example.program], batch_size, 0)
    found = [losses(prepared.network, batch, prepared.parts.vocabulary)["program"] for batch in pairs]
    return {"program_loss": torch.cat(found).mean().item()} if found else {}


def _judge_critic(prepared: Prepared) -> dict[str, float]:
    """Also sets the calibration. The gap is measured on each half of the verdicts with the other half's line."""
    judged = sorted((example for example in prepared.valid if example.verdicts), key=lambda e: len(e.row.ids))
    by_kind: dict[Kind, list[tuple[float, float]]] = defaultdict(list)
    for example, found in zip(judged, critic_scores(prepared.network, judged), strict=True):
        for kind, odds, verdict in zip(example.kinds, found.tolist(), example.verdicts, strict=True):
            if not math.isnan(verdict):
                by_kind[kind].append((odds, verdict))
    scores, crossed = {}, []
    for kind, pairs in by_kind.items():
        odds, verdicts = torch.tensor(pairs).T
        if min(verdicts.sum(), (1 - verdicts).sum()) * 4 >= MIN_CALIBRATION_VERDICTS <= len(pairs):
            prepared.parts.manifest.calibration[kind.name.lower()] = list(fit_line(odds, verdicts))
            scores[f"{kind.name.lower()}_auc"] = auc(odds, verdicts)
            for half in 0, 1:
                slope, shift = fit_line(odds[half::2], verdicts[half::2])
                crossed.append(torch.stack([(slope * odds[1 - half :: 2] + shift).sigmoid(), verdicts[1 - half :: 2]]))
    return scores | ({"calibration_gap": calibration_gap(*torch.cat(crossed, 1))} if crossed else {})


def fit_line(odds: Tensor, verdicts: Tensor) -> tuple[float, float]:
    """Platt scaling by Newton's method, drawn a little towards the line that changes nothing."""
    x, neutral = torch.stack([odds, torch.ones_like(odds)], 1), torch.tensor([1.0, 0.0])
    line = torch.zeros(2)
    for _ in range(25):
        p = (x @ line).sigmoid()
        line = line - torch.linalg.solve(x.T * (p * (1 - p)) @ x + torch.eye(2), x.T @ (p - verdicts) + line - neutral)
    return round(line[0].item(), 4), round(line[1].item(), 4)


def auc(odds: Tensor, verdicts: Tensor) -> float:
    """The chance that a right change scores above a wrong one."""
    wrong = odds[verdicts == 0].sort().values
    return (torch.searchsorted(wrong, odds[verdicts == 1]).double().mean() / len(wrong)).item()


def calibration_gap(confidences: Tensor, verdicts: Tensor) -> float:
    """The widest gap, over tenths of the scale, between mean confidence and the share that is right."""
    bins = (confidences * _BINS).long().clamp(max=_BINS - 1)
    return max((confidences - verdicts)[bins == index].mean().abs().item() for index in bins.unique())
