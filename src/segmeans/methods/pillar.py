"""Pillar k-means: denoise, change colour space, normalise, cluster a reduced image, then refine."""

import functools
import operator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._arguments import choice, real_number
from .._cluster.lloyd import lloyd, nearest_centers
from .._cluster.refining import MOST_ITERATIONS, converged, move, refine, rounded, sweep
from .._cluster.seeding import find_pillars
from .._cluster.tracking import STILL, track
from .._kernels.moments import join_moments
from .._model import Model, Source
from .._model.labelling import label_nearest
from .._pixels import Pixels
from .._summaries.levels import Levels, add_levels, count_levels
from .._summaries.points import Points
from .._summaries.reservoir import Reservoir, add_reservoirs, as_pixels, fill_reservoir
from .._summaries.survey import (
    Tally,
    channel_ranges,
    distinct_values,
    measure_features,
    spread_positions,
    tally_classes,
    values_at,
)
from ..features.recipe import NORMALIZATIONS, Recipe, check_space, colour_recipe
from .base import Method, Total, dark_to_light
from .pillar_levels import LLOYD_TOLERANCE, cut_levels

_FEWEST, _MOST = 4096, 32768  # Pixels in the reduced image.
_DASK_PASSES = 4
_NOWHERE = np.empty(0, np.int64)

Inside = tuple[slice, ...]


class _Classes(NamedTuple):
    """Centres in the recipe's space, and the classes' mean colours and sizes."""

    recipe: Recipe
    features: np.ndarray
    colours: np.ndarray
    counts: np.ndarray

    def model(self, k: int, source: Source) -> Model:
        return Model("pillar", k, source, self.colours, None, self.recipe, self.features)


@dataclass(frozen=True)
class Pillar(Method):
    """k-means of denoised, normalised colour, started from Pillar seeds on a reduced image.

    Parameters
    ----------
    space : "hybrid", "native", "hsv", "hsl" or "lab"
        Where distances are measured; "hybrid" is HSL and CIELAB together. One channel is always taken as it
        is, and so are bands that are not colour under "hybrid".
    hue : "circular" or "linear"
        Whether hue is an angle, or a plain channel that splits red in two.
    max_value : float, optional
        The value of white, for spaces other than "native": by default 255 for uint8, 65,535 for uint16 and
        1 for floats.
    normalize : "softmax", "zscore" or None
        How each feature is brought to a common scale.
    denoise : bool
        Whether to apply a 3 × 3 adaptive Wiener filter first.
    alpha, beta : float
        What makes a point an outlier; see `segmeans.pillar`.
    fraction : float
        The share of the pixels in the reduced image, which has from 4,096 to 32,768 of them.

    References
    ----------
    Barakbah and Kiyoki, "A New Approach for Image Segmentation using Pillar-Kmeans Algorithm", 2009.
    """

    space: str = "hybrid"
    hue: str = "circular"
    max_value: float | None = None
    normalize: str | None = "softmax"
    denoise: bool = True
    alpha: float = 0.25
    beta: float = 0.33
    fraction: float = 0.05

    def __post_init__(self) -> None:
        check_space(self.space, self.hue, self.max_value)
        choice("normalize", self.normalize, NORMALIZATIONS)
        if not isinstance(self.denoise, bool | np.bool_):
            raise TypeError(f"denoise is {self.denoise!r}; pass True or False")
        for name in ("alpha", "beta"):
            object.__setattr__(self, name, real_number(name, getattr(self, name), 0))
        real_number("fraction", self.fraction, 0, 1, above=True)

    @property
    def halo(self) -> int:
        return int(self.denoise)

    def segment(
        self, pixels: Pixels, k: int, source: Source, labels: np.ndarray, previous: Model | None = None
    ) -> tuple[Model, np.ndarray]:
        recipe = None if self._by_levels(source) else self._recipe(pixels, source)
        if recipe is None or not (kept := pixels.kept()):
            return super().segment(pixels, k, source, labels, previous)
        if self.denoise:
            recipe = recipe.denoising(pixels, kept)
        positions = spread_positions(pixels, self._reduced_size(kept), kept)
        classes = self._cluster(pixels, pixels, recipe, positions, k, labels, previous)
        return classes.model(k, source), classes.counts

    def summarise(self, pixels: Pixels, k: int, source: Source) -> Reservoir | Levels:
        return self._summarise_block(k, source, pixels, ())

    def add(self, a: Any, b: Any, k: int) -> Reservoir | Levels:
        return add_levels(a, b) if isinstance(a, Levels) else add_reservoirs(a, b, k)

    def solve(
        self, summary: Reservoir | Levels, k: int, source: Source, previous: Model | None = None
    ) -> Model:
        if isinstance(summary, Levels):
            size = self._reduced_size(int(summary.counts.sum()))
            return cut_levels(summary, k, source, previous, self.normalize, size, self.alpha, self.beta)
        if summary.recipe is None:
            return previous or Model("pillar", k, source, np.empty((0, source.layout.depth)))
        missed = summary.missed()
        filtered, values = (
            as_pixels(np.concatenate((rows, missed))) for rows in (summary.denoised(), summary.rows[:, 0])
        )
        positions = spread_positions(
            values, min(self._reduced_size(summary.population), values.size), values.size
        )
        labels = np.empty(values.size, np.uint8 if k <= 255 else np.uint16)
        classes = self._cluster(filtered, values, summary.recipe, positions, k, labels, previous)
        if self.denoise:
            with np.errstate(under="ignore"):
                noise = tuple(((summary.noise * classes.recipe.scales) ** 2).tolist())
            classes = classes._replace(recipe=replace(classes.recipe, noise=noise))
        return classes._replace(colours=summary.whole.means if summary.whole else classes.colours).model(
            k, source
        )

    def fit_blocks(self, total: Total, k: int, source: Source) -> Model:
        """Cluster a sample; then normalise by every pixel, and refine for a few passes."""
        model = super().fit_blocks(total, k, source)
        if model._recipe is None or model.k == 1:
            return model
        plain = replace(model._recipe, means=(), gains=(), squash=False)
        recipe = plain.normalised(total(functools.partial(_moments, plain), join_moments), self.normalize)
        moved = recipe.adopt(model._recipe, model._anchors)
        for _ in range(_DASK_PASSES):
            centers = rounded(moved)
            sums, tally = total(functools.partial(_sums, recipe, centers), _add_pairs)
            if converged(centers, moved := move(centers, sums)):
                break
        order = _order(tally)
        return _Classes(recipe, centers[order], tally.means[order], tally.counts[order]).model(k, source)

    def _summarise_block(self, k: int, source: Source, pixels: Pixels, inside: Inside) -> Reservoir | Levels:
        if self._by_levels(source):
            return count_levels(pixels, k)
        return fill_reservoir(pixels, _own(pixels, inside), self._recipe(pixels, source), k, self.denoise)

    def _by_levels(self, source: Source) -> bool:
        """Whether a grey value alone decides the label."""
        return source.layout.depth == 1 and not self.denoise

    def _reduced_size(self, kept: int) -> int:
        return min(max(round(kept * self.fraction), _FEWEST), _MOST, kept)

    def _recipe(self, pixels: Pixels, source: Source) -> Recipe | None:
        """The colour space alone. May be None if no pixel is kept."""
        if recipe := colour_recipe(pixels, source.dtype, self.space, self.hue, self.max_value):
            return recipe
        lows, highs = channel_ranges(pixels)
        recipe = Recipe("native", self.hue, None, tuple(lows.tolist()), tuple(highs.tolist()))
        return recipe if lows[0] <= highs[0] else None

    def _cluster(
        self,
        pixels: Pixels,
        originals: Pixels,
        recipe: Recipe,
        positions: np.ndarray,
        k: int,
        labels: np.ndarray,
        previous: Model | None,
    ) -> _Classes:
        """The steps from normalisation on, which fill `labels`. `positions` are the reduced image's pixels.

        `originals` is `pixels`, unless those are already denoised.
        """
        wanted = len(distinct_values(originals, k))  # Denoising makes new values, which deserve no class.
        moments, planes = measure_features(pixels, pixels, recipe, positions)
        recipe = recipe.normalised(moments, self.normalize)
        recipe.normalise(planes, positions.size)
        reduced = Points(planes, positions.size, recipe.dims, False)

        rows = planes[:, : reduced.size].T
        pillars = find_pillars(rows, wanted, None, self.alpha, self.beta).indices
        fit = lloyd(reduced, rows[pillars], MOST_ITERATIONS, LLOYD_TOLERANCE)
        if previous is None:
            # Ordering by the reduced image's colours nearly always spares relabelling at the end.
            values = as_pixels(values_at(originals, positions))
            tally = tally_classes(values, fit.labels[: reduced.size].astype(labels.dtype), len(pillars))
            start = _padded(fit.centers[_order(tally)], wanted)
            return _ordered(
                pixels, originals, recipe, refine(pixels, recipe, reduced, start, wanted, labels), labels
            )

        before = previous._recipe
        assert before is not None
        anchors = recipe.adopt(before, previous._anchors)
        fit = track(reduced, anchors, fit)
        # A feature that has begun or ceased to vary makes the two spaces hard to compare.
        alike = np.array_equal(np.sign(recipe.gains), np.sign(before.gains)) or not any(recipe.gains)
        may_stay = alike and wanted <= previous.k and len(pillars) == wanted
        if fit.iterations or not may_stay:
            centers = refine(pixels, recipe, reduced, _padded(fit.centers, wanted), wanted, labels)
            # The fit to the reduced image flatters itself, so the last word goes to the refined centres.
            errors = [nearest_centers(reduced, some).error for some in (anchors, centers)]
            may_stay = may_stay and errors[0] <= STILL * errors[1]
        if may_stay:
            recipe, centers = replace(before, noise=recipe.noise and before.noise), previous._anchors
            label_nearest(pixels, centers, recipe, labels)
        tally = tally_classes(originals, labels, len(centers))
        kept = max(previous.k, np.flatnonzero(tally.counts)[-1] + 1)
        colours = np.where(tally.counts[:kept, None], tally.means[:kept], _padded(previous._centers, kept))
        return _Classes(recipe, centers[:kept], colours, tally.counts[:kept])


def _padded(centers: np.ndarray, count: int) -> np.ndarray:
    """At least `count` centres. Those added repeat earlier ones, so their classes start empty."""
    return np.resize(centers, (max(count, len(centers)), centers.shape[1]))


def _order(tally: Tally) -> np.ndarray:
    """The classes that have pixels, from dark to light."""
    order = dark_to_light(tally.means)
    return order[tally.counts[order] > 0]


def _ordered(
    pixels: Pixels, originals: Pixels, recipe: Recipe, centers: np.ndarray, labels: np.ndarray
) -> _Classes:
    """Sort the classes, and drop the empty. That can move pixels that tie, and so call for another look."""
    tally = tally_classes(originals, labels, len(centers))
    order, looks = _order(tally), 3
    while not np.array_equal(order, np.arange(len(centers))):
        centers, tally = centers[order], Tally(tally.counts[order], tally.means[order], False)
        counts, _ = label_nearest(pixels, centers, recipe, labels)
        if looks and not np.array_equal(counts, tally.counts):
            tally, looks = tally_classes(originals, labels, len(centers)), looks - 1
        tally = tally._replace(counts=counts)
        order = _order(tally)
    return _Classes(recipe, centers, tally.means, tally.counts)


def _own(pixels: Pixels, inside: Inside) -> Pixels:
    """A block with its halo left out."""
    if all(span == slice(0, length) for span, length in zip(inside, pixels.shape, strict=False)):
        return pixels
    mask = np.zeros(pixels.shape, bool)
    mask[inside] = True if pixels.mask is None else pixels.mask[inside] != 0
    return Pixels(pixels.array, pixels.shape, pixels.layout, mask, pixels.hidden).shifted(pixels.origin)


def _moments(recipe: Recipe, pixels: Pixels, inside: Inside) -> np.ndarray:
    return measure_features(pixels, _own(pixels, inside), recipe, _NOWHERE)[0]


def _sums(recipe: Recipe, centers: np.ndarray, pixels: Pixels, inside: Inside) -> tuple[np.ndarray, Tally]:
    labels = np.empty(pixels.size, np.uint8 if len(centers) <= 255 else np.uint16)
    sums, _ = sweep(pixels, recipe, centers, labels, own=_own(pixels, inside))
    return sums, tally_classes(pixels, labels, len(centers))


def _add_pairs(a: tuple[Any, ...], b: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(map(operator.add, a, b))
