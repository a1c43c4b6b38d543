"""From three channels in any order in memory to interleaved pixels."""

import numpy as np

from .compile import helper, kernel


@helper
def _copy_run(source: np.ndarray, first: int, across: int, apart: int, out: np.ndarray) -> None:
    for at in range(out.shape[0]):
        place = first + at * across
        a, b, c = (
            source[np.uint64(place)],
            source[np.uint64(place + apart)],
            source[np.uint64(place + 2 * apart)],
        )
        out[at, 0], out[at, 1], out[at, 2] = a, b, c


@kernel
def copy_triples(
    source: np.ndarray, origin: int, steps: tuple[int, int, int], width: int, start: int, out: np.ndarray
) -> None:
    """Fill (pixels, 3) `out` from pixel `start` onwards of an image `width` pixels wide.

    The value at (row, column, channel) is ``source[origin + dot(steps, (row, column, channel))]``.
    """
    down, across, apart = steps
    row, column, done = start // width, start % width, 0
    while done < out.shape[0]:
        run = out[done : done + width - column]
        first = origin + row * down + column * across
        # With the steps as constants, the compiler turns each loop into vector shuffles.
        if across == 1:  # Channels first.
            _copy_run(source, first, np.int64(1), apart, run)
        elif across == 3 and apart == -1:  # image[..., ::-1]
            _copy_run(source, first, np.int64(3), np.int64(-1), run)
        elif across == -3 and apart == 1:  # image[:, ::-1]
            _copy_run(source, first, np.int64(-3), np.int64(1), run)
        elif across == 4 and apart == 1:  # image[..., :3]
            _copy_run(source, first, np.int64(4), np.int64(1), run)
        else:
            _copy_run(source, first, across, apart, run)
        row, column, done = row + 1, 0, done + run.shape[0]
