"""Pillar-seeded k-means with a swap search: the default for colour."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._arguments import choice, real_number
from .._cluster.lloyd import means
from .._cluster.search import search
from .._cluster.tracking import track
from .._model import Model, Source
from .._model.labelling import label_nearest, snap_to_grid
from .._pixels import Pixels
from .._summaries.colours import add_cells, pixel_points, sample_pixels, sum_cells
from .._summaries.levels import Levels
from .._summaries.points import Points
from ..features.recipe import HUES, SPACES, Recipe, colour_recipe
from .base import Method, dark_to_light
from .optimal import Optimal


class Cells(NamedTuple):
    """Every pixel in weighted cells, and the recipe of their coordinates."""

    points: Points
    recipe: Recipe | None


class _Solution(NamedTuple):
    """A model, with the error and the class weights that the points it was fitted on give it."""

    model: Model
    error: float
    weights: np.ndarray


@dataclass(frozen=True)
class KMeans(Method):
    """Near-optimal k-means. On one channel it is `Optimal`, which is the best k-means there is.

    Parameters
    ----------
    space : "native", "hsv", "hsl", "lab" or "hybrid"
        Where distances are measured. Centres are always reported in the image's own units.
    hue : "circular" or "linear"
        Whether hue is an angle, or a plain channel that splits red in two.
    max_value : float, optional
        The value of white, for spaces other than "native": by default 255 for uint8, 65,535 for uint16 and
        1 for floats.
    """

    space: str = "native"
    hue: str = "circular"
    max_value: float | None = None

    def __post_init__(self) -> None:
        choice("space", self.space, SPACES)
        choice("hue", self.hue, HUES)
        if self.max_value is not None:
            real_number("max_value", self.max_value, 0, above=True)

    def summarise(self, pixels: Pixels, k: int, source: Source) -> Cells | Levels:
        if pixels.depth == 1:
            return Optimal().summarise(pixels, k, source)
        recipe = colour_recipe(pixels, source.dtype, self.space, self.hue, self.max_value)
        return Cells(sum_cells(pixels, k, recipe), recipe)

    def add(self, a: Cells | Levels, b: Cells | Levels, k: int) -> Cells | Levels:
        if isinstance(a, Cells) and isinstance(b, Cells):
            return Cells(add_cells(a.points, b.points, k), a.recipe)
        assert isinstance(a, Levels) and isinstance(b, Levels)
        return Optimal().add(a, b, k)

    def solve(self, summary: Cells | Levels, k: int, source: Source, previous: Model | None = None) -> Model:
        if isinstance(summary, Levels):
            return Model._grey("kmeans", k, source, Optimal().solve(summary, k, source, previous)._centers)
        points = summary.points._replace(planes=summary.points.planes.copy())  # The search reorders them.
        return _solve(points, summary.recipe, k, source, previous).model

    def segment(
        self, pixels: Pixels, k: int, source: Source, labels: np.ndarray, previous: Model | None = None
    ) -> tuple[Model, np.ndarray]:
        if pixels.depth == 1 or k == 1:
            return super().segment(pixels, k, source, labels, previous)
        recipe = colour_recipe(pixels, source.dtype, self.space, self.hue, self.max_value)
        kept = pixels.kept()
        sample = sample_pixels(pixels, _sample_size(k, pixels.depth), kept)
        guess = _solve(pixel_points(sample, 0, sample.size, recipe), recipe, k, source, previous)
        model = guess.model
        if not kept:
            return model, model._label(pixels, labels)
        counts, error = label_nearest(pixels, model._anchors, recipe, labels)
        if sample.size == kept or _representative(guess, counts, error, k):
            return model, counts
        model = _solve(sum_cells(pixels, k, recipe), recipe, k, source, previous).model
        return model, model._label(pixels, labels)


def _sample_size(k: int, depth: int) -> int:
    return max(min(max(16384, 2048 * k), 65536, (1 << 20) // depth), min(128 * k, (1 << 21) // depth), 4 * k)


def _solve(
    points: Points, recipe: Recipe | None, k: int, source: Source, previous: Model | None
) -> _Solution:
    dims, depth = points.dims, source.layout.depth
    if not points.size:
        features = np.empty((0, dims)) if recipe else None
        return _Solution(
            previous or Model("kmeans", k, source, np.empty((0, depth)), None, recipe, features),
            0,
            np.empty(0),
        )
    scale = points.safe_scale()
    points = points.scaled(scale)
    fit = search(points, k)
    if previous:
        fit = track(points, previous._anchors * scale, fit)
    rows, weights = means(points, fit)
    if previous and not fit.iterations:
        return _Solution(previous, fit.error / scale / scale, weights)
    if not previous:
        rows, weights = rows[weights > 0], weights[weights > 0]
    rows[:, :dims] /= scale
    colours, error = rows[:, -depth:], fit.error / scale / scale
    if recipe is None and source.dtype == np.uint8 and k > 1 and error > points.weight >= 16384:
        colours = snap_to_grid(colours)
    if previous:
        order = np.arange(len(rows))
        absent = np.flatnonzero(weights[: previous.k] == 0)
        colours[absent] = previous._centers[absent]
    else:
        order = dark_to_light(colours)
    features = rows[order, :dims] if recipe else None
    return _Solution(
        Model("kmeans", k, source, colours[order], None, recipe, features), error, weights[order]
    )


def _representative(guess: _Solution, counts: np.ndarray, error: float, k: int) -> bool:
    """Whether all the pixels bear out what the sample predicted, so that clustering them would gain under 3%.

    Whatever the sample missed shows as extra error. To win it back, it would need a centre of its own, and
    taking one from the rest costs about 0.6 / (k · dims) of the error or more.
    """
    if error == 0:
        return True
    expansion = counts.sum() / guess.weights.sum()
    dims = guess.model._anchors.shape[1]
    if (
        abs(error - guess.error * expansion) > (0.02 + 0.6 / (k * dims)) * guess.error * expansion
        or error == np.inf
    ):
        return False
    # A class that a lucky draw made look far larger than it is may not deserve its centre.
    return bool((guess.weights * expansion <= 1.5 * counts).all())
