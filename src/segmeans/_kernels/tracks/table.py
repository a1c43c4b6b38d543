"""The float64 tables of things and tracks, with a row for each. Lengths are in the units of the spacing.

A *thing* is an object of the present frame. It has a place along three axes, since an image is a volume of
one plane, and a width. A track's row begins with the same columns, for the thing that it last measured.
"""

import numpy as np

from ..runtime.compile import helper

WIDTH = 3  # The columns before this one are the place.
VELOCITY = 4  # Three columns: the change of place in a frame.
ID = 7
MEASURED = 8  # In how many frames the track has measured its thing.
SINCE = 9  # Frames from the last of those to the present one.
UNSEEN = 10  # Frames since it had a thing, but for those in which it was hidden.
HIDDEN = 11  # Frames since it had a thing, in which it was expected within another track's.
COLUMNS = 12

Place = tuple[float, float, float]


@helper
def expected_place(tracks: np.ndarray, track: int) -> Place:
    """Where a track's thing is by now, if it has kept its velocity."""
    since = tracks[track, SINCE]
    return (
        tracks[track, 0] + since * tracks[track, VELOCITY],
        tracks[track, 1] + since * tracks[track, VELOCITY + 1],
        tracks[track, 2] + since * tracks[track, VELOCITY + 2],
    )


@helper
def squared_distance(place: Place, things: np.ndarray, thing: int) -> float:
    a, b, c = place[0] - things[thing, 0], place[1] - things[thing, 1], place[2] - things[thing, 2]
    return a * a + b * b + c * c
