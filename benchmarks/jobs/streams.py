"""`Segmenter` on video."""

import itertools
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

import segmeans as sm

from ..measure import copy, memory_gained, seconds, squared_error
from ..rows import CALLS, COPY, COST, Goal, Reading, Row, aim, duel, figure
from ..settings import data, quick
from ..workloads import colour, panning, video

TITLE = "Video"
FRESH, CUTS, FIXED = "a fresh segment", "bikes.mp4", "bottle-detection.mp4"


def _stepping() -> Callable[[], object]:
    """A call that segments the next frame.

    Only two frames alternate. So the scene moves, but the input is as likely to be cached as the copy's is.
    """
    frames, segmenter = panning("1080p", 2), sm.Segmenter(5)
    turns, out = itertools.cycle(frames), np.empty(frames[0].shape[:2], np.uint8)
    segmenter(next(turns), out=out)
    return lambda: segmenter(next(turns), out=out)


def _late_frames() -> Reading:
    step = _stepping()
    step()
    late, usual = np.percentile([seconds(step) for _ in range(10 if quick() else 1000)], [99, 50]).tolist()
    return Reading(late / usual, seconds=(late, usual))


def _swaps(before: np.ndarray, after: np.ndarray, k: int) -> int:
    """Pairs of classes that each took most of the other's pixels."""
    moves = np.bincount((before * np.intp(k) + after).reshape(-1), minlength=k * k).reshape(k, k)
    took = 2 * moves > moves.sum(1, keepdims=True)
    return int(np.triu(took & took.T, 1).sum())


@cache
def _follow(name: str) -> dict[str, Reading]:
    segmenter, errors, changes, swaps, last = sm.Segmenter(5), [], [], 0, []
    for frame in itertools.islice(video(data("video") / name), 10 if quick() else None):
        results = segmenter(frame), sm.segment(frame, 5)
        errors.append(tuple(squared_error(frame, result.labels, result.centers) for result in results))
        if last:
            changes.append([np.mean(a.labels != b.labels) for a, b in zip(last, results, strict=True)])
            swaps += _swaps(last[0].labels, results[0].labels, 5)
        last = results
    excess, pair = max((100 * (ours / fresh - 1), (ours, fresh)) for ours, fresh in errors if ours or fresh)
    ours, fresh = np.mean(changes, axis=0).tolist()
    return {
        "error": Reading(excess, errors=pair, note=f"of {len(errors)} frames"),
        "changes": Reading(ours / fresh),
        "swaps": Reading(swaps),
    }


def _followed(name: str, what: str) -> Reading:
    return _follow(name)[what]


def _flat_memory() -> Reading:
    """Memory still held after 30,000 frames. Leaking one pointer a frame would show as 240 kB."""
    frames, segmenter = [frame[::8, ::8].copy() for frame in panning("64×64", 8)], sm.Segmenter(5)
    turns, count = itertools.cycle(frames), 100 if quick() else 30_000
    held = memory_gained(lambda: segmenter(next(turns)), count)
    return Reading(held / 1e3, note=f"over {count:,} small frames")


def _rows() -> Iterator[Row]:
    job = "Segmenter, k=5, 1080p"
    sides = (lambda step: step()), COPY, (lambda _: copy(colour("1080p")))
    yield duel(
        job, _stepping, *sides, Goal("≤", 6), aim("≤", 3), unit=COST, front=(CALLS, "A video frame, 1080p")
    )
    yield figure(f"{job}, 99th percentile", COST, _late_frames, Goal("≤", 3), against="the median")
    for job, name in (("Segmenter, cuts", CUTS), ("Segmenter, fixed camera", FIXED)):
        yield figure(
            f"{job}, worst", "% more error", partial(_followed, name, "error"), Goal("≤", 5), against=FRESH
        )
    changes, swaps = (partial(_followed, FIXED, what) for what in ("changes", "swaps"))
    yield figure(f"{job}, labels that change", "× as many", changes, Goal("<", 1), against=FRESH)
    yield figure(f"{job}, classes that trade pixels", " swaps", swaps, Goal("≤", 0))
    yield figure("Segmenter, memory", " kB gained", _flat_memory, Goal("<", 30))


ROWS = list(_rows())
