"""The calls that make up each job. `warm_up` rehearses them, and `make wheel` ships what that compiles."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from . import features
from ._arguments import JOBS, choice
from ._cluster.kmeans import kmeans
from ._cluster.pillars import pillar
from ._foreground import foreground
from ._learn import learn
from ._model import Model
from ._objects import objects
from ._pixels.arrays import check_dtype
from ._regions import regions
from ._rehearsal import WHITE, Kind, StandIn, rehearse
from ._segment import histogram, segment
from ._tracks import Tracker
from ._video import Segmenter
from .compat import cv2, skimage
from .methods import EAM, KMeans, Method, Optimal, Pillar

_SIDE = 72  # Some kernels are used only for more than 4,096 pixels.


def warm_up(*dtypes: Any, jobs: str | Iterable[str] = JOBS) -> None:
    """Compile kernels, or load them from the cache, now rather than when they are first needed.

    Parameters
    ----------
    *dtypes
        The dtypes of the images to come; by default uint8.
    jobs : str or list of str
        What to prepare; by default, all of these:

        - "grey": "optimal", "eam" and "eam-med", on grey or colour
        - "colour": "kmeans" in the image's own channels
        - "spaces": "kmeans" and colours of your own in any other space, or normalised
        - "dropins": `segmeans.compat`, `kmeans` and `pillar`
        - "pillar", "foreground", "objects", "regions", "learn"
    """
    names = [choice("jobs", job, JOBS) for job in ([jobs] if isinstance(jobs, str) else jobs)]
    for dtype in [np.dtype(each) for each in dtypes or [np.uint8]]:
        check_dtype("dtypes", dtype)
        for name in names:
            for call in _CALLS[name]:
                for kind in _kinds(dtype):
                    rehearse(call, kind)


def _kinds(dtype: np.dtype) -> list[Kind]:
    """Each layout that has kernels of its own."""
    return [
        Kind(dtype, masked=True, side=_SIDE),
        Kind(dtype, "rgb", 3, nodata=True, side=_SIDE),
        Kind(dtype, "rgba", 4, side=_SIDE),
        Kind(dtype, "bands", 2, side=_SIDE),
    ]


def _classes(s: StandIn, method: Method) -> None:
    """All that is done with a method and its results."""
    for k in 40, 256:  # Past 255 classes, labels are wider.
        result = Segmenter(k, method=method, **s.reading)(s.image[:8, :8])  # It rehearses all its routes.
        result.render()
        result.smooth(1)
        result.smooth(7)
    segment(s.image, 1, method=method, **s.reading)


def _own_classes(s: StandIn) -> None:
    Model.from_thresholds([0.5]).segment(s.image, **s.reading).render()
    for count in 2, 40:
        Model.from_centers(np.arange(count), within=0.25).segment(s.grey)


def _lab_of_bytes(_: StandIn) -> None:
    greys = np.arange(256, dtype=np.uint8).repeat(3).reshape(256, 3)
    for k in 2, 256:  # Past 255 classes, labels are wider.
        Model.from_centers(greys[:k], space="lab").segment(greys[None])


def _objects(s: StandIn) -> None:
    for dtype in bool, np.uint16, np.int32, np.int64:
        found = objects(s.mask.astype(dtype), s.image, fill_holes=True, split=True, min_area=2)
        found.table()
        found.overlay(s.grey)
        objects(s.mask.astype(dtype), opening=1)
    found.grow(2, s.mask).measure(s.image, median=True).outlines()


def _learned(s: StandIn) -> None:
    for last in 2, 256:  # Past 255 classes, labels are wider.
        marks = np.ones(s.grey.shape, int)
        marks[::2] = last
        model = learn(s.image, marks, **s.reading | {"nodata": None})
        model.segment(s.image, mask=s.mask, **s.reading).render()


def _opencv_grey(s: StandIn) -> np.ndarray:
    """OpenCV takes only five dtypes."""
    return s.grey if s.grey.dtype.char in "BHhfd" else s.grey.astype(np.float64)


def _opencv_kmeans(points: np.ndarray) -> None:
    criteria = cv2.TERM_CRITERIA_MAX_ITER, 5, 0.0
    cv2.kmeans(points.astype(np.float32), 10, None, criteria, 2, cv2.KMEANS_PP_CENTERS)


def _region_table(s: StandIn) -> None:
    properties = "centroid", "eccentricity", "solidity", "perimeter_crofton", "intensity_mean"
    for dtype in np.uint8, np.uint16, np.int32, np.int64:
        skimage.regionprops_table(s.mask.astype(dtype), s.grey, properties)


def _scikit_learn(s: StandIn) -> None:
    try:
        from .compat.sklearn import PillarKMeans
    except ImportError:  # It is optional.
        return
    points = np.unique(s.points, axis=0)  # With too few distinct points it would warn.
    PillarKMeans(min(len(points), 10), n_init=2).fit(points).predict(points)


# A kernel that only some option reaches needs one line here: a public call that uses the option.
_CALLS: dict[str, list[Callable[[StandIn], object]]] = {
    "grey": [
        lambda s: _classes(s, Optimal()),
        lambda s: _classes(s, EAM()),
        lambda s: histogram(s.image, **s.reading),
        lambda s: segment(s.image[..., ::-1], method="eam", **s.reading),  # A view with gaps is copied.
        _own_classes,
    ],
    "colour": [
        lambda s: _classes(s, KMeans()),
    ],
    "spaces": [
        lambda s: _classes(s, KMeans("hybrid", max_value=WHITE)),
        _lab_of_bytes,
        lambda s: _classes(s, KMeans(normalize="zscore")),
        lambda s: Model.from_centers("#c8102e", space="chroma").segment(np.zeros((1, 1, 3), np.uint8)),
    ],
    "pillar": [
        lambda s: _classes(s, Pillar(max_value=WHITE)),
        lambda s: features.wiener(s.image, **s.reading),
    ],
    "foreground": [
        lambda s: foreground(s.image, **s.reading),
    ],
    "objects": [
        _objects,
        lambda s: Tracker()(objects(s.mask)),
    ],
    "regions": [
        lambda s: regions(s.image, **s.reading).render(),
    ],
    "learn": [
        _learned,
    ],
    "dropins": [
        lambda s: kmeans(s.points, 3),
        lambda s: pillar(s.points, 3),
        lambda s: _opencv_kmeans(s.points),
        lambda s: _opencv_kmeans(np.tile(s.grey.ravel(), 4)),  # So many values are counted in bins.
        lambda s: cv2.threshold(_opencv_grey(s), 1, 1, cv2.THRESH_BINARY),
        lambda s: cv2.adaptiveThreshold(s.mask.view(np.uint8), 1, cv2.ADAPTIVE_THRESH_MEAN_C, 0, 3, 0),
        lambda s: cv2.adaptiveThreshold(s.mask.view(np.uint8), 1, cv2.ADAPTIVE_THRESH_GAUSSIAN_C, 0, 3, 0),
        lambda s: cv2.connectedComponentsWithStats(s.mask),
        lambda s: cv2.connectedComponents(s.mask, ltype=cv2.CV_16U),
        lambda s: skimage.label(s.mask),
        lambda s: skimage.label(s.mask.astype(np.int64)),
        _region_table,
        lambda s: skimage.threshold_otsu(s.grey),
        lambda s: skimage.threshold_sauvola(s.grey, r=1),
        _scikit_learn,
    ],
}
