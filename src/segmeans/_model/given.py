"""Classifiers from a user's own centres or thresholds."""

import re
from typing import Any

import numpy as np

from .._arguments import MAX_CLASSES, SPACES, choice
from .._pixels import as_array, read_pixels
from .._pixels.layout import COUNTS, GREY, MAX_CHANNELS, Layout
from ..features.recipe import colour_recipe
from .classifier import Classifier
from .rules import GivenThresholds, NearestCenter, NearestFeature, NearestLevel, Rule
from .rules.base import checked_within
from .source import Source


def from_centers(centers: Any, space: str, within: float | None, channels: str | None) -> Classifier:
    space, within = choice("space", space, SPACES), checked_within(within)
    channels = None if channels is None else choice("channels", channels, COUNTS)
    given = _numbers("centers", _parse_colours(centers, channels), MAX_CLASSES)
    rows = given[:, None] if given.ndim == 1 else given
    if rows.ndim != 2 or not 1 <= rows.shape[1] <= MAX_CHANNELS:
        raise ValueError(
            f"centers has shape {given.shape}; pass (k,), or (k, channels) with 1 to {MAX_CHANNELS}"
        )
    channels = channels or ("rgb" if rows.shape[1] == 3 else "bands")
    if (counts := COUNTS[channels]) and rows.shape[1] not in counts:
        raise ValueError(
            f"centers has shape {given.shape}, but channels is {channels!r}; pass a row of "
            f"{' or '.join(map(str, counts))} values for each centre"
        )
    layout = GREY if rows.shape[1] == 1 else Layout(-1, channels, rows.shape[1], None)
    rows = rows[:, 2::-1] if layout.reversed else rows[:, : layout.depth]  # As RGB, without any alpha.
    values = rows.astype(np.float64, order="C")
    rule: Rule = (NearestLevel if layout.depth == 1 else NearestCenter)(values, within)
    if space != "native":
        if not layout.colour or not 0 <= values.min() <= values.max() <= 65535:
            raise ValueError(
                f"centers has shape {given.shape} and runs from {values.min():g} to {values.max():g}, but "
                f"space={space!r} takes red, green and blue from 0 up; pass such colours, or space='native'"
            )
        pixels = read_pixels(rows, channel_axis=-1)
        recipe = colour_recipe(pixels, rows.dtype, space, "circular", _white(rows))
        assert recipe is not None
        rule = NearestFeature(recipe.features_of(pixels), recipe, within)
    return Classifier("centers", len(rows), Source(layout, rows.dtype, 0), values, rule)


def from_thresholds(thresholds: Any) -> Classifier:
    cuts = _numbers("thresholds", thresholds, MAX_CLASSES - 1).astype(np.float64)
    if cuts.ndim != 1 or (cuts[1:] <= cuts[:-1]).any():
        raise ValueError(f"thresholds is {cuts.tolist()}; pass a list of numbers, each above the one before")
    k, source = cuts.size + 1, Source(GREY, cuts.dtype, 0)
    return Classifier("thresholds", k, source, np.full((k, 1), np.nan), GivenThresholds(cuts))


def _parse_colours(centers: Any, channels: str | None) -> Any:
    """Convert strings like "#c8102e" to uint8 pixels with these channels. Numbers are left as they are."""
    listed = [centers] if isinstance(centers, str) else centers
    listed = listed.tolist() if isinstance(listed, np.ndarray) and listed.dtype.kind in "UO" else listed
    if not isinstance(listed, list | tuple) or not any(isinstance(each, str) for each in listed):
        return centers
    for each in listed:
        if not (isinstance(each, str) and re.fullmatch(r"#[0-9a-fA-F]{6}", each)):
            raise ValueError(
                f"centers holds {each!r}; pass colours that are all like '#c8102e', or all numbers"
            )
    opaque = np.array([list(bytes.fromhex(each[1:] + "ff")) for each in listed], np.uint8)
    order = channels if channels in ("bgr", "rgba", "bgra") else "rgb"
    return opaque[:, ["rgba".index(letter) for letter in order]]


def _numbers(name: str, value: Any, most: int) -> np.ndarray:
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; pass only those that are known")
    array = np.atleast_1d(as_array(name, value))
    if not array.size or len(array) > most:
        raise ValueError(f"{name} has shape {array.shape}; pass from 1 to {most} {name}")
    with np.errstate(over="ignore"):
        if not np.isfinite(array.astype(np.float64)).all():
            raise ValueError(f"{name} holds NaN or infinity; pass finite numbers")
    return array


def _white(colours: np.ndarray) -> int:
    """The value of white: the smallest of 1, 255 and 65,535 that suits these colours and their dtype."""
    if colours.dtype.name == "uint16" or colours.max() > 255:
        return 65535
    return 1 if colours.dtype.kind == "f" and colours.max() <= 1 else 255
