"""The one table of peers, for benchmarks and tests. Each takes an array and k, and gives labels."""

from collections.abc import Callable
from typing import NamedTuple

import ckwrap
import cv2
import faiss
import ihist
import numpy as np
from PIL import Image
from scipy import signal, special
from skimage import color, filters
from sklearn.cluster import KMeans

from . import regions

CRITERIA = (cv2.TERM_CRITERIA_EPS + cv2.TERM_CRITERIA_MAX_ITER, 100, 0.2)


class Peer(NamedTuple):
    """What it takes ("grey", "colour", "points" or "regions"), the call, and its description."""

    takes: str
    call: Callable[[np.ndarray, int], np.ndarray]
    recipe: str
    most_classes: int = 1024


def _opencv_otsu(image: np.ndarray, k: int) -> np.ndarray:
    return cv2.threshold(image, 0, 255, cv2.THRESH_OTSU)[1]


def _skimage_otsu(image: np.ndarray, k: int) -> np.ndarray:
    return image > filters.threshold_otsu(image)


def _multi_otsu(image: np.ndarray, k: int) -> np.ndarray:
    return np.digitize(image, filters.threshold_multiotsu(image, k), right=True)


def _composition(image: np.ndarray, k: int) -> np.ndarray:
    counts = ihist.histogram(image, parallel=False)
    levels = np.flatnonzero(counts)
    table = np.zeros(len(counts), np.uint8)
    if len(levels) > 1:
        weights = counts[levels].astype(np.float64)
        table[levels] = ckwrap.ckmeans(levels.astype(np.float64), min(k, len(levels)), weights).labels
    return cv2.LUT(image, table)


def _opencv_kmeans(image: np.ndarray, k: int) -> np.ndarray:
    return cv2.kmeans(image.reshape(-1, 3).astype("f4"), k, None, CRITERIA, 1, cv2.KMEANS_PP_CENTERS)[1]


def _faiss(image: np.ndarray, k: int) -> np.ndarray:
    pixels = image.reshape(-1, 3).astype("f4")
    model = faiss.Kmeans(3, k, niter=25)
    model.train(pixels)
    return model.index.search(pixels, 1)[1]


def _octree(image: np.ndarray, k: int) -> np.ndarray:
    return np.asarray(Image.fromarray(image).quantize(k, Image.Quantize.FASTOCTREE))


def hybrid_features(image: np.ndarray) -> np.ndarray:
    """The Pillar paper's six features of each pixel, from SciPy and scikit-image, with hue as an angle."""
    padded = np.pad(image, ((1, 1), (1, 1), (0, 0)), "edge") / 255  # SciPy would pad with black.
    with np.errstate(divide="ignore", invalid="ignore"):  # SciPy's filter divides by zero in flat areas.
        planes = [signal.wiener(padded[..., channel], 3)[1:-1, 1:-1] for channel in range(3)]
    rgb = np.nan_to_num(np.stack(planes, -1)).clip(0, 1)
    hue, saturation, value = color.rgb2hsv(rgb).reshape(-1, 3).T
    chroma, angle = saturation * value, 2 * np.pi * hue
    cone = [chroma * np.cos(angle), chroma * np.sin(angle), value - chroma / 2]
    features = np.column_stack([*cone, color.rgb2lab(rgb).reshape(-1, 3)])
    scale = np.maximum(features.std(0), 1e-9) * 10 / (2 * np.pi)
    return special.expit((features - features.mean(0)) / scale)


def _sklearn(points: np.ndarray, k: int) -> np.ndarray:
    return KMeans(k, n_init=1).fit(points).labels_


def _library_pipeline(image: np.ndarray, k: int) -> np.ndarray:
    return _sklearn(hybrid_features(image), k)


def _felzenszwalb(image: np.ndarray, k: int) -> np.ndarray:
    return regions.felzenszwalb(image)


PEERS = {
    "OpenCV Otsu": Peer("grey", _opencv_otsu, "`cv2.threshold(image, 0, 255, cv2.THRESH_OTSU)`", 2),
    "scikit-image Otsu": Peer("grey", _skimage_otsu, "`image > threshold_otsu(image)`", 2),
    "scikit-image multi-Otsu": Peer("grey", _multi_otsu, "`threshold_multiotsu`, then `np.digitize`", 5),
    "best composition": Peer("grey", _composition, "`ihist.histogram`, weighted `ckwrap.ckmeans`, `cv2.LUT`"),
    "OpenCV k-means": Peer(
        "colour",
        _opencv_kmeans,
        '`cv2.kmeans(pixels.astype("f4"), k, None, (3, 100, 0.2), 1, cv2.KMEANS_PP_CENTERS)`',
    ),
    "faiss": Peer("colour", _faiss, "`faiss.Kmeans(3, k, niter=25)`: convert, `train`, `index.search`"),
    "Pillow octree": Peer("colour", _octree, "`Image.fromarray(image).quantize(k, FASTOCTREE)`", 256),
    "library pipeline": Peer(
        "colour",
        _library_pipeline,
        "The Pillar paper from SciPy, scikit-image and `sklearn.cluster.KMeans(k, n_init=1)`",
    ),
    "scikit-learn": Peer("points", _sklearn, "`sklearn.cluster.KMeans(k, n_init=1)`"),
    "felzenszwalb": Peer("regions", _felzenszwalb, f"`felzenszwalb(image, *{regions.FELZENSZWALB})`"),
}
