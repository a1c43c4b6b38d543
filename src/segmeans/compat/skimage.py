"""scikit-image's thresholds, `label` and `regionprops_table`, without scikit-image."""

import functools
import math
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .._arguments import real_number, whole_number
from .._cluster import threshold_rules
from .._cluster.exact import optimal_classes
from .._pixels import as_array, is_dask
from .._summaries.levels import Levels
from . import _components, _regionprops, _windows
from ._skimage_histogram import Histogram, count_image, flat_values, read_histogram, with_neighbours

__all__ = [
    "label",
    "regionprops_table",
    "threshold_li",
    "threshold_multiotsu",
    "threshold_otsu",
    "threshold_sauvola",
    "threshold_triangle",
    "threshold_yen",
]


def label(
    label_image: Any, background: int | None = None, return_num: bool = False, connectivity: int | None = None
) -> Any:
    """Number the connected pieces of equal value in reading order, as ``skimage.measure.label`` does.

    Parameters
    ----------
    label_image : array of 1 to 3 axes
        Floats are cut to whole numbers.
    background : int, optional
        The value that gets label 0; by default 0.
    return_num : bool
        Whether to return (labels, number of pieces).
    connectivity : int, optional
        Along how many axes neighbours may differ; by default all.

    Examples
    --------
    >>> label(np.array([[7, 7, 0, 7, 2]])).tolist()
    [[1, 1, 0, 2, 3]]
    """
    labels, count = _components.skimage_labels(label_image, background, connectivity)
    return (labels, count) if return_num else labels


def regionprops_table(
    label_image: Any,
    intensity_image: Any = None,
    properties: Iterable[str] = ("label", "bbox"),
    *,
    cache: bool = True,
    separator: str = "-",
    extra_properties: Iterable[Callable[..., Any]] | None = None,
    spacing: Any = None,
) -> dict[str, np.ndarray]:
    """A column for each property of the labelled regions, as ``skimage.measure.regionprops_table`` gives.

    Parameters
    ----------
    label_image : 2-D or 3-D array of integers
        Labels of 0 or less are background.
    intensity_image : array, optional
        The labels' shape, with or without a last axis of channels.
    properties : list of str
        Those that `segmeans.Objects.table` has are measured here. Any other is handed to scikit-image.
    cache : bool
        For scikit-image.
    separator : str
        Goes between a property's name and the number of its axis or channel.
    extra_properties : list of functions, optional
        For scikit-image.
    spacing : float or sequence of float, optional
        A pixel's size along each axis.

    Examples
    --------
    >>> regionprops_table(np.array([[0, 5, 5]]), properties=("label", "area"))
    {'label': array([5]), 'area': array([2.])}
    """
    labels, image = _regionprops.read_images(label_image, intensity_image)
    extras = list(extra_properties or ())
    wanted = [*properties, *(function.__name__ for function in extras)]
    ours = _regionprops.own_properties(labels, image, wanted, spacing)
    table: dict[str, np.ndarray] = {}
    options = {"cache": cache, "separator": separator, "spacing": spacing}
    for name in dict.fromkeys(wanted):
        if name in ours:
            table |= _regionprops.as_columns(name, ours[name], separator)
        else:
            table |= _regionprops.from_scikit_image(name, extras, labels, image, **options)
    return table


def threshold_otsu(image: Any = None, nbins: int = 256, *, hist: Any = None) -> Any:
    """The threshold with the least within-class variance. Values above it are foreground.

    Parameters
    ----------
    image : array, optional
        Grey values, in any shape. A Dask array is counted block by block.
    nbins : int
        The number of equal bins from the least to the greatest value. Integer images ignore it.
    hist : counts, or (counts, bin centres), optional
        Used in place of the image.

    Returns
    -------
    NumPy scalar
        The top level, or bin centre, of the lower class. A constant image gives its value.

    Examples
    --------
    >>> int(threshold_otsu(np.uint8([3, 6, 7, 9])))
    3
    """
    if hist is None:
        image = _read_image(image, "threshold_otsu")
    histogram = _occupied_bins(image, nbins, hist)
    if histogram.constant:
        return image.dtype.type(histogram.centers[0])
    return _optimal_thresholds(histogram, 2)[0] if histogram.centers.size > 1 else histogram.centers[0]


def threshold_multiotsu(
    image: Any = None, classes: int = 3, nbins: int = 256, *, hist: Any = None
) -> np.ndarray:
    """The ``classes - 1`` thresholds with the least within-class variance.

    The other parameters are those of `threshold_otsu`. Each threshold is the top level, or bin centre, of a
    class, so ``np.digitize(image, thresholds, right=True)`` labels an integer image.

    Raises
    ------
    ValueError
        If fewer than `classes` bins are occupied.

    Examples
    --------
    >>> threshold_multiotsu(np.uint8([10, 11, 100, 101, 200]))
    array([ 11, 101])
    """
    classes = whole_number("classes", classes, 1)
    if hist is None:
        image = _read_image(image, "threshold_multiotsu")
    histogram = _occupied_bins(image, nbins, hist, classes)
    if histogram.centers.size < classes:
        raise ValueError(
            f"classes is {classes}, but once binned the image has only {histogram.centers.size} different "
            "values; pass fewer classes, or for floats a larger nbins"
        )
    return _optimal_thresholds(histogram, classes)


def threshold_yen(image: Any = None, nbins: int = 256, *, hist: Any = None) -> Any:
    """Yen's threshold, of greatest entropic correlation. The parameters are those of `threshold_otsu`.

    Examples
    --------
    >>> int(threshold_yen(np.uint8([10, 11, 200, 201])))
    11
    """
    histogram = _occupied_bins(_read_image(image) if hist is None else None, nbins, hist)
    return histogram.centers[threshold_rules.yen(histogram.counts) if histogram.centers.size > 1 else 0]


def threshold_triangle(image: Any, nbins: int = 256) -> Any:
    """Zack's threshold, at the foot of the histogram's peak. The parameters are those of `threshold_otsu`.

    Examples
    --------
    >>> int(threshold_triangle(np.uint8([10, 10, 10, 11, 11, 200])))
    12
    """
    image = _read_image(image)
    histogram = count_image(image, nbins)
    if np.count_nonzero(histogram.counts) == 1:
        only = histogram.occupied().centers[0]
        return image.dtype.type(only) if histogram.constant else only
    if image.dtype.kind in "ui":
        histogram = with_neighbours(histogram)
    else:  # Bins count as equally wide, whatever their edges.
        histogram = histogram._replace(places=np.arange(histogram.counts.size, dtype=np.float64))
    return histogram.centers[threshold_rules.triangle(histogram.places, histogram.counts)]


def threshold_li(
    image: Any,
    *,
    tolerance: float | None = None,
    initial_guess: Any = None,
    iter_callback: Callable[[Any], Any] | None = None,
) -> Any:
    """Li's threshold, of least cross entropy, found by iterating. NaN and infinity are left out.

    Parameters
    ----------
    image : array
        Grey values, in any shape.
    tolerance : float, optional
        Stop at a step this small: by default 0.5 for integers, else half the least gap between values.
    initial_guess : float or callable, optional
        Where to start: by default the mean. A callable is given the values less their minimum, and answers
        on that scale.
    iter_callback : callable, optional
        Is given the start, and each threshold after it.

    Returns
    -------
    NumPy scalar
        float64 for integers, else of the image's dtype. A constant image gives its value, an empty one NaN.

    Examples
    --------
    >>> round(float(threshold_li(np.uint8([10, 20, 200, 210]))), 1)
    61.9
    """
    tolerance = real_number("tolerance", 0 if tolerance is None else tolerance, 0)
    values = flat_values(image)
    whole = values.dtype.kind != "f"
    if callable(initial_guess) or values.dtype.kind == "b":
        values = values.astype(np.uint8 if values.dtype.kind == "b" else values.dtype)  # A copy of our own.
    if whole and values.size:
        present, counts, places, _ = count_image(values, None)
        places = places - places[0]
    else:
        present, counts = np.unique(values, return_counts=True)
        finite, numbers = np.isfinite(present), present[~np.isnan(present)]
        if not finite.any():
            return numbers[0] if numbers.size == 1 else 0.0 if numbers.size else math.nan
        present, counts = present[finite], counts[finite]
        places = present.astype(np.float64) - float(present[0])
    low = values.dtype.type(present[0])
    if present.size == 1:
        return low
    if initial_guess is None:
        start = float(np.sum(places * counts) / counts.sum())
    elif callable(initial_guess):
        start = float(initial_guess(values[np.isfinite(values)] - low))
    else:
        start = real_number("initial_guess", initial_guess, -math.inf) - float(low)
    if initial_guess is not None and not (0 < start < places[-1] or (callable(initial_guess) and start == 0)):
        raise ValueError(
            f"initial_guess gives {start + float(low)}; pass one between the image's least and greatest "
            f"values, {low} and {present[-1]}"
        )
    if whole and np.isscalar(initial_guess):
        start = math.floor(start)
    tolerance = tolerance or (0.5 if whole else float(np.diff(places).min()) / 2)
    for step in threshold_rules.li_steps(Levels(places, counts), start, tolerance):
        threshold = (np.float64 if whole else values.dtype.type)(step + float(low))
        if iter_callback is not None:
            iter_callback(threshold)
    return threshold


def threshold_sauvola(image: Any, window_size: Any = 15, k: float = 0.2, r: float | None = None) -> Any:
    """Sauvola's threshold for each pixel: ``mean * (1 + k * (deviation / r - 1))`` of the window around it.

    Parameters
    ----------
    image : array
        Grey values, with any number of axes. A Dask array gives a lazy result.
    window_size : odd int, or one for each axis
    k : float
        How far below its mean the threshold of a flat window lies.
    r : float, optional
        The greatest deviation to expect: by default half the range of an integer dtype, and 1 for floats.

    Returns
    -------
    array in the image's shape
        float32 for float16 and float32 images, else float64. Values above it are paper, and the rest ink.

    Examples
    --------
    >>> threshold_sauvola(np.full((1, 3), 100, np.uint8))
    array([[80., 80., 80.]])
    """
    image = _read_image(image)
    given = tuple(window_size) if isinstance(window_size, Iterable) else (window_size,) * image.ndim
    sides = tuple(whole_number("window_size", side, 1, _windows.WIDEST) for side in given)
    if len(sides) != image.ndim or not all(side % 2 for side in sides):
        raise ValueError(
            f"window_size is {window_size!r}; pass an odd number, or one for each of the {image.ndim} axes"
        )
    if r is None:
        r = {"b": 0.5, "f": 1.0}.get(image.dtype.kind, (256**image.dtype.itemsize - 1) / 2)
    k, r = real_number("k", k, -math.inf), real_number("r", r, 0, above=True)
    job = functools.partial(_windows.sauvola, sides=sides, k=k, r=r)
    if is_dask(image):
        from .._dask.dropins import map_windows

        return map_windows(image, job, sides, _windows.sauvola_dtype(image.dtype))
    return job(image)


def _read_image(image: Any, for_grey: str | None = None) -> Any:
    """A NumPy, masked or Dask array. `for_grey` names a caller that warns of colour."""
    if image is None:
        raise TypeError("image is None; pass an image, or a hist where that is taken")
    if is_dask(image):
        from .._dask.dropins import lazy_array

        image = lazy_array(image)
    else:
        array = as_array("image", image)
        image = image if np.ma.is_masked(image) else array
    if for_grey and image.ndim > 2 and image.shape[-1] in (3, 4):
        warnings.warn(
            f"{for_grey} is for grayscale images, but shape {image.shape} looks like an RGB image; "
            "its channels are pooled",
            stacklevel=3,
        )
    return image


def _occupied_bins(image: Any, nbins: Any, hist: Any, fewest: int = 1) -> Histogram:
    return count_image(image, nbins, fewest).occupied() if hist is None else read_histogram(hist)


def _optimal_thresholds(histogram: Histogram, classes: int) -> np.ndarray:
    edges, _ = optimal_classes(histogram.levels, classes)
    return histogram.centers[edges[1:-1] - 1]
