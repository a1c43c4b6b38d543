"""The network in PyTorch, layer for layer as `segmeans._foreground.network` runs it."""

import itertools

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from segmeans._foreground.network import HINTS, VOTE, WIDTH
from segmeans._foreground.tiles import COLOUR, KEPT, NEGATIVE
from segmeans._kernels.foreground.layers import GREATEST, VALUE_UNIT

Arrays = dict[str, np.ndarray]

_FEATURES = COLOUR.stop
_GREATEST = GREATEST / VALUE_UNIT


class Layer(nn.Module):
    """A convolution whose weights are one matrix, as the optimiser wants them."""

    def __init__(self, inputs: int, outputs: int, side: int = 1, gain: float = 1.0) -> None:
        super().__init__()
        self.side = side
        self.weight = nn.Parameter(torch.randn(outputs, side * side * inputs) * gain / (side * inputs**0.5))
        self.bias = nn.Parameter(torch.zeros(outputs))

    @property
    def kernel(self) -> Tensor:
        return self.weight.view(len(self.weight), self.side, self.side, -1).permute(0, 3, 1, 2)

    def forward(self, grid: Tensor, endless: bool = False) -> Tensor:
        """With `endless`, the grid goes on beyond its edge, as in the middle of a large image."""
        if self.side == 1:  # A plain product is quicker than a convolution.
            return functional.linear(grid.permute(0, 2, 3, 1), self.weight, self.bias).permute(0, 3, 1, 2)
        if endless:
            return functional.conv2d(functional.pad(grid, (1, 1, 1, 1), "reflect"), self.kernel, self.bias)
        return functional.conv2d(grid, self.kernel, self.bias, padding=1)


def _clipped(grid: Tensor, empty: Tensor) -> Tensor:
    """Within the range that the package's integers can hold, and 0 in the tiles whose places are `empty`."""
    # What is clipped has no gradient, so this is as good as a product with a mask, and far quicker.
    grid.detach().permute(0, 2, 3, 1).view(-1, grid.shape[1]).index_fill_(0, empty, -1)
    return functional.hardtanh(grid, 0, _GREATEST)


def bilinear(places: Tensor, count: int) -> Tensor:
    """The matrix that reads a row of `count` tiles at some places, with zeros beyond its ends."""
    return (1 - (places[:, None] - torch.arange(count)).abs()).clamp(min=0)


def _enlarged(grid: Tensor) -> Tensor:
    """Twice as large."""
    count, maps, rows, columns = grid.shape
    down, across = (bilinear(torch.arange(2 * side) / 2 - 0.25, side) for side in (rows, columns))
    wide = torch.bmm(across.expand(count * rows, -1, -1), grid.permute(0, 2, 3, 1).reshape(-1, columns, maps))
    large = torch.bmm(down.expand(count, -1, -1), wide.view(count, rows, -1))
    return large.view(count, 2 * rows, 2 * columns, maps).permute(0, 3, 1, 2)


class Network(nn.ModuleDict):
    """A name ends in the level of its layer, from 0 for tiles of 4 pixels to 4 for tiles of 64."""

    def __init__(self) -> None:
        super().__init__(
            {
                "up1": Layer(_FEATURES, 12, 3),
                "up2": Layer(12 + _FEATURES, 20, 3),
                "up3": Layer(20 + _FEATURES, 32, 3),
                "up4": Layer(32 + _FEATURES, 48, 3),
                "hint4": Layer(HINTS, 48, gain=0.3),
                "down4": Layer(48, 48, 3),
                "more4": Layer(48, 48, 3, gain=0.5),
                "thin4": Layer(48, 32),
                "down3": Layer(32, 32, 3),
                "judge3": Layer(32, 4, gain=0.3),
                "thin3": Layer(32, 24),
                "both2": Layer(40, 24),
                "context2": Layer(32 + HINTS, 24, gain=0.3),
                "down2": Layer(24, 24, 3),
                "thin2": Layer(24, 16),
                "both1": Layer(24, 16),
                "down1": Layer(16, 16, 3),
                "thin1": Layer(16, 12),
                "own0": Layer(_FEATURES, 12),
                "down0": Layer(12, 8, 3),
                "rule0": Layer(8, 4, gain=0.1),
            }
        )

    def forward(
        self, features: list[Tensor], hint: Tensor, flipped: Tensor, endless: bool = False
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The rules, the votes of both polarities, and the things' width.

        `flipped` cuts the negative. A picture is only five of the largest tiles wide, so all of those lie
        near its edge. `endless` hides that edge from them.
        """
        count, negative = len(hint), torch.from_numpy(NEGATIVE)[:, None, None]
        features = [each.clone() for each in features]
        for picture, grid in itertools.product(flipped.nonzero()[:, 0].tolist(), features):
            grid[picture] *= negative
        # Levels 1 to 4 look at each picture, and then at each negative.
        kept = [torch.cat([each[:, KEPT : KEPT + 1].sign()] * 2) for each in features]
        empty_twice = [(each.flatten() == 0).nonzero()[:, 0] for each in kept]
        empty = [each[: len(each) // 2] for each in empty_twice]
        hint = hint[:, :, None, None]

        seen: dict[int, Tensor] = {}
        for level in range(1, 5):
            grid = torch.cat([features[level], features[level] * negative])
            if level > 1:
                grid = torch.cat([functional.avg_pool2d(seen[level - 1], 2), grid], 1)
            seen[level] = _clipped(self[f"up{level}"](grid, endless and level == 4), empty_twice[level])
        top = _clipped(
            self["down4"](seen[4], endless) + self["hint4"](torch.cat([hint, hint])), empty_twice[4]
        )
        top = _clipped(self["more4"](top, endless) + top, empty_twice[4])
        grid = (self._handed_down(4, top, kept) + seen[3]) * kept[3]
        judged = _clipped(self["down3"](grid), empty_twice[3])
        verdicts = self["judge3"](judged)
        votes = verdicts[:, VOTE].unflatten(0, (2, count))

        weights = votes[0, :, None].detach().sigmoid() ** 2 * kept[3][:count]
        weights = weights / (weights.sum((2, 3), keepdim=True) + 1e-12)
        context = torch.cat([(judged[:count] * weights).sum((2, 3), keepdim=True), hint], 1)

        grid = judged[:count]
        for level in 2, 1:
            both = self[f"both{level}"](torch.cat(seen[level].chunk(2), 1))
            both = both + self._handed_down(level + 1, grid, kept)
            if level == 2:
                both = both + self["context2"](context)
            grid = _clipped(self[f"down{level}"](_clipped(both, empty[level])), empty[level])
        grid = _clipped(self["own0"](features[0]) + self._handed_down(1, grid, kept), empty[0])
        return self["rule0"](_clipped(self["down0"](grid), empty[0])), votes, verdicts[:count, WIDTH]

    def _handed_down(self, level: int, grid: Tensor, kept: list[Tensor]) -> Tensor:
        thin = functional.hardtanh(self[f"thin{level}"](grid), -_GREATEST, _GREATEST)
        return _enlarged(thin * kept[level][: len(grid)])

    def load(self, arrays: Arrays) -> None:
        """Take the weights from what `arrays` gave."""
        with torch.no_grad():
            for name, layer in self.items():
                layer.kernel[...] = torch.from_numpy(arrays[name]).view(layer.kernel.shape)
                layer.bias[...] = torch.from_numpy(arrays[f"{name}_bias"])

    def arrays(self) -> Arrays:
        """Each layer's weights as (outputs, inputs, taps), and its bias, in float16."""
        arrays = {}
        for name, layer in self.items():
            arrays[name] = layer.kernel.detach().flatten(2).numpy().astype(np.float16)
            arrays[f"{name}_bias"] = layer.bias.detach().numpy().astype(np.float16)
        return arrays
