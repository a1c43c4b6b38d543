"""The small U-Net that gives each tile a rule for its pixels. `training/network.py` is its twin in PyTorch.

The network knows only bright things. So its first half looks at both the image and the negative, and each
tile votes for the one in which it sees things. The second half then works on the winner alone.

A layer's name ends in its level, from 0 for tiles of 4 pixels to 4 for tiles of 64, and starts with its job:

- "up" reads a level's features and what the finer level saw. "own" reads the features alone.
- "thin" makes a level's result small enough to hand to the finer level.
- "both" adds to that what "up" saw of the image and of the negative.
- "down" works out a level's result, and "more" goes on with that at the coarsest level.
- "hint" and "context" bring in the user's `size` and the look of the image's things.
- "judge" gives the votes, and "rule" the rules.
"""

from typing import NamedTuple

import numpy as np

from .._kernels.foreground.cutting import settle_rules
from .._kernels.foreground.layers import GREATEST, PAD, VALUE_UNIT, enlarge, pack, pool, sum_maps
from .._kernels.foreground.tiles import COUNT
from .._threads import over_slices, share_out
from .layers import load_layers
from .tiles import KEPT, Level, Tiles

HINTS = 2  # The numbers in a `size_hint`.
VOTE, WIDTH = 0, 1  # The maps of the layer that judges.
USUAL_WIDTH = 16  # The network counts widths in doublings of this many pixels.
_WIDEST_HINT = 512  # It has seen no wider things.
_DESCRIBED_ROWS = 48  # Rows of tiles whose features stay in the cache.
_DESCRIBE_NS, _JUDGE_NS = 8.0, 150.0  # About the times for one tile.


def size_hint(size: float | None) -> np.ndarray:
    """Whether the user gave a size, and its logarithm."""
    if size is None:
        return np.zeros(HINTS, np.float32)
    return np.array([1, np.log2(min(size, _WIDEST_HINT) / USUAL_WIDTH) / 2], np.float32)


class Votes(NamedTuple):
    """Sums over tiles, each weighted by how sure it is to hold a thing. Those of several planes add up."""

    weight: float
    width: float
    context: np.ndarray  # What the things look like, in the network's own terms.
    surest: float  # Not a sum, but the greatest weight of one tile.


class View:
    """One plane, as the network's first half sees it. Pairs are for the image and then for its negative."""

    def __init__(self, tiles: Tiles, plane: int, hint: np.ndarray) -> None:
        self._tiles, self._plane, self._hint = tiles, plane, hint
        self._counts = [level.summary[plane, 0, COUNT] for level in tiles.levels]
        self._seen: dict[int, np.ndarray] = {}
        for depth in range(1, len(tiles.levels)):
            self._seen[depth] = self._look(depth)
        cost = _JUDGE_NS * self._counts[3].size
        self._judged = list(over_slices(lambda side, _: self._judge(bright=not side), 2, 1, cost))

    def _look(self, depth: int) -> np.ndarray:
        """A pair of grids, from the features of one level and what was seen at the next finer one."""
        level, finer = self._tiles.levels[depth], self._seen.get(depth - 1)
        pooled = 0 if finer is None else finer.shape[1]
        inputs = level.grid(pooled + (self._tiles.features + 1) // 2, np.int32)
        inputs[:pooled] = 0

        def describe(top: int, bottom: int) -> None:
            features, _ = self._tiles.describe(level, self._plane, range(top, bottom))
            inputs[pooled:, PAD + top : PAD + bottom] = _packed(features)[:, PAD:-PAD]

        share_out(describe, level.rows, _DESCRIBE_NS * level.columns, _DESCRIBED_ROWS)
        layers = [load_layers(bright)[f"up{depth}"] for bright in (True, False)]
        seen = level.grid(layers[0].bias.size, np.int32).reshape(2, -1, *inputs.shape[1:])
        for side, layer in enumerate(layers):
            if finer is not None:
                pool(finer[side], level.columns, inputs[:pooled])
            layer(inputs, self._counts[depth], seen[side])
        return seen

    def _handed_down(self, bright: bool, depth: int, grid: np.ndarray) -> np.ndarray:
        """A grid of one level, as the next finer level receives it."""
        thin = load_layers(bright)[f"thin{depth}"](grid, self._counts[depth])
        return _enlarged(thin, self._tiles.levels[depth - 1])

    def _judge(self, bright: bool) -> np.ndarray:
        layers, side, counts = load_layers(bright), int(not bright), self._counts
        top = layers["down4"].steered("hint4", self._hint)(self._seen[4][side], counts[4])
        top = layers["more4"].add_to(top.copy(), top, counts[4])
        grid = self._handed_down(bright, 4, top)
        values = grid.view(np.int16)
        np.minimum(values + self._seen[3][side].view(np.int16), GREATEST, out=values)
        return layers["down3"](grid * (counts[3] > 0), counts[3])

    def votes(self, bright: bool, box: tuple[slice, ...] | None = None) -> Votes:
        """Of all the tiles of 32 pixels, or of a box of them."""
        judged, counts = self._judged[not bright], self._counts[3]
        if box is not None:
            counts = np.zeros_like(counts)
            counts[PAD:][box] = self._counts[3][PAD:][box]
        verdicts = load_layers(bright)["judge3"](judged, counts)
        logits = verdicts.view(np.int16)[0, :, VOTE::2] / VALUE_UNIT
        weights = (counts > 0) / (1 + np.exp(-logits)) ** 2  # The square of a probability.
        width = sum_maps(verdicts, weights)[WIDTH]
        return Votes(float(weights.sum()), float(width), sum_maps(judged, weights), float(weights.max()))

    def finish(self, bright: bool, context: np.ndarray) -> "LastLayers":
        """Run the second half down to the tiles of 8 pixels. This uses the view up."""
        layers, grid = load_layers(bright), self._judged[not bright]
        for depth in 2, 1:
            both, counts = layers[f"both{depth}"], self._counts[depth]
            if depth == 2:
                both = both.steered("context2", np.concatenate([context, self._hint]))
            grid = self._handed_down(bright, depth + 1, grid)
            both.add_to(grid, self._seen.pop(depth).reshape(-1, *grid.shape[1:]), counts)
            grid = layers[f"down{depth}"](grid, counts)
        return LastLayers(self._tiles, self._plane, bright, layers["thin1"](grid, counts))


class LastLayers(NamedTuple):
    """The network's last layers. They have the most tiles, so they run on a band of rows at a time."""

    tiles: Tiles
    plane: int
    bright: bool
    above: np.ndarray  # What the level above hands down.

    def rules(self, top: int, bottom: int) -> tuple[np.ndarray, int]:
        """A grid of rules that is right from row `top` - 1 to row `bottom`, and the row it starts at."""
        layers, level = load_layers(self.bright), self.tiles.levels[0]
        rows = range(max(top - 2, 0), min(bottom + 2, level.rows))
        features, frames = self.tiles.describe(level, self.plane, rows)
        kept = features[KEPT]
        grid = layers["own0"].add_to(_enlarged(self.above, level, rows), _packed(features), kept)
        outputs = layers["rule0"](layers["down0"](grid, kept), kept)
        return settle_rules(outputs, frames, 1.0 if self.bright else -1.0, self.tiles.noise), rows.start


def _packed(features: np.ndarray) -> np.ndarray:
    maps, rows, stride = features.shape
    packed = np.empty(((maps + 1) // 2, rows, stride), np.int32)
    pack(features, packed)
    return packed


def _enlarged(grid: np.ndarray, finer: Level, rows: range | None = None) -> np.ndarray:
    """A packed grid at twice its size, or some rows of that."""
    out = finer.grid(len(grid), np.int32, rows)
    enlarge(grid, rows.start if rows else 0, finer.columns, out)
    return out
