"""Following objects from frame to frame."""

import copy
import math
from importlib import import_module

import numpy as np

from .._arguments import real_number, whole_number
from .._kernels.tracks.advancing import advance_tracks
from .._kernels.tracks.candidates import find_candidates
from .._kernels.tracks.table import COLUMNS, WIDTH
from .._objects import Objects
from .matching import match

_FOR_EVER = 2**53  # Frames. The tracks count them in floats.


class Tracker:
    """Give each object the same id in every frame. Use one `Tracker` for each stream.

    Each track expects its object to keep its velocity and its size, and the objects are shared out so that
    they best bear that out. An object that no track takes starts a new one. Ids count up from 1, and none is
    used again.

    Objects that run into each other are one object, with one of their ids. Each gets its own id back if they
    part within 50 frames, having kept their courses.

    Parameters
    ----------
    max_distance : float, optional
        How far an object may be from where it was last seen, or from where its velocity would have taken it,
        in the units of the objects' `spacing`. By default, twice its width plus its move in one frame.
    memory : int
        For how many frames in a row a track may go unseen.

    Examples
    --------
    >>> tracker = Tracker()
    >>> tracker(sm.objects([[0, 0, 0, 0, 0, 0, 0, 0, 1, 0]])).ids.tolist()
    [1]
    >>> tracker(sm.objects([[1, 0, 0, 0, 0, 0, 0, 0, 0, 1]])).labels.tolist()
    [[2, 0, 0, 0, 0, 0, 0, 0, 0, 1]]
    """

    def __init__(self, max_distance: float | None = None, memory: int = 2) -> None:
        given = max_distance is not None
        self._max_distance = real_number("max_distance", max_distance, 0, above=True) if given else 0.0
        self._memory = float(min(whole_number("memory", memory, 0), _FOR_EVER))
        for solvers in "scipy.optimize", "scipy.sparse.csgraph":  # Better now than when objects first meet.
            import_module(solvers)
        self._tracks, self._last_id = np.empty((0, COLUMNS)), 0
        self._spacing: tuple[float, ...] | None = None  # That of the frames so far.

    def __call__(self, found: Objects) -> Objects:
        """The next frame's objects, in the same order and with the same measures, but with the tracks' ids.

        Call it for every frame, even one with no objects.
        """
        if not isinstance(found, Objects):
            raise TypeError(
                f"found is a {type(found).__name__}; pass Objects, such as objects(mask) or "
                "Objects.from_labels(labels)"
            )
        spacing = found._steps
        if self._spacing not in (None, spacing):
            raise ValueError(
                f"found has the spacing {spacing}, but earlier frames had {self._spacing}; pass objects with "
                "the same axes and spacing, or start a new Tracker"
            )
        steps = np.array((1.0, *spacing)[-3:])
        things = _things(found, steps)
        # A track searches a slab across the longest axis, since that holds the fewest things.
        lengths = steps * (0, *found._shape)[-3:]
        axis = int(lengths.argmax())
        order = things[:, axis].argsort()
        candidates, worths = find_candidates(self._tracks, things, order, axis, self._max_distance)
        matches = match(candidates, worths, found.n)
        tracks, count, ids = advance_tracks(
            self._tracks, things, matches, found._pieces.arguments, steps, self._memory, self._last_id
        )
        self._last_id = int(ids.max(initial=self._last_id))
        self._tracks, self._spacing = tracks[:count], spacing
        tracked = copy.copy(found)
        tracked._ids, tracked._labels = ids, None
        return tracked


def _things(found: Objects, steps: np.ndarray) -> np.ndarray:
    """The objects as the kernels take them."""
    positions, spacing = found._positions, found._steps
    things = np.empty((found.n, WIDTH + 1))
    things[:, :WIDTH] = positions.centroids * steps
    sides = (positions.areas * math.prod(spacing)) ** (1 / len(spacing))  # Of equal squares or cubes.
    # The margin lets specks move too. A reach of two widths then spans a step along even the coarsest axis.
    margin = max(2 * min(spacing), max(spacing) / 2)
    things[:, WIDTH] = sides + margin
    return things
