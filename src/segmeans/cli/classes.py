"""The centres and counts of a file's classes, added up page by page."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._model import Segmentation, compared_pixels
from .._pixels.dtypes import white
from .formats.picture import Page


@dataclass(frozen=True)
class Classes:
    """What was found in a page, or in all the pages of a file."""

    centers: np.ndarray
    counts: np.ndarray
    pixels: int  # All of them, including those left out.
    compared: int  # The pixels not left out. This includes those beyond --within, which `counts` lacks.
    ignored: int  # The label of pixels that are left out, or beyond --within.
    thresholds: np.ndarray | None = None
    boxes: np.ndarray | None = None
    foreground: bool = False  # Whether they are background and foreground, with centres of 0 and 255.

    def __add__(self, later: "Classes") -> "Classes":
        """The classes of both pages together. Centres that differ are averaged."""
        k = max(len(self.counts), len(later.counts))

        def padded(rows: np.ndarray) -> np.ndarray:
            return np.pad(rows, [(0, k - len(rows)), (0, 0)][: rows.ndim])

        old, new, earlier = padded(self.centers).T, padded(later.centers).T, padded(self.counts)
        counts = earlier + padded(later.counts)
        mean = old + (new - old) * (1 - earlier / np.maximum(counts, 1))
        centers = np.where(counts == earlier, old, np.where(earlier == 0, new, mean)).T
        pixels, compared = self.pixels + later.pixels, self.compared + later.compared
        return replace(later, centers=centers, counts=counts, pixels=pixels, compared=compared)

    @property
    def shares(self) -> np.ndarray:
        return self.counts / max(self.compared, 1)

    def hexes(self, page: Page) -> list[str] | None:
        """The centres as web colours, if they are colours with a known white. An empty class has ""."""
        if not page.colour or self.centers.ndim != 2:
            return None
        unit = np.nan_to_num(self.centers) / white(page.pixels.dtype)
        if not page.ordinary and (page.pixels.dtype.kind != "f" or unit.max(initial=0) > 1):
            return None
        codes = ["#" + bytes(row).hex() for row in np.rint(unit.clip(0, 1) * 255).astype(np.uint8)]
        return ["" if np.isnan(row).any() else code for row, code in zip(self.centers, codes, strict=True)]


def tally(result: Any, foreground: bool) -> Classes:
    """The classes of a `Segmentation` or of `Regions`."""
    centers, counts, pixels = result.centers, result.counts, result.labels.size
    if not isinstance(result, Segmentation):
        return Classes(centers, counts, pixels, int(counts.sum()), result.ignored, boxes=result.boxes)
    compared, thresholds = int(compared_pixels(result)), None if foreground else result.thresholds
    return Classes(centers, counts, pixels, compared, result.ignored, thresholds, foreground=foreground)
