"""The nuclei of the 2018 Data Science Bowl: their images, the score, and the usual way to split them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image


def each_image(folder: Path, every: int = 1) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """The name, pixels and numbered nuclei of each image, in order of name."""
    for path in sorted(folder.glob("*_mask.png"))[::every]:
        name = path.name.removesuffix("_mask.png")
        with Image.open(folder / f"{name}.png") as image, Image.open(path) as truth:
            yield name, np.asarray(image), np.asarray(truth)


def found(truth: np.ndarray, labels: np.ndarray) -> float:
    """Matches / (matches + false objects + missed nuclei). A match has an intersection over union above ½."""
    shape = int(truth.max()) + 1, int(labels.max()) + 1
    pairs = np.ravel_multi_index((truth.ravel(), labels.ravel()), shape)
    overlaps = np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)
    true, given = overlaps.sum(axis=1)[1:], overlaps.sum(axis=0)[1:]
    matches = np.count_nonzero(3 * overlaps[1:, 1:] > true[:, None] + given)
    return matches / (np.count_nonzero(true) + np.count_nonzero(given) - matches)


def watershed_recipe(mask: np.ndarray) -> np.ndarray:
    """Fill holes, flood the distance transform from peaks 7 pixels apart, and keep 15 pixels or more."""
    from scipy import ndimage
    from skimage import feature, measure, segmentation

    mask = ndimage.binary_fill_holes(mask)
    distances, markers = ndimage.distance_transform_edt(mask), np.zeros(mask.shape, np.int32)
    peaks = feature.peak_local_max(
        distances, min_distance=7, labels=measure.label(mask), exclude_border=False
    )
    markers[*peaks.T] = np.arange(1, len(peaks) + 1)
    labels = segmentation.watershed(-distances, markers, mask=mask)
    labels[np.bincount(labels.ravel())[labels] < 15] = 0
    return labels
