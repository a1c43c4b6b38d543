"""Pillar k-means from frame to frame. Each is normalised anew, so centres must be carried between spaces."""

import functools
from dataclasses import replace

import numpy as np

from .._cluster.lloyd import Fit, nearest_centers, pad_centers
from .._model import Classifier, Labelled, Source
from .._model.rules.nearest import NearestFeature, label_nearest
from .._pixels import Pixels
from .._summaries.reservoir import as_pixels
from .._summaries.survey import Tally
from ..features.recipe import Recipe
from ..methods import Pillar
from ..methods._pillar.classes import Classes, Scene, arranged, filled, in_order
from .ids import ids_by_points, keep_ids, with_ids
from .keep_or_move import stays, track


def follow_pillar(
    method: Pillar, pixels: Pixels, k: int, source: Source, labels: np.ndarray, previous: Classifier
) -> Labelled:
    labelled = method.segment(pixels, k, source, labels, functools.partial(_track_classes, previous))
    if isinstance(labelled.classifier.rule, NearestFeature):
        return labelled
    classifier = keep_ids(labelled.classifier, previous)  # The frame has at most k values.
    return Labelled(classifier, classifier.label(pixels, labels))


def _track_classes(previous: Classifier, scene: Scene, fresh: Fit) -> Classes:
    """Classes with the ids of the `previous` frame's. On one channel, that is from dark to light."""
    recipe, centers = _track_centers(scene, fresh, previous)
    tally = scene.tally(len(centers))
    k = max(previous.k, np.flatnonzero(tally.counts).max(initial=0) + 1)
    tally = filled(Tally(tally.counts[:k], tally.means[:k], False), pad_centers(previous.centers, k))
    arrange = in_order if scene.originals.depth == 1 else lambda tally: np.sort(in_order(tally))
    return arranged(scene, recipe, centers[:k], tally, arrange)


def _track_centers(scene: Scene, fresh: Fit, previous: Classifier) -> tuple[Recipe, np.ndarray]:
    """Label the frame. Returns the recipe and the centres that were used.

    They are the `previous` frame's if moving the centres would gain little.
    """
    recipe, rule = scene.recipe, previous.rule
    if not isinstance(rule, NearestFeature):  # The last frame had at most k values: keep only its ids.
        anchors = recipe.features_of(as_pixels(previous.centers))
        ids = ids_by_points(scene.reduced, nearest_centers(scene.reduced, anchors), fresh)
        return recipe, scene.refine(with_ids(anchors, fresh.centers, ids))
    before = rule.recipe
    # A repeated frame keeps its centres, since a second search could end elsewhere.
    if recipe.fingerprint != before.fingerprint:
        anchors = recipe.adopt(before, rule.anchors)
        fit = track(scene.reduced, anchors, fresh)
        # A feature that has begun or ceased to vary makes the two spaces hard to compare.
        alike = np.array_equal(np.sign(recipe.gains), np.sign(before.gains)) or not any(recipe.gains)
        may_stay = alike and len(fresh.centers) == scene.wanted <= previous.k
        if fit.iterations or not may_stay:
            centers = scene.refine(fit.centers)
            # Centres that were fitted to the reduced image would flatter themselves on it. So compare the
            # old ones with those that were refined on every pixel.
            old, new = (nearest_centers(scene.reduced, some).error for some in (anchors, centers))
            if not (may_stay and stays(old, new)):
                return recipe, centers
    recipe = replace(before, noise=recipe.noise and before.noise, fingerprint=recipe.fingerprint)
    label_nearest(scene.pixels, rule.anchors, recipe, scene.labels)
    return recipe, rule.anchors
