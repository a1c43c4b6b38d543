"""Majority votes in a square window that reaches through a stack of planes.

Both kernels take a (planes, rows, columns) tile of labels, with a margin of `radius` rows and columns on each
side. They write to `out` the winners for plane `middle`, without its margin, and add them to `counts`. Every
plane votes; an image has only one. Labels of k or more do not vote, and become the largest value of the type.
A pixel keeps its label when that ties for the most votes. Other ties go to the lowest label.
"""

import numpy as np

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import bits, count_bits, greatest, load, lowest_bit, maximum, splat, store, where


@helper
def _tally_by_class(tile: np.ndarray, row: int, change: int, columns: np.ndarray) -> None:
    """Add a row's votes to ``columns[label, x]``, or with a `change` of -1 take them away."""
    for plane in range(len(tile)):
        for label in range(len(columns)):
            for x in range(tile.shape[2]):
                columns[label, x] += np.uint8(change if tile[plane, row, x] == np.uint8(label) else 0)


@kernel
def vote_by_class(
    tile: np.ndarray, middle: int, k: int, radius: int, out: np.ndarray, counts: np.ndarray
) -> None:
    """One class at a time and 64 pixels at once, for uint8 and at most 255 votes in a window.

    The width of `out` is a multiple of 64.
    """
    width, stride, side = out.shape[1], tile.shape[2], 2 * radius + 1
    columns = zeros((k, stride), np.uint8)
    for row in range(tile.shape[1]):
        _tally_by_class(tile, row, 1, columns)
        y = row - side + 1
        if y < 0:
            continue
        for x in range(0, width, 64):
            own = winner = load(tile, (middle * tile.shape[1] + y + radius) * stride + x + radius, 64)
            most = mine = splat(0, np.uint8, 64)
            for label in range(k):
                votes = load(columns, label * stride + x, 64)
                for step in range(1, side):
                    votes = votes + load(columns, label * stride + x + step, 64)
                mine = where(own == label, votes, mine)
                most, winner = maximum(votes, most), where(votes > most, label, winner)
            winner = where(own < k, where(mine == most, own, winner), 255)
            store(out, y * width + x, winner)
            for label in range(k):
                counts[label] += count_bits(bits(winner == label))
        _tally_by_class(tile, y, -1, columns)


@helper
def _tally(tile: np.ndarray, row: int, k: int, change: int, columns: np.ndarray) -> None:
    """Add a row's votes to ``columns[x + 1, label]``, or with a `change` of -1 take them away."""
    for plane in range(len(tile)):
        line = tile[plane, row]
        for x in range(line.size):
            if line[x] < k:
                columns[np.uint64(x + 1), line[x]] += change


@kernel
def vote_by_pixel(
    tile: np.ndarray, middle: int, k: int, radius: int, out: np.ndarray, counts: np.ndarray
) -> None:
    """For any radius. Each column keeps a histogram of labels, and the window's is a sliding sum of those."""
    stride = tile.shape[2]
    side = 2 * radius + 1
    room = (k + 15) // 16 * 16  # The length of a histogram: k, rounded up to whole vectors.
    columns, window = zeros((stride + 1, room), np.int32), empty(room, np.int32)
    for row in range(side - 1):
        _tally(tile, row, k, 1, columns)
    for y in range(out.shape[0]):
        _tally(tile, y + side - 1, k, 1, columns)
        for first in range(0, room, 16):
            votes = splat(0, np.int32, 16)
            for x in range(side):
                votes = votes + load(columns, x * room + first, 16)
            store(window, first, votes)
        own = tile[middle, y + radius, radius:]
        for x in range(out.shape[1]):
            most = splat(0, np.int32, 16)
            for first in range(0, room, 16):
                change = load(columns, (x + side) * room + first, 16) - load(columns, x * room + first, 16)
                votes = load(window, first, 16) + change
                store(window, first, votes)
                most = maximum(votes, most)
            winner, top = np.int64(own[x]), greatest(most)
            if winner >= k:
                out[y, x] = -1
                continue
            if window[winner] < top:
                winner = 0
                while not bits(load(window, winner, 16) == top):
                    winner += 16
                winner += lowest_bit(bits(load(window, winner, 16) == top))
            out[y, x] = winner
            counts[winner] += 1
        _tally(tile, y, k, -1, columns)
