"""Scores of a segmentation: against another one, or against the points that it divides.

Information is in bits. Labels may have any dtype, and all that matters is which of them are equal. So in a
grey image, each level is a label.

Pixels that are zero in `mask`, masked in a `numpy.ma` array or NaN are left out.
A result's `ignored` label is a label like any other: pass ``mask=result.labels != result.ignored``.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ._arguments import choice
from ._pixels import as_array
from ._pixels.arrays import allowed_by
from ._pixels.labels import as_labels, number

__all__ = [
    "covering",
    "mutual_information",
    "normalized_mutual_information",
    "rand_index",
    "variance_between",
    "variance_within",
    "variation_of_information",
]

_VARIANTS = ("arithmetic", "geometric", "min", "max", "studholme")


def mutual_information(a: Any, b: Any, *, mask: Any = None) -> float:
    """I(A; B) in bits: 0 for independent images, and the entropy H(A) for equal ones.

    Parameters
    ----------
    a, b : label or grey images of one shape
    mask : array_like, optional
        Zero or NaN where pixels are to be left out.

    Examples
    --------
    >>> mutual_information([0, 0, 1, 1], [7, 7, 3, 3])
    1.0
    """
    return _overlaps(a, b, mask).information()


def normalized_mutual_information(a: Any, b: Any, variant: str = "arithmetic", *, mask: Any = None) -> float:
    """Mutual information on a fixed scale: 0 for independent images, 1 for the same partition.

    Parameters
    ----------
    a, b : label or grey images of one shape
    variant : "arithmetic", "geometric", "min", "max" or "studholme"
        The first four divide I(A; B) by that average of H(A) and H(B), as scikit-learn does. "studholme" is
        (H(A) + H(B)) / H(A, B), as in scikit-image, and runs from 1 to 2.
    mask : array_like, optional
        Zero or NaN where pixels are to be left out.

    Examples
    --------
    >>> normalized_mutual_information([0, 0, 1, 1], [0, 1, 2, 3], "max")
    0.5
    """
    choice("variant", variant, _VARIANTS)
    table = _overlaps(a, b, mask)
    if table.same_partition():
        return 2.0 if variant == "studholme" else 1.0
    shared, first, second = table.information(), _entropy(table.sizes_a), _entropy(table.sizes_b)
    if variant == "studholme":
        return 1 + shared / _entropy(table.counts)
    scale = {
        "arithmetic": (first + second) / 2,
        "geometric": math.sqrt(first * second),
        "min": min(first, second),
        "max": max(first, second),
    }[variant]
    return min(shared / scale, 1.0) if scale else 0.0


def variation_of_information(a: Any, b: Any, *, mask: Any = None) -> float:
    """H(A | B) + H(B | A) in bits: a distance, 0 for the same partition.

    Parameters
    ----------
    a, b : label or grey images of one shape
    mask : array_like, optional
        Zero or NaN where pixels are to be left out.

    Examples
    --------
    >>> variation_of_information([0, 0, 1, 1], [0, 1, 0, 1])
    2.0
    """
    table = _overlaps(a, b, mask)
    return table.mean(np.log2(table.size_products() / table.counts**2))


def rand_index(a: Any, b: Any, *, mask: Any = None) -> float:
    """The share of pairs of pixels that both images put together, or both put apart. Not adjusted for chance.

    Parameters
    ----------
    a, b : label images of one shape
    mask : array_like, optional
        Zero or NaN where pixels are to be left out.

    Examples
    --------
    >>> rand_index([0, 0, 1, 1], [0, 0, 0, 1])
    0.5
    """
    table = _overlaps(a, b, mask)
    others = float(table.counts.sum()) - 1
    disputed = table.sizes_a[table.in_a] + table.sizes_b[table.in_b] - 2 * table.counts
    return 1 - table.mean(disputed) / others if others else 1.0


def covering(reference: Any, labels: Any, *, mask: Any = None) -> float:
    """How well `labels` covers `reference`, from 0 to 1. **The order matters: the ground truth is first.**

    Each region of `reference` scores its best intersection over union with a region of `labels`, and the
    scores are averaged by size. A region is all the pixels of one label, connected or not.

    Parameters
    ----------
    reference : label image
        The ground truth, such as a human's segmentation.
    labels : label image of the same shape
        The segmentation to score.
    mask : array_like, optional
        Zero or NaN where pixels are to be left out.

    References
    ----------
    Arbeláez, Maire, Fowlkes and Malik, "Contour Detection and Hierarchical Image Segmentation", 2011.

    Examples
    --------
    >>> covering(reference=[0, 0, 0, 1], labels=[5, 5, 5, 5])
    0.625
    >>> covering(reference=[5, 5, 5, 5], labels=[0, 0, 0, 1])
    0.75
    """
    table = _overlaps(reference, labels, mask, ("reference", "labels"))
    unions = table.sizes_a[table.in_a] + table.sizes_b[table.in_b] - table.counts
    best = np.zeros(len(table.sizes_a))
    np.maximum.at(best, table.in_a, table.counts / unions)
    return table.mean(best[table.in_a])


def variance_within(points: Any, labels: Any, *, mask: Any = None) -> float:
    """v_w, the Pillar paper's eq. 5: the squared distances of N points to their k class means, over N − k.

    Lower is better. It is 0 when every point is alone in its class.

    Parameters
    ----------
    points : array with the shape of `labels`, or with one more axis, last, for dimensions
        Points or an image. Those that are not finite are left out.
    labels : array
    mask : array_like, optional
        Zero or NaN where points are to be left out.

    Examples
    --------
    >>> variance_within([0, 2, 10, 12], [0, 0, 1, 1])
    2.0
    """
    within, _, count, k = _scatter(points, labels, mask)
    return within / max(count - k, 1)


def variance_between(points: Any, labels: Any, *, mask: Any = None) -> float:
    """v_b, the Pillar paper's eq. 7: the squared distances of k class means to the grand mean, over k − 1.

    Each class counts once for each of its points. Higher is better, and one class gives 0. The arguments
    are those of `variance_within`.

    Examples
    --------
    >>> variance_between([0, 2, 10, 12], [0, 0, 1, 1])
    100.0
    """
    _, between, _, k = _scatter(points, labels, mask)
    return between / (k - 1) if k > 1 else 0.0


class _Overlaps(NamedTuple):
    """The cells of a contingency table that are not zero. Counts are floats, so products cannot overflow."""

    counts: np.ndarray  # The pixels in each cell.
    in_a: np.ndarray  # Each cell's label in the first image.
    in_b: np.ndarray  # Each cell's label in the second image.
    sizes_a: np.ndarray  # The pixels of each label of the first image.
    sizes_b: np.ndarray  # The pixels of each label of the second image.

    def mean(self, values: np.ndarray) -> float:
        """The mean of a value for each cell, weighted by the cells' counts."""
        return float((self.counts * values).sum() / self.counts.sum())

    def size_products(self) -> np.ndarray:
        return self.sizes_a[self.in_a] * self.sizes_b[self.in_b]

    def information(self) -> float:
        return max(self.mean(np.log2(self.counts * self.counts.sum() / self.size_products())), 0.0)

    def same_partition(self) -> bool:
        return len(self.counts) == np.count_nonzero(self.sizes_a) == np.count_nonzero(self.sizes_b)


def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float((shares * np.log2(1 / shares)).sum())


def _overlaps(a: Any, b: Any, mask: Any, names: tuple[str, str] = ("a", "b")) -> _Overlaps:
    first, second = as_labels(names[0], a), as_labels(names[1], b)
    if first.shape != second.shape:
        raise ValueError(
            f"{names[0]} has shape {first.shape} and {names[1]} has shape {second.shape}; pass one shape"
        )
    kept = _kept(names[0], first.shape, mask, _missing(a, first) | _missing(b, second))
    first, second, lengths = _runs(first.ravel()[kept], second.ravel()[kept])
    (cells, height), (columns, width) = number(first), number(second)
    cells *= width
    cells += columns
    if height * width <= max(4 * cells.size, 1 << 16):
        dense = np.bincount(cells, lengths)
        cells = np.flatnonzero(dense)
        counts = dense[cells].astype(np.float64)
    else:
        cells, index = np.unique(cells, return_inverse=True)
        counts = np.bincount(index, lengths).astype(np.float64)
    in_a, in_b = np.divmod(cells, width)
    return _Overlaps(counts, in_a, in_b, np.bincount(in_a, counts), np.bincount(in_b, counts))


def _runs(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Shorten both images to one pixel of each run over which neither changes, and give the runs' lengths.

    If that would save little, they are returned whole, with None for the lengths.
    """
    starts = np.ones(a.size, bool)
    starts[1:] = (a[1:] != a[:-1]) | (b[1:] != b[:-1])
    if 4 * np.count_nonzero(starts) > a.size:
        return a, b, None
    at = np.flatnonzero(starts)
    return a[at], b[at], np.diff(at, append=a.size)


def _missing(given: Any, labels: np.ndarray) -> np.ndarray | np.bool_:
    masked = np.ma.getmask(given).copy()
    return masked if labels.dtype.kind in "buiUS" else masked | (labels != labels)


def _kept(name: str, shape: tuple[int, ...], mask: Any, missing: Any) -> np.ndarray | slice:
    """An index of the flattened pixels that count."""
    if mask is not None:
        dropped = ~allowed_by(as_array("mask", mask)) | np.ma.getmask(mask)
        if dropped.shape != shape[max(len(shape) - dropped.ndim, 0) :]:
            raise ValueError(f"mask has shape {dropped.shape}; pass the shape of {name}, {shape}")
        missing = missing | dropped
    if 0 in shape or missing.all():
        raise ValueError(f"{name} has no pixels to score: it is empty, or all are left out; pass one or more")
    return ~np.broadcast_to(missing, shape).ravel() if missing.any() else slice(None)


def _scatter(points: Any, labels: Any, mask: Any) -> tuple[float, float, int, int]:
    """The sums of squares within and between the classes, and the numbers of points and of classes."""
    values, classes = as_array("points", points).copy(), as_labels("labels", labels)
    if classes.shape not in (values.shape, values.shape[:-1]) or (classes.size and not values.size):
        raise ValueError(
            f"points has shape {values.shape} and labels has shape {classes.shape}; "
            "pass one label a point, with any dimensions on the last axis of points"
        )
    missing = _missing(labels, classes)
    unusable = np.ma.getmask(points) | (values.dtype.kind == "f" and ~np.isfinite(values))
    if unusable.any():
        missing = missing | unusable.reshape(*classes.shape, -1).any(-1)
    kept = _kept("labels", classes.shape, mask, missing)
    codes, _ = number(classes.ravel()[kept])
    sizes = np.bincount(codes)
    within = between = 0.0
    for column in values.reshape(classes.size, -1).T:
        offsets = column[kept].astype(np.float64)
        offsets -= offsets[0]  # Far from zero, the sums would lose the spread.
        sums = np.bincount(codes, offsets)
        means = sums / np.maximum(sizes, 1)
        between += float((sizes * (means - sums.sum() / len(codes)) ** 2).sum())
        offsets -= means[codes]
        within += float(np.square(offsets, out=offsets).sum())
    return within, between, len(codes), int(np.count_nonzero(sizes))
