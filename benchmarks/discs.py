"""Films of moving discs, and how many of their links a tracker keeps."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

# Keywords of `film`.
MOTIONS = {
    "crossing": {"speed": 6, "jitter": 0.2},
    "drifting": {"speed": 0, "jitter": 1, "drift": 4},
    "wandering": {"speed": 0, "jitter": 4},
}


class Film(NamedTuple):
    shape: tuple[int, int]
    radii: np.ndarray
    places: np.ndarray  # (frames, discs, 2)

    def masks(self) -> Iterator[np.ndarray]:
        """Discs that touch are one object."""
        most = int(self.radii.max()) + 1
        offsets = np.mgrid[-most : most + 1, -most : most + 1].reshape(2, -1).T
        for places in self.places:
            mask = np.zeros(self.shape, bool)
            for some in np.array_split(np.arange(len(places)), -(-len(places) // 1000)):
                pixels = places[some, None].round().astype(int) + offsets
                inside = np.square(pixels - places[some, None]).sum(axis=2) < self.radii[some, None] ** 2
                mask[tuple(pixels[inside].T)] = True
            yield mask


def film(count: int, frames: int, seed: int = 0, *, speed: float, jitter: float, drift: float = 0) -> Film:
    """Discs 16 to 24 pixels wide, as crowded as 200 are at 1080p. They bounce off the borders.

    In a frame, each moves up to `speed` pixels along a line of its own, `drift` to the right, and about
    `jitter` along each axis at random.
    """
    rng, margin = np.random.default_rng(seed), 13
    shape = np.round(np.array([1080, 1920]) * (count / 200) ** 0.5).astype(int)
    room = shape - 2 * margin
    turns, speeds = rng.uniform(0, 2 * np.pi, count), rng.uniform(speed / 4, speed, count)
    velocities = speeds[:, None] * np.column_stack([np.sin(turns), np.cos(turns)]) + (0, drift)
    paths = rng.uniform(0, room, (count, 2)) + rng.normal(velocities, jitter, (frames, count, 2)).cumsum(0)
    places = margin + room - np.abs(paths % (2 * room) - room)
    return Film((int(shape[0]), int(shape[1])), rng.uniform(8, 12, count), places)


def links_kept(film: Film, labels: Iterable[np.ndarray]) -> tuple[float, float]:
    """The shares of two kinds of link over which a disc kept its id, given the labels of each frame.

    A link joins a frame in which a disc is an object by itself to the next such frame. In the first kind,
    that is the very next frame. In the second, the disc has been joined to others in between.
    """
    last_ids, last_seen = np.zeros(film.radii.size, int), np.full(film.radii.size, -1)
    kept, gaps = [], []
    for frame, (places, plane) in enumerate(zip(film.places, labels, strict=True)):
        ids = plane[tuple(places.round().astype(int).T)]
        alone = np.bincount(ids)[ids] == 1
        linked = alone & (last_seen >= 0)
        kept += (ids == last_ids)[linked].tolist()
        gaps += (frame - last_seen[linked] > 1).tolist()
        last_ids[alone], last_seen[alone] = ids[alone], frame
    right, crossing = np.array(kept), np.array(gaps)
    return float(right[~crossing].mean()), float(right[crossing].mean())
