"""Labelling, measuring and splitting the objects of a mask."""

import math
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from PIL import Image

import segmeans as sm

from ..measure import working_bytes
from ..nuclei import each_image, found, watershed_recipe
from ..references import remembered
from ..rows import CALLS, QUALITY, Goal, Reading, Row, aim, duel, figure
from ..settings import data, quick
from ..workloads import SIZES, grey, tiled
from ._common import growth

TITLE = "Objects"
OPENCV, RECIPE = "OpenCV components", "watershed recipe"
_DISC = (np.hypot(*np.ogrid[-3:4, -3:4]) <= 3).astype(np.uint8)


def _ink(size: str = "1080p") -> np.ndarray:
    from skimage import data, filters

    return tiled(data.page() < filters.threshold_sauvola(data.page()), size)


def _manuscript() -> np.ndarray:
    """The true ink of the first page."""
    with Image.open(min(data("pages").glob("*_mask.png"))) as file:
        ink = np.asarray(file.convert("L")) > 127
    return tiled(ink if ink.mean() < 0.5 else ~ink, "1080p")


def photograph_mask(size: str = "1080p") -> np.ndarray:
    return (grey(size) > 100).astype(np.uint8)


def _noise(size: str = "1080p") -> np.ndarray:
    return (grey(size, "noise") > 127).astype(np.uint8)


def _blobs() -> np.ndarray:
    from skimage import data

    return data.binary_blobs(64 if quick() else 256, 0.05, 3, 0.2, rng=0)


def nuclei_mask(size: str = "1080p") -> np.ndarray:
    """A mosaic of the true masks."""
    tiles = [truth[:256, :256] > 0 for _, _, truth in each_image(data("nuclei"), 8)]
    return tiled(np.block([tiles[at : at + 5] for at in range(0, 15, 5)]), size).view(bool)


def _lobed(count: int, radius: float) -> np.ndarray:
    """A 1080p mask of so many lobed blobs that do not touch."""
    rng, mask = np.random.default_rng(0), np.zeros(SIZES["1080p"], np.uint8)
    side = math.ceil(3 * radius)
    y, x = np.indices((side, side)) - side / 2
    cells = list(np.ndindex(len(mask) // side, mask.shape[1] // side))
    for row, column in rng.permutation(cells)[: count // 10 if quick() else count] * side:
        turns = np.arctan2(y, x) + rng.uniform(0, 7)
        edge = radius * rng.uniform(0.7, 1.1) * (1 + 0.2 * np.cos(2 * turns) + 0.08 * np.sin(3 * turns))
        mask[row : row + side, column : column + side] = np.hypot(y, x) < edge
    return mask


def _plate() -> tuple[np.ndarray, np.ndarray]:
    """The labels of 2,000 nuclei, and an image to measure."""
    return sm.objects(_lobed(2000, 10)).labels, grey("1080p", dtype="uint16")


def _table(plate: tuple[np.ndarray, np.ndarray]) -> Any:
    return sm.Objects.from_labels(*plate).table()


def _regionprops_table(plate: tuple[np.ndarray, np.ndarray]) -> Any:
    """Every column of ours that scikit-image has."""
    from skimage.measure import regionprops_table

    names = "label area centroid bbox axis_major_length axis_minor_length orientation perimeter_crofton"
    names += " equivalent_diameter_area euler_number eccentricity solidity feret_diameter_max"
    names += " intensity_mean intensity_min intensity_max intensity_std"
    return regionprops_table(*plate, names.split())


def _outlined(mask: np.ndarray) -> Any:
    objects = sm.objects(mask)
    return objects.boxes, objects.outlines(), objects.rotated_boxes


def _contours(mask: np.ndarray) -> Any:
    """With the outlines of holes, as ours are."""
    import cv2

    contours, _ = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    return [(cv2.boundingRect(contour), contour, cv2.minAreaRect(contour)) for contour in contours]


def _grown(labels: np.ndarray) -> np.ndarray:
    return sm.Objects.from_labels(labels).grow(10).labels


def _expand_labels(labels: np.ndarray) -> np.ndarray:
    from skimage.segmentation import expand_labels

    return expand_labels(labels, 10)


def _morphology(step: str, mask: np.ndarray) -> np.ndarray:
    import cv2

    return cv2.morphologyEx(mask, cv2.MORPH_OPEN if step == "opening" else cv2.MORPH_CLOSE, _DISC)


def _smoothed(step: str, mask: np.ndarray) -> Any:
    """We have no call for that step alone, so this finds the objects too."""
    return sm.objects(mask, **{step: 3})


def measured(mask: np.ndarray, **options: Any) -> Any:
    """Labels and measures wait until they are asked for, so ask."""
    objects = sm.objects(mask, **options)
    assert len(objects.areas) == len(objects.boxes) == len(objects.centroids)
    return objects.labels


parted = partial(measured, fill_holes=True, split=True, min_area=15)


def opencv_components(mask: np.ndarray) -> Any:
    import cv2

    return cv2.connectedComponentsWithStats(mask)


def _cc3d(mask: np.ndarray) -> Any:
    import cc3d

    return cc3d.statistics(cc3d.connected_components(mask))


def _theirs(name: str, truth: np.ndarray) -> float:
    return remembered("watershed.json", name, "true mask", lambda: found(truth, watershed_recipe(truth > 0)))


@cache
def _nuclei_found(every: int) -> Reading:
    scores = [
        (found(truth, sm.objects(truth > 0, split=True).labels), _theirs(name, truth))
        for name, _, truth in each_image(data("nuclei"), 50 if quick() else every)
    ]
    return Reading(*np.mean(scores, axis=0).tolist(), note=f"of {len(scores)}")


def _bytes_a_run(mask: np.ndarray) -> float:
    return working_bytes(partial(measured, mask)) / np.count_nonzero(np.diff(mask, prepend=0) > 0)


def _shape_rows() -> Iterator[Row]:
    for count, radius, least, hope in (200, 25, 1.5, 3), (10, 60, 1, 2):
        yield duel(
            f"Boxes, outlines and rotated boxes, 1080p, {count} blobs",
            partial(_lobed, count, radius),
            _outlined,
            "OpenCV findContours",
            _contours,
            Goal("≥", least),
            aim("≥", hope),
            readme=f"Outline and box {count} blobs, 1080p",
        )
    job, goals = "The whole table, 1080p, 2,000 nuclei", (Goal("≥", 50), aim("≥", 150))
    yield duel(job, _plate, _table, "regionprops_table", _regionprops_table, *goals)
    job, goals = "Grow by 10 pixels, 1080p nuclei", (Goal("≥", 10), aim("≥", 30))
    yield duel(job, lambda: sm.objects(nuclei_mask()).labels, _grown, "expand_labels", _expand_labels, *goals)
    for step in "opening", "closing":
        job, goals = f"Objects after {step} by 3 pixels, 1080p nuclei", (Goal("≥", 1), aim("≥", 3))
        ours, theirs = partial(_smoothed, step), partial(_morphology, step)
        yield duel(
            job, lambda: nuclei_mask().view(np.uint8), ours, "OpenCV morphologyEx alone", theirs, *goals
        )


def _rows() -> Iterator[Row]:
    goals, name = (Goal("≥", 4), aim("≥", 10)), "Label and measure objects, 1080p"
    yield duel(
        "Objects, 1080p photograph",
        photograph_mask,
        measured,
        OPENCV,
        opencv_components,
        *goals,
        front=(CALLS, name),
        readme=name,
    )
    yield duel("Objects, 1080p ink", _ink, measured, OPENCV, opencv_components, *goals)
    yield duel("Objects, 1080p manuscript", _manuscript, measured, OPENCV, opencv_components, *goals)
    yield duel("Objects, 1080p noise", _noise, measured, OPENCV, opencv_components, Goal("≥", 1), aim("≥", 2))
    yield from _shape_rows()
    yield duel("Objects, 256³ blobs", _blobs, measured, "cc3d", _cc3d, Goal("≥", 1.5), aim("≥", 3))
    for name, load in ("nuclei", nuclei_mask), ("photograph", photograph_mask):
        yield duel(
            f"Split, 1080p {name}", load, parted, RECIPE, watershed_recipe, Goal("≥", 15), aim("≥", 40)
        )
    job, unit = "Nuclei from their true mask", " found"
    yield figure(
        f"{job}, mean", unit, partial(_nuclei_found, 1), Goal("≥", 0.92), aim("≥", 0.95), against=RECIPE
    )
    options = {"against": RECIPE, "front": (QUALITY, "Touching nuclei parted, 10 masks"), "tolerance": 0}
    yield figure(f"{job}, a sample", unit, partial(_nuclei_found, 17), higher=True, **options)
    yield growth("objects of ink", _ink, measured)
    yield growth("objects of noise", _noise, measured)
    yield growth("split of nuclei", nuclei_mask, parted)
    for size in "1080p", "4K":
        yield figure(
            f"Memory: objects of {size} ink", " bytes a run", lambda size=size: _bytes_a_run(_ink(size))
        )


ROWS = list(_rows())
