"""`segment` against a peer or a copy, on one image or on a folder of photographs."""

import statistics
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

import segmeans as sm

from ..measure import copier, squared_error
from ..peers import PEERS, hybrid_features
from .rows import COST, FASTER, Case, Goal, Row, Session

COPY = "a copy"
Goals = dict[str, Iterable[Goal]]


def versus(
    session: Session, image: np.ndarray, k: int, method: str, peer: str, goals: Iterable[Goal], **options: Any
) -> Row:
    """One row. The error is measured where the method works: on features for Pillar, else on the pixels."""

    def ours() -> np.ndarray:
        return sm.segment(image, k, method=method).labels

    if peer == COPY:
        return session.duel(ours, peer, copier(image), goals, **options | {"unit": COST})
    error = partial(squared_error, hybrid_features(image) if method == "pillar" else image)
    return session.duel(ours, peer, partial(PEERS[peer].call, image, k), goals, error=error, **options)


def on_image(
    name: str, load: Callable[[], np.ndarray], k: int, method: str, peers: Goals, **options: Any
) -> Case:
    """A case with a row for each peer."""

    def measure(session: Session) -> Iterator[Row]:
        for peer, goals in peers.items():
            yield versus(session, load(), k, method, peer, goals, **options)

    return Case(name, measure)


def summary(rows: list[Row], goals: Iterable[Goal] = ()) -> Row:
    """The median of many rows' ratios and times, with their mean errors."""
    return rows[0]._replace(
        figure=statistics.median(row.figure for row in rows),
        goals=tuple(goals),
        seconds=tuple(np.median([row.seconds for row in rows], axis=0).tolist()),
        errors=tuple(np.mean([row.errors for row in rows], axis=0).tolist()),
        job=f", median of {len(rows)}",
    )


def worst(rows: list[Row], goals: Iterable[Goal] = ()) -> Row:
    """The row in which we did least well."""
    row = min(rows, key=lambda row: row.figure if row.unit == FASTER else -row.figure)
    return row._replace(goals=tuple(goals), job=f", worst of {len(rows)}")


def on_bsds(
    name: str, prepare: Callable[[np.ndarray], np.ndarray], k: int, method: str, peers: Goals, every: int = 1
) -> Case:
    """A case with the median and the worst photograph for each peer. The goals are for the median."""

    def measure(session: Session) -> Iterator[Row]:
        images = [prepare(image) for _, image in session.photographs(every=every)]
        for peer, goals in peers.items():
            rows = [versus(session, image, k, method, peer, (), budget=0.01) for image in images]
            yield summary(rows, goals)
            yield worst(rows)

    return Case(f"{name}, BSDS", measure, data=True)
