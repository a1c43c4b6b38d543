"""The table of peers does what it says, and segmeans is never worse than its entries."""

import cv2
import numpy as np
import pytest
from sklearn.cluster import KMeans

import segmeans as sm
from benchmarks.jobs.pillar import pillar_features
from benchmarks.measure import squared_error
from benchmarks.peers import PEERS, hybrid_features
from benchmarks.references import best_of_ten
from benchmarks.workloads import blobs, colour, grey


def pairs(takes, classes):
    return [
        (name, k)
        for name, peer in PEERS.items()
        for k in classes
        if peer.takes == takes and k <= peer.most_classes
    ]


@pytest.mark.parametrize("scene", ["astronaut", "noise"])
@pytest.mark.parametrize(("peer", "k"), pairs("grey", (2, 3)))
def test_optimal_is_never_worse_and_the_peers_are_close(peer, k, scene):
    image = grey("512×512", scene)
    ours, theirs = (
        squared_error(image, x) for x in (sm.segment(image, k).labels, PEERS[peer].call(image, k))
    )
    assert ours <= theirs * (1 + 1e-12) <= ours * 1.01


@pytest.mark.parametrize(("peer", "k"), pairs("colour", (5, 8)))
def test_kmeans_is_within_a_percent_of_any_peer(peer, k):
    image = colour("64×64")
    cv2.setRNGSeed(0)
    labels = PEERS[peer].call(image, k)
    assert labels.size == 64 * 64 and 1 < len(np.unique(labels)) <= k
    assert squared_error(image, sm.segment(image, k).labels) <= 1.01 * squared_error(image, labels)


def test_the_library_pipeline_has_our_features():
    """A peer that did something else would make the comparison of time and error unfair."""
    image = colour("512×512")
    assert np.abs(hybrid_features(image) - pillar_features(image)).mean() < 0.002


def test_best_of_ten_counts_every_pixel():
    image = np.repeat(np.uint8([[0, 0, 0], [0, 0, 4], [200, 9, 0]]), [3, 1, 5], axis=0)
    assert best_of_ten(image, 2) == pytest.approx(3 * 1**2 + 3**2)


def test_best_of_ten_is_as_good_as_scikit_learns_own():
    image = colour("64×64")
    theirs = KMeans(5, n_init=10, tol=0, random_state=0).fit(image.reshape(-1, 3).astype(float)).inertia_
    assert best_of_ten(image, 5) == pytest.approx(theirs, rel=1e-3)


def test_points_peer():
    assert len(np.unique(PEERS["scikit-learn"].call(blobs(500, 4, 3), 3))) == 3
