"""`learn`: from images and their marks to a model."""

import math
from typing import Any

import numpy as np

from .._model import Classifier, Model, Source
from .._model.rules import Learned
from .._model.scale import OneScale
from .._pixels import Pixels, read_pixels
from .._segment import _each
from .examples import features_at, find_projection, find_wild
from .marks import read_marks, sample_marks
from .training import train

_EVEN_SAMPLE = 3000  # Pixels, marked or not, that show how common each class is.


def learn(
    images: Any,
    marks: Any,
    *,
    mask: Any = None,
    nodata: Any = None,
    channel_axis: int | str | None = "auto",
    channels: str | None = None,
) -> Model:
    """Learn classes from marked pixels, by their colour, edges and texture.

    The keywords are those of `segment`.

    Parameters
    ----------
    images : an image, or several
        They may differ in size, but share their channels and scale, and `mask` applies to each. A volume is
        seen plane by plane.
    marks : an array for each image, of its shape without channels
        In integers, 0 is unmarked and every other number is a class. Booleans are a whole truth, with the
        labels 0 and 1.

    Returns
    -------
    Model
        Its labels are the marks' numbers. Its `centers` are the means of the marked pixels, and NaN for a
        number that was not used.

    Examples
    --------
    >>> image = np.full((40, 60), 100, np.uint8)
    >>> image[::2, 30:], image[1::2, 30:] = 50, 150  # Stripes of the same mean.
    >>> marks = np.zeros(image.shape, np.uint8)
    >>> marks[10:30, 10], marks[10:30, 50] = 1, 2
    >>> model = learn(image, marks)
    >>> model.segment(image).labels[20, [5, 15, 45, 55]].tolist(), model.centers.tolist()
    ([1, 1, 2, 2], [nan, 100.0, 100.0])
    """
    listed = list(_each(images))
    single = len(listed) == 1 and listed[0] is images
    marks = [marks] if single else list(_each(marks))
    if not listed:
        raise ValueError("images is empty; pass an image, or several")
    if len(marks) != len(listed):
        raise ValueError(f"there are {len(listed)} images but marks for {len(marks)}; pass marks for each")
    source, read = _read_images(listed, (mask, nodata, channel_axis, channels))
    sample, centers = sample_marks(read, list(map(read_marks, marks, read)))
    # The sample is in the order of the images, so what is gathered from each in turn lines up with it.
    taken = [pixels.take(sample.within(number))[:, pixels.bands] for number, pixels in enumerate(read)]
    values = np.nan_to_num(np.concatenate(taken, dtype=np.float64), posinf=0, neginf=0)
    tame = ~find_wild(values, sample.classes)
    sample = sample.select(tame)
    classes, members = np.unique(sample.classes, return_inverse=True)
    projection = find_projection(values[tame], members)

    marked, everywhere = [], []
    for number, pixels in enumerate(read):
        positions, kept = sample.within(number), pixels.kept()
        even = pixels.spread(min(math.ceil(_EVEN_SAMPLE / len(read)), kept), kept) if kept else positions
        features = features_at(pixels, projection, np.r_[positions, even])
        marked.append(features[:, : len(positions)])
        everywhere.append(features[:, len(positions) :])
    network = train(projection, np.hstack(marked), members, np.hstack(everywhere))
    return Model(Classifier("learned", len(centers), source, centers, Learned(projection, network, classes)))


def _read_images(images: list[Any], options: tuple[Any, Any, Any, Any]) -> tuple[Source, list[Pixels]]:
    """The images, checked to be of one kind and scale, and measured from the first one's origin."""
    source = Source.of(first := read_pixels(images[0], *options))
    read = [first, *(read_pixels(each, *options, source.layout) for each in images[1:])]
    one_scale = OneScale()
    for number, pixels in enumerate(read if len(read) > 1 else []):
        source.check_kind(pixels.array.dtype)
        one_scale.check(number, pixels)
    return source, [pixels.shifted(source.origin) for pixels in read]
