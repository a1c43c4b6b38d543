"""Plain twin of the majority vote."""

import numpy as np


def majority(labels, k, radius):
    out = np.full_like(labels, np.iinfo(labels.dtype).max)
    for (y, x), own in np.ndenumerate(labels):
        if own < k:
            window = labels[max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1]
            votes = np.bincount(window[window < k])
            out[y, x] = own if votes[own] == votes.max() else votes.argmax()
    return out
