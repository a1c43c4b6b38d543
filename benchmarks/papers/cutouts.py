"""Objects cut out of photographs along human segmentations, as the EAM paper's ground truth is."""

from pathlib import Path

import numpy as np
import scipy.io

# Model-labelled: which human segmentation to use, counted from 0, and which of its regions are the object.
OBJECTS = {
    "ballerina": (4, (2, 3, 4, 5, 6, 7, 8)),
    "pigs": (0, (6, 7, 8)),
    "mushroom": (1, (2,)),
    "peppers": (0, (18,)),
    "light-aircraft": (0, (2, 3)),
    "hawk": (0, (4,)),
    "vitnamita": (2, tuple(range(2, 29))),
}


def human_segmentations(folder: Path, name: str) -> list[np.ndarray]:
    """The label images that BSDS holds for a photograph."""
    humans = scipy.io.loadmat(folder / f"{name}.mat")["groundTruth"][0]
    return [np.ascontiguousarray(human["Segmentation"][0, 0]) for human in humans]


def named_object(folder: Path, name: str) -> np.ndarray:
    """The mask of the object that one of the paper's photographs is named after."""
    human, regions = OBJECTS[name]
    return np.isin(human_segmentations(folder, name)[human], regions)


def inner_object(regions: np.ndarray) -> np.ndarray | None:
    """The mask of the largest region that does not touch the frame, if it covers 1% of the picture."""
    sizes = np.bincount(regions.ravel())
    sizes[regions[[0, -1]]] = sizes[regions[:, [0, -1]]] = 0
    return regions == sizes.argmax() if 100 * sizes.max() >= regions.size else None


def cut_out(grey: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Eq. 26: the masked pixels as they are, and the rest white."""
    return np.where(mask, grey, np.uint8(255))


def overlap(a: np.ndarray, b: np.ndarray) -> float:
    """The intersection over union of two masks."""
    return np.count_nonzero(a & b) / np.count_nonzero(a | b)


def object_class(labels: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The mask of the class that overlaps the object best: the paper's PVIO."""
    return max((labels == label for label in range(labels.max() + 1)), key=lambda own: overlap(own, mask))
