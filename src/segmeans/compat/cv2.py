"""OpenCV's `kmeans`, thresholds and connected components, with their constants, without OpenCV."""

import functools
import math
import numbers
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np

from .._arguments import whole_number
from .._pixels import as_array, read_only
from . import _components, _cv2_threshold, _windows
from ._cv2_kmeans import Criteria, cluster

KMEANS_RANDOM_CENTERS, KMEANS_USE_INITIAL_LABELS, KMEANS_PP_CENTERS = 0, 1, 2
TERM_CRITERIA_COUNT = TERM_CRITERIA_MAX_ITER = TermCriteria_COUNT = TermCriteria_MAX_ITER = 1
TERM_CRITERIA_EPS = TermCriteria_EPS = 2
THRESH_BINARY, THRESH_BINARY_INV, THRESH_TRUNC, THRESH_TOZERO, THRESH_TOZERO_INV = range(5)
THRESH_MASK, THRESH_OTSU, THRESH_TRIANGLE, THRESH_DRYRUN = 7, 8, 16, 128
ADAPTIVE_THRESH_MEAN_C, ADAPTIVE_THRESH_GAUSSIAN_C = 0, 1
CC_STAT_LEFT, CC_STAT_TOP, CC_STAT_WIDTH, CC_STAT_HEIGHT, CC_STAT_AREA, CC_STAT_MAX = range(6)
CV_16U, CV_32S = _components.CV_16U, _components.CV_32S

__all__ = [
    "adaptiveThreshold",
    "connectedComponents",
    "connectedComponentsWithStats",
    "error",
    "kmeans",
    "threshold",
    "thresholdWithMask",
]
__all__ += [name for name in dir() if name[0].isupper() and isinstance(globals()[name], int)]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class error(ValueError, TypeError):
    """A wrong argument. It stands in for ``cv2.error``, and is a ValueError and a TypeError too."""


def _raises_error(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Take `UMat` too, and let ``except cv2.error`` catch the complaints of the package's shared checks."""

    @functools.wraps(function)
    def wrapper(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        try:
            opencv = sys.modules.get("cv2")  # Whoever has a UMat has imported OpenCV.
            if getattr(opencv, "UMat", None) in list(map(type, (*args, *kwargs.values()))):
                return _call_with_umats(opencv, function, args, kwargs)
            return function(*args, **kwargs)
        except (TypeError, ValueError) as problem:
            raise error(*problem.args).with_traceback(problem.__traceback__) from None

    return wrapper


def _call_with_umats(opencv: Any, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    """Work on copies in main memory. Results are `UMat` too, and fill any that was passed to receive them."""
    given = {id(each): (each, each.get()) for each in (*args, *kwargs.values()) if type(each) is opencv.UMat}

    def to_array(value: Any) -> Any:
        return given[id(value)][1] if id(value) in given else value

    def to_umat(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value
        for umat, array in given.values():
            if array is value:
                return opencv.copyTo(value, None, umat)
        return opencv.UMat(value)

    result = function(*map(to_array, args), **{name: to_array(value) for name, value in kwargs.items()})
    return tuple(map(to_umat, result)) if isinstance(result, tuple) else to_umat(result)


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
    rows = _read_rows(data)
    count, dims = rows.shape
    K = whole_number("K", K, 1, count)
    attempts = max(whole_number("attempts", _or_zero(attempts), -(2**31)), 1)
    label_shapes = (count, 1), (1, count), (count,), (count, 1, 1), (1, count, 1)
    given = None
    if whole_number("flags", _or_zero(flags), 0, 3) & KMEANS_USE_INITIAL_LABELS:
        given = _read_labels(bestLabels, label_shapes, K)
    labels = _output("bestLabels", bestLabels, np.int32, label_shapes)
    centers = _output("centers", centers, np.float32, ((K, dims),))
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
    image = _read_image(src)
    if image.dtype != np.uint8 or image.ndim != 2 or not image.size:
        raise ValueError(
            f"src has shape {image.shape} and dtype {image.dtype}; pass one channel of uint8 with at least "
            "one pixel, or use segmeans.foreground, which takes any image"
        )
    gaussian = bool(whole_number("adaptiveMethod", _or_zero(adaptiveMethod), 0, 1))
    inverted = whole_number("thresholdType", _or_zero(thresholdType), 0, 1)
    side = whole_number("blockSize", blockSize, 3, _windows.WIDEST)
    if not side % 2:
        raise ValueError(f"blockSize is {side}; pass an odd number")
    fill = round(min(max(_number("maxValue", _or_zero(maxValue)), 0), 255))
    C = min(max(_number("C", _or_zero(C)), -256), 256)
    rule = (math.floor(C), 0, fill) if inverted else (math.ceil(C), fill, 0)
    out = _image_output(dst, src, image)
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
    return pieces.total + 1, pieces.paint(_output("labels", labels, dtype, (pieces.runs.shape,)))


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
    count, labels = pieces.total + 1, _output("labels", labels, dtype, (pieces.runs.shape,))
    stats = _output("stats", stats, np.int32, ((count, CC_STAT_MAX),))
    centroids = _output("centroids", centroids, np.float64, ((count, 2),))
    _components.opencv_stats(pieces, stats, centroids)
    return count, pieces.paint(labels), stats, centroids


def _threshold(
    src: Any, dst: Any, mask: np.ndarray | None, thresh: Any, maxval: Any, type: Any
) -> tuple[float, Any]:
    image = _read_image(src)
    thresh, maxval = _number("thresh", _or_zero(thresh)), _number("maxval", _or_zero(maxval))
    flags = whole_number("type", _or_zero(type), 0)
    kind, automatic = flags & THRESH_MASK, flags & ~(THRESH_MASK | THRESH_DRYRUN)
    if kind > THRESH_TOZERO_INV or automatic not in (0, THRESH_OTSU, THRESH_TRIANGLE):
        raise ValueError(
            f"type is {flags}; pass one of THRESH_BINARY to THRESH_TOZERO_INV (0 to 4), plus at most one of "
            "THRESH_OTSU (8) and THRESH_TRIANGLE (16), plus THRESH_DRYRUN (128) if wanted"
        )
    values = read_only(image.reshape(-1))
    keep = None if mask is None else _read_mask(mask, image)
    if automatic:
        thresh = _choose_threshold(image, values, keep, automatic)
    thresh = _cv2_threshold.round_threshold(thresh, image.dtype)
    if flags & THRESH_DRYRUN:
        return thresh, dst
    out = _image_output(dst, src, image)
    if keep is not None and out is not dst:
        raise ValueError(
            f"dst is not an array of shape {image.shape} and dtype {image.dtype}; pass one, such as a copy "
            "of src, to hold the pixels that the mask leaves alone"
        )
    direct = out is not dst or (
        out.flags.carray and (not np.may_share_memory(out, image) or out.ctypes.data == image.ctypes.data)
    )
    result = np.asarray(out) if direct else np.array(out, order="C")
    _cv2_threshold.apply(values, keep, thresh, maxval, kind, result.reshape(-1))
    if not direct:
        out[...] = result
    return thresh, out


def _or_zero(value: Any) -> Any:
    """OpenCV reads None as 0."""
    return 0 if value is None else value


def _number(name: str, value: Any) -> float:
    if not isinstance(value, float | int | numbers.Real) or math.isnan(value):
        raise ValueError(f"{name} is {value!r}; pass a number")
    return float(value)


def _output(name: str, given: Any, dtype: Any, shapes: tuple[tuple[int, ...], ...]) -> np.ndarray:
    """`given` if it has this dtype and one of these shapes. OpenCV replaces anything else by a new array."""
    if not isinstance(given, np.ndarray) or given.dtype != dtype or given.shape not in shapes:
        return np.empty(shapes[0], dtype)
    if not given.flags.writeable:
        raise ValueError(f"{name} is read-only; pass a writable array, or None")
    return given


def _image_output(dst: Any, src: Any, image: np.ndarray) -> np.ndarray:
    shapes = (image.shape,) if dst is None else (image.shape, np.shape(src), (*image.shape, 1))
    return _output("dst", dst, image.dtype, shapes)


def _read_mask(mask: np.ndarray, image: np.ndarray) -> np.ndarray:
    """A byte for each of the image's values: 1 to use it, 0 to leave it."""
    planes = np.atleast_3d(mask.reshape(1, -1) if mask.ndim < 2 else mask)
    depth = image[:1, :1].size
    if planes.shape[:2] != image.shape[:2] or planes[0, 0].size not in (1, depth):
        raise ValueError(f"mask has shape {mask.shape}; pass one of shape {image.shape[:2]}, or None")
    keep = (planes != 0).reshape(-1).view(np.uint8)
    return read_only(keep if keep.size == image.size else keep.repeat(depth))


def _read_image(src: Any) -> np.ndarray:
    """A contiguous array in native byte order, in the shape that OpenCV gives back."""
    image = as_array("src", src)
    if image.dtype.char not in "BHhfd":
        raise TypeError(f"src has dtype {image.dtype}; pass uint8, uint16, int16, float32 or float64")
    if image.ndim < 2:
        image = image.reshape(1, -1)
    elif image.shape[2:] == (1,):
        image = image[..., 0]
    if image.flags.c_contiguous and image.flags.aligned and image.dtype.isnative:
        return image
    return image.astype(image.dtype.char, order="C")


def _choose_threshold(image: np.ndarray, values: np.ndarray, keep: np.ndarray | None, flag: int) -> float:
    if flag == THRESH_OTSU and image.ndim == 2 and image.dtype.kind == "u":
        return _cv2_threshold.otsu(values, keep)
    if flag == THRESH_TRIANGLE and image.ndim == 2 and image.dtype == np.uint8:
        return _cv2_threshold.triangle(values, keep)
    wanted = "uint8 or uint16 for THRESH_OTSU" if flag == THRESH_OTSU else "uint8 for THRESH_TRIANGLE"
    raise ValueError(
        f"src has shape {image.shape} and dtype {image.dtype}; pass one channel of {wanted}, "
        "or use segmeans.segment, which takes any image"
    )


def _read_rows(data: Any) -> np.ndarray:
    """(points, dimensions), as OpenCV reads a matrix with channels."""
    array = as_array("data", data)
    shape = array.shape
    if array.dtype.char != "f":
        raise TypeError(f"data has dtype {array.dtype}; pass np.float32(data)")
    if not 1 <= array.ndim <= 3 or not array.size:
        raise ValueError(f"data has shape {shape}; pass (points, dimensions) with one or more of each")
    if np.ma.is_masked(data):
        raise ValueError("data has masked entries; pass only the rows that are whole")
    if array.ndim == 3 and min(shape[:2]) > 1 and shape[2] in (3, 4):
        raise ValueError(
            f"data has shape {shape}, like a colour image; pass data.reshape(-1, {shape[2]}) to cluster its "
            f"pixels, or data.reshape({shape[0]}, -1) to cluster its rows as OpenCV would"
        )
    return array.reshape(shape[1] if array.ndim > 1 and shape[0] == 1 else shape[0], -1)


def _read_labels(labels: Any, shapes: tuple[tuple[int, ...], ...], k: int) -> np.ndarray:
    wanted = f"with KMEANS_USE_INITIAL_LABELS, pass int32 labels of shape {shapes[0]} from 0 to {k - 1}"
    if not isinstance(labels, np.ndarray):
        raise TypeError(f"bestLabels is a {type(labels).__name__}; {wanted}")
    if labels.dtype != np.int32 or labels.shape not in shapes:
        raise ValueError(f"bestLabels has dtype {labels.dtype} and shape {labels.shape}; {wanted}")
    flat = np.array(labels).reshape(-1)
    if flat.min() < 0 or flat.max() >= k:
        raise ValueError(f"bestLabels runs from {flat.min()} to {flat.max()}; {wanted}")
    return flat


def _read_criteria(criteria: Any) -> Criteria:
    try:
        kind, most, eps = (0, 0, 0) if criteria is None else criteria
    except (TypeError, ValueError):
        raise TypeError(f"criteria is {criteria!r}; pass (type, max_iter, eps)") from None
    kind, most = whole_number("criteria's type", kind, 0), whole_number("criteria's max_iter", most, -(2**31))
    eps = _number("criteria's eps", eps)
    # OpenCV counts choosing the start as an iteration.
    return Criteria(
        (min(max(most, 2), 100) if kind & TERM_CRITERIA_COUNT else 100) - 1,
        max(eps, 0.0) if kind & TERM_CRITERIA_EPS else 0.0,
    )
