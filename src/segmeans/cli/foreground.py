"""--foreground: a mask in black and white, as two classes that the command treats like any others."""

from argparse import Namespace
from typing import Any

import numpy as np

import segmeans as sm

from .._pixels.dtypes import white
from .formats.picture import Page

FOREGROUND = 1  # The foreground's label. The background's is 0.


def find_foreground(
    options: Namespace, keywords: dict[str, Any], pages: list[Page], keeps: list[np.ndarray | None]
) -> list[sm.Segmentation]:
    """A result for one page, or for each plane of one volume. `keywords` tell the library their layout."""
    pixels = np.stack([page.pixels for page in pages])
    # In the library's mask, pixels left out are False like the background. Our labels tell the two apart.
    keep = np.stack([page.has_data(keywords["nodata"]) for page in pages])
    for plane, kept in zip(keep, keeps, strict=True):
        if kept is not None:
            plane &= kept
    polarity = options.polarity or "auto"
    wishes = {"polarity": polarity, "size": options.size, "min_contrast": options.min_contrast}
    image, seen = pixels, keep
    if all(page.alpha is not None and not page.bands for page in pages):
        # The library looks at alpha itself, since strokes on a clear layer are a foreground.
        image = np.stack([page.samples() for page in pages])
        seen = keep | (image[..., -1] == 0)
        keywords = {"channel_axis": -1, "channels": "la" if pages[0].grey else "rgba"}
    one = 0 if len(pages) == 1 else ...
    mask = sm.foreground(image[one], mask=None if seen.all() else seen[one], **wishes, **keywords)
    mask = mask.reshape(keep.shape)
    bright = _is_bright(pixels, mask, keep) if polarity == "auto" else polarity == "bright"
    if mask.any() and np.array_equal(mask, keep):  # The clear layer is then the background.
        keep = seen
    model = sm.Model.from_centers(np.array([0, 255] if bright else [255, 0], np.uint8))
    shades = (mask == bright) * np.uint8(255)
    return [model.segment(plane, mask=kept) for plane, kept in zip(shades, keep, strict=True)]


def two_tone(result: sm.Segmentation) -> np.ndarray:
    """0 and 255, with the pixels left out as background."""
    return result.render(fill=int(result.centers[0]))


def _is_bright(pixels: np.ndarray, mask: np.ndarray, keep: np.ndarray) -> bool:
    """Whether the foreground is brighter than the pixels just beside it, which share its light."""
    lead = 0.0
    for before, after in (np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:, :, :-1], np.s_[:, :, 1:]):
        edges = (mask[before] != mask[after]) & keep[before] & keep[after]
        rises = pixels[after][edges].astype(float) - pixels[before][edges]
        lead += (np.where(mask[after][edges], 1, -1) @ rises).sum()
    if lead:
        return bool(lead > 0)
    if not keep.any():
        return True
    dark = pixels[keep].mean(dtype=float) < white(pixels.dtype) / 2
    # Blank paper stays white, and an empty dark field black. Strokes on a clear layer keep their shade.
    return bool(dark != mask.any())
