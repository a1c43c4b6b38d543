"""Train the network of `foreground` and write its weights into the package."""

import argparse
import collections
import copy
import itertools
import operator
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from segmeans._foreground.layers import WEIGHTS

from . import scenes
from .examples import BATCH, Batch, Shares, batches, with_contests
from .loss import drift, judge_loss, mask_loss, scores
from .network import Arrays, Network

Losses = dict[str, Tensor]


class Round(NamedTuple):
    """A stretch of training, in which the learning rate falls evenly to nothing."""

    kinds: Shares
    steps: int
    first_rate: float
    say: float = 0  # The share of the weights that it ends with in a mean.


# Each round leans towards its own scenes, and their mean keeps much of what each has learnt.
_ROUNDS = [
    Round(scenes.SHARES, 58_000, 0.0025, say=0.08),
    Round(scenes.HARDER, 16_000, 0.0006, say=0.2),
    Round(scenes.FINISHING, 11_000, 0.0003),
    Round(scenes.LAST, 3_500, 0.00015, say=0.72),
]
# The first of these starts from that mean. Each hands on a mean of its start and its end.
_MENDINGS = [
    Round(scenes.MENDED, 2_000, 0.0002, say=0.85),
    Round(scenes.MENDED_LAST, 1_200, 0.0002, say=0.72),
]
_WARMING = 200  # The rate rises from nothing over so many steps.
_REPORT = 2000  # Steps between lines of progress.


def _made_ahead(source: Iterator[Batch]) -> Iterator[Batch]:
    """The batches, each made by another thread while the network learns from an earlier one."""
    with ThreadPoolExecutor(1) as thread:
        waiting = [thread.submit(next, source) for _ in range(4)]
        while True:
            waiting.append(thread.submit(next, source))
            yield waiting.pop(0).result()


def _answer(network: Network, batch: Batch, flipped: Tensor, step: int) -> tuple[Tensor, ...]:
    return network(batch.features, batch.hint, flipped, endless=step % 2 == 0)


def _flips(batch: Batch) -> Tensor:
    return batch.either_way & (torch.rand(BATCH) < 0.5)


def _learning(network: Network, source: Iterator[Batch]) -> Iterator[Losses]:
    """The losses of each step, against the truth."""
    for step, batch in enumerate(_made_ahead(source), 1):
        flipped = _flips(batch)
        rules, votes, widths = _answer(network, batch, flipped, step)
        mask = mask_loss(scores(rules, batch, flipped), batch.truth)
        yield {"mask": mask, "judge": judge_loss(votes, widths, batch)}


def _keeping(network: Network, source: Iterator[Batch]) -> Iterator[Losses]:
    """Likewise, against what the network answered before the first step."""
    earlier = copy.deepcopy(network).requires_grad_(False)
    for step, batch in enumerate(_made_ahead(source), 1):
        flipped = _flips(batch)
        yield {"drift": drift(_answer(network, batch, flipped, step), _answer(earlier, batch, flipped, step))}


def _train(network: Network, losses: Iterator[Losses], plan: Round) -> None:
    matrices = [layer.weight for layer in network.values() if min(layer.weight.shape) > 4]
    others = [each for each in network.parameters() if all(each is not matrix for matrix in matrices)]
    optimisers = [
        torch.optim.Muon(matrices, 1.0, weight_decay=0.08, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, 1.0, weight_decay=0, fused=True),
    ]

    def rate(step: int) -> float:
        return plan.first_rate * min((step + 1) / _WARMING, 1 - step / plan.steps)

    schedules = [torch.optim.lr_scheduler.LambdaLR(each, rate) for each in optimisers]
    started, totals = time.monotonic(), collections.defaultdict[str, float](float)
    for step, parts in enumerate(itertools.islice(losses, plan.steps), 1):
        network.zero_grad()
        sum(parts.values()).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        for name, part in parts.items():
            totals[name] += part.item()
        if step % _REPORT == 0:
            means = ", ".join(f"{name} {total / _REPORT:.4f}" for name, total in totals.items())
            print(f"Step {step} of {plan.steps}: {means}, {time.monotonic() - started:.0f} s", flush=True)
            totals.clear()


def _mean(rounds: list[Arrays], says: list[float]) -> Arrays:
    means = {name: np.average([each[name] for each in rounds], 0, says) for name in rounds[0]}
    return {name: mean.astype(np.float16) for name, mean in means.items()}


def _mend(network: Network, start: Arrays, plan: Round, kept: Shares, seed: int) -> Arrays:
    """Learn some more kinds of scene, and keep the answers to the `kept` kinds."""
    torch.manual_seed(seed)
    network.load(start)
    new = _learning(network, batches(plan.kinds, seed))
    old = _keeping(network, batches(kept, seed + 1))
    _train(network, map(operator.or_, new, old), plan)
    return _mean([start, network.arrays()], [1 - plan.say, plan.say])


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pages/ and nuclei/")
    parser.add_argument("--rounds", type=Path, default=Path("build/rounds"), help="where each round is saved")
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="take the first N rounds from there")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)  # The other core draws the scenes.
    cv2.setNumThreads(1)
    sys.setswitchinterval(1e-4)  # The two threads each need the interpreter often, and briefly.
    torch.set_flush_denormal(True)  # Sure answers have tiny gradients, which are slow otherwise.
    options.rounds.mkdir(parents=True, exist_ok=True)
    files = [options.rounds / f"{number + 1}.npz" for number in range(len(_ROUNDS))]
    network = Network()
    for number in range(options.skip, len(_ROUNDS)):
        if number:  # From the file and a new seed, so that `--skip` changes nothing.
            torch.manual_seed(number)
            network.load(dict(np.load(files[number - 1])))
        plan = _ROUNDS[number]
        source = batches(with_contests(options.data, plan.kinds), number)
        _train(network, _learning(network, source), plan)
        np.savez(files[number], **network.arrays())
    weights = _mean([dict(np.load(file)) for file in files], [plan.say for plan in _ROUNDS])
    kept = _ROUNDS[-1].kinds
    for number, plan in enumerate(_MENDINGS):
        seed = len(_ROUNDS) + 2 * number
        weights = _mend(network, weights, plan, with_contests(options.data, kept), seed)
        kept = plan.kinds | kept
    np.savez(WEIGHTS, **weights)


if __name__ == "__main__":
    main()
