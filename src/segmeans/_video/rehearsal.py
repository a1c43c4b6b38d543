"""Compiling, at a stream's first frame, all that a later frame could need.

Which kernels a frame takes depends on what it shows: a speck has every pixel summarised, an outlier has the
bins laid out again. Their types depend only on its dtype and layout. So each route is called here directly,
private or not, on a small stand-in for the frame. A test fails for any call of a kernel that this misses.
"""

from collections.abc import Iterator

import numpy as np

from .._cluster import exact, refining
from .._cluster.lloyd import Fit, converge, fill_empty, lloyd
from .._cluster.pillars import find_pillars
from .._kernels.summaries.bins import new_bins, spill_bins
from .._kernels.summaries.levels import join_levels
from .._kernels.summaries.moments import HIGH, join_moments
from .._model import Classifier, Source, label_dtype
from .._model.rules.nearest import label_nearest
from .._model.rules.thresholds import label_grey
from .._pixels import Pixels
from .._summaries import levels
from .._summaries.cells import pixel_points, sum_cells
from .._summaries.points import Points, make_points
from .._summaries.reservoir import as_pixels
from ..features.recipe import Recipe
from ..methods import EAM, KMeans, Method, Pillar
from ..methods._pillar.classes import Classes, Scene, refine_classes
from ..methods.kmeans import solve_points
from .following import follow

_SHAPE = (128, 128)  # More pixels than the least sample.
_MOST_BANDS = 8  # More bands take the same kernels, and longer.
_rehearsed: set[str] = set()


def rehearse(method: Method, k: int, frame: Pixels) -> None:
    """For frames of this dtype and layout, of any size, with or without a mask. A repeat costs nothing."""
    layout, dtype = frame.layout._replace(axis=-1, opaque=None), frame.array.dtype
    if layout.count > _MOST_BANDS:
        nodata = layout.nodata[:_MOST_BANDS] if isinstance(layout.nodata, tuple) else layout.nodata
        layout = layout._replace(count=_MOST_BANDS, nodata=nodata)
    key = repr((method, k, dtype, layout))  # Text, since a `nodata` of NaN equals nothing.
    if key in _rehearsed:
        return
    labels = np.empty(_SHAPE, label_dtype(k)).ravel()
    white = min(getattr(method, "max_value", None) or 127, 1 if dtype.kind in "fb" else 127)
    noise = np.random.default_rng(0).random((*_SHAPE, layout.count)) * white
    values = (noise if dtype.kind == "f" else noise.round()).astype(dtype)
    if layout.alpha or layout.blank_alpha:
        values[..., -1] = 127
    layouts = [layout]
    # Alpha may come or go.
    if layout.channels in ("rgb", "rgba") and layout.count == 4 and dtype == np.uint8:
        layouts.append(layout._replace(channels="rgb" if layout.alpha else "rgba"))
    for each in layouts:
        for pixels in _stand_ins(Pixels(values, _SHAPE, each)):
            _routes(method, k, pixels, labels)
    _rehearsed.add(key)


def _stand_ins(whole: Pixels) -> Iterator[Pixels]:
    """With every pixel, and with some left out by a mask and by `numpy.ma`."""
    kept = np.tri(*_SHAPE, 100, bool)
    yield whole
    yield Pixels(whole.array, _SHAPE, whole.layout, kept, ~kept[..., None].repeat(whole.layout.count, 2))


def _routes(method: Method, k: int, pixels: Pixels, labels: np.ndarray) -> None:
    """The usual routes, which a few classes take as well as many, then the method's rare ones."""
    source, few = Source.of(pixels), min(k, 3)
    pixels.spread(1, 1)  # As in a frame too large to remember which pixels are kept.
    classifier = method.segment(pixels, few, source, labels).classifier
    pixels.kept()  # From here on, blocks are read another way.
    if classifier.k > 1:
        follow(method, pixels, few, source, labels, classifier)
    if classifier.rule.grey:
        _levels(method, k, source.grey(pixels))
        label_grey(source.grey(pixels), np.arange(k - 1.0), labels)  # Many thresholds take a table.
    elif isinstance(method, KMeans) and classifier.k:
        for classes in {few, k}:
            _cells(method, classes, pixels, source, labels)
    if getattr(method, "normalize", None) or isinstance(method, Pillar):
        join_moments(*np.zeros((2, HIGH + 1, 1)))  # A larger frame is measured in parts.
    if isinstance(method, Pillar):
        _pillar(method, k, pixels, source, labels)


def _levels(method: Method, k: int, grey: Pixels) -> None:
    """Values on a grid, with outliers, in several slices, or too many to keep."""
    values, counts = few = levels.Levels(np.arange(8.0), np.ones(8, np.int64))
    if grey.dtype.kind == "f":
        low, high = grey.extent()
        list(levels._ranges_to_bin(grey))
        levels._on_grid(grey, k, low, high)
        levels._on_grid(grey, k, low, (low + high) / 2)
        spill_bins(table := new_bins(1), np.zeros((2, table.size), np.int64))
        join_levels(values.copy(), counts.copy(), 0.0)
    if not isinstance(method, EAM | Pillar) and grey.dtype.itemsize > 1 and k > 2:
        exact._root_error(few, np.array([0, 8]))
        weights, sums, _ = exact.prefix_sums(*few)
        exact._gains(weights, sums, 1, 0.0)


def _cells(method: KMeans, k: int, pixels: Pixels, source: Source, labels: np.ndarray) -> None:
    """A sample, and the cells of every pixel for when the sample has missed something."""
    recipe, _ = method._recipe(pixels, source)
    for points in pixel_points(pixels, 0, pixels.size, recipe), sum_cells(pixels, k, recipe):
        anchors = solve_points(points, recipe, k, source).rule.anchors
        _lloyd(points, anchors)
    _nearest(pixels, anchors, recipe, labels)


def _lloyd(points: Points, centers: np.ndarray) -> None:
    """Iterations in one call and in steps, and a class that has emptied."""
    if points.size:
        fit = converge(points, lloyd(points, centers, 1, 0.0).centers, 1, lambda step: True)
        fill_empty(points, np.zeros_like(fit.labels), np.ones(1, bool), fit.centers)


def _nearest(pixels: Pixels, centers: np.ndarray, recipe: Recipe | None, labels: np.ndarray) -> None:
    """Centres that are whole numbers, and centres that are not."""
    for shift in 0.0, 0.01:
        label_nearest(pixels, np.floor(centers) + shift, recipe, labels)


def _pillar(method: Pillar, k: int, pixels: Pixels, source: Source, labels: np.ndarray) -> None:
    """Seeds among outliers, refining with and without a band, and a frame of at most k values."""

    def refine(scene: Scene, fit: Fit) -> Classes:
        centers = refining.rounded(fit.centers)
        band = refining.Band(centers, 1e9, pixels.size)
        refining.sweep(pixels, scene.recipe, centers, labels)
        band.iterate(refining.sweep(pixels, scene.recipe, centers, labels, band), 1)
        band.relabel(centers, labels)
        _lloyd(scene.reduced, centers)
        scene.recipe.features_of(as_pixels(np.zeros((1, pixels.depth))))
        return refine_classes(scene, fit)

    line = np.arange(1024.0)[:, None]
    find_pillars(line, 2, None, 4.0, 0.01)
    if method.by_levels(source):
        _lloyd(make_points(line, np.ones(len(line))), line[:2])
        return
    method.segment(pixels, min(k, 3), source, labels, refine)
    for classes in {1, k} if pixels.depth > 1 else ():
        _nearest(pixels, np.zeros((classes, pixels.depth)), None, labels)
    Classifier.of("pillar", k, source, np.zeros((1, pixels.depth))).label(pixels, labels)
