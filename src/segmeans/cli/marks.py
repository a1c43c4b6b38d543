"""--marks: a label image, a black-and-white mask or painted strokes, as marks for `learn`."""

from typing import NamedTuple

import numpy as np

from .._learn.marks import MOST_MARKED_CLASSES
from .._pixels.dtypes import white
from .formats.picture import Page

_LUMA = 299, 587, 114
_SAME_PAINT = 20  # Colours this close, on a scale to 255, differ only by rounding.
_LEAST_OPACITY = 0.25  # Of the most opaque stroke. The rest of a soft edge is unmarked.
_RARE = 0.2  # A blend has fewer pixels than this share of the commonest paint.
_MOST_OUTLINES = 3  # Classes of a label image that may be thin lines between others, like a soft edge.
_MOST_COLOURS = 50_000  # More are a photograph.


class Marks(NamedTuple):
    planes: np.ndarray  # (pages, height, width), as `learn` takes them.
    paints: list[str]  # The colours of classes 1, 2 and so on, if they were painted.


def read_marks(pages: list[Page]) -> Marks:
    if len({page.size for page in pages}) > 1:
        raise ValueError("its pages differ in size; pass marks for pages of one size")
    if pages[0].bands:
        raise ValueError("it has bands; pass a grey label image, or strokes on a clear layer")
    if pages[0].pixels.dtype.kind == "f":
        raise ValueError("it holds floats; save the marks as integers, with 0 for unmarked pixels")
    pixels = np.stack([np.atleast_3d(page.pixels) for page in pages])
    if any(page.alpha is not None and page.alpha.min() == 0 for page in pages):
        alpha = np.stack([page.with_alpha().samples()[..., -1] for page in pages])
        covered = alpha > _LEAST_OPACITY * alpha.max()
        return _painted(pixels, covered, covered)
    if (pixels == pixels[..., :1]).all():
        return Marks(_numbered(pixels[..., 0], pages[0].nodata), [])
    if pixels.any(axis=-1).all():
        raise ValueError("it has colours, but nothing is clear or black; save the strokes' layer by itself")
    top = white(pixels.dtype)
    on_white = (pixels == top).all(axis=-1).mean() > 0.5
    on_picture = (pixels[:, :, 1:] != pixels[:, :, :-1]).any(axis=-1).mean() > 0.5
    if on_white or on_picture:
        raise ValueError("its strokes lie on white or on a picture; save the strokes' layer by itself")
    strength = pixels.max(axis=-1)
    return _painted(pixels, strength > _SAME_PAINT / 255 * top, ~_on_slope(strength))


def _on_slope(grey: np.ndarray) -> np.ndarray:
    """Which pixels have both a darker and a lighter neighbour in their page, as those of a soft edge do."""
    from scipy import ndimage

    return (ndimage.minimum_filter(grey, (1, 3, 3)) < grey) & (grey < ndimage.maximum_filter(grey, (1, 3, 3)))


def _numbered(grey: np.ndarray, nodata: float | None) -> np.ndarray:
    """A label image as it is, or black and white as booleans."""
    top = white(grey.dtype)
    pure = (grey == 0) | (grey == top)
    # In a black-and-white mask, any greys are its soft edges. In a label image they are flat.
    shades, sloping = grey[~pure], _on_slope(grey)[~pure]
    if grey.max() == top and (pure.all() or (pure.mean() > 0.5 and sloping.mean() > 0.5)):
        return grey > top // 2
    _, shade_of, counts = np.unique(shades, return_inverse=True, return_counts=True)
    edge_shades = np.count_nonzero(np.bincount(shade_of, sloping) > counts / 2)
    if edge_shades > max(len(counts) / 2, _MOST_OUTLINES):
        raise ValueError("its greys have soft edges; paint with a hard brush, or on a clear layer")
    return grey if nodata is None else np.where(grey == nodata, 0, grey)


def _painted(pixels: np.ndarray, stroked: np.ndarray, covered: np.ndarray) -> Marks:
    """Each paint as a class, from dark to light. Where two are blended, pixels stay unmarked.

    Only the colours of `covered` pixels are read. Those of them that are not `stroked` are the ground.
    """
    from scipy import ndimage

    rgb = np.rint(pixels[covered] * np.float32(255 / white(pixels.dtype))).astype(np.int32)
    packed = np.broadcast_to(rgb, (len(rgb), 3)) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    codes, colour_of, counts = np.unique(packed, return_inverse=True, return_counts=True)
    if len(codes) > _MOST_COLOURS:
        raise ValueError(f"it has {len(codes):,} colours; save the strokes' layer by itself")
    colours = codes[:, None] >> [16, 8, 0] & 255
    strokes = ndimage.label(stroked, np.ones((3, 3, 3)))[0][covered]
    paints, paint_of = _find_paints(colours, counts, colour_of, strokes)
    grounds = np.unique(paint_of[strokes == 0])
    classes = sorted((at for at in paints if at not in grounds), key=lambda at: colours[at] @ _LUMA)
    if len(classes) < 2:
        raise ValueError("it has strokes in fewer than two colours; paint the background too, in another")
    numbers = np.zeros(len(codes) + 1, np.uint8)  # The last is for blends.
    numbers[classes] = range(1, len(classes) + 1)
    planes = np.zeros(covered.shape, np.uint8)
    planes[covered] = numbers[paint_of]
    return Marks(planes, [f"#{codes[at]:06x}" for at in classes])


def _find_paints(
    colours: np.ndarray, counts: np.ndarray, colour_of: np.ndarray, strokes: np.ndarray
) -> tuple[list[int], np.ndarray]:
    """Which colours are paints, and each covered pixel's paint, or -1 for a blend.

    `colour_of` and `strokes` give each covered pixel's colour and connected stroke. A rare colour is a blend
    in each stroke whose paints can be mixed to give it. Stroke 0 is the ground, which mixes with them all.
    """
    paints: list[int] = []
    holds = np.zeros((strokes.max(initial=0) + 1, MOST_MARKED_CLASSES + 1), bool)  # By stroke, then by paint.
    paint_of, settled = np.full(len(colour_of), -1), np.zeros(len(colours), bool)
    for at in np.argsort(-counts, kind="stable").tolist():
        if settled[at]:
            continue
        alike = (np.linalg.norm(colours - colours[at], axis=1) <= _SAME_PAINT) & ~settled
        settled |= alike
        places = np.flatnonzero(alike[colour_of])
        if counts[at] < _RARE * counts.max():
            at_hand = (holds | holds[0])[:, : len(paints)]
            palettes, palette_of = np.unique(at_hand, axis=0, return_inverse=True)
            blended = np.array([_can_mix(colours[at], colours[paints][palette]) for palette in palettes])
            places = places[~blended[palette_of.ravel()[strokes[places]]]]
        if places.size:
            paint_of[places], holds[strokes[places], len(paints)] = at, True
            paints.append(at)
        if len(paints) > MOST_MARKED_CLASSES:
            raise ValueError(f"it has over {MOST_MARKED_CLASSES} colours; save the strokes' layer by itself")
    return paints, paint_of


def _can_mix(colour: np.ndarray, paints: np.ndarray) -> bool:
    """Whether some mixture of the paints gives this colour, on a straight line or in linear light."""
    from scipy.optimize import nnls

    if len(paints) < 2:
        return False
    whole = np.full(len(paints), 1e4)  # This heavy row makes the shares add up to 1.
    for gamma in 1, 2.2:
        parts, wanted = (255 * (each / 255) ** gamma for each in (paints.T, colour))
        if nnls(np.vstack((parts, whole)), np.append(wanted, whole[0]))[1] <= _SAME_PAINT / 2:
            return True
    return False
