"""From a fit to the reduced image to the classes of every pixel: from dark to light, or with earlier ids."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._cluster.lloyd import Fit, nearest_centers
from ..._cluster.refining import refine
from ..._cluster.tracking import STILL, track
from ..._model import Model, Source
from ..._model.labelling import label_nearest
from ..._pixels import Pixels
from ..._summaries.points import Points
from ..._summaries.reservoir import as_pixels
from ..._summaries.survey import Tally, tally_classes, values_at
from ...features.recipe import Recipe
from ..base import dark_to_light


class Classes(NamedTuple):
    """Centres in the recipe's space, and the classes' mean colours and sizes."""

    recipe: Recipe
    features: np.ndarray
    colours: np.ndarray
    counts: np.ndarray

    def model(self, k: int, source: Source) -> Model:
        return Model("pillar", k, source, self.colours, None, self.recipe, self.features)


class Scene(NamedTuple):
    """An image that is ready to be clustered.

    Attributes
    ----------
    pixels, recipe : what gives the features
    originals : what gives the colours; `pixels`, unless those are already denoised
    reduced, positions : the features of the reduced image, and where its pixels are
    wanted : the most classes that may have pixels
    labels : to be filled
    """

    pixels: Pixels
    recipe: Recipe
    originals: Pixels
    reduced: Points
    positions: np.ndarray
    wanted: int
    labels: np.ndarray

    def refine(self, start: np.ndarray) -> np.ndarray:
        start = _padded(start, self.wanted)
        return refine(self.pixels, self.recipe, self.reduced, start, self.wanted, self.labels)

    def tally(self, k: int) -> Tally:
        return tally_classes(self.originals, self.labels, k)


def fresh_classes(scene: Scene, fit: Fit) -> Classes:
    """Refine at full size, sort the classes, and drop the empty."""
    # Sorting by the reduced image's colours first nearly always spares labelling the image again.
    values, labels = values_at(scene.originals, scene.positions), fit.labels[: scene.reduced.size]
    tally = tally_classes(as_pixels(values), labels.astype(scene.labels.dtype), len(fit.centers))
    centers = scene.refine(fit.centers[occupied_in_order(tally)])
    tally, looks = scene.tally(len(centers)), 3
    while not np.array_equal(order := occupied_in_order(tally), np.arange(len(centers))):
        centers, sizes = centers[order], tally.counts[order]
        counts, _ = label_nearest(scene.pixels, centers, scene.recipe, scene.labels)
        if looks and not np.array_equal(counts, sizes):  # Ties go to the lower label, which has changed.
            tally, looks = scene.tally(len(centers)), looks - 1
        else:
            tally = Tally(counts, tally.means[order], False)
    return Classes(scene.recipe, centers, tally.means, tally.counts)


def tracked_classes(scene: Scene, fresh: Fit, previous: Model) -> Classes:
    """Classes with the ids of the `previous` frame's, whose centres stay put if moving gains little."""
    recipe, before = scene.recipe, previous._recipe
    assert before is not None
    anchors = recipe.adopt(before, previous._anchors)
    fit = track(scene.reduced, anchors, fresh)
    # A feature that has begun or ceased to vary makes the two spaces hard to compare.
    alike = np.array_equal(np.sign(recipe.gains), np.sign(before.gains)) or not any(recipe.gains)
    stays = alike and len(fresh.centers) == scene.wanted <= previous.k
    if fit.iterations or not stays:
        centers = scene.refine(fit.centers)
        # A fit to the reduced image flatters itself there, so the last word goes to the refined centres.
        old, new = (nearest_centers(scene.reduced, some).error for some in (anchors, centers))
        stays = stays and old <= STILL * new
    if stays:
        recipe, centers = replace(before, noise=recipe.noise and before.noise), previous._anchors
        label_nearest(scene.pixels, centers, recipe, scene.labels)
    tally = scene.tally(len(centers))
    k = max(previous.k, np.flatnonzero(tally.counts)[-1] + 1)
    colours = np.where(tally.counts[:k, None], tally.means[:k], _padded(previous._centers, k))
    return Classes(recipe, centers[:k], colours, tally.counts[:k])


def occupied_in_order(tally: Tally) -> np.ndarray:
    """The classes that have pixels, from dark to light."""
    order = dark_to_light(tally.means)
    return order[tally.counts[order] > 0]


def _padded(centers: np.ndarray, count: int) -> np.ndarray:
    """At least `count` centres. Those added repeat earlier ones, so their classes start empty."""
    return np.resize(centers, (max(count, len(centers)), centers.shape[1]))
