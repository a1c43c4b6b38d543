"""From the network's votes to the image's polarity, and to how far it is shrunk."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from .._kernels.foreground.tiles import TILE
from .network import USUAL_WIDTH, Votes, size_hint

# Gives the votes for bright and for dark things, of a copy that is shrunk so often, under a `size_hint`.
Vote = Callable[[int, np.ndarray], tuple[Votes, Votes]]

_WIDEST = 55  # The network does better on wider things than this if the image is shrunk first.
_DOUBTFUL = 32  # Things that seem wider than this may be the grain of far wider ones.
_SURE_ODDS = 3  # A polarity that has fewer times the other's votes is in doubt.
_SURE_VOTE = 0.9  # A size is sure of a thing if some tile's vote weighs this much,
_LEAST_VOTE = 0.75  # and sees none clearly if no vote weighs this much.
_SMALLEST = 48  # Pixels along the longer side of a shrunk copy, at least.
_NO_VOTES = 1e-12  # The weight of no votes, so that it can be divided by.


class Verdict(NamedTuple):
    """What the network is told when it gives its rules, which are for the copy that is shrunk so often."""

    shrinks: int
    hint: np.ndarray
    bright: bool
    context: np.ndarray


def reach_verdict(vote: Vote, side: int, polarity: str, size: float | None) -> Verdict:
    """Look at an image with this longer side, and at ever smaller copies while its things are too wide.

    Where one size leaves doubt, the next smaller copy is asked too.
    """
    most, shrinks = _most_shrinks(side), 0
    while size and size > _WIDEST and shrinks < most:
        shrinks, size = shrinks + 1, size / TILE
    hint = size_hint(size)
    polls = {shrinks: vote(shrinks, hint)}

    def odds() -> float:
        """For bright things. Every size that has been looked at has a say."""
        if polarity != "auto":
            return math.inf if polarity == "bright" else 0.0
        return math.prod(for_bright.weight / for_dark.weight for for_bright, for_dark in polls.values())

    def winners(shrinks: int) -> Votes:
        return polls[shrinks][odds() < 1]

    while size is None and shrinks < most:
        votes, close = winners(shrinks), 1 / _SURE_ODDS < odds() < _SURE_ODDS
        if votes.surest >= _LEAST_VOTE and _width(votes) <= _DOUBTFUL and not close:
            break
        polls[shrinks + 1] = vote(shrinks + 1, hint)
        if not _copy_is_better(winners(shrinks), winners(shrinks + 1)):
            break
        shrinks += 1
    votes = winners(shrinks)
    return Verdict(shrinks, hint, odds() >= 1, votes.context / votes.weight)


def _most_shrinks(side: int) -> int:
    smaller = -(-side // TILE)
    return 0 if smaller < _SMALLEST else 1 + _most_shrinks(smaller)


def _width(votes: Votes) -> float:
    return USUAL_WIDTH * 2 ** (votes.width / votes.weight)


def _copy_is_better(votes: Votes, of_copy: Votes) -> bool:
    """A size that alone sees a thing is better. Otherwise the copy is, if the things are too wide."""
    width, copy_is_sure = _width(votes), of_copy.surest >= _SURE_VOTE
    if copy_is_sure and votes.surest < _LEAST_VOTE:
        return True
    if votes.surest >= _SURE_VOTE and of_copy.surest < _LEAST_VOTE:
        return False
    if copy_is_sure and _DOUBTFUL < width <= _WIDEST:  # It helps to judge the width.
        width = math.sqrt(width * _width(of_copy) * TILE)
    return width > _WIDEST


def total_votes(votes: Iterable[Votes]) -> Votes:
    weights, widths, contexts, surest = zip(*votes, strict=True)
    return Votes(max(sum(weights), _NO_VOTES), sum(widths), np.sum(contexts, axis=0), max(surest))
