import numpy as np


def squared_distances(points, centers):
    return np.stack([np.square(np.float64(points) - center).sum(axis=1) for center in centers], axis=1)


def plain_lloyd(points, centers, most=1000):
    """For starts that leave no class empty."""
    for _ in range(most):
        labels = squared_distances(points, centers).argmin(axis=1)
        before, centers = centers, np.array([points[labels == i].mean(axis=0) for i in range(len(centers))])
        if np.array_equal(before, centers):
            break
    squared = squared_distances(points, centers)
    return squared.argmin(axis=1), centers, squared.min(axis=1).sum()
