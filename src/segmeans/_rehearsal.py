"""Compiling ahead of need, by making ordinary calls on small made-up images.

Which kernels a call takes depends on what its image shows: a speck has every pixel summarised, an outlier has
the bins laid out again. Their types depend only on the image's dtype and channels, and on the options. So a
call that has been made on each of the stand-ins here will not wait for the compiler on a real image.

`warm_up` rehearses the calls that it lists for each job. A function that is used on streams rehearses itself
when it meets a new kind of image, so that no frame but the first stalls.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ._pixels import Pixels

WHITE = 127  # Every integer dtype can hold this.
_MOST_BANDS = 8  # More bands take the same kernels, and longer.
_rehearsed: set[tuple[Any, ...]] = set()


class Kind(NamedTuple):
    """What a set of stand-ins have in common with the real images to come."""

    dtype: np.dtype
    channels: str | None = None  # As in `segment`; None for a single channel.
    count: int = 1  # type: ignore[assignment]  # Channels in the array.
    nodata: bool = False  # Whether some value stands for missing data.
    masked: bool = False  # Whether pixels may be left out in any way.
    side: int = 24  # The stand-ins' height and width.
    white: float = WHITE  # No value is above this, nor above 1 in floats.

    @classmethod
    def of(cls, pixels: Pixels) -> "Kind":
        layout = pixels.layout
        channels = "rgba" if layout.blank_alpha else layout.channels  # The next frame may use its alpha.
        nodata = layout.nodata is not None or bool(layout.declared)
        return cls(pixels.array.dtype, channels, min(layout.count, _MOST_BANDS), nodata, not pixels.whole)


class StandIn(NamedTuple):
    """A made-up image, and the keywords of `segment` that say how to read it."""

    image: np.ndarray
    reading: dict[str, Any]

    @property
    def grey(self) -> np.ndarray:
        """Its first channel, with no pixel left out."""
        return self.points[:, 0].reshape(self.image.shape[:2]).copy()

    @property
    def mask(self) -> np.ndarray:
        """Its brighter pixels."""
        grey = self.grey
        return grey > grey.mean(dtype=np.float64)

    @property
    def points(self) -> np.ndarray:
        """Its pixels as (pixels, channels), with none left out."""
        height, width = self.image.shape[:2]
        return np.nan_to_num(np.asarray(self.image)).reshape(height * width, -1)


def rehearse(call: Callable[..., object], kind: Kind, *options: Any) -> None:
    """Make ``call(stand_in, *options)`` on each stand-in of this kind, unless that has been done already."""
    once(_on_each, call, kind, *options)


def once(call: Callable[..., object], *arguments: Any) -> None:
    """Make ``call(*arguments)``, unless this process has done so already. Arguments must be hashable."""
    key = call, arguments
    if key in _rehearsed:
        return
    _rehearsed.add(key)  # Now, because `call` may lead back here.
    try:
        call(*arguments)
    except BaseException:
        _rehearsed.discard(key)
        raise


def _on_each(call: Callable[..., object], kind: Kind, *options: Any) -> None:
    for stand_in in _stand_ins(kind):
        call(stand_in, *options)


def _scenes(side: int, count: int) -> Iterator[np.ndarray]:
    """(side, side, count) pictures from 0 to 1. Add one here for a kernel that none of these reaches."""
    random = np.random.default_rng(0)
    noise = random.random((side, side, count))
    rows, columns = np.indices((side, side, 1))[:2] % 24 - 12
    distances = np.hypot(rows, columns)
    rings = (distances > 2) & (distances < 9)
    chances = random.random((side, side, 1))
    yield np.broadcast_to(rings, noise.shape)  # A drawing in two colours.
    yield 0.7 * rings + 0.3 * noise  # Like a photograph.
    yield np.where(chances < 0.01, noise, 1e-6 * noise)  # A few specks on a dark ground.
    yield np.where(chances < 0.07, noise, 0)  # So many that Pillar cannot rule them out one by one.


def _stand_ins(kind: Kind) -> Iterator[StandIn]:
    reading = {
        "channel_axis": None if kind.count == 1 else -1,
        "channels": kind.channels,
        "nodata": 1 if kind.nodata else None,
    }
    for scene in _scenes(kind.side, kind.count):
        image = _stored(scene, kind)
        yield StandIn(image, reading)
        if kind.masked:
            yield StandIn(_with_gaps(image), reading)


def _with_gaps(image: np.ndarray) -> np.ndarray:
    """A copy that a masked line cuts in two. In floats, one pixel is NaN too."""
    gapped = np.ma.array(image, copy=True)
    gapped[:, len(image) // 3] = np.ma.masked
    if image.dtype.kind == "f":
        gapped[-1, -1] = np.nan
    return gapped


def _stored(scene: np.ndarray, kind: Kind) -> np.ndarray:
    """A scene in the dtype, range and shape of a kind of image."""
    white = min(kind.white, 1 if kind.dtype.kind in "fb" else WHITE)
    with np.errstate(under="ignore"):
        values = scene * white
        image = (values if kind.dtype.kind == "f" else values.round()).astype(kind.dtype)
    if kind.channels in ("rgba", "bgra", "la"):
        image[..., -1] = WHITE
    return image[..., 0] if kind.count == 1 else image
