"""Kinds of row that several subjects share."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..measure import squared_error
from ..peers import PEERS, hybrid_features
from ..rows import COST, Function, Goal, Row, duel, duels
from ..settings import data, quick
from ..workloads import mask, photographs, segment


def each_photograph(folder: str = "bsds", every: int = 1) -> Iterator[tuple[str, np.ndarray]]:
    """The names and pixels of a data set's photographs: only a few, when rough figures will do."""
    return photographs(data(folder), 50 if quick() else every)


def bsds(every: int = 1, prepare: Function = np.asarray) -> Callable[[], Iterator[Any]]:
    """A `load` for `duels`, which gives BSDS photographs, each passed through `prepare`."""
    return lambda: (prepare(image) for _, image in each_photograph(every=every))


def labelling(k: int, method: str = "auto", **options: Any) -> Function:
    """From an image to the labels that `segment` gives it."""
    return lambda image: segment(image, k, method=method, **options).labels


def _feature_error(image: np.ndarray, labels: np.ndarray) -> float:
    return squared_error(hybrid_features(image), labels)


def _against(maker: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `duel` or `duels`, so that it takes k, our method and a peer's name in place of two calls."""

    def make(job: str, load: Callable, k: int, method: str, peer: str, *goals: Goal, **options: Any) -> Any:
        # Pillar clusters features, so its error is measured on those.
        error = _feature_error if method == "pillar" else squared_error
        theirs = functools.partial(PEERS[peer].call, k=k)
        return maker(job, load, labelling(k, method), peer, theirs, *goals, error=error, **options)

    return make


# `segment` against one of `PEERS`, with the error of each: on one image, and on many.
versus, versus_each = _against(duel), _against(duels)


def over(job: str, load: Callable, against: str, usual: Callable, call: Function, *goals: Goal) -> Row:
    """A row for the time of `call(load())` divided by the time of `call(usual())`."""
    sides = (lambda pair: call(pair[0])), against, (lambda pair: call(pair[1]))
    return duel(job, lambda: (load(), usual()), *sides, *goals, unit=COST)


def growth(job: str, image: Callable[[str], Any], call: Function) -> Row:
    """The cost of ten times the pixels. `image` takes the name of a size."""
    large, small = (functools.partial(image, size) for size in ("4K", "tenth"))
    return over(f"Growth to 4K: {job}", large, "a tenth of the pixels", small, call, Goal("≤", 12))


def masked(job: str, image: Callable[[str], Any], k: int, method: str, shape: str) -> Row:
    """The cost of a mask."""
    return duel(
        f"Mask at 1080p: {job} ({shape})",
        functools.partial(image, "1080p"),
        lambda pixels: segment(pixels, k, method=method, mask=mask("1080p", shape)).labels,
        "no mask",
        labelling(k, method),
        Goal("≤", 2),
        unit=COST,
    )
