import numpy as np

from .layers import enlarge


def rules(outputs, frames, sign, noise):
    mean, per_range = frames[0]
    colour_mean, colour_per_range = frames[1] if len(frames) > 1 else (0, 0)
    mean = mean - sign * 0.05 / np.where(per_range > 0, per_range, 1)
    colour_per_range = np.minimum(colour_per_range, 1 / (14 * noise))
    sharp, soft = 12 * sign * per_range * outputs[1], 12 * sign * per_range * (outputs[2] + 1)
    hue = 12 * colour_per_range * outputs[3]
    return np.stack([4 * outputs[0] - (sharp + soft) * mean - hue * colour_mean, sharp, soft, hue])


def confidence(pixels, blur, rules):
    offset, sharp, soft, hue = enlarge(rules, 4)[:, : pixels.shape[1], : pixels.shape[2]]
    score = offset + sharp * pixels[0] + soft * blur[0]
    if len(pixels) > 1:
        score += hue * (pixels[1] + blur[1]) / 2
    return np.where(score > 0, np.minimum(np.floor(score * 255 / 8 + 1), 255), 0)
