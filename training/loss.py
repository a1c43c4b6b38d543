"""How wrong the network is on a batch."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from segmeans._foreground.network import USUAL_WIDTH
from segmeans._kernels.foreground.cutting import OFFSET_GAIN, SLOPE_GAIN
from segmeans._kernels.foreground.tiles import TILE

from .chance import SIDE
from .examples import Batch
from .network import bilinear
from .scenes.scene import EITHER, GAP, THING

_GAP_WEIGHT = 2.0  # Beyond that of other pixels.
_DRIFT_WEIGHTS = 30, 1, 1  # Of the rules, the votes and the widths.
_FEW = 30  # Scored pixels that count as next to none, so that an empty picture has a Dice too.


def scores(rules: Tensor, batch: Batch, flipped: Tensor) -> Tensor:
    """The logit of each scored pixel, as `_kernels.foreground.cutting` computes it."""
    (mean, per_range), (colour_mean, colour_per_range) = (each.unbind(1) for each in batch.frames.unbind(1))
    offset, sharp, soft, hue = rules.contiguous().unbind(1)
    gain = torch.where(flipped, -SLOPE_GAIN, SLOPE_GAIN)[:, None, None] * per_range
    sharp, soft, hue = sharp * gain, (soft + 1) * gain, hue * SLOPE_GAIN * colour_per_range
    offset = offset * OFFSET_GAIN * (per_range > 0) - (sharp + soft) * mean - hue * colour_mean
    shares = bilinear((batch.lines + 0.5) / TILE - 0.5, SIDE // TILE)
    offset, *gains = (shares @ each @ shares.T for each in (offset, sharp, soft, hue))
    return sum((gain * values for gain, values in zip(gains, batch.values.unbind(1), strict=True)), offset)


def mask_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """Dice and cross-entropy. The root makes the last wrong pixels of an easy picture worth mending."""
    scored, things = (truth < EITHER) + _GAP_WEIGHT * (truth == GAP), (truth == THING).float()
    found, area = logits.sigmoid() * scored, things.sum((1, 2))
    dice = (2 * (found * things).sum((1, 2)) + _FEW) / (found.sum((1, 2)) + area + _FEW)
    entropy = functional.binary_cross_entropy_with_logits(logits, things, scored, reduction="none").sum(
        (1, 2)
    )
    errors = 1 - dice + 0.5 * torch.log1p(entropy / (area + 10 * _FEW))
    return (0.7 * (errors + 0.004).sqrt() + 0.4 * errors).mean()


def judge_loss(votes: Tensor, widths: Tensor, batch: Batch) -> Tensor:
    """Each tile should vote for the polarity in which it holds a thing, and so should their sum."""
    kept = (batch.features[3][:, 0] > 0).float()
    full = functional.max_pool2d(batch.full.float(), 8)
    wanted = torch.stack([full, full * batch.either_way[:, None, None]])
    each_tile = functional.binary_cross_entropy_with_logits(votes, wanted, kept.expand_as(votes))
    right, wrong = ((votes.sigmoid() ** 2 * kept).sum((2, 3)) + 1e-6).log()
    any_things = full.amax((1, 2))
    polarity = (functional.softplus(wrong - right) * any_things * ~batch.either_way).mean()
    # A picture with nothing in it must not seem to hold wide things, or it would be shrunk.
    doublings = (batch.width - math.log2(USUAL_WIDTH))[:, None, None] * any_things[:, None, None]
    # A tile that votes by mistake has a say in the width too.
    voters = torch.maximum(full, votes[0].detach().sigmoid() ** 2 * kept)
    counted = torch.where(any_things[:, None, None] > 0, voters, 0.3 * kept)
    errors = functional.smooth_l1_loss(widths, doublings.expand_as(widths), reduction="none")
    size = ((errors * counted).sum((1, 2)) / counted.sum((1, 2)).clamp(min=1)).mean()
    return 0.25 * each_tile + 0.3 * polarity + 0.1 * size


def drift(answers: tuple[Tensor, ...], earlier: tuple[Tensor, ...]) -> Tensor:
    """How far the rules, votes and widths have moved from those of an earlier network."""
    moves = (functional.mse_loss(new, old) for new, old in zip(answers, earlier, strict=True))
    return sum(weight * move for weight, move in zip(_DRIFT_WEIGHTS, moves, strict=True))
