"""From the ways that files store colour to grey or RGB."""

import imagecodecs
import numpy as np

from ..._pixels.dtypes import white


def profile_for(pixels: np.ndarray, profile: bytes | None) -> bytes | None:
    """An ICC profile, if it describes pixels such as these. Viewers ignore any other."""
    return profile if profile and profile[16:20] == (b"GRAY" if pixels.ndim == 2 else b"RGB ") else None


def stretch(samples: np.ndarray, bits: int) -> np.ndarray:
    """Unsigned samples of so many bits, on the full scale of their dtype."""
    if bits >= 8 * samples.itemsize:
        return samples
    if bits == 1:  # Scans are large.
        return samples * samples.dtype.type(white(samples.dtype))
    return _as_dtype(samples / (2**bits - 1), samples.dtype)


def unpremultiply(pixels: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """The colours of (height, width, channels) pixels that were multiplied by their alpha."""
    opacity = alpha[..., None]
    return _as_dtype(np.divide(pixels, opacity, np.zeros(pixels.shape), where=opacity > 0), pixels.dtype)


def from_cmyk(inks: np.ndarray, profile: bytes | None) -> np.ndarray:
    """sRGB, through the press's profile when there is one."""
    if profile and profile[16:20] == b"CMYK":
        percent = inks * np.float32(100) if inks.dtype.kind == "f" else inks  # Little CMS's unit for floats.
        return _to_srgb(percent, profile, "cmyk", inks.dtype)
    paper = 1 - inks / np.float32(white(inks.dtype))
    return _as_dtype(paper[..., :3] * paper[..., 3:], inks.dtype)


def from_lab(samples: np.ndarray, signed: bool) -> np.ndarray:
    """sRGB from TIFF's 8- or 16-bit L*a*b*, where a and b are either `signed` or offset by half the range."""
    dtype = np.dtype(f"u{samples.itemsize}")
    half = 1 << (8 * dtype.itemsize - 1)
    lab = samples.view(dtype) ^ np.array([0, half * signed, half * signed], dtype)
    scale = np.array([100 / white(dtype), 128 / half, 128 / half], np.float32)
    return _to_srgb(
        lab * scale - np.array([0, 128, 128], np.float32), imagecodecs.cms_profile("lab4"), "lab", dtype
    )


def from_ycbcr(samples: np.ndarray, weights: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """RGB, given luma's three `weights`, and the codes of zero and of full strength in each channel."""
    zero, full = ranges.reshape(3, 2).T
    top = white(samples.dtype)
    luma, blue, red = np.moveaxis(
        (samples - zero) / (full - zero) * [1, top // 2 / top, top // 2 / top], 2, 0
    )
    red, blue = luma + red * (2 - 2 * weights[0]), luma + blue * (2 - 2 * weights[2])
    green = (luma - weights[0] * red - weights[2] * blue) / weights[1]
    return _as_dtype(np.dstack((red, green, blue)), samples.dtype)


def _to_srgb(samples: np.ndarray, profile: bytes, space: str, dtype: np.dtype) -> np.ndarray:
    return imagecodecs.cms_transform(
        np.ascontiguousarray(samples),
        profile,
        imagecodecs.cms_profile("srgb"),
        colorspace=space,
        outcolorspace="rgb",
        outdtype=dtype,
    )


def _as_dtype(unit: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """From a scale of 0 to 1."""
    return (unit if dtype.kind == "f" else np.rint(np.clip(unit, 0, 1) * white(dtype))).astype(dtype)
