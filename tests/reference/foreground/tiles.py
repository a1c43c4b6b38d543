import numpy as np


def turn(square):
    a, b, c, d = np.sort(square, axis=None)
    return (d - c) - (b - a)


def summary(pixels, blur):
    """`pixels` is whole tiles, and `blur` has one more pixel all round."""
    out = np.zeros((7, pixels.shape[0] // 4, pixels.shape[1] // 4))
    out[5:] = -1e9
    for y, x in np.argwhere(np.isfinite(pixels)):
        near, tile = blur[y : y + 3, x : x + 3], out[:, y // 4, x // 4]
        slope = abs(near[1, 2] - near[1, 0]) + abs(near[2, 1] - near[0, 1])
        tile[:5] += 1, pixels[y, x], abs(pixels[y, x] - near[1, 1]), slope, turn(near[1:, 1:])
        tile[5:] = np.maximum(tile[5:], (near[1, 1], -near[1, 1]))
    return out


def squashed(value):
    fraction, exponent = np.frexp(1 + abs(value))
    return np.sign(value) * (exponent + 2 * fraction - 2) / 4


def features(summary, noise):
    """The twelve features of each tile, and then the two maps of its frame."""
    out = np.zeros((14, *summary.shape[1:]))
    padded = np.pad(summary.astype(float), ((0, 0), (1, 1), (1, 1)))
    for y, x in np.argwhere(summary[0]):
        frame = padded[:, y : y + 3, x : x + 3]
        count, values, grain, slope, turns, high, deep = frame[:, 1, 1]
        kept, mean, low = frame[0] > 0, values / count, -deep
        around, highest, lowest = frame[1].sum() / frame[0].sum(), frame[5][kept].max(), -frame[6][kept].max()
        span = highest - lowest + 2 * noise
        means = np.where(kept, frame[1] / frame[0].clip(1), mean)
        out[:, y, x] = [
            4 * (mean - around) / span,
            2 * (high + low - 2 * around) / span,
            3 * (highest + lowest - 2 * around) / span,
            2 * squashed((mean - around) / noise),
            squashed(mean / noise),
            3 * (squashed((high - mean) / noise) - squashed((mean - low) / noise)),
            2 * squashed(4 * turns / span),
            2 * sum(turn(means[a : a + 2, b : b + 2]) for a in (0, 1) for b in (0, 1)) / span,
            2 * (high - low) / span,
            squashed((high - low) / noise),
            squashed(4 * grain / count / noise),
            squashed(2 * slope / count / noise),
            around,
            1 / span,
        ]
    return out
