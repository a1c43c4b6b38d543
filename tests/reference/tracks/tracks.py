"""Tracks as a row each of place, width, velocity, id, and the frames measured, since, unseen and hidden."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def reach(track, max_distance):
    return max_distance or 2 * track[3] + np.linalg.norm(track[4:7])


def worths(tracks, things, max_distance):
    """Of every pair, with 0 for those out of reach."""
    table = np.zeros((len(tracks), len(things)))
    for track, row in zip(tracks, table, strict=True):
        places = np.array([track[:3] + track[9] * track[4:7], track[:3]])
        distances = np.linalg.norm(things[:, :3] - places[:, None], axis=2)
        moved_on, stopped = (1 + (np.hypot(distances, things[:, 3] - track[3]) / things[:, 3]) ** 2) ** -2
        near = distances.min(axis=0) <= reach(track, max_distance)
        row[:] = near * np.maximum(moved_on, stopped / 2) / (2 if track[10:].any() else 1)
    return table


def greatest_total(table):
    return table[linear_sum_assignment(table, maximize=True)].sum()


def advance(tracks, things, matches, labels, steps, memory, last_id):
    """The next tracks and the things' ids. `labels` is a volume in which thing i is numbered i + 1."""
    expected = tracks[:, :3] + tracks[:, 9:10] * tracks[:, 4:7]
    pixels = np.floor(expected / steps + 0.5).astype(int)
    inside = ((pixels >= 0) & (pixels < labels.shape)).all(axis=1)
    hiding = inside & (matches < 0) & (tracks[:, 8] >= 3) & (tracks[:, 11] < 50)
    covers = np.full(len(tracks), -1)
    covers[hiding] = labels[tuple(pixels[hiding].T)] - 1
    matches = matches.copy()
    for thing in set(range(len(things))) - set(matches):
        second = np.flatnonzero(covers == thing)[1:2]
        matches[second], covers[second] = thing, -1
    following, ids = [], np.zeros(len(things), int)
    for track, place, thing, cover in zip(tracks.copy(), expected, matches, covers, strict=True):
        if thing >= 0:
            ids[thing], track[10:] = track[7], 0
            on_course = np.linalg.norm(place - things[thing, :3]) < track[3]
            if not (thing in covers and on_course):
                share, move = max(1 / track[8], 0.4), (things[thing, :3] - track[:3]) / track[9]
                track[4:7] = share * move + (1 - share) * track[4:7]
                track[:4], track[8], track[9] = things[thing], track[8] + 1, 0
        else:
            track[11 if cover >= 0 else 10] += 1
        track[9] += 1
        if cover >= 0 or track[10] <= memory:
            following.append(track)
    for number, thing in enumerate(np.flatnonzero(ids == 0), last_id + 1):
        ids[thing] = number
        following.append([*things[thing], 0, 0, 0, number, 1, 1, 0, 0])
    return np.reshape(following, (-1, 12)), ids
