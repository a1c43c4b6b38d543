"""The package runs the network that the trainer trains. These tests need the `train` extra."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from skimage import data

from segmeans._foreground.layers import WEIGHTS
from segmeans._foreground.network import View, size_hint
from segmeans._foreground.strips import ImagePlanes
from segmeans._foreground.tiles import COLOUR, summarise
from segmeans._kernels.foreground.cutting import SHARP, SLOPE_GAIN
from segmeans._pixels import read_pixels

torch = pytest.importorskip("torch")


def trained():
    from training.network import Network

    network = Network()
    network.load(dict(np.load(WEIGHTS)))
    return network


@pytest.mark.parametrize(("image", "size"), [(data.coins, None), (data.astronaut, 30)])
@pytest.mark.parametrize("bright", [True, False])
def test_both_give_the_same_votes_and_rules(image, size, bright):
    tiles, hint = summarise(ImagePlanes(read_pixels(image()[:256, :320]))), size_hint(size)
    grids = [level.inside(tiles.describe(level, 0)[0]) for level in tiles.levels]
    features = [
        torch.from_numpy(np.pad(grid, ((0, COLOUR.stop - len(grid)), (0, 0), (0, 0)))) for grid in grids
    ]
    with torch.no_grad():
        outputs, verdicts, _ = trained()(
            [each[None] for each in features], torch.tensor(hint[None]), torch.tensor([not bright])
        )

    view, level = View(tiles, 0, hint), tiles.levels[0]
    votes = view.votes(bright)
    assert votes.weight == pytest.approx(float(verdicts[0].sigmoid().square().sum()), rel=0.03)
    rules, _ = view.finish(bright, votes.context / votes.weight).rules(0, level.rows)
    gain = level.inside(tiles.describe(level, 0)[1][0, 1]) * SLOPE_GAIN * (1 if bright else -1)
    assert_allclose(level.inside(rules[SHARP]) / gain, outputs[0, SHARP], atol=0.05)
