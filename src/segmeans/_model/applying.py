"""Labelling an image, or a block of one, that a classifier was not fitted on."""

import functools
import math

import numpy as np

from .._pixels import Pixels
from .._summaries.levels import count_levels
from .._summaries.survey import Tally, tally_classes
from .classifier import Classifier, Labelled
from .explained import explained_by_thresholds, tally_levels
from .source import Source


def prepared(classifier: Classifier, pixels: Pixels) -> Classifier:
    """Check that the classifier can label the image, and return the classifier to use.

    The image's scale is checked elsewhere. A classifier with no centres gets the image as its source.
    """
    classifier.rule.check(pixels)
    if not classifier.k and pixels.kept():
        raise ValueError(
            "the model has no classes, as every pixel that it was fitted on was left out, but image has "
            "pixels to label; fit a model on an image that has some"
        )
    if classifier.rule.has_centers:
        return classifier
    return classifier._replace(source=Source(pixels.layout, pixels.array.dtype, 0))


def apply(classifier: Classifier, pixels: Pixels, labels: np.ndarray) -> Labelled:
    """Fill flat `labels` by a `prepared` classifier, and measure what the result needs besides."""
    rule = classifier.rule
    if rule.has_centers:
        counts = classifier.label(pixels, labels)
        if rule.within == math.inf:
            return Labelled(classifier, counts)
        total = pixels.kept()
        kept_bits = pixels.kept_bits() if total < pixels.size else None
        return Labelled(classifier, counts, total=total, kept_bits=kept_bits)
    grey = classifier.source.grey(pixels, labels)
    if rule.thresholds is None or (grey.dtype.kind == "f" and grey.size):
        counts = classifier.label(grey, labels)
        return Labelled(classifier, counts, means=class_means(tally_classes(grey, labels, classifier.k)))
    levels = count_levels(grey, classifier.k)  # Exact for 8 and 16 bits, and quicker.
    counts = classifier.label(grey, labels)  # Count first, since this may overwrite the grey.
    explained = functools.partial(explained_by_thresholds, levels, rule.thresholds)
    return Labelled(classifier, counts, explained, means=class_means(tally_levels(levels, rule.thresholds)))


def class_means(tally: Tally) -> np.ndarray:
    """The mean of each class, or NaN if it is empty."""
    return np.where(tally.counts[:, None] > 0, tally.means, np.nan)
