"""The HTML with which results show themselves in a notebook: small pictures beside the first rows of a table.

Work and size are bounded whatever the image. Without Pillow there are no pictures.
"""

import base64
import html
import io
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .._pixels import Layout, is_dask
from .overlays import outline_regions
from .shades import center_shades
from .tints import object_tints, tints

_SIDE = 256  # A picture's longer side.
_ROWS = 16
_CHANNELS = 6  # Of a centre, the most that are written out.
_SWATCH = "display:inline-block;padding:.5em;margin-left:.5em;vertical-align:-.15em;outline:1px solid #888"
_CHECKS = "repeating-conic-gradient(#ccc 0 25%,#fff 0 50%) 0 0/12px 12px"  # What shows through clear pixels.
_LAZY = "The labels are lazy, and have not been computed."

Columns = dict[str, Iterable[str]]  # Headings, and the HTML of the cells under each.
# Gives the labels at (indices of the leading axes, rows, columns) as a (rows, columns) array.
Sampler = Callable[[tuple[int, ...], np.ndarray, np.ndarray], np.ndarray]


def show_classes(owner: Any, dtype: np.dtype, layout: Layout, labels: Any = None) -> str:
    """Of a `Model`, or of a `Segmentation` and its labels. Whatever is lazy is left out."""
    k, centers, pictures, notes = owner.k, owner.centers, [], []
    columns: Columns = {"label": map(_swatch, tints(min(k, _ROWS)), range(k))}
    shades = tints(k)
    if not is_dask(centers) and np.isfinite(centers).any():
        shades = center_shades(centers, dtype, layout)
        columns["centre"] = _centers(centers, shades, dtype, layout)
    if (thresholds := owner.thresholds) is not None:
        columns["up to"] = [*map(_numbers, thresholds[:_ROWS]), ""]
    if is_dask(labels):
        notes.append(_LAZY)
    elif labels is not None:
        columns["share"] = map(_share, owner.fractions)
        small = _thumbnail(labels.shape, _sampler(labels), notes)
        pictures = [_paint(small, shades), _paint(small, tints(k))]
        if left_out := labels.size - int(owner.counts.sum()):
            notes.append(f"Pixels in no class: {left_out:,}.")
        if (explained := owner.explained) is not None:
            notes.append(f"Variance explained: {explained:.1%}.")
    return _card(owner, pictures, columns, k, notes)


def show_regions(regions: Any, dtype: np.dtype, layout: Layout) -> str:
    """Of `Regions`."""
    centers, notes = regions.centers, list[str]()
    shades = center_shades(centers, dtype, layout)
    small = _thumbnail(regions.labels.shape, _sampler(regions.labels), notes)
    columns: Columns = {
        "label": map(str, range(regions.n)),
        "centre": _centers(centers, shades, dtype, layout),
        "share": map(_share, regions.fractions),
        "box": map(_numbers, regions.boxes),
    }
    picture = outline_regions(_paint(small, shades), small, (32, 32, 32, 255))
    return _card(regions, [picture], columns, regions.n, notes)


def show_objects(objects: Any, shape: tuple[int, ...], sample: Sampler | None) -> str:
    """Of `Objects`, whose labels need not have been painted. Lazy labels have no `sample`."""
    notes: list[str] = []
    ids, first, pictures = objects.ids, objects.ids[:_ROWS], []
    if sample is None:
        notes.append(_LAZY)
    else:
        small = np.append(0, ids)[_thumbnail(shape, sample, notes)]
        pictures.append(np.where(small[..., None] > 0, object_tints(small), np.uint8(24)))
    columns: Columns = {
        "label": map(_swatch, object_tints(first), first),
        "pixels": map(_numbers, objects.areas),
        "centroid": (_numbers(np.round(each, 1)) for each in objects.centroids),
        "box": map(_numbers, objects.boxes),
    }
    if (means := objects.means) is not None:
        columns["mean"] = map(_numbers, means)
    return _card(objects, pictures, columns, objects.n, notes)


def _sampler(labels: np.ndarray) -> Sampler:
    return lambda plane, rows, columns: np.atleast_2d(labels[plane])[np.ix_(rows, columns)]


def _thumbnail(shape: tuple[int, ...], sample: Sampler, notes: list[str]) -> np.ndarray:
    """The labels of the middle slice, enlarged or thinned to a small picture. Adds a note of which slice."""
    if 0 in shape:
        return np.zeros((0, 0), np.uint8)
    plane, sides = tuple(length // 2 for length in shape[:-2]), (1, *shape)[-2:]
    if plane:
        notes.append(f"Showing slice {list(plane)}.")
    sizes = [max(round(side * _SIDE / max(sides)), 16) for side in sides]
    rows, columns = (
        (2 * np.arange(size) + 1) * side // (2 * size) for side, size in zip(sides, sizes, strict=True)
    )
    return sample(plane, rows, columns)


def _paint(labels: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """RGBA, clear where a label has no colour."""
    palette = np.zeros((len(colours) + 1, 4), np.uint8)
    palette[:-1, :3], palette[:-1, 3] = colours, 255
    return palette.take(labels, axis=0, mode="clip")


def _centers(centers: np.ndarray, shades: np.ndarray, dtype: np.dtype, layout: Layout) -> Iterable[str]:
    as_hex = dtype == np.uint8 and layout.colour and centers.ndim == 2
    for center, shade in zip(centers, shades, strict=True):
        if np.isnan(center).any():
            yield ""
        else:
            yield _swatch(shade, f"#{shade.tobytes().hex()}" if as_hex else _numbers(center))


def _swatch(colour: np.ndarray, text: Any) -> str:
    return f'{text}<span style="{_SWATCH};background:#{colour.tobytes().hex()}"></span>'


def _numbers(values: Any) -> str:
    values = np.ravel(values)
    written = [str(each) if values.dtype.kind in "ui" else f"{each:.6g}" for each in values[:_CHANNELS]]
    return ", ".join(written) + ", …" * (values.size > _CHANNELS)


def _share(fraction: float) -> str:
    return "&lt;0.1%" if 0 < fraction < 0.001 else f"{fraction:.1%}"


def _image(picture: np.ndarray) -> str:
    try:
        from PIL import Image
    except ImportError:
        return ""
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG")
    source = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
    return f'<img src="{source}" alt="labels" style="margin:0;outline:1px solid #888;background:{_CHECKS}">'


def _card(owner: Any, pictures: list[np.ndarray], columns: Columns, count: int, notes: list[str]) -> str:
    """The owner's `repr`, which can hold text from a user's file, over its pictures, table and notes."""
    if count > _ROWS:
        notes.append(f"The first {_ROWS} of {count:,} rows.")
    rows = zip(range(min(count, _ROWS)), *columns.values(), strict=False)
    cell = '<{0} style="text-align:right;padding:.15em .6em">{1}</{0}>'.format
    head = "".join(cell("th", name) for name in columns)
    body = "".join(f"<tr>{''.join(cell('td', each) for each in row[1:])}</tr>" for row in rows)
    table = f'<table style="margin:0"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    images = "".join(_image(picture) for picture in pictures if picture.size)
    return (
        f"<div><code>{html.escape(repr(owner))}</code>"
        '<div style="display:flex;flex-wrap:wrap;align-items:flex-start;gap:1em;margin:.5em 0">'
        f"{images}{table if count else ''}</div><small>{' '.join(notes)}</small></div>"
    )
