"""From an image to the mask of what stands out."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

import segmeans as sm

from ..masks import SPOILERS, Spoiler, dice, held_out
from ..measure import working_bytes
from ..nuclei import each_image, found, watershed_recipe
from ..references import remembered
from ..rows import CALLS, QUALITY, Goal, Reading, Row, aim, duel, figure
from ..settings import data, quick
from ..workloads import tiled
from ._common import growth

TITLE = "Foreground"
ISAUVOLA, OTSU, WATERSHED = "ISauvola", "Otsu, told the polarity", "Otsu and watershed"
# These were looked at while the training scenes were written.
SEEN = "u2os", "worms", "emps", "monuseg", "crackforest", "cwfid"
UNSEEN = "usiigaci", "wbc"
CONTESTS = "pages", "nuclei"
_PARTS = {
    "all": lambda index: True,
    "trained on": lambda index: not held_out(index),
    "kept out of training": held_out,
}


def _page(size: str = "1080p") -> np.ndarray:
    from skimage import data

    return tiled(data.page(), size)


def _ours(image: np.ndarray) -> np.ndarray:
    return sm.foreground(image)


def _isauvola(page: np.ndarray) -> np.ndarray:
    from doxapy import Binarization

    method, out = Binarization(Binarization.Algorithms.ISAUVOLA), np.empty_like(page)
    method.initialize(page)
    method.to_binary(out)
    return out == 0


def _otsu(image: np.ndarray, truth: np.ndarray) -> np.ndarray:
    bright = sm.segment(image, method="optimal").labels == 1
    return max(bright, ~bright, key=lambda mask: dice(mask, truth))


def _images(name: str, every: int = 1) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    return each_image(data(name if name in CONTESTS else f"things/{name}"), 25 if quick() else every)


@cache
def _dices(name: str, every: int = 1) -> list[tuple[float, float]]:
    """Ours and the peer's, for each image."""

    def theirs(title: str, image: np.ndarray, truth: np.ndarray) -> float:
        if name == "pages":
            return remembered("isauvola.json", title, "Dice", lambda: dice(_isauvola(image), truth))
        return dice(_otsu(image, truth), truth)

    return [
        (dice(_ours(image), truth), theirs(title, image, truth))
        for title, image, truth in _images(name, every)
    ]


@cache
def _founds(name: str) -> list[tuple[float, float]]:
    def both(title: str, image: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
        labels = sm.objects(_ours(image), split=True, fill_holes=True, min_area=15).labels
        theirs = remembered(
            "watershed.json", title, name, lambda: found(truth, watershed_recipe(_otsu(image, truth)))
        )
        return found(truth, labels), theirs

    return [both(*each) for each in _images(name)]


def _mean(scores: Callable[[str], list[tuple[float, float]]], names: tuple[str, ...], part: str) -> Reading:
    """The mean over some collections of the mean over a part of each."""
    parts = [[pair for at, pair in enumerate(scores(name)) if quick() or _PARTS[part](at)] for name in names]
    means = np.mean([np.mean(pairs, axis=0) for pairs in parts], axis=0)
    return Reading(*means.tolist(), note=f"of {sum(map(len, parts))}")


def _spoilt(names: tuple[str, ...], spoil: Spoiler) -> Reading:
    """The percentage of images whose Dice falls by over 0.1. The marks themselves may be foreground."""
    losses = []
    for name in names:
        for _, image, truth in _images(name):
            spoilt, scored, move = spoil(image)
            before, after, wanted = move(_ours(image)), _ours(spoilt), move(truth > 0)
            losses.append(dice(before[scored], wanted[scored]) - dice(after[scored], wanted[scored]))
    return Reading(100 * float(np.mean(np.array(losses) > 0.1)), note=f"of {len(losses)}")


@cache
def _agreements(name: str) -> list[float]:
    """For each image, the least Dice against its own mask after a flip or a crop."""
    moves = np.s_[::-1], np.s_[:, ::-1], np.s_[3:, 3:]
    pairs = ((image, _ours(image)) for _, image, _ in _images(name))
    return [min(dice(_ours(image[move]), mask[move]) for move in moves) for image, mask in pairs]


def _agreement(names: tuple[str, ...], summary: Callable[[list[float]], float]) -> Reading:
    scores = [score for name in names for score in _agreements(name)]
    return Reading(float(summary(scores)), note=f"of {len(scores)}")


def _score_rows() -> Iterator[Row]:
    def score(job: str, unit: str, names: tuple[str, ...], part: str, *bounds: float) -> Row:
        scores, peer = (
            (_dices, ISAUVOLA if "pages" in names else OTSU) if unit == "Dice" else (_founds, WATERSHED)
        )
        goals = (Goal("≥", bounds[0]), aim("≥", bounds[1])) if bounds else ()
        measure = partial(_mean, scores, names, part)
        return figure(f"{job}, {part}", f" {unit}", measure, *goals, against=peer, higher=True)

    for job, unit, name, *bounds in (
        ("Ink", "Dice", "pages", 0.89, 0.92),
        ("Nuclei", "Dice", "nuclei", 0.89, 0.92),
        ("Nuclei as objects", "found", "nuclei", 0.76, 0.82),
    ):
        yield score(job, unit, (name,), "kept out of training", *bounds)
        yield score(job, unit, (name,), "trained on")
    yield score("Six other collections", "Dice", SEEN, "all", 0.62, 0.75)
    yield score("u2os as objects", "found", ("u2os",), "all", 0.70, 0.85)
    for name in SEEN + UNSEEN:
        yield score(name, "Dice", (name,), "all")
    for title, names in ("pages and nuclei", CONTESTS), ("other collections", SEEN + UNSEEN):
        for what, spoil in SPOILERS.items():
            yield figure(
                f"Spoilt by {what}, {title}", "%", partial(_spoilt, names, spoil), Goal("≤", 3), aim("≤", 0)
            )
        job, goals = f"Flipped or cropped, {title}", (Goal("≥", 0.85), aim("≥", 0.95))
        yield figure(f"{job}, worst", " Dice", partial(_agreement, names, min), *goals)
        yield figure(f"{job}, median", " Dice", partial(_agreement, names, np.median), higher=True)


def _bytes_a_pixel(page: np.ndarray) -> float:
    return working_bytes(partial(_ours, page)) / page.size


def _rows() -> Iterator[Row]:
    name, goals = "Find the ink on a page, 1080p", (Goal("≥", 4), aim("≥", 10))
    yield duel(
        "Foreground, 1080p page", _page, _ours, ISAUVOLA, _isauvola, *goals, front=(CALLS, name), readme=name
    )
    yield from _score_rows()
    options = {"against": ISAUVOLA, "front": (QUALITY, "Ink found on 10 degraded pages"), "tolerance": 0}
    sample = partial(_mean, partial(_dices, every=6), ("pages",), "all")
    yield figure("Ink, a sample", " Dice", sample, higher=True, **options)
    yield growth("foreground of a page", _page, _ours)
    goals = Goal("≤", 8), aim("≤", 2)
    yield figure(
        "Memory: foreground of a 1080p page", " bytes a pixel", lambda: _bytes_a_pixel(_page()), *goals
    )


ROWS = list(_rows())
