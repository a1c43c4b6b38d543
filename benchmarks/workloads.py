"""The images and points that every benchmark shares. All are seeded, and read-only."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import segmeans as sm

from .settings import Unavailable

# Height and width. "tenth" has a tenth of the pixels of "4K", to a part in a thousand.
SIZES = {
    "64×64": (64, 64),
    "320×240": (240, 320),
    "512×512": (512, 512),
    "tenth": (683, 1215),
    "1080p": (1080, 1920),
    "4K": (2160, 3840),
    "8K": (4320, 7680),
}
SCENES = ("astronaut", "flat", "noise")
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def _frozen(array: np.ndarray) -> np.ndarray:
    array = np.ascontiguousarray(array)
    array.flags.writeable = False
    return array


def luma(rgb: np.ndarray) -> np.ndarray:
    """The Rec. 601 luma of an 8-bit colour image."""
    return _frozen(np.asarray(Image.fromarray(rgb).convert("L")))


def tiled(tile: np.ndarray, size: str) -> np.ndarray:
    """A plane repeated to one of `SIZES`, as uint8."""
    height, width = SIZES[size]
    repeats = height // len(tile) + 1, width // tile.shape[1] + 1
    return np.tile(tile, repeats)[:height, :width].astype(np.uint8)


def enlarged(image: np.ndarray, shape: tuple[int, int] = SIZES["1080p"]) -> np.ndarray:
    """An 8-bit image, resized bicubically to this height and width."""
    return _frozen(np.asarray(Image.fromarray(image).resize(shape[::-1], Image.Resampling.BICUBIC)))


@functools.lru_cache(8)
def colour(size: str, scene: str = "astronaut", dtype: str = "uint8") -> np.ndarray:
    """An RGB image. See `grey` for the dtypes."""
    if dtype != "uint8":
        return _deepen(colour(size, scene), dtype)
    shape = (*SIZES[size], 3)
    if scene == "flat":
        return _frozen(np.full(shape, 201, np.uint8))
    if scene == "noise":
        return _frozen(np.random.default_rng(0).integers(0, 256, shape, np.uint8))
    from skimage import data

    return enlarged(getattr(data, scene)(), SIZES[size])


@functools.lru_cache(8)
def grey(size: str, scene: str = "astronaut", dtype: str = "uint8") -> np.ndarray:
    """One channel: uint8, 16-bit integers with 12 bits in use, or floats from 0 to 1."""
    rgb = colour(size, scene)
    if scene == "noise":  # Take one channel, since the luma of uniform noise is not uniform.
        return _frozen(rgb[..., 0]) if dtype == "uint8" else _deepen(rgb[..., 0], dtype)
    if dtype == "uint8":
        return luma(rgb)
    return _deepen(rgb @ _LUMA, dtype, grain=scene != "flat")


def _deepen(values: np.ndarray, dtype: str, grain: bool = True) -> np.ndarray:
    """Give 8-bit values more depth. Grain fills the gaps between levels, as a deeper sensor would."""
    unit = values.astype(np.float32)
    if grain:
        unit += np.random.default_rng(1).random(unit.shape, np.float32)
    unit /= 256
    return _frozen((unit if np.dtype(dtype).kind == "f" else np.minimum(unit * 4096, 4095)).astype(dtype))


def every_level(size: str) -> np.ndarray:
    """A uint16 photograph in which all 65,536 levels occur."""
    image = (grey(size, dtype="float32") * 65535).astype(np.uint16)
    image.reshape(-1)[:65536] = np.arange(65536)
    return _frozen(image)


@functools.lru_cache(2)
def mask(size: str, shape: str = "disc") -> np.ndarray:
    """A "disc" in the middle of the frame, or "speckle" that keeps half the pixels."""
    height, width = SIZES[size]
    if shape == "speckle":
        return _frozen(np.random.default_rng(2).random((height, width)) < 0.5)
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    return _frozen(x * x + y * y < 1)


def panning(size: str, frames: int) -> list[np.ndarray]:
    """Colour frames that slide sideways by eight pixels each."""
    return [_frozen(np.roll(colour(size), 8 * step, axis=1)) for step in range(frames)]


def blobs(count: int, dims: int, groups: int) -> np.ndarray:
    """float32 points in overlapping Gaussian groups."""
    rng = np.random.default_rng(0)
    centers = rng.normal(0, 2, (groups, dims))
    return _frozen((centers[rng.integers(groups, size=count)] + rng.normal(size=(count, dims))).astype("f4"))


def photographs(folder: Path, every: int = 1) -> Iterator[tuple[str, np.ndarray]]:
    """The name and pixels of each JPEG in a folder, in order of name."""
    paths = sorted(folder.glob("*.jpg"))
    if not paths:
        raise FileNotFoundError(f"{folder} holds no .jpg photographs")
    for path in paths[::every]:
        with Image.open(path) as file:
            yield path.stem, _frozen(np.asarray(file.convert("RGB")))


def video(path: Path) -> Iterator[np.ndarray]:
    """The RGB frames of a video file."""
    import av

    with av.open(path) as file:
        for frame in file.decode(video=0):
            yield np.ascontiguousarray(frame.to_ndarray(format="rgb24"))


# What each method is measured on.
METHODS = {"optimal": grey, "eam": grey, "eam-med": grey, "kmeans": colour, "pillar": colour}
PILLAR_CLASSES = 16  # The largest k for Pillar. With many more classes it takes seconds a frame.
FRAME_SIZES = ["512×512", "1080p", "4K", "8K"]


def segment(image: np.ndarray, k: int, method: str = "auto", **options: Any) -> "sm.Segmentation":
    """`sm.segment`, but raises `Unavailable` on an old commit whose Pillar method is only a placeholder."""
    if method == "pillar" and not hasattr(sm.features, "softmax"):
        raise Unavailable("the Pillar pipeline is not there yet")
    return sm.segment(image, k, method=method, **options)


def segmenting(method: str, size: str, k: int, **kind: str) -> Callable[[], "sm.Segmentation"]:
    """A call of `segment`, ready to be timed. `kind` is the image's scene and dtype."""
    return functools.partial(segment, METHODS[method](size, **kind), k, method)
