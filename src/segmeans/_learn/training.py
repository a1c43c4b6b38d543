"""Fitting the network to the features of marked pixels."""

import math

import numpy as np

from .._kernels.learned.network import UNITS_AT_ONCE
from .._model.pyramid import LEVELS, Projection
from .._model.rules.learned import Network

_DECAY = 0.01  # Of the weights, for two classes. More classes need finer distinctions, and get less.
_STEPS = 60  # Of L-BFGS, for two classes.
_MOST_STEPS = 300
_LEAST_UNITS, _MOST_UNITS = 8, 32
_COARSE_COST = 1.3  # Each level's weights cost this much more than the last one's, which keeps edges sharp.
_LEAST_SPREAD = 0.02  # A feature that hardly varies is not magnified any further.
_CONTRAST_JITTER = 0.1  # For two classes. More lie closer together, and get less.
_LEAST_SHARE = 0.01  # No class is taken to be rarer than this.
_TRUST_IN_SHARES = 0.5  # The next image may have other shares, so they count only partly.
_SHARE_ROUNDS = 20


def train(projection: Projection, marked: np.ndarray, members: np.ndarray, everywhere: np.ndarray) -> Network:
    """Fit (features, pixels) that are `marked` as the classes `members`. `everywhere` is an even sample."""
    random = np.random.default_rng(0)
    contrasts = np.exp(random.normal(0, _CONTRAST_JITTER / members.max(), len(members)))
    marked = marked * contrasts ** _contrast_powers(projection)[:, None]
    both = np.hstack((marked, everywhere))
    # Unmarked pixels show how a feature varies where strokes are flat. Wild ones must not drown the marks.
    tamed = both.clip(marked.min(axis=1, keepdims=True) - 1, marked.max(axis=1, keepdims=True) + 1)
    means, spreads = tamed.mean(axis=1), np.maximum(tamed.std(axis=1), _LEAST_SPREAD)
    spreads *= np.repeat(_COARSE_COST ** np.arange(LEVELS), projection.feature_counts)
    standard = ((both - means[:, None]) / spreads[:, None]).astype(np.float32)
    weights, unit_biases, votes, class_biases = _minimise(standard[:, : len(members)].copy(), members, random)

    hidden = np.maximum(weights @ standard[:, len(members) :] + unit_biases, 0)
    class_biases = class_biases + _TRUST_IN_SHARES * np.log(_shares(votes @ hidden + class_biases))
    weights = weights / spreads
    return Network(
        weights.T,
        unit_biases[:, 0] - weights @ means,
        votes[1:] - votes[0],
        class_biases[1:, 0] - class_biases[0],
    )


def _contrast_powers(projection: Projection) -> np.ndarray:
    """Each feature grows as this power of the image's contrast."""
    values, shapes = [1.0] * len(projection.mix), [1, 1, 0.5, 0.5]
    return np.concatenate([values + [0.5] * level + shapes for level in range(LEVELS)])


def _minimise(features: np.ndarray, members: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """The two layers' weights and biases with the least cross-entropy. Every class counts equally."""
    from scipy.optimize import minimize  # It is slow to import, and labelling does not need it.

    sizes = np.bincount(members)
    classes = len(sizes)
    units = min(max(UNITS_AT_ONCE * math.ceil(2 * classes / UNITS_AT_ONCE), _LEAST_UNITS), _MOST_UNITS)
    decay = _DECAY * (2 / classes) ** 2
    importance = (1 / (classes * sizes[members])).astype(np.float32)
    truth = members, np.arange(len(members))
    shapes = (units, len(features)), (units, 1), (classes, units), (classes, 1)
    ends = np.cumsum([math.prod(shape) for shape in shapes])

    def unpack(flat: np.ndarray) -> list[np.ndarray]:
        pieces = np.split(flat.astype(np.float32), ends[:-1])
        return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights, unit_biases, votes, class_biases = unpack(flat)
        hidden = np.maximum(weights @ features + unit_biases, 0)
        errors = _softmax(votes @ hidden + class_biases)
        loss = -(np.log(errors[truth]) * importance).sum(dtype=np.float64)
        loss += decay / 2 * (np.square(weights).sum() + np.square(votes).sum())
        errors[truth] -= 1
        errors *= importance
        blame = (votes.T @ errors) * (hidden > 0)
        first_layer = blame @ features.T + decay * weights, blame.sum(axis=1)
        second_layer = errors @ hidden.T + decay * votes, errors.sum(axis=1)
        return float(loss), np.concatenate(first_layer + second_layer, axis=None, dtype=np.float64)

    start = random.normal(0, 0.1, ends[-1])
    options = {"maxiter": min(_STEPS * classes // 2, _MOST_STEPS)}
    return unpack(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options).x)


def _softmax(scores: np.ndarray) -> np.ndarray:
    """The chances of (classes, pixels) scores. None is so small that it underflows."""
    odds = np.exp(np.maximum(scores - scores.max(axis=0), -30))
    return odds / odds.sum(axis=0)


def _shares(scores: np.ndarray) -> np.ndarray:
    """How common each class is among these pixels, since strokes overstate the rare ones.

    It is the expectation-maximisation of Saerens, Latinne and Decaestecker (2002).
    """
    shares = np.ones((len(scores), 1))
    for _ in range(_SHARE_ROUNDS):
        shares = np.maximum(_softmax(scores + np.log(shares)).mean(axis=1, keepdims=True), _LEAST_SHARE)
    return shares
