"""The network in PyTorch, layer for layer as `segmeans._foreground.network` runs it."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from segmeans._foreground.network import HINTS, VOTE, WIDTH
from segmeans._foreground.tiles import COLOUR, KEPT, NEGATIVE
from segmeans._kernels.foreground.layers import GREATEST, VALUE_UNIT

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
        if endless:
            return functional.conv2d(functional.pad(grid, (1, 1, 1, 1), "reflect"), self.kernel, self.bias)
        return functional.conv2d(grid, self.kernel, self.bias, padding=self.side // 2)


def _clipped(grid: Tensor, least: float = 0.0) -> Tensor:
    """Within the range that the package's integers can hold."""
    return functional.hardtanh(grid, least, _GREATEST)


def _enlarged(grid: Tensor) -> Tensor:
    """Twice as large, bilinearly, with zeros beyond the edge."""
    return functional.interpolate(functional.pad(grid, (1, 1, 1, 1)), None, 2, "bilinear")[..., 2:-2, 2:-2]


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
        if flipped.any():
            features = [each * torch.where(flipped[:, None, None, None], negative, 1) for each in features]
        kept = [each[:, KEPT : KEPT + 1].sign() for each in features]
        twice = [torch.cat([each, each]) for each in kept]
        hint = hint[:, :, None, None]

        seen: dict[int, Tensor] = {}
        for level in range(1, 5):
            grid = torch.cat([features[level], features[level] * negative])
            if level > 1:
                grid = torch.cat([functional.avg_pool2d(seen[level - 1], 2), grid], 1)
            seen[level] = _clipped(self[f"up{level}"](grid, endless and level == 4)) * twice[level]
        top = _clipped(self["down4"](seen[4], endless) + self["hint4"](torch.cat([hint, hint]))) * twice[4]
        top = _clipped(self["more4"](top, endless) + top) * twice[4]
        grid = (self._handed_down(4, top, twice) + seen[3]) * twice[3]
        judged = _clipped(self["down3"](grid)) * twice[3]
        verdicts = self["judge3"](judged)
        votes = verdicts[:, VOTE].unflatten(0, (2, count))

        weights = votes[0, :, None].detach().sigmoid() ** 2 * kept[3]
        weights = weights / (weights.sum((2, 3), keepdim=True) + 1e-12)
        context = torch.cat([(judged[:count] * weights).sum((2, 3), keepdim=True), hint], 1)

        grid = judged[:count]
        for level in 2, 1:
            both = self[f"both{level}"](torch.cat(seen[level].chunk(2), 1))
            both = both + self._handed_down(level + 1, grid, kept)
            if level == 2:
                both = both + self["context2"](context)
            grid = _clipped(self[f"down{level}"](_clipped(both) * kept[level])) * kept[level]
        grid = _clipped(self["own0"](features[0]) + self._handed_down(1, grid, kept)) * kept[0]
        return self["rule0"](_clipped(self["down0"](grid))), votes, verdicts[:count, WIDTH]

    def _handed_down(self, level: int, grid: Tensor, kept: list[Tensor]) -> Tensor:
        return _enlarged(_clipped(self[f"thin{level}"](grid), -_GREATEST) * kept[level])

    def load(self, path: Path) -> None:
        """Take the weights from a file of `arrays`."""
        with np.load(path) as arrays, torch.no_grad():
            for name, layer in self.items():
                layer.kernel[...] = torch.from_numpy(arrays[name]).view(layer.kernel.shape)
                layer.bias[...] = torch.from_numpy(arrays[f"{name}_bias"])

    def arrays(self) -> dict[str, np.ndarray]:
        """Each layer's weights as (outputs, inputs, taps), and its bias, in float16."""
        arrays = {}
        for name, layer in self.items():
            arrays[name] = layer.kernel.detach().flatten(2).numpy().astype(np.float16)
            arrays[f"{name}_bias"] = layer.bias.detach().numpy().astype(np.float16)
        return arrays
