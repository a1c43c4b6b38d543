"""Train the network of `foreground` and write its weights into the package."""

import argparse
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import torch

from segmeans._foreground.layers import WEIGHTS

from .examples import BATCH, Batch, batches
from .loss import judge_loss, mask_loss, scores
from .network import Network

_STEPS = 58_000
_REPORTS = 20


def _made_ahead(source: Iterator[Batch], count: int) -> Iterator[Batch]:
    """The first batches, each made by another thread while the network learns from an earlier one."""
    with ThreadPoolExecutor(1) as thread:
        waiting = [thread.submit(next, source) for _ in range(4)]
        for _ in range(count):
            waiting.append(thread.submit(next, source))
            yield waiting.pop(0).result()


def train(data: Path, steps: int, out: Path) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)  # The other core draws the scenes.
    cv2.setNumThreads(1)
    sys.setswitchinterval(1e-4)  # The two threads each need the interpreter often, and briefly.
    torch.set_flush_denormal(True)  # Sure answers have tiny gradients, which are slow otherwise.
    network = Network()
    matrices = [layer.weight for layer in network.values() if min(layer.weight.shape) > 4]
    others = [each for each in network.parameters() if all(each is not matrix for matrix in matrices)]
    optimisers = [
        torch.optim.Muon(matrices, 0.0025, weight_decay=0.08, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, 0.0025, weight_decay=0, fused=True),
    ]

    def rate(step: int) -> float:
        return min((step + 1) / 200, 1 - step / steps)

    schedules = [torch.optim.lr_scheduler.LambdaLR(each, rate) for each in optimisers]
    started, losses = time.monotonic(), []
    for step, batch in enumerate(_made_ahead(batches(data), steps), 1):
        flipped = batch.either_way & (torch.rand(BATCH) < 0.5)
        rules, votes, widths = network(batch.features, batch.hint, flipped)
        parts = mask_loss(scores(rules, batch, flipped), batch.truth), judge_loss(votes, widths, batch)
        network.zero_grad()
        sum(parts).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        losses.append([part.item() for part in parts])
        if step % max(steps // _REPORTS, 1) == 0:
            mask, judge = np.mean(losses, axis=0)
            print(
                f"Step {step}: mask {mask:.4f}, judge {judge:.4f}, {time.monotonic() - started:.0f} s",
                flush=True,
            )
            losses.clear()
            np.savez(out, **network.arrays())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pages/ and nuclei/")
    parser.add_argument("--steps", type=int, default=_STEPS)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    train(**vars(parser.parse_args()))
