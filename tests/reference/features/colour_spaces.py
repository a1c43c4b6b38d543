"""Colour spaces and normalisation, from colorsys and scikit-image."""

import colorsys

import numpy as np
from skimage.color import rgb2lab


def convert(rgb, space, hue="circular"):
    """From (pixels, 3) sRGB between 0 and 1."""
    if space == "hybrid":
        return np.hstack([convert(rgb, "hsl", hue), convert(rgb, "lab")])
    if space == "lab":
        return rgb2lab(rgb)
    if space == "chroma":
        light = rgb.sum(axis=1, keepdims=True)
        shares = np.divide(rgb, light, out=np.full(rgb.shape, 1 / 3), where=light > 0)
        return (shares - 1 / 3) / np.sqrt(2) * np.minimum(light / 0.25, 1)
    if space == "hsv":
        cylinder = np.array([colorsys.rgb_to_hsv(*pixel) for pixel in rgb.tolist()])
    else:
        cylinder = np.array([colorsys.rgb_to_hls(*pixel) for pixel in rgb.tolist()])[:, [0, 2, 1]]
    if hue == "linear":
        return cylinder
    chroma, angle = np.ptp(rgb, axis=1), 2 * np.pi * cylinder[:, 0]
    return np.column_stack([chroma * np.cos(angle), chroma * np.sin(angle), cylinder[:, 2]])


def softmax(points, spread=10):
    """The Pillar paper's eqs. 3 and 4."""
    return 1 / (1 + np.exp(-(points - points.mean(axis=0)) / (spread * points.std(axis=0) / (2 * np.pi))))
