"""Pillar k-means of a Dask image is fitted on a sample. One more pass finds the classes' true means."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from .._model import Classifier, label_dtype
from .._model.rules import NearestFeature
from .._pixels import Pixels
from .._summaries.survey import Tally, tally_classes
from ..methods._pillar.classes import filled, occupied_in_order

# total(job, add) is one pass: the sum, by add(a, b), of job(pixels, own) on each block. See `summarise_part`.
Total = Callable[[Callable[[Pixels, Pixels], Any], Callable[[Any, Any], Any]], Any]


def with_true_means(total: Total, classifier: Classifier) -> Classifier:
    """Replace the sample's mean colours by those of every pixel, and sort the classes by them again."""
    while True:
        tally = total(functools.partial(_tally, classifier), Tally.__add__)
        rule = classifier.rule
        if not isinstance(rule, NearestFeature):  # Classes between thresholds are always in order.
            return classifier._replace(centers=filled(tally, classifier.centers).means)
        order = occupied_in_order(tally)
        rule = NearestFeature(rule.anchors[order], rule.recipe)
        classifier = classifier._replace(centers=tally.means[order], rule=rule)
        # If two classes had one colour, one is gone and its pixels have joined others, whose means move.
        if len(order) == np.count_nonzero(tally.counts):
            return classifier


def _tally(classifier: Classifier, pixels: Pixels, own: Pixels) -> Tally:
    labels = np.empty(pixels.size, label_dtype(classifier.k))
    classifier.label(pixels, labels)
    if own is not pixels:
        _, keep = own.block(0, own.size)
        labels[keep == 0] = np.iinfo(labels.dtype).max
    return tally_classes(pixels, labels, classifier.k)
