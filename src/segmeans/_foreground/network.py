"""The small U-Net that gives each cell a rule for its pixels. `training/network.py` is its twin in PyTorch.

The network knows only bright things. So its first half looks at both the image and the negative, and each
cell votes for the one in which it sees things. The second half then works on the winner alone.
"""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._kernels.foreground.cells import COUNT
from .._kernels.foreground.cutting import settle_rules
from .._kernels.foreground.layers import GROUP, PAD, convolve, enlarge, pool
from .._threads import share_out
from .cells import KEPT, NEGATIVE, Cells, Level

WEIGHTS = Path(__file__).with_name("weights.npz")
HINTS = 2  # The numbers in a `size_hint`.
VOTE, WIDTH = 0, 1  # The maps of the layer that judges.
USUAL_WIDTH = 16  # The network counts widths in doublings of this many pixels.
_WIDEST_HINT = 512  # It has seen no wider things.


class Layer(NamedTuple):
    weights: np.ndarray  # As `convolve` takes them.
    bias: np.ndarray

    def __call__(
        self, grid: np.ndarray, counts: np.ndarray, added: np.ndarray | None = None, least: float = 0.0
    ) -> np.ndarray:
        """The convolution, clipped at `least`. If `added` is given, it is part of the sum and receives it."""
        out = np.zeros((self.bias.size, *grid.shape[1:]), np.float32) if added is None else added

        def job(first: int, last: int) -> None:
            convolve(grid, self.weights, self.bias, least, counts, out, 2 * first, 2 * last)

        pairs = (grid.shape[1] - 2 * PAD + 1) // 2
        share_out(job, pairs, self.weights.size * grid.shape[2] / 50, 1 << 12)
        return out

    def steered(self, by: "Layer", values: np.ndarray) -> "Layer":
        """With the bias moved by another layer's answer to some values that hold for the whole image."""
        moves = (by.weights[:, :, 0] * values[:, None].astype(np.float32)).sum(axis=1).ravel()
        return Layer(self.weights, self.bias + by.bias + moves)


@functools.cache
def _layers(bright: bool) -> dict[str, Layer]:
    """Without `bright`, the weights are changed so that the network sees the negative of what it is given."""
    with np.load(WEIGHTS) as file:
        arrays = {name: file[name].astype(np.float32) for name in file}
    layers = {}
    for name in [name for name in arrays if not name.endswith("_bias")]:
        weights = arrays[name]
        if name.startswith("up"):  # It was trained on the means of four cells, and gets their sums.
            weights[:, : -NEGATIVE.size] /= 4
        if not bright and name.startswith(("up", "own")):
            weights[:, -NEGATIVE.size :] *= NEGATIVE[:, None]
        if not bright and name.startswith("both"):
            weights = np.roll(weights, weights.shape[1] // 2, axis=1)
        groups = weights.reshape(-1, GROUP, *weights.shape[1:]).transpose(0, 2, 3, 1)
        layers[name] = Layer(np.ascontiguousarray(groups), arrays[f"{name}_bias"])
    return layers


def size_hint(size: float | None) -> np.ndarray:
    """Whether the user gave a size, and its logarithm."""
    if size is None:
        return np.zeros(HINTS, np.float32)
    return np.array([1, np.log2(min(size, _WIDEST_HINT) / USUAL_WIDTH) / 2], np.float32)


class Votes(NamedTuple):
    """Sums over cells, each weighted by how sure it is to hold a thing. Those of several planes add up."""

    weight: float
    width: float
    context: np.ndarray  # What the things look like, in the network's own terms.


class View:
    """One plane, as the network's first half sees it. Pairs are for the image and then for its negative."""

    def __init__(self, cells: Cells, plane: int, hint: np.ndarray) -> None:
        self._cells, self._plane, self._hint = cells, plane, hint
        self._counts = [level.summary[plane, 0, COUNT] for level in cells.levels]
        self._seen: dict[int, np.ndarray] = {}
        for depth in range(1, len(cells.levels)):
            self._seen[depth] = self._look(depth)
        self._judged = [self._judge(bright) for bright in (True, False)]

    def _look(self, depth: int) -> np.ndarray:
        """A pair of grids, from the features of one level and what was seen at the next finer one."""
        level, finer = self._cells.levels[depth], self._seen.get(depth - 1)
        pooled = 0 if finer is None else finer.shape[1]
        inputs = level.grid(pooled + self._cells.maps)
        self._cells.describe(level, self._plane, 0, inputs[pooled:])
        layers = [_layers(bright)[f"up{depth}"] for bright in (True, False)]
        seen = level.grid(2 * layers[0].bias.size).reshape(2, -1, *inputs.shape[1:])
        for side, layer in enumerate(layers):
            if finer is not None:
                pool(finer[side], False, level.columns, inputs[:pooled])
            layer(inputs, self._counts[depth], seen[side])
        return seen

    def _enlarged(self, layers: dict[str, Layer], depth: int, grid: np.ndarray) -> np.ndarray:
        """A grid of one level, handed down to the next finer one."""
        thin = layers[f"thin{depth}"](grid, self._counts[depth], least=-np.inf)
        return enlarged(thin, self._cells.levels[depth - 1])

    def _judge(self, bright: bool) -> np.ndarray:
        layers, side, counts = _layers(bright), int(not bright), self._counts
        top = layers["down4"].steered(layers["hint4"], self._hint)(self._seen[4][side], counts[4])
        top = layers["more4"](top, counts[4], top.copy())
        grid = (self._enlarged(layers, 4, top) + self._seen[3][side]) * (counts[3] > 0)
        return layers["down3"](grid, counts[3])

    def votes(self, bright: bool) -> Votes:
        judged, counts = self._judged[not bright], self._counts[3]
        verdicts = _layers(bright)["judge3"](judged, counts, least=-np.inf).astype(np.float64)
        weights = np.exp(-2 * np.logaddexp(0, -verdicts[VOTE])) * (counts > 0)  # The square of a probability.
        context = np.einsum("ijk,jk->i", judged, weights)
        return Votes(float(weights.sum()), float((weights * verdicts[WIDTH]).sum()), context)

    def finish(self, bright: bool, context: np.ndarray) -> "Rules":
        """Run the second half down to the cells of 8 pixels. This uses the view up."""
        layers, grid = _layers(bright), self._judged[not bright]
        for depth in 2, 1:
            both, counts = layers[f"both{depth}"], self._counts[depth]
            if depth == 2:
                both = both.steered(layers["context2"], np.concatenate([context, self._hint]))
            grid = self._enlarged(layers, depth + 1, grid)
            both(self._seen.pop(depth).reshape(-1, *grid.shape[1:]), counts, grid)
            grid = layers[f"down{depth}"](grid, counts)
        return Rules(self._cells, self._plane, bright, layers["thin1"](grid, counts, least=-np.inf))


class Rules(NamedTuple):
    """The network's last layers. They have the most cells, so they run on a band of rows at a time."""

    cells: Cells
    plane: int
    bright: bool
    above: np.ndarray  # What the level above hands down.

    def __call__(self, top: int, bottom: int) -> tuple[np.ndarray, int]:
        """A grid of rules that is right from row `top` - 1 to row `bottom`, and the row at which it starts."""
        layers, level = _layers(self.bright), self.cells.levels[0]
        first, last = max(top - 2, 0), min(bottom + 2, level.rows)
        features = level.grid(self.cells.maps, last - first)
        frames = self.cells.describe(level, self.plane, first, features)
        kept = features[KEPT]
        grid = layers["own0"](features, kept, enlarged(self.above, level, first, last))
        rules = layers["rule0"](layers["down0"](grid, kept), kept, least=-np.inf)
        settle_rules(rules, frames, 1.0 if self.bright else -1.0)
        return rules, first


def enlarged(grid: np.ndarray, finer: Level, top: int = 0, bottom: int | None = None) -> np.ndarray:
    """A grid at twice its size, or some rows of that."""
    out = finer.grid(len(grid), bottom and bottom - top)
    enlarge(grid, top, finer.columns, out)
    return out
