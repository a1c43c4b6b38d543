"""Checking marks, and choosing the marked pixels to learn from."""

from typing import Any, NamedTuple

import numpy as np

from .._arguments import MAX_CLASSES
from .._pixels import Pixels, as_array
from .._pixels.slices import flat_slice

MOST_MARKED_CLASSES = 64
_PER_CLASS = 1500  # Pixels that are sampled, at most.
_SUM_UNIT = 2.0**40  # Values are summed in this unit, so that the largest floats do not overflow.


class Sample(NamedTuple):
    """Marked pixels, as parallel arrays."""

    images: np.ndarray  # Which image each is in.
    positions: np.ndarray
    classes: np.ndarray
    draws: np.ndarray  # A random number for each. Those with the least in their class are the sample.

    def select(self, keep: np.ndarray) -> "Sample":
        return Sample(*(column[keep] for column in self))

    def within(self, image: int) -> np.ndarray:
        """The positions in one image."""
        return self.positions[self.images == image]


def read_marks(marks: Any, pixels: Pixels) -> np.ndarray:
    """One image's marks. Masked entries are unmarked, and a palette image counts by its indices."""
    array = as_array("marks", marks)
    if array.dtype.kind == "f":
        raise TypeError(
            f"marks is {array.dtype.name}; pass integers, with 0 for unmarked pixels, or a boolean mask"
        )
    if array.shape != pixels.shape:
        raise ValueError(
            f"marks has shape {array.shape}; pass marks of shape {pixels.shape}, the image's without channels"
        )
    return marks if isinstance(marks, np.ma.MaskedArray) else array


def sample_marks(images: list[Pixels], marks: list[np.ndarray]) -> tuple[Sample, np.ndarray]:
    """An even sample of each class, however rare, and the (k, channels) means of all the marked pixels."""
    if len({each.dtype == bool for each in marks}) > 1:
        raise TypeError(
            "marks mixes booleans, where 0 is a class, with integers, where it is not; pass one kind"
        )
    random = np.random.default_rng(0)
    none = np.empty(0, np.int64)
    sample = Sample(none, none, none, np.empty(0))
    limits = np.ones(MAX_CLASSES)  # A draw above its class's limit cannot enter the sample.
    counts, marked = np.zeros(MAX_CLASSES, np.int64), np.zeros(MAX_CLASSES, bool)
    sums = np.zeros((MAX_CLASSES, images[0].depth))
    for number, (pixels, own) in enumerate(zip(images, marks, strict=True)):
        step = min(pixels.step, 1 << 16)
        for start in range(0, pixels.size, step):
            stop = min(start + step, pixels.size)
            places, classes = _marked(own, start, stop)
            if not places.size:
                continue
            marked[classes] = True
            values, keep = pixels.block(start, stop)
            if keep.size:
                places, classes = places[keep[places] != 0], classes[keep[places] != 0]
            counts += np.bincount(classes, minlength=MAX_CLASSES)
            for channel, band in enumerate(pixels.bands):
                in_units = values[places, band].astype(np.float64) / _SUM_UNIT
                sums[:, channel] += np.bincount(classes, in_units, MAX_CLASSES)
            _check_count(np.count_nonzero(counts))
            draws = random.random(places.size)
            new = Sample(np.full(places.size, number), start + places, classes, draws)
            entering = draws < limits[classes]
            sample = _thinned(
                Sample(*(np.r_[a, b[entering]] for a, b in zip(sample, new, strict=True))), limits
            )
    _check_classes(marked, counts > 0, marks[0].dtype == bool)
    k = np.flatnonzero(counts)[-1] + 1
    return sample, sums[:k] / np.where(counts[:k], counts[:k], np.nan)[:, None] * _SUM_UNIT


def _marked(marks: np.ndarray, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
    """The marked pixels of a range, counted from its start, and their classes."""
    numbers = flat_slice(np.ma.getdata(marks), marks.ndim, start, stop).reshape(-1).copy()
    marked = np.ones(numbers.size, bool) if numbers.dtype == bool else numbers != 0
    if (hidden := np.ma.getmask(marks)) is not np.ma.nomask:
        marked &= ~flat_slice(np.asarray(hidden), marks.ndim, start, stop).reshape(-1)
    places = np.flatnonzero(marked)
    classes = numbers[places]
    for extreme in (int(classes.min(initial=0)), int(classes.max(initial=0))):
        if not 0 <= extreme < MAX_CLASSES:
            raise ValueError(
                f"marks holds {extreme}; pass 0 for unmarked pixels, and classes from 1 to {MAX_CLASSES - 1}"
            )
    return places, classes.astype(np.int64)


def _thinned(sample: Sample, limits: np.ndarray) -> Sample:
    """The pixels with the least draws in each class. Lowers the `limits` of the classes that are full."""
    for label in np.flatnonzero(np.bincount(sample.classes) > _PER_CLASS):
        limits[label] = np.partition(sample.draws[sample.classes == label], _PER_CLASS)[_PER_CLASS]
    return sample.select(sample.draws < limits[sample.classes])


def _check_count(count: Any) -> None:
    if count > MOST_MARKED_CLASSES:
        raise ValueError(
            f"marks has more than {MOST_MARKED_CLASSES} classes; if it numbers objects, pass marks > 0"
        )


def _check_classes(marked: np.ndarray, usable: np.ndarray, boolean: bool) -> None:
    """Both arrays have a flag for each class: whether it has any marks, and any on kept pixels."""
    if (lost := np.flatnonzero(marked & ~usable)).size:
        which = f"of class {lost[0]} " if usable.any() else ""
        raise ValueError(f"all the marks {which}lie on pixels that are left out; mark pixels that have data")
    classes = np.flatnonzero(marked)
    if not classes.size:
        raise ValueError("marks has no marked pixel; mark at least two classes")
    if classes.size == 1 and boolean:
        raise ValueError(f"marks has only one class, as it is all {bool(classes[0])}; pass a mask with both")
    if classes.size == 1:
        raise ValueError(
            f"marks has only one class, {classes[0]}, since 0 is unmarked; mark the background too with "
            "another number, or pass marks > 0 if it is a whole mask"
        )
