"""The Pillar paper's Figs. 4–7."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path

import numpy as np
import skimage.data
from matplotlib.figure import Figure

from ..table import duration, markdown, number
from ..workloads import photographs
from . import pictures
from .contenders import METHODS, Outcome, Setting, Trial, compete
from .verdicts import Claim, Lead, Section, everywhere, exceptions

SPACES = {"native": "RGB", "hsv": "HSV", "hsl": "HSL", "lab": "CIELAB", "hybrid": "hybrid"}
NORMALISATIONS = {"zscore": "z-score", "softmax": "softmax"}
CLASSES = (4, 5)
SCORED = ("Random", "Mixture", "k-means++", "Pillar", "Default")
RIVALS = {"Random": "random k-means", "Mixture": "the Gaussian mixture"}
STRIDE = 4  # The mixture takes a second a photograph at full size, and the grid has 2,000 runs of it.
AS_FAST = 1.1  # Pillar counts as being as fast as k-means up to this ratio of their times.

Results = dict[Setting, dict[str, Outcome]]


def run(data: Path, images: Path, build: Path) -> Section:
    named = dict(photographs(data / "wang"))
    whole = list(named.values())
    reduced = [np.ascontiguousarray(image[::STRIDE, ::STRIDE]) for image in whole]
    firsts = {name: image for name, image in named.items() if int(name) % 200 == 0}  # Of five categories.

    settings = [Setting(k, space, norm) for norm, k, space in product(NORMALISATIONS, CLASSES, SPACES)]
    grid = {setting: compete(reduced, setting, SCORED) for setting in settings}
    cheap = [method for method in SCORED if method != "Mixture"]
    full = {s: compete(whole, s, cheap) for s in (Setting(), Setting(hue="linear"))}
    timed = {}
    for setting in (Setting(space=space) for space in SPACES):
        compete([whole[0][:80, :80]], setting, METHODS)  # Loads the kernels.
        timed[setting] = compete(firsts.values(), setting, METHODS)

    _plot_variance(grid, "within", "v_w", images / "papers-pillar-within.png")
    _plot_variance(grid, "between", "v_b", images / "papers-pillar-between.png")
    _plot_times(timed, images / "papers-pillar-times.png")
    _figure_6(firsts, build / "pillar-figure-6.png")
    samples = {name: getattr(skimage.data, name)()[::2, ::2] for name in ("coffee", "astronaut")}
    _figure_6(samples, images / "papers-pillar-classes.jpg")
    return report(grid, full, timed)


def lead(outcomes: Mapping[str, Outcome], rival: str) -> Lead:
    """How much lower Pillar's v_w is, in percent of the rival's mean."""
    theirs = outcomes[rival].within
    return Lead.of(100 * (theirs - outcomes["Pillar"].within) / theirs.mean(), tie=1)


def report(grid: Results, full: Results, timed: Results) -> Section:
    claims = []
    for (rival, called), (score, words, sign) in product(
        RIVALS.items(), (("within", "lower v_w", -1), ("between", "higher v_b", 1))
    ):
        ahead = {s: sign * (_mean(o["Pillar"], score) - _mean(o[rival], score)) > 0 for s, o in grid.items()}
        by_space = ", ".join(
            f"{name} {sum(won for s, won in ahead.items() if s.space == space)}"
            for space, name in SPACES.items()
        )
        clear = sum(lead(outcomes, rival).verdict == "Holds" for outcomes in grid.values())
        claims.append(
            Claim(
                f"Pillar has a {words} than {called} in every colour space",
                everywhere({str(setting): won for setting, won in ahead.items()}),
                f"In {sum(ahead.values())} of {len(grid)} settings: {by_space}, "
                f"of {len(grid) // len(SPACES)} each"
                + (f". The lead exceeds its 95% margin in {clear}" if score == "within" else ""),
            )
        )
    for setting, outcomes in full.items():
        found = lead(outcomes, "Random")
        claims.append(
            Claim(
                f"Pillar has a lower v_w than random k-means in the hybrid space, with {setting.hue} hue",
                found.verdict,
                f"At full size it leads by {found.describe(1, '%')}",
            )
        )
    ratios = {
        SPACES[setting.space]: _mean(outcomes["Pillar steps"], "seconds")
        / _mean(outcomes["Random"], "seconds")
        for setting, outcomes in timed.items()
    }
    fast = {space: ratio <= AS_FAST for space, ratio in ratios.items()}
    claims.append(
        Claim(
            "Pillar is as fast as k-means in every colour space",
            everywhere(fast),
            f"Its steps take {number(min(ratios.values()), 2)}–{number(max(ratios.values()), 2)}× the time "
            f"of one random start; at most {AS_FAST}× in {exceptions(fast)}",
        )
    )
    fields = {
        "wang_count": str(len(full[Setting()]["Pillar"].within)),
        "timed_count": str(len(timed[Setting()]["Pillar"].within)),
        "stride": str(STRIDE),
        "plus_plus_ahead": str(sum(lead(outcomes, "k-means++").mean < 0 for outcomes in grid.values())),
        "default_ahead": str(sum(lead(outcomes, "Default").mean < 0 for outcomes in grid.values())),
        "within_table": _grid_table(grid, "within"),
        "between_table": _grid_table(grid, "between"),
        "full_table": markdown(
            ("Hue", "Method", "v_w", "v_b", "Pillar's lead in v_w"),
            (
                (
                    setting.hue,
                    method,
                    *(number(_mean(outcome, score), 4) for score in ("within", "between")),
                    "" if method == "Pillar" else lead(outcomes, method).describe(1, "%"),
                )
                for setting, outcomes in full.items()
                for method, outcome in outcomes.items()
            ),
        ),
        "pillar_times": markdown(
            ("Space", *METHODS),
            (
                (SPACES[setting.space], *(duration(_mean(outcomes[method], "seconds")) for method in METHODS))
                for setting, outcomes in timed.items()
            ),
        ),
    }
    return Section(fields, claims)


def _mean(outcome: Outcome, score: str) -> float:
    return float(getattr(outcome, score).mean())


def _grid_table(grid: Results, score: str) -> str:
    rows = []
    for setting, outcomes in grid.items():
        means = [_mean(outcomes[method], score) for method in SCORED]
        best = min(means) if score == "within" else max(means)
        cells = [f"**{number(mean, 4)}**" if mean == best else number(mean, 4) for mean in means]
        leads = lead(outcomes, "Random").describe(1, "%") if score == "within" else ""
        rows.append((NORMALISATIONS[setting.normalize], str(setting.k), SPACES[setting.space], *cells, leads))
    return markdown(("Scaling", "k", "Space", *SCORED, "Pillar's lead over Random"), rows)


def _plot_variance(grid: Results, score: str, symbol: str, path: Path) -> None:
    figure = Figure((9, 5.5), layout="constrained")
    for axes, (normalize, k) in zip(
        figure.subplots(2, 2).flat, product(NORMALISATIONS, CLASSES), strict=True
    ):
        outcomes = [grid[Setting(k, space, normalize)] for space in SPACES]
        series = {method: [_mean(outcome[method], score) for outcome in outcomes] for method in SCORED}
        pictures.bars(axes, list(SPACES.values()), series)
        axes.set(title=f"{NORMALISATIONS[normalize]}, k = {k}", ylabel=symbol)
    pictures.add_legend(figure)
    pictures.save(figure, path)


def _plot_times(timed: Results, path: Path) -> None:
    figure = Figure((9, 3.2), layout="constrained")
    series = {m: [1e3 * _mean(outcomes[m], "seconds") for outcomes in timed.values()] for m in METHODS}
    axes = figure.subplots()
    pictures.bars(axes, [SPACES[setting.space] for setting in timed], series)
    axes.set(yscale="log", ylabel="ms a photograph")
    pictures.add_legend(figure)
    pictures.save(figure, path)


def _figure_6(named: Mapping[str, np.ndarray], path: Path) -> None:
    """Each method's classes in their mean colours."""
    rows = {}
    for name, image in named.items():
        trial, rows[name] = Trial.of(image, Setting()), {"Photograph": image}
        for method in ("Random", "Mixture", "Pillar"):
            rows[name][method] = pictures.mean_colours(image, METHODS[method](trial, 0))
    pictures.sheet(rows, path, width=2.4)
