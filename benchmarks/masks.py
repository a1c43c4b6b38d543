"""Scoring masks, and the marks and margins that real pictures come with."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont


def held_out(index: int) -> bool:
    """Whether the page or image of nuclei at this place, in order of name, is kept out of training."""
    return index % 3 == 2


def dice(mask: np.ndarray, truth: np.ndarray) -> float:
    """Twice the overlap over the two areas. Two empty masks agree."""
    areas = np.count_nonzero(mask) + np.count_nonzero(truth)
    return 2 * np.count_nonzero(mask & (truth > 0)) / areas if areas else 1.0


class Spoilt(NamedTuple):
    image: np.ndarray
    scored: np.ndarray  # All but the marks, which may or may not be called foreground.
    move: Callable[[np.ndarray], np.ndarray]  # Takes a mask of the original to its place in `image`.


Spoiler = Callable[[np.ndarray], Spoilt]


def _white(image: np.ndarray) -> int:
    return 255 if image.dtype == np.uint8 else int(image.max())


def _padded(array: np.ndarray, widths: tuple, value: int = 0) -> np.ndarray:
    return np.pad(array, [*widths, (0, 0)][: array.ndim], constant_values=value)


def _bar(image: np.ndarray) -> Spoilt:
    """White on a dark picture, and black on a light one."""
    marked, scored = image.copy(), np.ones(image.shape[:2], bool)
    marked[-20:-15, -70:-15] = _white(image) * (np.median(image) < _white(image) / 2)
    scored[-22:-13, -72:-13] = False
    return Spoilt(marked, scored, lambda mask: mask)


def _strip(image: np.ndarray) -> Spoilt:
    """An instrument's settings, in white on black below the picture."""
    move = partial(_padded, widths=((0, 32), (0, 0)))
    marked = move(image)
    sheet = Image.new("1", marked.shape[1::-1])
    ImageDraw.Draw(sheet).text((6, len(image) + 8), "15.0 kV  x2,000  10 um", 1, ImageFont.load_default(15))
    marked[np.asarray(sheet)] = _white(image)
    return Spoilt(marked, ~np.asarray(sheet), move)


def _frame(width: int, white: bool, image: np.ndarray) -> Spoilt:
    move = partial(_padded, widths=((width, width),) * 2)
    framed = move(image, value=_white(image) * white)
    return Spoilt(framed, np.ones(framed.shape[:2], bool), move)


def _corners(image: np.ndarray) -> Spoilt:
    def move(array: np.ndarray) -> np.ndarray:
        return np.asarray(Image.fromarray(array).rotate(3))

    return Spoilt(move(image), np.ones(image.shape[:2], bool), move)


SPOILERS: dict[str, Spoiler] = {
    "a scale bar": _bar,
    "a data strip": _strip,
    "a thin black frame": partial(_frame, 2, False),
    "white padding": partial(_frame, 24, True),
    "black corners": _corners,
}
