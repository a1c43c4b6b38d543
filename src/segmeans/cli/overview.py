"""The original, the result, and the palette or histogram, in one picture."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .._drawing import Window, find_window, outline_objects, outline_regions
from .._pixels.dtypes import white
from .classes import Classes
from .formats.picture import Page, Picture

_PANEL, _MARGIN, _LINE, _CHART = 560, 16, 24, 120
_WIDTH = 2 * _PANEL + _MARGIN
_INK, _ACCENT = "#202020", (208, 48, 32)


def draw_overview(
    page: Page, result: Any, classes: Classes, caption: str, objects: np.ndarray | None = None
) -> Picture:
    """`result` and the labels of any `objects` are those of `page`, and `classes` those of its whole file."""
    height, width = page.size
    scale = _PANEL / max(height, width)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    thin = (slice(None, None, max(int(0.5 / scale), 1)),) * 2
    pixels, keep = page.pixels[thin], result.labels[thin] != result.ignored
    centers = result.centers if classes.foreground else classes.centers
    window = _window(page, pixels[keep], centers[:0] if classes.foreground else centers)
    windows = window, Window(0, 255) if classes.foreground else window

    sheet = Image.new("RGB", (_WIDTH + 2 * _MARGIN, size[1] + _CHART + 3 * _LINE + 3 * _MARGIN), "white")
    draw = ImageDraw.Draw(sheet)
    draw.font = ImageFont.load_default(14)
    opacity = np.ones(keep.shape) if page.alpha is None else page.alpha[thin] / white(page.alpha.dtype)
    k, kind = len(classes.counts), "classes" if classes.boxes is None else "regions"
    found = "foreground" if classes.foreground else f"{kind}: {k}"
    found += "" if objects is None else f", objects: {len(np.unique(objects[objects > 0])):,}"
    present = page.present()
    measured = np.isfinite(np.atleast_3d(pixels)).all(axis=2) & (present is None or present[thin])
    panels = (caption, pixels, measured), (found, result.render()[thin], keep)
    for column, (title, values, visible) in enumerate(panels):
        left = _MARGIN + column * (_PANEL + _MARGIN) + (_PANEL - size[0]) // 2
        alpha = np.rint(np.where(visible, opacity, 0).clip(0, 1) * 255).astype(np.uint8)
        panel = Image.fromarray(np.dstack((windows[column].shade(np.atleast_3d(values)), alpha)))
        panel = panel.resize(size, Image.Resampling.NEAREST if scale > 1 else Image.Resampling.BOX)
        shown = np.array(Image.alpha_composite(_checkers(size), panel).convert("RGB"))
        if column and classes.boxes is not None:  # Neighbouring regions can be of one colour.
            outline_regions(shown, _resized(result.labels, size), _ACCENT)
        if objects is not None:
            outline_objects(shown, _resized(objects, size))
        sheet.paste(Image.fromarray(shown), (left, _MARGIN + _LINE))
        draw.text((left, _MARGIN), title, _INK)

    top = 2 * _MARGIN + _LINE + size[1]
    if k:
        colours = [tuple(colour) for colour in windows[1].shade(centers.reshape(k, -1)).tolist()]
        if page.grey and classes.thresholds is not None and keep.any():
            _histogram(draw, top, pixels[keep], classes.thresholds, colours, window)
        else:
            sheet.paste(_checkers((_WIDTH, _CHART)), (_MARGIN, top))  # For the share that matches no class.
            _palette(draw, top, classes, colours, classes.hexes(page))
    return Picture([Page(np.asarray(sheet), profile=page.profile if page.colour else None)])


def _window(page: Page, values: np.ndarray, centers: np.ndarray) -> Window:
    """One scale for the pixels and the centres, so that rare extremes are shown if they make a class."""
    dtype = page.pixels.dtype
    ends = np.reshape(find_window(values.reshape(-1, page.channels), dtype, page.bands, 0.1), (2, -1))
    rows = [np.broadcast_to(each, (len(each), page.channels)) for each in (ends, np.c_[centers]) if each.size]
    return find_window(np.concatenate(rows), dtype, page.bands)


def _resized(labels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Each new pixel has the largest label that it covers, so that small objects are not skipped."""
    for axis, length in (1, size[0]), (0, size[1]):
        step = labels.shape[axis] / length
        starts = np.arange(length) * step + min(step, 1) / 2
        labels = np.maximum.reduceat(labels, starts.astype(np.intp), axis)
    return labels


def _checkers(size: tuple[int, int]) -> Image.Image:
    rows, columns = np.indices(size[::-1]) // 8
    return Image.fromarray(np.where((rows + columns) % 2, 204, 240).astype(np.uint8)).convert("RGBA")


def _palette(
    draw: ImageDraw.ImageDraw, top: int, classes: Classes, colours: list[Any], hexes: list[str] | None
) -> None:
    """A bar in which each class is as wide as its share."""
    edges = _MARGIN + _WIDTH * np.concatenate(([0], np.cumsum(classes.shares)))
    for label, (left, right) in enumerate(pairwise(edges)):
        if right > left:
            draw.rectangle((left, top, right, top + _CHART), colours[label])
        lines = f"{label}: {classes.shares[label]:.1%}", hexes[label] if hexes else ""
        if max(map(draw.textlength, lines)) + 4 < right - left:
            draw.text((left, top + _CHART + 6), "\n".join(lines), _INK)
    draw.rectangle((_MARGIN, top, _MARGIN + _WIDTH, top + _CHART), outline=_INK)


def _histogram(
    draw: ImageDraw.ImageDraw,
    top: int,
    values: np.ndarray,
    thresholds: np.ndarray,
    colours: list[Any],
    window: Window,
) -> None:
    """The grey levels over a strip of their classes' shades, with a line at each threshold."""
    low, high = window
    bins = 256
    if values.dtype.kind != "f":  # The same number of levels in each bin, or the outline would be a comb.
        levels = math.ceil(high) - math.floor(low) + 1
        step = -(-levels // bins)
        bins, low = -(-levels // step), math.floor(low) - 0.5
        high = low + bins * step
    span = (high - low) or 1
    counts = np.histogram((values.astype(float) - low) / span, bins, (0, 1))[0]
    heights, bottom = np.sqrt(counts / max(counts.max(), 1)) * (_CHART - 4), top + _CHART
    for index, tall in enumerate(heights):
        left, right = (_MARGIN + _WIDTH * edge / bins for edge in (index, index + 1))
        if tall:
            draw.rectangle((left, bottom - tall, right, bottom), "#7088a8")
    places = (_MARGIN + _WIDTH * ((thresholds - low) / span).clip(0, 1)).tolist()
    for left, right, colour in zip([_MARGIN, *places], [*places, _MARGIN + _WIDTH], colours, strict=True):
        draw.rectangle((left, bottom, right, bottom + 16), colour, _INK)
    free = 0.0
    for place, threshold in zip(places, thresholds, strict=True):
        draw.line((place, top, place, bottom + 20), _ACCENT)
        text = f"{threshold:.6g}"
        left = place - draw.textlength(text) / 2
        if left > free:
            draw.text((left, bottom + _LINE), text, _ACCENT)
            free = left + draw.textlength(text) + 6
