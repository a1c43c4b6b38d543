"""How well `regions` agrees with people, and what `smooth` does for noisy masks.

``python -m benchmarks.regions DATA`` prints the tables of docs/regions.md and redraws its pictures. DATA
holds bsds/ and science/. The first run spends minutes on felzenszwalb's settings, and keeps their scores.
"""

import argparse
import functools
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import segmeans as sm

from .references import remembered
from .workloads import photographs

Labeller = Callable[[np.ndarray], np.ndarray]
Setting = tuple[int, float, int]  # felzenszwalb's scale, sigma and min_size.

GRID: list[Setting] = list(itertools.product((300, 500, 800), (0.5, 0.8, 1.2), (400, 1000, 2500)))
FELZENSZWALB: Setting = (500, 0.8, 1000)  # What `best_felzenszwalb` finds on the BSDS500 validation set.
NUCLEI = "nuclei_dsb2018"  # The image in science/ on which `smooth` is scored.
PICTURES = Path(__file__).resolve().parents[1] / "docs" / "images"


class Scores(NamedTuple):
    """Agreement with people. The variation of information is in bits, and lower is better."""

    covering: float
    rand: float
    variation: float


def ours(image: np.ndarray, n: int = 8) -> np.ndarray:
    return sm.regions(image, n).labels


def felzenszwalb(image: np.ndarray, setting: Setting = FELZENSZWALB) -> np.ndarray:
    from skimage import segmentation

    return segmentation.felzenszwalb(image, *setting)


@functools.lru_cache(1)
def humans(folder: Path, name: str) -> list[np.ndarray]:
    """The segmentations that people drew of a BSDS photograph."""
    from scipy.io import loadmat

    return [drawn["Segmentation"][0, 0] for drawn in loadmat(folder / f"{name}.mat")["groundTruth"][0]]


def score(labels: np.ndarray, drawn: list[np.ndarray]) -> Scores:
    """A label image's scores, averaged over the segmentations that people drew."""
    measures = sm.metrics.covering, sm.metrics.rand_index, sm.metrics.variation_of_information
    return Scores(*(float(np.mean([measure(truth, labels) for truth in drawn])) for measure in measures))


def score_each(folder: Path, label: Labeller = ours, every: int = 1) -> np.ndarray:
    """A row of `Scores` for each photograph. The settings of `regions` were chosen on the even rows."""
    return np.array([score(label(image), humans(folder, name)) for name, image in photographs(folder, every)])


def mean_scores(folder: Path, label: Labeller = ours, every: int = 1) -> Scores:
    """The mean over a folder's photographs."""
    return Scores(*score_each(folder, label, every).mean(axis=0).tolist())


def best_felzenszwalb(folder: Path) -> Setting:
    """The one setting of `GRID` with the best mean covering."""

    def covering(name: str, image: np.ndarray, setting: Setting) -> float:
        def compute() -> float:
            return score(felzenszwalb(image, setting), humans(folder, name)).covering

        return remembered("felzenszwalb.json", name, str(setting), compute)

    table = [[covering(name, image, setting) for setting in GRID] for name, image in photographs(folder)]
    return GRID[int(np.mean(table, axis=0).argmax())]


def thumbnail_agreement(folder: Path, every: int = 1) -> np.ndarray:
    """For each photograph, how well the regions of a copy enlarged to 12 megapixels cover its own."""
    coverings = []
    for _, image in photographs(folder, every):
        height, width = image.shape[:2]
        large = Image.fromarray(image).resize((9 * width, 9 * height), Image.Resampling.BICUBIC)
        coverings.append(sm.metrics.covering(ours(image), ours(np.asarray(large))[4::9, 4::9]))
    return np.array(coverings)


def _noisy(image: np.ndarray, deviation: float) -> np.ndarray:
    return image + np.random.default_rng(0).normal(0, deviation, image.shape)


def nuclei_dice(folder: Path, name: str, noise: float = 1.0) -> tuple[float, float]:
    """Dice of the brighter of two classes, before and after `smooth`.

    Gaussian noise is added first, with `noise` times the image's own standard deviation.
    """
    import tifffile

    image, truth = tifffile.imread(folder / f"{name}.tif"), tifffile.imread(folder / f"{name}_gt.tif") > 0
    result = sm.segment(_noisy(image, noise * float(image.std())), 2)

    def dice(found: sm.Segmentation) -> float:
        return float(2 * truth[found.labels == 1].sum() / (truth.sum() + found.counts[1]))

    return dice(result), dice(result.smooth())


def draw_pictures() -> None:
    """The pictures of docs/regions.md, from scikit-image's sample photographs."""
    from skimage import data
    from skimage.segmentation import find_boundaries

    columns = []
    for photograph in (data.coffee(), data.chelsea(), np.dstack([data.camera()] * 3)):
        size = round(280 * photograph.shape[1] / photograph.shape[0]), 280
        image = np.array(Image.fromarray(photograph).resize(size, Image.Resampling.LANCZOS))
        found = sm.regions(image)
        image[find_boundaries(found.labels)] = 255, 230, 0
        columns.append(np.vstack([image, found.render()]))
    Image.fromarray(np.hstack(columns)).save(PICTURES / "regions.jpg", quality=80)

    noisy = _noisy(data.camera()[::2, ::2], 40).clip(0, 255).astype(np.uint8)
    result = sm.segment(noisy, 2)
    panels = [noisy, result.render(), result.smooth().render()]
    Image.fromarray(np.hstack(panels)).save(PICTURES / "smooth.png", optimize=True)


def _row(title: str, scores: np.ndarray) -> None:
    parts = np.transpose([part.mean(axis=0) for part in (scores, scores[::2], scores[1::2])])
    cells = (f"{both:.3f} ({tuning:.3f}, {held_out:.3f})" for both, tuning, held_out in parts)
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.regions", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    data = parser.parse_args().data
    bsds = data / "bsds"
    print("All photographs (the tuning half, the held-out half)\n")
    print("| | Covering ↑ | Rand index ↑ | Variation of information, bits ↓ |\n|---|---|---|---|")
    for n in (8, 20):
        _row(f"`regions(image, {n})`", score_each(bsds, functools.partial(ours, n=n)))
    best = best_felzenszwalb(bsds)
    title = f"`felzenszwalb(image, {', '.join(map(str, best))})`"
    _row(title, score_each(bsds, functools.partial(felzenszwalb, setting=best)))
    _row("`segment(image, 5)`", score_each(bsds, lambda image: sm.segment(image, 5).labels))
    agreement = thumbnail_agreement(bsds)
    print(f"\nCovering at 12 megapixels: mean {agreement.mean():.2f}, least {agreement.min():.2f}")
    print("\n| Noise | Dice before | Dice after |\n|---|---|---|")
    for noise in (0, 0.5, 1, 2):
        before, after = nuclei_dice(data / "science", NUCLEI, noise)
        print(f"| {noise} | {before:.3f} | {after:.3f} |")
    draw_pictures()


if __name__ == "__main__":
    main()
