"""What is settled for the whole image: its noise, its polarity and how far it is shrunk."""

import numpy as np
import pytest

from segmeans._foreground.network import USUAL_WIDTH, Votes
from segmeans._foreground.strips import StoredPlanes
from segmeans._foreground.tiles import summarise
from segmeans._foreground.verdict import reach_verdict
from tests.foreground.scenes import noisy


def test_the_noise_of_a_very_wide_image_is_not_that_of_its_first_rows():
    def noise(image):
        return summarise(StoredPlanes(image[None, None])).noise

    image = noisy(np.zeros((64, 70_000)), 1)
    expected = noise(image[:, :1000])
    image[:6] *= 20
    assert noise(image) == pytest.approx(expected, rel=0.1)


def votes(weight, width, surest=1):
    return Votes(weight, weight * np.log2(width / USUAL_WIDTH), np.zeros(1), surest)


# Each size has (weight, width) for bright things, then for dark ones, and perhaps its surest vote.
# No other size may be asked.
@pytest.mark.parametrize(
    ("polls", "options", "bright", "shrinks"),
    [
        ([[(90, 10), (9, 10)]], {}, True, 0),
        ([[(10, 10), (9, 10)], [(0.1, 10), (2, 10)]], {}, False, 0),
        ([[(10, 10), (9, 10)]], {"polarity": "dark"}, False, 0),
        ([[(90, 70), (9, 10)], [(9, 20), (1, 10)]], {}, True, 1),
        ([[(90, 40), (9, 10)], [(9, 28), (1, 10)]], {}, True, 1),
        ([[(90, 40), (9, 10)], [(9, 11), (1, 10)]], {}, True, 0),
        ([[(90, 40), (9, 10)], [(9, 28, 0.5), (1, 10)]], {}, True, 0),
        ([[(90, 10, 0.5), (9, 10)], [(9, 28), (1, 10)]], {}, True, 1),
        ([[(90, 10, 0.5), (9, 10)], [(9, 28, 0.5), (1, 10)]], {}, True, 0),
        ([[(90, 70), (9, 10)], [(9, 20, 0.5), (1, 10)]], {}, True, 0),
        ([None, [(9, 90), (10, 90)]], {"size": 100}, False, 1),
    ],
    ids=[
        "sure",
        "close",
        "told",
        "wide",
        "grain",
        "not grain",
        "unsure copy",
        "copy is sure",
        "neither",
        "wide, but the copy sees nothing",
        "size",
    ],
)
def test_a_smaller_copy_settles_doubts(polls, options, bright, shrinks):
    def vote(shrinks, hint):
        return tuple(votes(*each) for each in polls[shrinks])

    verdict = reach_verdict(vote, 2000, **{"polarity": "auto", "size": None, **options})
    assert (verdict.bright, verdict.shrinks) == (bright, shrinks)
