"""The tracks of the next frame, from those of this one and the things that they were given."""

import numpy as np

from ..runtime.arrays import zeros
from ..runtime.compile import helper, kernel
from .table import (
    COLUMNS,
    HIDDEN,
    ID,
    MEASURED,
    SINCE,
    UNSEEN,
    VELOCITY,
    WIDTH,
    expected_place,
    squared_distance,
)

_MOST_HIDDEN = 50  # Frames. Things that stay joined for longer have become one.
_ESTABLISHED = 3  # A track that has measured its thing fewer times may be of a fragment, and cannot hide.
_NEWEST_SHARE = 0.4  # How much of a velocity comes from the newest move.


@helper
def _thing_under(tracks: np.ndarray, track: int, pieces: tuple, steps: np.ndarray) -> int:
    """The thing that covers the place where a track's is expected, or -1."""
    firsts, starts, stops, names, height = pieces
    z, y, x = expected_place(tracks, track)
    plane, row, column = np.floor(z / steps[0] + 0.5), np.floor(y / steps[1] + 0.5), x / steps[2] + 0.5
    if not (0 <= row < height and 0 <= plane * height + row < firsts.size - 1):
        return -1
    line = np.int64(plane * height + row)
    for run in range(firsts[line], firsts[line + 1]):
        if starts[run] <= column < stops[run]:
            return names[run]
    return -1


@helper
def _measure(tracks: np.ndarray, track: int, things: np.ndarray, thing: int) -> None:
    """Take the thing's place and width, and learn from its move."""
    if tracks[track, MEASURED]:
        share = max(1 / tracks[track, MEASURED], _NEWEST_SHARE)
        for axis in range(3):
            move = (things[thing, axis] - tracks[track, axis]) / tracks[track, SINCE]
            tracks[track, VELOCITY + axis] += share * (move - tracks[track, VELOCITY + axis])
    for column in range(WIDTH + 1):
        tracks[track, column] = things[thing, column]
    tracks[track, MEASURED] += 1
    tracks[track, SINCE] = 0


@kernel
def advance_tracks(
    tracks: np.ndarray,
    things: np.ndarray,
    matches: np.ndarray,
    pieces: tuple,
    steps: np.ndarray,
    memory: float,
    last_id: int,
) -> tuple[np.ndarray, int, np.ndarray]:
    """Returns a table of the next frame's tracks, how many of its rows they fill, and each thing's id.

    `matches` has each track's thing, or -1, and no thing twice. It may be added to. The other things start
    tracks, with ids that follow `last_id`. `pieces` are the things' runs, and `steps` is the spacing along
    three axes.
    """
    taken = zeros(len(things), np.uint8)
    for track in range(len(tracks)):
        if matches[track] >= 0:
            taken[matches[track]] = 1

    hides = zeros(len(tracks), np.uint8)
    shared = zeros(len(things), np.uint8)  # Whether some track hides in a thing.
    for track in range(len(tracks)):
        may_hide = tracks[track, MEASURED] >= _ESTABLISHED and tracks[track, HIDDEN] < _MOST_HIDDEN
        cover = _thing_under(tracks, track, pieces, steps) if matches[track] < 0 and may_hide else -1
        if cover < 0:
            continue
        if shared[cover] and not taken[cover]:  # It is no new thing, but two whose middle is out of reach.
            matches[track], taken[cover] = cover, 1
        else:
            hides[track] = shared[cover] = 1

    following, count = zeros((len(tracks) + len(things), COLUMNS), np.float64), 0
    ids = zeros(len(things), np.int64)
    for track in range(len(tracks)):
        thing = matches[track]
        if thing < 0 and not hides[track] and tracks[track, UNSEEN] >= memory:
            continue
        for column in range(COLUMNS):
            following[count, column] = tracks[track, column]
        if thing < 0:
            following[count, HIDDEN if hides[track] else UNSEEN] += 1
        else:
            ids[thing] = tracks[track, ID]
            following[count, UNSEEN] = following[count, HIDDEN] = 0
            # The middle of two joined things is the place of neither, so keep to the course while it is near.
            off_course = np.sqrt(squared_distance(expected_place(tracks, track), things, thing))
            if not (shared[thing] and off_course < tracks[track, WIDTH]):
                _measure(following, count, things, thing)
        following[count, SINCE] += 1
        count += 1

    for thing in range(len(things)):
        if not ids[thing]:
            last_id += 1
            ids[thing] = following[count, ID] = last_id
            _measure(following, count, things, thing)
            following[count, SINCE] = 1
            count += 1
    return following, count, ids
