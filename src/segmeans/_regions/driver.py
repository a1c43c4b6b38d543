"""The steps from an image to its regions."""

from typing import Any

import numpy as np

from .._arguments import MAX_CLASSES, whole_number
from .._objects.measures import find_positions
from .._objects.pieces import Pieces
from .._pixels import Pixels, read_pixels
from .._rehearsal import Kind, StandIn, rehearse
from .flat import flat_pieces, merge_flat
from .full_size import draw_regions
from .pieces import combine, find_islands, largest_first, mean_colours
from .result import Regions
from .sketch import make_sketch
from .thumbnail import make_thumbnail

# A piece of a mask is a speck, and does not count towards n, if it is smaller than both this share of the
# largest piece and one n-th of all the pieces together.
_SPECK = 0.01


def regions(
    image: Any,
    n: int = 8,
    *,
    mask: Any = None,
    nodata: Any = None,
    channel_axis: int | str | None = "auto",
    channels: str | None = None,
) -> Regions:
    """Split a 2-D image into n connected regions, much as a person would outline them.

    Parameters
    ----------
    image : array_like or Pillow image
        (height, width), with or without channels, in any real dtype and range. It is never written.
    n : int
        Regions wanted, from 1 to 1,024. A plain image gives fewer. No region spans two separate pieces of
        the pixels that are not left out. A speck, under a hundredth of the largest such piece and under
        one n-th of them all, is a further region that does not count towards n.
    mask : array_like, optional
        Zero or NaN where pixels are left out, as are those that are NaN, infinite, masked or transparent.
    nodata, channel_axis, channels : optional
        As in `segment`.

    Examples
    --------
    >>> image = np.zeros((40, 60), np.uint8)
    >>> image[5:15, 5:15] = image[20:35, 30:50] = 200
    >>> found = regions(image)
    >>> found.counts.tolist(), found.centers.tolist(), found.boxes[1].tolist()
    ([2000, 300, 100], [0.0, 200.0, 200.0], [20, 30, 35, 50])
    """
    n = whole_number("n", n, 1, MAX_CLASSES)
    pixels = _read(image, mask, nodata, channel_axis, channels)
    rehearse(_rehearsal, Kind.of(pixels))
    pixels = pixels.shifted(pixels.find_origin())
    split = pixels.whole and pixels.size and n > 1
    return Regions(pixels, *(_split(pixels, pixels.size, n) if split else _split_islands(pixels, n)), n)


def _read(image: Any, mask: Any, nodata: Any, channel_axis: Any, channels: Any) -> Pixels:
    shape: Any = getattr(image, "shape", ())
    # For these shapes `read_pixels` would advise a volume, which is not taken here.
    if not (isinstance(channel_axis, str) and len(shape) > 2 and shape[-1] > 4):
        pixels = read_pixels(image, mask, nodata, channel_axis, channels)
        if len(pixels.shape) == 2:
            return pixels
    raise ValueError(
        f"image has shape {np.shape(image)} and channel_axis is {channel_axis!r}; pass one 2-D image, with "
        "channel_axis naming the axis of any channels"
    )


def _rehearsal(stand_in: StandIn) -> None:
    regions(stand_in.image, 3, **stand_in.reading)


def _split_islands(pixels: Pixels, n: int) -> tuple[Pieces, np.ndarray]:
    """The regions of an image that may have pixels left out, and their mean colours."""
    islands = find_islands(pixels)
    sizes = islands.sizes()
    large = sizes >= min(_SPECK * sizes.max(initial=0), sizes.sum() / n)
    if not 0 < large.sum() < n:
        islands = largest_first(islands)
        return islands, mean_colours(islands, pixels)
    main, specks, kept = islands.only(large), islands.only(~large), int(sizes[large].sum())
    boxes = find_positions(main).boxes_of(2)
    (top, left), (bottom, right) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
    box, mask = (slice(top, bottom), slice(left, right)), None  # The whole thumbnail goes to this part.
    if kept < (bottom - top) * (right - left):
        mask = main.renamed(np.zeros(main.total, int)).paint(np.empty(pixels.shape, np.uint8))[box]
    # Later passes heed only this mask, so they agree even if another thread is changing the image or its own.
    pieces, centers = _split(pixels.cropped(box, mask), kept, n)
    pieces, order = combine(pieces, top, left, specks)
    return pieces, np.concatenate([centers, mean_colours(specks, pixels)])[order]


def _split(pixels: Pixels, kept: int, n: int) -> tuple[Pieces, np.ndarray]:
    """The regions of an image whose `kept` pixels lie in fewer than n islands, and their mean colours."""
    if (flat := flat_pieces(pixels, n)) is not None:
        pieces = largest_first(merge_flat(pixels, kept, flat, n))
        return pieces, mean_colours(pieces, pixels)
    thumbnail = make_thumbnail(pixels, kept)
    # A few spare regions stand in for any that prove to be only the blur of an edge.
    sketch = make_sketch(thumbnail, pixels.layout.colour, n + n // 8 + 3)
    return draw_regions(pixels, thumbnail.scale, sketch, n)
