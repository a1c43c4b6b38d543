"""The pictures that show what was found: the result, and the labels."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._drawing import tints
from .._pixels.dtypes import white
from .foreground import two_tone
from .formats.picture import Page, Picture


def rendered(picture: Picture, results: list[Any], centers: np.ndarray, nodata: Any, tiff: bool) -> Picture:
    """Each pixel as its centre. Those left out are transparent in a picture, and no-data in measurements.

    In a `tiff` they are also no-data where ImageJ could not open alpha: in grey, and in 16-bit stacks.
    """
    gaps, first = _has_gaps(results), picture.pages[0]
    deep_stack = first.pixels.itemsize > 1 and len(picture.pages) > 1
    avoid_alpha = tiff and (first.grey or deep_stack)
    usual_marker = None
    if gaps and not first.ordinary:
        usual_marker = _marker(first.pixels.dtype, nodata)
    elif gaps and avoid_alpha and not any(map(_translucent, picture.pages, results)):
        usual_marker = _unused_level(_palette(centers, first), nodata)

    def paint(page: Page, result: Any) -> Page:
        page = replace(page, pixels=result.render())
        if not np.array_equal(result.centers, centers, equal_nan=True):  # With --thresholds, pages differ.
            palette = _palette(centers, page).reshape(-1, *page.pixels.shape[2:])
            page = replace(page, pixels=palette.take(result.labels, axis=0, mode="clip"))
        if not gaps and page.nodata is None:
            return page
        keep = result.labels != result.ignored
        marker = usual_marker if page.nodata is None else page.nodata
        if marker is not None:
            page.pixels[~keep] = marker
            if page.has_data(marker)[keep].all():  # Otherwise a centre would pass for missing.
                return replace(page, nodata=marker, alpha=page.alpha if _translucent(page, result) else None)
        return replace(page, nodata=None).with_alpha(keep)

    return replace(picture, pages=list(map(paint, picture.pages, results)))


def indexed(picture: Picture, results: list[Any], centers: np.ndarray) -> Picture | None:
    """The rendered picture as a palette and indices, or None if those cannot hold it."""
    first, k, gaps = picture.pages[0], len(centers), _has_gaps(results)
    plain = first.pixels.dtype == np.uint8 and not first.bands and not (first.grey and first.profile)
    if not plain or k + gaps > 256 or any(map(_translucent, picture.pages, results)):
        return None
    palette = np.zeros((k + gaps, 4), np.uint8)  # The entry after the classes is transparent.
    palette[:k, :3], palette[:k, 3] = _palette(centers, first), 255
    indices = [result.labels.clip(0, min(k, 255)).astype(np.uint8) for result in results]
    return _with_pixels(picture, indices, palette=palette, profile=first.profile)


def black_and_white(picture: Picture, results: list[Any]) -> Picture:
    """One bit a pixel, for --foreground. Pixels left out join the background."""
    return replace(_with_pixels(picture, [two_tone(result) > 0 for result in results]), chunks=())


def labelled(picture: Picture, labels: list[np.ndarray], blank: int, table: bool) -> Picture:
    """The label image. `blank` is the label of no class or object; `table` asks for a colour table."""
    palette = None
    if table and labels[0].itemsize <= 2:
        if blank == 0 and max(page.max() for page in labels) < 256:  # Few objects fit a PNG's palette.
            labels = [page.astype(np.uint8) for page in labels]
        palette = np.full((white(labels[0].dtype) + 1, 4), 255, np.uint8)
        palette[:, :3], palette[blank] = np.roll(tints(len(palette)), blank == 0, axis=0), 0
    nodata = blank if any(page.geotags for page in picture.pages) else None
    return replace(_with_pixels(picture, labels, nodata=nodata, palette=palette), chunks=())


def _with_pixels(picture: Picture, arrays: list[np.ndarray], **fields: Any) -> Picture:
    """The picture with other pixels. Each page keeps its place, scale and duration."""
    pages = [
        Page(new, density=old.density, geotags=old.geotags, scale=old.scale, duration=old.duration, **fields)
        for old, new in zip(picture.pages, arrays, strict=True)
    ]
    return replace(picture, pages=pages)


def _has_gaps(results: list[Any]) -> bool:
    return any(result.counts.sum() < result.labels.size for result in results)


def _translucent(page: Page, result: Any) -> bool:
    """Whether any pixel that has a class is less than opaque."""
    return page.alpha is not None and bool(
        (page.alpha[result.labels != result.ignored] < white(page.alpha.dtype)).any()
    )


def _palette(centers: np.ndarray, page: Page) -> np.ndarray:
    """A row for each centre, in the page's channels and dtype."""
    rows = np.nan_to_num(centers[:, None] if centers.ndim == 1 else centers)
    rows = rows if page.pixels.dtype.kind == "f" else np.rint(rows)
    return np.broadcast_to(rows, (len(rows), page.channels)).astype(page.pixels.dtype)


def _unused_level(palette: np.ndarray, nodata: Any) -> int | None:
    """A level that no centre has in any channel: the user's no-data value if possible, else the darkest."""
    unused = np.setdiff1d(np.arange(white(palette.dtype) + 1), palette).tolist()
    return int(nodata) if nodata in unused else min(unused, default=None)


def _marker(dtype: np.dtype, nodata: Any) -> float:
    """The user's no-data value if the dtype has it, else NaN or an extreme."""
    single = isinstance(nodata, int | float)
    if dtype.kind == "f":
        return float(dtype.type(nodata)) if single and abs(nodata) <= float(np.finfo(dtype).max) else np.nan
    limits = np.iinfo(dtype)
    held = single and limits.min <= nodata <= limits.max and nodata % 1 == 0
    return int(nodata if held else limits.min or limits.max)
