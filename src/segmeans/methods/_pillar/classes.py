"""From a fit to the reduced image to the classes of every pixel, from dark to light."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._cluster.lloyd import Fit, pad_centers
from ..._cluster.refining import refine
from ..._model import Classifier, Source
from ..._model.rules import Thresholds
from ..._model.rules.nearest import NearestFeature, label_nearest
from ..._pixels import Pixels
from ..._summaries.points import Points
from ..._summaries.survey import Tally, tally_classes
from ...features.recipe import Recipe
from ..base import dark_to_light


class Classes(NamedTuple):
    """Centres in the recipe's space, and the classes' mean colours and sizes."""

    recipe: Recipe
    features: np.ndarray
    colours: np.ndarray
    counts: np.ndarray

    def spoilt_by_filter(self, k: int) -> bool:
        """Whether the image was filtered and has fewer than k classes, which the filter may have caused."""
        return self.recipe.noise is not None and int(np.count_nonzero(self.counts)) < k

    def classifier(self, k: int, source: Source) -> Classifier:
        return Classifier("pillar", k, source, self.colours, NearestFeature(self.features, self.recipe))

    def between_thresholds(self, k: int, source: Source) -> Classifier:
        """For one channel without the filter: the same classes, cut at the values halfway between centres."""
        middles = (self.features[:-1] + self.features[1:]) / 2
        thresholds = self.recipe.values_of(middles)[:, 0]
        # However the features were rounded, each class must contain its own mean.
        means = self.colours[:, 0]
        with np.errstate(under="ignore"):
            thresholds = np.clip(thresholds, means[:-1], np.nextafter(means[1:], -np.inf))
        return Classifier("pillar", k, source, self.colours, Thresholds(thresholds))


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
        start = pad_centers(start, self.wanted)
        return refine(self.pixels, self.recipe, self.reduced, start, self.wanted, self.labels)

    def tally(self, k: int) -> Tally:
        return tally_classes(self.originals, self.labels, k)


def refine_classes(scene: Scene, fit: Fit) -> Classes:
    """Refine at full size, sort the classes, and drop the empty."""
    # Sorting by the reduced image's colours first nearly always spares labelling the image again.
    colours = scene.originals.like(scene.originals.take(scene.positions))
    labels = fit.labels[: scene.reduced.size].astype(scene.labels.dtype)
    tally = tally_classes(colours, labels, len(fit.centers))
    centers = scene.refine(fit.centers[occupied_in_order(tally)])
    return arranged(scene, scene.recipe, centers, scene.tally(len(centers)), occupied_in_order)


def arranged(
    scene: Scene, recipe: Recipe, centers: np.ndarray, tally: Tally, arrange: Callable[[Tally], np.ndarray]
) -> Classes:
    """Keep the classes that `arrange` lists, in its order, and bring the labels up to date."""
    recounts = (
        3  # Classes with tied means could swap places for ever, so their means are redone only so often.
    )
    while not np.array_equal(order := arrange(tally), np.arange(len(centers))):
        recounts += len(order) < len(centers)
        centers, sizes, colours = centers[order], tally.counts[order], tally.means[order]
        counts, _ = label_nearest(scene.pixels, centers, recipe, scene.labels)
        # Pixels of a dropped class join others, and ties go to the lower label, which has changed.
        if recounts and not np.array_equal(counts, sizes):
            tally, recounts = filled(scene.tally(len(centers)), colours), recounts - 1
        else:
            tally = Tally(counts, colours, False)
    return Classes(recipe, centers, tally.means, tally.counts)


def occupied_in_order(tally: Tally) -> np.ndarray:
    """The classes that `in_order` lists, less those that have no pixel."""
    order = in_order(tally)
    return order[tally.counts[order] > 0]


def in_order(tally: Tally) -> np.ndarray:
    """The classes from dark to light. Where several share a colour, only the largest is listed."""
    means, counts = tally.means, tally.counts.tolist()
    largest: dict[tuple[float, ...], int] = {}
    for label in dark_to_light(means).tolist():
        colour = tuple(means[label].tolist())
        if colour not in largest or counts[label] > counts[largest[colour]]:
            largest[colour] = label
    return np.array(list(largest.values()), np.int64)


def filled(tally: Tally, colours: np.ndarray) -> Tally:
    """The tally, with each empty class given its row of `colours` as its mean."""
    return Tally(tally.counts, np.where(tally.counts[:, None], tally.means, colours), False)


def class_for_each(values: np.ndarray, k: int, source: Source) -> Classifier:
    """One class for each row of `values`, for an image that has no more than k distinct values."""
    return Classifier.of("pillar", k, source, values[dark_to_light(values)] + 0.0)
