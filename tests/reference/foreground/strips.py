import numpy as np
from scipy import ndimage


def layers(values, keep, centers, gain):
    scaled = np.clip((values[:, : centers.size] - centers) * gain, -1024, 1024)
    both = np.stack([scaled.mean(axis=1), scaled.std(axis=1)])[: min(centers.size, 2)]
    return np.where(keep, both, np.nan)


def blur(plane):
    taps = np.outer([1, 2, 1], [1, 2, 1])
    sums = ndimage.correlate(np.nan_to_num(plane).astype(float), taps, mode="constant")
    return sums / ndimage.correlate(np.isfinite(plane) * 1.0, taps, mode="constant").clip(1)
