"""The page's charts. Each gives a figure."""

from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

import segmeans as sm

from ..machine import instruction_set
from ..measure import Call, copy, race, squared_error
from ..peers import PEERS
from ..settings import quick
from ..table import Result, duration, number
from ..workloads import FRAME_SIZES, PILLAR_CLASSES, colour, segmenting

OURS, THEIRS = "#0b62a4", "#9a9a9a"
# Each method that the growth chart shows, and its k in the panel of time against size.
_LINES = {"eam": 2, "optimal": 2, "kmeans": 5, "pillar": 5}


def _figure(panels: int, height: float) -> tuple[Figure, Sequence[Axes]]:
    figure = Figure((9.5, height), layout="constrained")
    axes = figure.subplots(1, panels, squeeze=False)[0]
    for plot in axes:
        plot.spines[["top", "right"]].set_visible(False)
        plot.grid(color="0.92")
        plot.set_axisbelow(True)
    return figure, axes


def _log_time(plot: Axes, axis: str) -> None:
    plot.set(**{f"{axis}scale": "log"})
    ticks = getattr(plot, f"{axis}axis")
    ticks.set_major_locator(LogLocator(numticks=10))
    ticks.set_major_formatter(FuncFormatter(lambda seconds, _: duration(seconds)))
    ticks.set_minor_formatter(NullFormatter())


def _warm_time(call: Call) -> float:
    call()
    return race(call, budget=0.15)[0]


def against_peers(results: Sequence[Result]) -> Figure:
    """Our time and the peer's for each job."""
    figure, (plot,) = _figure(1, 0.7 + 0.36 * len(results))
    for at, (row, reading) in enumerate(results):
        ours, theirs = reading.seconds
        plot.plot(reading.seconds, [at, at], color="0.75", zorder=1)
        plot.scatter([theirs], [at], color=THEIRS, label=None if at else "peer")
        plot.scatter([ours], [at], color=OURS, label=None if at else "segmeans")
        text = f"{number(theirs / ours)}× {row.against}"
        plot.annotate(text, (max(ours, theirs), at), (8, 0), textcoords="offset points", va="center", size=9)
    _log_time(plot, "x")
    plot.set_yticks(range(len(results)), [row.readme.replace("`", "") for row, _ in results])
    plot.set(xlim=(None, 60 * max(max(r.seconds) for _, r in results)), ylim=(len(results) - 0.5, -0.5))
    plot.set_xlabel(f"time of one call at 1080p, one thread, {instruction_set()}")
    plot.legend(loc="upper right", frameon=False)
    return figure


def time_against_error() -> Figure:
    """Colour at 512×512: down and to the left is better."""
    image, classes = colour("512×512"), (2, 3, 4) if quick() else (5, 16, 32)
    figure, axes = _figure(len(classes), 3.3)
    peers = ("OpenCV k-means", "faiss", "Pillow octree")
    for plot, k in zip(axes, classes, strict=True):
        calls = {"segmeans": lambda k=k: sm.segment(image, k).labels}
        calls |= {name: partial(PEERS[name].call, image, k) for name in peers}
        errors = [squared_error(image, call()) for call in calls.values()]
        times = race(*calls.values())
        for name, seconds, error, marker in zip(calls, times, errors, "osD^", strict=True):
            shade = OURS if name == "segmeans" else THEIRS
            plot.scatter(seconds, error, s=45, color=shade, marker=marker, label=name)
            plot.annotate(
                number(error, 4), (seconds, error), (0, 7), textcoords="offset points", ha="center", size=8
            )
        _log_time(plot, "x")
        plot.set(
            title=f"k={k} ({instruction_set()})",
            ylim=(0, 1.15 * max(errors)),
            xlim=(min(times) / 3, max(times) * 3),
        )
    axes[0].set_ylabel("mean squared error")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    return figure


def growth() -> Figure:
    """Time against the pixels, and against k."""
    sizes = FRAME_SIZES[:2] if quick() else FRAME_SIZES
    classes = [2, 4] if quick() else [2, 4, 8, 16, 32, 64, 128, 256]
    figure, (by_size, by_k) = _figure(2, 3.6)
    pixels, copies, times = [], [], {method: [] for method in _LINES}
    for size in sizes:
        pixels.append(colour(size)[..., 0].size)
        copies.append(_warm_time(partial(copy, colour(size))))
        for method, k in _LINES.items():
            times[method].append(_warm_time(segmenting(method, size, k)))
    for method, k in _LINES.items():
        by_size.plot(pixels, times[method], "o-", label=f'"{method}" (left: k={k})')
        some = [k for k in classes if method != "pillar" or k <= PILLAR_CLASSES]
        by_k.plot(some, [_warm_time(segmenting(method, "1080p", k)) for k in some], "o-")
    by_size.plot(pixels, copies, "--", color=THEIRS, label="copying the colour image")
    for plot, places, labels, title in (
        (by_size, pixels, sizes, "size"),
        (by_k, classes, classes, "k, at 1080p"),
    ):
        _log_time(plot, "y")
        plot.set(xscale="log", xlabel=f"{title} ({instruction_set()})")
        plot.set_xticks(places, map(str, labels))
        plot.set_xticks([], minor=True)
    figure.legend(loc="outside lower center", ncols=5, frameon=False, fontsize=8.5)
    return figure
