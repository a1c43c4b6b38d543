"""The trained layers of the network, and how to run one."""

import functools
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._kernels.foreground.convolution import BLENDS, GROUP, WEIGHT_UNIT, convolve, mix
from .._kernels.foreground.layers import GREATEST, PAD, VALUE_UNIT
from .._threads import share_out
from .tiles import NEGATIVE, new_grid

WEIGHTS = Path(__file__).with_name("weights.npz")
_SIGNED = "thin", "judge", "rule"  # These layers may give negative values. The rest clip theirs at 0.
_STEERING = "hint", "context"  # These run once for the whole image, in `Layer.steered`.
# From three rows of weights to those of the blends, as `convolve` explains.
_BLENDING = np.array([[1, 1, 1], [-1, 1, -1], [2, 0, 0], [0, 0, 2]]) / 2


class Layer(NamedTuple):
    weights: np.ndarray  # As `pack_weights` gives them.
    bias: np.ndarray
    least: int

    def __call__(self, grid: np.ndarray, counts: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """The layer's answer to a packed grid, in the tiles where `counts` is not 0."""
        if out is None:
            _, rows, stride = grid.shape
            out = new_grid(self.bias.size // 2, rows, stride, np.int32)
        return self._run(grid, counts, out, False)

    def add_to(self, out: np.ndarray, grid: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Likewise, but what `out` holds is added before the answer is clipped."""
        return self._run(grid, counts, out, True)

    def steered(self, by: str, values: np.ndarray) -> "Layer":
        """With the bias moved by another layer's answer to some values that hold for the whole image."""
        weights, bias = _trained()[by]
        return self._replace(bias=self.bias + _whole((weights[..., 0] * values).sum(axis=1) + bias))

    def _run(self, grid: np.ndarray, counts: np.ndarray, out: np.ndarray, adds: bool) -> np.ndarray:
        weigh = convolve if self.weights.shape[1] == BLENDS else mix

        def job(first: int, last: int) -> None:
            weigh(grid, self.weights, self.bias, adds, self.least, counts, out, 2 * first, 2 * last)

        double_rows = (out.shape[1] - 2 * PAD + 1) // 2
        nanoseconds = self.weights.size / 45 + 0.6 * (len(grid) + len(out))  # To multiply, and to move.
        share_out(job, double_rows, nanoseconds * out.shape[2], 1 << 12)
        return out


@functools.cache
def load_layers(bright: bool) -> dict[str, Layer]:
    """Without `bright`, the weights are changed so that the network sees the negative of what it is given."""
    layers = {}
    for name, (trained, bias) in _trained().items():
        if name.startswith(_STEERING):
            continue
        weights = trained.copy()
        if not bright and name.startswith(("up", "own")):
            weights[:, -NEGATIVE.size :] *= NEGATIVE[:, None]
        if not bright and name.startswith("both"):
            weights = np.roll(weights, weights.shape[1] // 2, axis=1)
        rounding = WEIGHT_UNIT // 2  # The kernels round down.
        least = -GREATEST if name.startswith(_SIGNED) else 0
        layers[name] = Layer(pack_weights(weights), _whole(bias) + rounding, least)
    return layers


def pack_weights(weights: np.ndarray) -> np.ndarray:
    """From floats of (outputs, inputs, 1 or 9 taps) to what `mix` or `convolve` takes."""
    outputs, inputs, taps = weights.shape
    side = math.isqrt(taps)
    whole = np.zeros((outputs, inputs + inputs % 2, side, side))
    whole[:, :inputs] = weights.reshape(outputs, inputs, side, side) * WEIGHT_UNIT
    # Even weights blend exactly, so that the two rows of a pair get the same answers.
    whole = _BLENDING @ (2 * np.rint(whole / 2)) if side > 1 else np.rint(whole)
    if np.abs(whole).max() >= 2**15:
        raise OverflowError("a trained weight is too large for 16 bits")
    shorts = whole.astype(np.int16).reshape(outputs // GROUP, GROUP, -1, 2, *whole.shape[2:])
    groups = shorts.transpose(0, 4, 2, 5, 1, 3)
    return np.ascontiguousarray(groups).view(np.int32).reshape(groups.shape[:-1])


def _whole(bias: np.ndarray) -> np.ndarray:
    return np.rint(bias * (VALUE_UNIT * WEIGHT_UNIT)).astype(np.int32)


@functools.cache
def _trained() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each layer's weights and bias."""
    with np.load(WEIGHTS) as file:
        arrays = {name: file[name].astype(np.float32) for name in file}
    return {name: (arrays[name], arrays[f"{name}_bias"]) for name in arrays if not name.endswith("_bias")}
