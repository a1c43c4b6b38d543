"""Strokes as a person might draw them, and the usual random forest that learns from them."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from .masks import dice
from .references import remembered
from .settings import data

BACKGROUND, THINGS = 1, 2
_LENGTHS = {BACKGROUND: 120, THINGS: 40}
_STROKES = 10  # For each class, on each marked image.
_SIDE = 512
_MARKED, _SCORED = 3, 8
_PAGES = {"handwriting": "*_h*_mask.png", "print": "*_p*_mask.png"}


class Lesson(NamedTuple):
    """Images with their marks, and other images of the same collection with their true masks."""

    images: list[np.ndarray]
    marks: list[np.ndarray]
    tests: list[tuple[np.ndarray, np.ndarray]]


def strokes(truth: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Straight lines two pixels wide, each centred on a random pixel of its class and clipped to it."""
    marks = np.zeros(truth.shape, np.uint8)
    for label, region in (BACKGROUND, ~truth), (THINGS, truth):
        places = np.argwhere(region)[:, ::-1]
        sheet = Image.new("1", truth.shape[::-1])
        for _ in range(_STROKES if len(places) else 0):
            middle, angle = places[random.integers(len(places))], random.uniform(0, np.pi)
            half = _LENGTHS[label] / 2 * np.array([np.cos(angle), np.sin(angle)])
            ImageDraw.Draw(sheet).line([*(middle - half), *(middle + half)], 1, 2)
        marks[np.asarray(sheet) & region] = label
    return marks


def central(image: np.ndarray) -> np.ndarray:
    top, left = (max(length - _SIDE, 0) // 2 for length in image.shape[:2])
    return np.ascontiguousarray(image[top : top + _SIDE, left : left + _SIDE])


@cache
def lesson(name: str, seed: int = 0) -> Lesson:
    """Central crops of a few images of a collection, which the seed picks."""
    folder = data("pages" if name in _PAGES else f"things/{name}")
    paths = sorted(folder.glob(_PAGES.get(name, "*_mask.png")))
    random = np.random.default_rng(seed)
    pairs = []
    for at in random.permutation(len(paths))[: _MARKED + _SCORED]:
        with Image.open(str(paths[at]).replace("_mask.", ".")) as image, Image.open(paths[at]) as truth:
            pairs.append((central(np.asarray(image)), central(np.asarray(truth)) > 0))
    if len({image.ndim for image, _ in pairs}) > 1:  # Grey among colour.
        pairs = [(np.dstack([image] * 3) if image.ndim == 2 else image, truth) for image, truth in pairs]
    images, truths = zip(*pairs[:_MARKED], strict=True)
    return Lesson(list(images), [strokes(truth, random) for truth in truths], pairs[_MARKED:])


def _features(image: np.ndarray) -> np.ndarray:
    from skimage.feature import multiscale_basic_features

    axis = -1 if image.ndim == 3 else None
    return multiscale_basic_features(image, sigma_min=1, sigma_max=16, channel_axis=axis, workers=1)


def grow_forest(images: list[np.ndarray], marks: list[np.ndarray]) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    rows = [_features(image)[marked > 0] for image, marked in zip(images, marks, strict=True)]
    forest = RandomForestClassifier(50, max_depth=10, max_samples=0.2, random_state=0)
    return forest.fit(np.concatenate(rows), np.concatenate([marked[marked > 0] for marked in marks]))


def forest_labels(forest: Any, image: np.ndarray) -> np.ndarray:
    features = _features(image)
    return forest.predict(features.reshape(-1, features.shape[-1])).reshape(image.shape[:2])


def forest_dice(name: str, seed: int = 0) -> float:
    """The forest's mean over the scored images of a `lesson`."""

    def compute() -> float:
        images, marks, tests = lesson(name, seed)
        forest = grow_forest(images, marks)
        return float(np.mean([dice(forest_labels(forest, image) == THINGS, truth) for image, truth in tests]))

    return remembered("forest.json", name, str(seed), compute)
