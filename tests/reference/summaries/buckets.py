"""Points summed into buckets."""

import numpy as np


def buckets(points, weights, most):
    """Split the bucket with the largest sum of squares at the mean of its widest axis: means and weights."""

    def describe(members):
        centre = np.average(points[members], axis=0, weights=weights[members])
        return members, centre, weights[members] @ (points[members] - centre) ** 2 * (len(members) > 1)

    found = [describe(np.arange(len(points)))]
    while len(found) < most and max(bucket[2].sum() for bucket in found) > 0:
        worst = np.argmax([bucket[2].sum() for bucket in found])
        members, centre, spreads = found[worst]
        over = points[members, spreads.argmax()] > centre[spreads.argmax()]
        found[worst] = describe(members[~over])
        found.append(describe(members[over]))
    return np.array([bucket[1] for bucket in found]), np.array([weights[bucket[0]].sum() for bucket in found])
