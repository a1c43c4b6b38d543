"""Plots, and sheets of pictures side by side."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure


def save(figure: Figure, path: Path) -> None:
    """Write a small file: PNG suits plots, and JPEG photographs."""
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90, pil_kwargs={"optimize": True, "quality": 80})


def mean_colours(image: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """An 8-bit image with each pixel as the mean of its class."""
    labels = labels.ravel()
    sums = np.transpose([np.bincount(labels, channel) for channel in image.reshape(labels.size, -1).T])
    means = sums / np.maximum(np.bincount(labels), 1)[:, None]
    return means.round().astype(np.uint8)[labels].reshape(image.shape)


def sheet(rows: Mapping[str, Mapping[str, np.ndarray]], path: Path, width: float = 2.0) -> None:
    """8-bit pictures by row and column name, each `width` inches wide."""
    columns = list(next(iter(rows.values())))
    heights = [min(row[columns[0]].shape[0] / row[columns[0]].shape[1], 1.2) for row in rows.values()]
    figure = Figure((width * len(columns) + 0.3, width * sum(heights) + 0.3), layout="constrained")
    grid = figure.subplots(len(rows), len(columns), squeeze=False, height_ratios=heights)
    for line, (name, row) in zip(grid, rows.items(), strict=True):
        line[0].set_ylabel(name)
        for axes, picture in zip(line, row.values(), strict=True):
            axes.imshow(picture, cmap="gray", vmin=0, vmax=255)
            axes.set(xticks=[], yticks=[])
    for axes, name in zip(grid[0], columns, strict=True):
        axes.set_title(name, fontsize=10)
    save(figure, path)


def bars(axes: Axes, groups: Sequence[str], series: Mapping[str, Sequence[float]]) -> None:
    """One bar of each series in each group."""
    width = 0.8 / len(series)
    for at, (name, heights) in enumerate(series.items()):
        axes.bar(np.arange(len(groups)) - 0.4 + (at + 0.5) * width, heights, width, label=name)
    axes.set_xticks(range(len(groups)), groups)
    axes.spines[["top", "right"]].set_visible(False)


def add_legend(figure: Figure) -> None:
    """The first plot's series, above all the plots."""
    handles, names = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, names, loc="outside upper center", ncols=len(names), frameon=False)
