"""The pictures that show what was found: the result, and the labels."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._drawing import tints
from .._pixels.dtypes import white
from .foreground import two_tone
from .formats.picture import Page, Picture


def rendered(picture: Picture, results: list[Any], centers: np.ndarray, nodata: Any) -> Picture:
    """Each pixel as its centre. Those left out are transparent in a picture, and no-data in measurements."""
    gaps = _has_gaps(results)

    def paint(page: Page, result: Any) -> Page:
        page = replace(page, pixels=result.render())
        if not np.array_equal(result.centers, centers, equal_nan=True):  # Thresholds give each page its own.
            palette = _palette(centers, page).reshape(-1, *page.pixels.shape[2:])
            page = replace(page, pixels=palette.take(result.labels, axis=0, mode="clip"))
        if not gaps and page.nodata is None:
            return page
        keep, marker = result.labels != result.ignored, page.nodata
        if marker is None and not page.ordinary:
            marker = _marker(page.pixels.dtype, nodata)
        if marker is not None:
            page.pixels[~keep] = marker
            if not page.equals(marker)[keep].any():  # Otherwise a centre would pass for missing.
                return replace(page, nodata=marker, alpha=page.alpha if _translucent(page, result) else None)
        return replace(page, nodata=None).with_alpha(keep)

    return replace(picture, pages=list(map(paint, picture.pages, results)))


def indexed(picture: Picture, results: list[Any], centers: np.ndarray) -> Picture | None:
    """The rendered picture as a palette and indices, or None if those cannot hold it."""
    first, k, gaps = picture.pages[0], len(centers), _has_gaps(results)
    plain = first.pixels.dtype == np.uint8 and not first.bands and not (first.grey and first.profile)
    if not plain or k + gaps > 256 or any(map(_translucent, picture.pages, results)):
        return None
    palette = np.zeros((k + gaps, 4), np.uint8)  # An entry after the classes is clear.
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
    """Other pixels, where and when each page lies."""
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


def _marker(dtype: np.dtype, nodata: Any) -> float:
    """The user's no-data value if the dtype has it, else NaN or an extreme."""
    single = isinstance(nodata, int | float)
    if dtype.kind == "f":
        return float(dtype.type(nodata)) if single and abs(nodata) <= float(np.finfo(dtype).max) else np.nan
    limits = np.iinfo(dtype)
    held = single and limits.min <= nodata <= limits.max and nodata % 1 == 0
    return int(nodata if held else limits.min or limits.max)
