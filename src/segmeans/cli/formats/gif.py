"""A GIF's timing, in milliseconds."""

import numpy as np

SHORTEST_DELAY = 20
DEFAULT_DELAY = 100  # Browsers show a frame for this long if its delay is shorter than the shortest.


def delays(durations: list[float | None]) -> dict[int, int]:
    """The delay of each frame that a GIF can show, by the frame's index. The other frames come too soon.

    GIF counts in hundredths of a second. Rounding the times, not the delays, keeps the total length.
    """
    times = np.cumsum([0, *(duration or DEFAULT_DELAY for duration in durations)])
    *starts, end = times.round(-1).astype(int).tolist()
    shown = [0]
    for index, start in enumerate(starts):
        if start - starts[shown[-1]] >= SHORTEST_DELAY and end - start >= SHORTEST_DELAY:
            shown.append(index)
    stops = [*(starts[index] for index in shown[1:]), max(end, SHORTEST_DELAY)]
    return {index: stop - starts[index] for index, stop in zip(shown, stops, strict=True)}
