"""Train the network of `foreground` and write its weights into the package."""

import argparse
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch

from segmeans._foreground.layers import WEIGHTS

from . import scenes
from .examples import BATCH, Batch, batches
from .loss import judge_loss, mask_loss, scores
from .network import Network


class Round(NamedTuple):
    """A stretch of training, in which the learning rate falls evenly to nothing."""

    kinds: dict  # The share of each kind of scene.
    steps: int
    first_rate: float
    say: float = 0  # The share of the weights that it ends with in those that are shipped.


# Each round leans towards its own scenes, and their mean keeps much of what each has learnt.
_ROUNDS = [
    Round(scenes.SHARES, 58_000, 0.0025, say=0.08),
    Round(scenes.HARDER, 16_000, 0.0006, say=0.2),
    Round(scenes.FINISHING, 11_000, 0.0003),
    Round(scenes.LAST, 3_500, 0.00015, say=0.72),
]
_WARMING = 200  # The rate rises from nothing over so many steps.
_REPORT = 2000  # Steps between lines of progress.


def _made_ahead(source: Iterator[Batch], count: int) -> Iterator[Batch]:
    """The first batches, each made by another thread while the network learns from an earlier one."""
    with ThreadPoolExecutor(1) as thread:
        waiting = [thread.submit(next, source) for _ in range(4)]
        for _ in range(count):
            waiting.append(thread.submit(next, source))
            yield waiting.pop(0).result()


def _train(network: Network, source: Iterator[Batch], plan: Round) -> None:
    matrices = [layer.weight for layer in network.values() if min(layer.weight.shape) > 4]
    others = [each for each in network.parameters() if all(each is not matrix for matrix in matrices)]
    optimisers = [
        torch.optim.Muon(matrices, 1.0, weight_decay=0.08, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, 1.0, weight_decay=0, fused=True),
    ]

    def rate(step: int) -> float:
        return plan.first_rate * min((step + 1) / _WARMING, 1 - step / plan.steps)

    schedules = [torch.optim.lr_scheduler.LambdaLR(each, rate) for each in optimisers]
    started, losses = time.monotonic(), []
    for step, batch in enumerate(_made_ahead(source, plan.steps), 1):
        flipped = batch.either_way & (torch.rand(BATCH) < 0.5)
        rules, votes, widths = network(batch.features, batch.hint, flipped, step % 2 == 0)
        parts = mask_loss(scores(rules, batch, flipped), batch.truth), judge_loss(votes, widths, batch)
        network.zero_grad()
        sum(parts).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        losses.append([part.item() for part in parts])
        if step % _REPORT == 0:
            mask, judge = np.mean(losses[-_REPORT:], axis=0)
            seconds = time.monotonic() - started
            print(
                f"Step {step} of {plan.steps}: mask {mask:.4f}, judge {judge:.4f}, {seconds:.0f} s",
                flush=True,
            )


def _mean_of_rounds(files: list[Path]) -> dict[str, np.ndarray]:
    rounds, says = [dict(np.load(file)) for file in files], [plan.say for plan in _ROUNDS]
    means = {name: np.average([each[name] for each in rounds], 0, says) for name in rounds[0]}
    return {name: mean.astype(np.float16) for name, mean in means.items()}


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
            network.load(files[number - 1])
        plan = _ROUNDS[number]
        _train(network, batches(options.data, plan.kinds, number), plan)
        np.savez(files[number], **network.arrays())
    np.savez(WEIGHTS, **_mean_of_rounds(files))


if __name__ == "__main__":
    main()
