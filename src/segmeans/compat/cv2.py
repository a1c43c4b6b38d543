"""OpenCV's `kmeans`, thresholds and connected components, with their constants.

These need no OpenCV. Every other name is OpenCV's own, so this module can stand in for ``cv2``.
"""

import functools
import math
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np

from .. import _threads
from .._arguments import whole_number
from .._cluster.threshold_rules import triangle_of_bytes
from .._pixels import as_array, read_only
from . import _components, _cv2_peer, _cv2_threshold, _windows
from ._cv2_arguments import (
    call_with_umats,
    image_output,
    number,
    or_zero,
    output,
    read_image,
    read_labels,
    read_mask,
    read_rows,
)
from ._cv2_kmeans import Criteria, cluster

KMEANS_RANDOM_CENTERS, KMEANS_USE_INITIAL_LABELS, KMEANS_PP_CENTERS = 0, 1, 2
TERM_CRITERIA_COUNT = TERM_CRITERIA_MAX_ITER = TermCriteria_COUNT = TermCriteria_MAX_ITER = 1
TERM_CRITERIA_EPS = TermCriteria_EPS = 2
THRESH_BINARY, THRESH_BINARY_INV, THRESH_TRUNC, THRESH_TOZERO, THRESH_TOZERO_INV = range(5)
THRESH_MASK, THRESH_OTSU, THRESH_TRIANGLE, THRESH_DRYRUN = 7, 8, 16, 128
ADAPTIVE_THRESH_MEAN_C, ADAPTIVE_THRESH_GAUSSIAN_C = 0, 1
CC_STAT_LEFT, CC_STAT_TOP, CC_STAT_WIDTH, CC_STAT_HEIGHT, CC_STAT_AREA, CC_STAT_MAX = range(6)
CV_16U, CV_32S = _components.CV_16U, _components.CV_32S

# Only our own names. OpenCV's `min`, `max` and `sqrt` would hide those that a program already has.
__all__ = [
    "adaptiveThreshold",
    "connectedComponents",
    "connectedComponentsWithStats",
    "error",  # noqa: F822  It comes from `__getattr__`.
    "kmeans",
    "setNumThreads",
    "threshold",
    "thresholdWithMask",
]
__all__ += [name for name in dir() if name[0].isupper() and isinstance(globals()[name], int)]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def __getattr__(name: str) -> Any:
    """What this finds is never stored here, where OpenCV's `min` and `max` would hide Python's."""
    if name == "error":
        return _cv2_peer.caught_error()
    if name.startswith("_") and name != "__version__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _cv2_peer.from_opencv(name)


def __dir__() -> list[str]:
    return sorted({*__all__, *(name for name in dir(_cv2_peer.opencv()) if not name.startswith("_"))})


def _raises_error(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Take `UMat` too, and let ``except cv2.error`` catch the complaints of the package's shared checks."""

    @functools.wraps(function)
    def wrapper(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        try:
            opencv = sys.modules.get("cv2")  # Whoever has a UMat has imported OpenCV.
            umat = getattr(opencv, "UMat", None)
            for argument in (*args, *kwargs.values()) if kwargs else args:
                if type(argument) is umat:
                    return call_with_umats(opencv, function, args, kwargs)
            return function(*args, **kwargs)
        except (TypeError, ValueError) as problem:
            error = _cv2_peer.argument_error(str(problem), function.__name__)
            raise error.with_traceback(problem.__traceback__) from None

    return wrapper


@_raises_error
def setNumThreads(nthreads: int) -> None:
    """Set the threads of OpenCV and of segmeans. 0 means one, and a negative number restores the defaults."""
    nthreads = whole_number("nthreads", or_zero(nthreads), -(2**31))
    _threads.set_threads(None if nthreads < 0 else min(max(nthreads, 1), _threads.MOST_THREADS))
    if opencv := _cv2_peer.opencv():
        opencv.setNumThreads(nthreads)


@_raises_error
def kmeans(
    data: Any, K: int, bestLabels: Any, criteria: Any, attempts: int, flags: int, centers: Any = None
) -> tuple[float, np.ndarray, np.ndarray]:
    """Cluster points as ``cv2.kmeans`` does, but from a near-optimal start that is the same on every run.

    Parameters
    ----------
    data : float32 array
        N points as (N, D), (N, 1, D) or (1, N, D), or N scalars as (N,), (N, 1) or (1, N).
    K : int
        The number of classes, from 1 to N. None is left empty.
    bestLabels : int32 array of N labels, or None
        Receives the labels. With `KMEANS_USE_INITIAL_LABELS`, their means start the first attempt.
    criteria : (type, max_iter, eps)
        Stop after `max_iter` iterations (2 to 100) if `type` has `TERM_CRITERIA_MAX_ITER`, and once no centre
        moves farther than `eps` if it has `TERM_CRITERIA_EPS`.
    attempts : int
        How many searches to take the best of.
    flags : int
        `KMEANS_RANDOM_CENTERS` and `KMEANS_PP_CENTERS` both mean the search.
    centers : (K, D) float32 array, optional
        Receives the centres.

    Returns
    -------
    compactness : float, the sum of squared distances from the points to their centres
    bestLabels : (N, 1) int32, the nearest centre of each point
    centers : (K, D) float32

    Examples
    --------
    >>> criteria = (TERM_CRITERIA_EPS + TERM_CRITERIA_MAX_ITER, 10, 1.0)
    >>> compactness, labels, centers = kmeans(np.float32([0, 1, 10, 11]), 2, None, criteria, 1, 0)
    >>> compactness, labels.ravel().tolist(), centers.tolist()
    (1.0, [0, 0, 1, 1], [[0.5], [10.5]])
    """
    rows = read_rows(data)
    count, dims = rows.shape
    K = whole_number("K", K, 1, count)
    attempts = max(whole_number("attempts", or_zero(attempts), -(2**31)), 1)
    label_shapes = (count, 1), (1, count), (count,), (count, 1, 1), (1, count, 1)
    given = None
    if whole_number("flags", or_zero(flags), 0, 3) & KMEANS_USE_INITIAL_LABELS:
        given = read_labels(bestLabels, label_shapes, K)
    labels = output("bestLabels", bestLabels, np.int32, label_shapes)
    centers = output("centers", centers, np.float32, ((K, dims),))
    answer = cluster(rows, K, _read_criteria(criteria), attempts, given)
    labels[...], centers[...] = answer.labels.reshape(labels.shape), answer.centers
    return float(answer.compactness), labels, centers


@_raises_error
def threshold(src: Any, thresh: float, maxval: float, type: int, dst: Any = None) -> tuple[float, Any]:
    """Threshold an image as ``cv2.threshold`` does.

    Parameters
    ----------
    src : array of uint8, uint16, int16, float32 or float64, with any number of channels
    thresh : float
        Values above this are foreground. It is rounded down for integer images.
    maxval : float
        What the two binary types write; rounded and saturated for integer images.
    type : int
        `THRESH_BINARY`, `THRESH_BINARY_INV`, `THRESH_TRUNC`, `THRESH_TOZERO` or `THRESH_TOZERO_INV`. To
        choose the threshold of a one-channel image, add `THRESH_OTSU` (uint8 or uint16) or `THRESH_TRIANGLE`
        (uint8). Add `THRESH_DRYRUN` to leave the image out of the answer.
    dst : array like `src`, optional
        Receives the result. It may be `src`.

    Returns
    -------
    retval : float, the threshold used
    dst : array in the dtype of `src`

    Examples
    --------
    >>> threshold(np.uint8([[10, 12, 200]]), 0, 255, THRESH_BINARY + THRESH_OTSU)
    (12.0, array([[  0,   0, 255]], dtype=uint8))
    """
    return _threshold(src, dst, None, thresh, maxval, type)


@_raises_error
def thresholdWithMask(
    src: Any, dst: Any, mask: Any, thresh: float, maxval: float, type: int
) -> tuple[float, Any]:
    """As `threshold`, but only pixels where `mask` is not zero choose the threshold and are written.

    `dst` has the shape and dtype of `src`, and keeps its other pixels. `mask` has the height and width of
    `src`. With None or an empty mask, this is `threshold`.

    Examples
    --------
    >>> src = np.uint8([[10, 12, 200]])
    >>> thresholdWithMask(src, src.copy(), np.uint8([[1, 1, 0]]), 0, 255, THRESH_OTSU)
    (10.0, array([[  0, 255, 200]], dtype=uint8))
    """
    mask = None if mask is None else as_array("mask", mask)
    return _threshold(src, dst, mask if mask is not None and mask.size else None, thresh, maxval, type)


@_raises_error
def adaptiveThreshold(
    src: Any,
    maxValue: float,
    adaptiveMethod: int,
    thresholdType: int,
    blockSize: int,
    C: float,
    dst: Any = None,
) -> np.ndarray:
    """Compare each pixel with the mean of the square around it, less `C`, as ``cv2.adaptiveThreshold`` does.

    Parameters
    ----------
    src : uint8 array with one channel
    maxValue : float
        What to write for foreground; rounded and saturated.
    adaptiveMethod : int
        `ADAPTIVE_THRESH_MEAN_C`, or `ADAPTIVE_THRESH_GAUSSIAN_C` for a weighted mean.
    thresholdType : int
        `THRESH_BINARY` for foreground above the threshold, or `THRESH_BINARY_INV` for the rest.
    blockSize : int
        The square's side: odd, and at least 3.
    C : float
    dst : array like `src`, optional
        Receives the result. It may be `src`.

    Examples
    --------
    >>> adaptiveThreshold(np.uint8([[90, 60, 120, 150]]), 255, ADAPTIVE_THRESH_MEAN_C, THRESH_BINARY, 3, 5)
    array([[255,   0, 255, 255]], dtype=uint8)
    """
    image = read_image(src)
    if image.dtype != np.uint8 or image.ndim != 2 or not image.size:
        raise ValueError(
            f"src has shape {image.shape} and dtype {image.dtype}; pass one channel of uint8 with at least "
            "one pixel, or use segmeans.foreground, which takes any image"
        )
    gaussian = bool(whole_number("adaptiveMethod", or_zero(adaptiveMethod), 0, 1))
    inverted = whole_number("thresholdType", or_zero(thresholdType), 0, 1)
    side = whole_number("blockSize", blockSize, 3, _windows.WIDEST)
    if not side % 2:
        raise ValueError(f"blockSize is {side}; pass an odd number")
    fill = round(min(max(number("maxValue", or_zero(maxValue)), 0), 255))
    C = min(max(number("C", or_zero(C)), -256), 256)
    rule = (math.floor(C), 0, fill) if inverted else (math.ceil(C), fill, 0)
    out = image_output(dst, src, image)
    direct = out is not dst or (out.flags.carray and not np.may_share_memory(out, image))
    result = np.asarray(out).reshape(image.shape) if direct else np.empty_like(image)
    _windows.adaptive_threshold(image, side, gaussian, rule, result)
    if not direct:
        out[...] = result.reshape(out.shape)
    return out


@_raises_error
def connectedComponents(
    image: Any, labels: Any = None, connectivity: int = 8, ltype: int = CV_32S
) -> tuple[int, np.ndarray]:
    """Number the components of the non-zero pixels as ``cv2.connectedComponents`` does, in reading order.

    Parameters
    ----------
    image : 2-D array of uint8, int8 or booleans
    labels : array, optional
        Receives the labels, if it has their shape and dtype.
    connectivity : 8 or 4
    ltype : CV_32S or CV_16U

    Returns
    -------
    count : int
        One more than the number of components: the background, label 0, always counts.
    labels : array
    """
    pieces, dtype = _components.opencv_pieces(image, connectivity, ltype)
    return pieces.total + 1, pieces.paint(output("labels", labels, dtype, (pieces.runs.shape,)))


@_raises_error
def connectedComponentsWithStats(
    image: Any,
    labels: Any = None,
    stats: Any = None,
    centroids: Any = None,
    connectivity: int = 8,
    ltype: int = CV_32S,
) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
    """`connectedComponents`, with int32 `stats` (see `CC_STAT_LEFT` and so on) and (x, y) `centroids`.

    Examples
    --------
    >>> connectedComponentsWithStats(np.uint8([[0, 9, 9], [0, 0, 0]]))[2].tolist()
    [[0, 0, 3, 2, 4], [1, 0, 2, 1, 2]]
    """
    pieces, dtype = _components.opencv_pieces(image, connectivity, ltype)
    count, labels = pieces.total + 1, output("labels", labels, dtype, (pieces.runs.shape,))
    stats = output("stats", stats, np.int32, ((count, CC_STAT_MAX),))
    centroids = output("centroids", centroids, np.float64, ((count, 2),))
    _components.opencv_stats(pieces, stats, centroids)
    return count, pieces.paint(labels), stats, centroids


def _threshold(
    src: Any, dst: Any, mask: np.ndarray | None, thresh: Any, maxval: Any, type: Any
) -> tuple[float, Any]:
    image = read_image(src)
    thresh, maxval = number("thresh", or_zero(thresh)), number("maxval", or_zero(maxval))
    flags = whole_number("type", or_zero(type), 0)
    kind, automatic = flags & THRESH_MASK, flags & ~(THRESH_MASK | THRESH_DRYRUN)
    if kind > THRESH_TOZERO_INV or automatic not in (0, THRESH_OTSU, THRESH_TRIANGLE):
        raise ValueError(
            f"type is {flags}; pass one of THRESH_BINARY to THRESH_TOZERO_INV (0 to 4), plus at most one of "
            "THRESH_OTSU (8) and THRESH_TRIANGLE (16), plus THRESH_DRYRUN (128) if wanted"
        )
    values = read_only(image.ravel())
    keep = None if mask is None else read_mask(mask, image)
    if automatic:
        thresh = _choose_threshold(image, values, keep, automatic)
    else:
        thresh = _cv2_threshold.round_threshold(thresh, image.dtype)
    if flags & THRESH_DRYRUN:
        return thresh, dst
    out = image_output(dst, src, image)
    if keep is not None and out is not dst:
        raise ValueError(
            f"dst is not an array of shape {image.shape} and dtype {image.dtype}; pass one, such as a copy "
            "of src, to hold the pixels that the mask leaves alone"
        )
    direct = out is not dst or (
        out.flags.carray and (not np.may_share_memory(out, image) or out.ctypes.data == image.ctypes.data)
    )
    result = np.asarray(out) if direct else np.array(out, order="C")
    _cv2_threshold.apply(values, keep, thresh, maxval, kind, result.ravel())
    if not direct:
        out[...] = result
    return thresh, out


def _choose_threshold(image: np.ndarray, values: np.ndarray, keep: np.ndarray | None, flag: int) -> float:
    if flag == THRESH_OTSU and image.ndim == 2 and image.dtype.kind == "u":
        return _cv2_threshold.otsu(_cv2_threshold.count(values, keep))
    if flag == THRESH_TRIANGLE and image.ndim == 2 and image.dtype == np.uint8:
        return float(triangle_of_bytes(_cv2_threshold.count(values, keep)))
    wanted = "uint8 or uint16 for THRESH_OTSU" if flag == THRESH_OTSU else "uint8 for THRESH_TRIANGLE"
    raise ValueError(
        f"src has shape {image.shape} and dtype {image.dtype}; pass one channel of {wanted}, "
        "or use segmeans.segment, which takes any image"
    )


def _read_criteria(criteria: Any) -> Criteria:
    try:
        kind, most, eps = (0, 0, 0) if criteria is None else criteria
    except (TypeError, ValueError):
        raise TypeError(f"criteria is {criteria!r}; pass (type, max_iter, eps)") from None
    kind, most = whole_number("criteria's type", kind, 0), whole_number("criteria's max_iter", most, -(2**31))
    eps = number("criteria's eps", eps)
    # OpenCV counts choosing the start as an iteration.
    return Criteria(
        (min(max(most, 2), 100) if kind & TERM_CRITERIA_COUNT else 100) - 1,
        max(eps, 0.0) if kind & TERM_CRITERIA_EPS else 0.0,
    )
