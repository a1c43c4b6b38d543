"""The measures of `Objects`, with the conventions of scikit-image's `regionprops_table`."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .._objects import Objects
from .._pixels import as_array, is_dask, is_missing

_WHOLE = ("label", "bbox", "euler_number")
_SHAPES = (*_WHOLE, "area", "centroid", "axis_major_length", "axis_minor_length", "equivalent_diameter_area")
_FLAT_SHAPES = ("orientation", "eccentricity", "solidity", "feret_diameter_max")
_INTENSITIES = {f"intensity_{name}": getattr(np, name) for name in ("mean", "min", "max", "std", "median")}


def read_images(label_image: Any, intensity_image: Any) -> tuple[np.ndarray, np.ndarray | None]:
    """Both as plain arrays, refused as scikit-image refuses them."""
    labels = as_array("label_image", label_image.compute() if is_dask(label_image) else label_image)
    if labels.ndim not in (2, 3):
        raise TypeError(f"label_image has shape {labels.shape}; pass a 2-D image or a 3-D volume")
    if labels.dtype.kind not in "iu":
        raise TypeError(f"label_image has dtype {labels.dtype}; pass integers, such as label(mask)")
    if intensity_image is None:
        return labels, None
    image = intensity_image.compute() if is_dask(intensity_image) else intensity_image
    array = as_array("intensity_image", image)
    if labels.shape not in (array.shape, array.shape[:-1]):
        raise ValueError(
            f"intensity_image has shape {array.shape}; pass one of the labels' shape, {labels.shape}, "
            "with any channels last"
        )
    return labels, image if np.ma.is_masked(image) else array


def own_properties(
    labels: np.ndarray, image: np.ndarray | None, wanted: list[str], spacing: Any
) -> dict[str, np.ndarray]:
    """Those of the `wanted` that we measure. Each has a value, or a row of them, for each label."""
    if labels.dtype.kind == "i" and labels.min(initial=0) < 0:  # scikit-image takes those for background.
        labels = labels.clip(0)
    found = Objects.from_labels(labels, spacing=spacing, channel_axis=None)
    ours = [*_SHAPES]
    if labels.ndim == 2:
        square = spacing is None or np.ptp(spacing) == 0
        ours += [*_FLAT_SHAPES, "perimeter_crofton"] if square else _FLAT_SHAPES
    intensities = [name for name in wanted if name in _INTENSITIES]
    if intensities and image is None:
        raise AttributeError(f"properties has {intensities[0]!r}; pass an intensity_image too")
    if intensities:
        found = found.measure(image, "intensity_median" in wanted)
    measures = found._measures()
    properties = {
        name: measures[name]().astype(int if name in _WHOLE else float)
        for name in wanted
        if name in ours or name in intensities
    }
    if intensities and image is not None:
        for name in intensities:
            properties[name] = properties[name].reshape(found.n, *image.shape[labels.ndim :])
        _count_missing_values(found, labels, image, {name: properties[name] for name in intensities})
    return properties


def _count_missing_values(
    found: Objects, labels: np.ndarray, image: np.ndarray, intensities: dict[str, np.ndarray]
) -> None:
    """Measure again, in NumPy, each object with a value that we leave out and scikit-image does not."""
    if image.dtype.kind != "f" or not (missing := is_missing(image)).any():
        return
    spoilt = found.measure(missing).table("intensity_max").values()
    rows = np.flatnonzero(np.any([*spoilt], axis=0))
    for row, label, box in zip(rows, found.ids[rows], found.boxes[rows], strict=True):
        window = tuple(map(slice, box[: labels.ndim], box[labels.ndim :]))
        values = image[window][labels[window] == label]
        for name, column in intensities.items():
            column[row] = _INTENSITIES[name](values, axis=0)


def as_columns(name: str, values: np.ndarray, separator: str) -> dict[str, np.ndarray]:
    if values.ndim == 1:
        return {name: values}
    return {f"{name}{separator}{at}": column for at, column in enumerate(values.T)}


def from_scikit_image(
    name: str, extras: Iterable[Callable[..., Any]], labels: np.ndarray, image: Any, **options: Any
) -> dict[str, np.ndarray]:
    """The columns of one property that we lack, which may be one of the user's `extras`."""
    try:
        from skimage.measure import regionprops_table
    except ImportError as problem:
        raise ImportError(
            f"properties has {name!r}, which only scikit-image measures: pip install scikit-image"
        ) from problem
    extra = [function for function in extras if function.__name__ == name]
    return regionprops_table(
        labels, image, () if extra else (name,), extra_properties=extra or None, **options
    )
