"""--objects: the objects of one class in each image, and one table of them for the whole run."""

import csv
import math
import re
from argparse import Namespace
from collections import defaultdict
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

import segmeans as sm

from .._model.segmentation import left_out_pixels
from .channels import channel_names
from .formats.picture import Page, Picture, Volume
from .formats.units import PIXEL, Scale, Step, length_symbol
from .outlines import Outlines
from .report import printable

_COLUMN_ORDER = {"file": -4, "position": -3, "frame": -2, "page": -1, "unit": 1}  # Measures come between.
# The columns that stay true when pixels are parallelograms, as on a sheared map. Shapes and lengths do not.
_TRUE_WHEN_SHEARED = (
    *("label", "area", "centroid", "bbox", "on_edge", "intensity"),
    *("equivalent_diameter_area", "euler_number", "solidity"),
)
_UNNAMED_UNIT = "unit"  # Of a --pixel-size that names none.

Table = dict[str, Any]  # Each column is an array, or one value for all the rows.


class Census:
    """The objects of one input. `label` is their class, or None if there is none to count."""

    def __init__(self, options: Namespace, label: int | None) -> None:
        self._options, self.label = options, label
        self.tables: list[Table] = []
        self.outlines = Outlines()
        self._trackers: dict[int, sm.Tracker] = defaultdict(sm.Tracker)  # One for each position.

    @property
    def summary(self) -> dict[str, Any]:
        """For the input's entry in the JSON."""
        return {"objects": sum(len(table["label"]) for table in self.tables), "object_class": self.label}

    def add(self, pages: list[Page], results: list[Any], place: dict[str, int]) -> np.ndarray:
        """Measure one page, or the planes of one volume. Returns the object numbers of each page.

        `place` has the columns that say where in the file the pages are, such as the frame.
        """

        def joined(planes: list[Any]) -> np.ndarray:
            return np.stack(planes) if len(planes) > 1 else planes[0]

        options, pages = self._options, [page.whole or page for page in pages]
        labels = joined([result.labels for result in results])
        scale = _scale(options, pages[0].scale, labels.ndim)
        mask = np.zeros(labels.shape, bool) if self.label is None else labels == self.label
        left_out = [left_out_pixels(result) for result in results]
        if any(plane is not None for plane in left_out):
            nothing = np.zeros(pages[0].size, bool)
            mask = np.ma.array(mask, mask=joined([nothing if one is None else one for one in left_out]))
        spacing, unit = scale.spacing(labels.ndim) if scale else (None, PIXEL)
        found = sm.objects(
            mask,
            joined([page.pixels for page in pages]),
            min_area=options.min_area or 1,
            fill_holes=options.fill_holes,
            split=options.split,
            spacing=spacing,
            channel_axis=None if pages[0].grey else -1,
        )
        ids = {"label": found.ids}
        if options.track:  # Before any is dropped, so that an object keeps its track while it is on the edge.
            ids["track"] = self._trackers[place.get("position", 0)](found).ids
        if options.drop_edge:
            inside = ~found.on_edge
            found, ids = found.select(inside), {name: each[inside] for name, each in ids.items()}
        measures = _measures(found, pages[0], bool(scale and scale.sheared))
        self.tables.append({**place, **ids, **measures, "unit": printable(unit or PIXEL)})
        if options.outlines:
            self.outlines.add(found, self.tables[-1], pages[0])
        numbers = found.labels.astype(np.uint16 if found.ids.max(initial=0) < 2**16 else np.uint32)
        return numbers.reshape(len(pages), *pages[0].size)

    def add_picture(self, picture: Picture, results: list[Any]) -> list[np.ndarray]:
        """Measure every page or volume of a file. Returns the object numbers of each page."""
        volumes = list(picture.volumes())
        timed = any(volume.frame for volume in volumes)
        several = any(volume.position for volume in volumes)
        if self._options.track and len(volumes) == 1:
            what = "one volume" if len(picture.pages) > 1 else "one image"
            raise ValueError(f"it is {what}, and --track follows objects through the frames of one file")
        animated = picture.pages[0].duration is not None

        def measure(volume: Volume) -> np.ndarray:
            place = {"frame": volume.frame} if timed else {}
            if several:
                place["position" if timed else "frame" if animated else "page"] = volume.position
            return self.add(volume.pick(picture.pages), volume.pick(results), place)

        numbers = picture.map_volumes(measure)
        dtype = np.result_type(*{page.dtype for page in numbers})
        return [page.astype(dtype, copy=False) for page in numbers]


def _scale(options: Namespace, own: Scale | None, axes: int) -> Scale | None:
    """The file's scale, unless --pixel-size replaces it."""
    if options.pixel_size is None:
        return own
    sizes, unit = options.pixel_size
    unit = length_symbol(unit) or unit or _UNNAMED_UNIT
    *depth, y, x = (Step(size, unit) for size in (sizes * 2 if len(sizes) == 1 else sizes))
    z = depth[0] if depth else own and own.z and own.z.in_unit(unit)
    if axes == 3 and not (z and z.unit == unit):
        raise ValueError("it is a volume, and --pixel-size lacks the step between slices; pass it as Z,Y,X")
    return Scale(x, y, z, given=True)


def _measures(found: sm.Objects, page: Page, sheared: bool) -> Table:
    """The library's table, with each channel's columns under its name."""
    names, table = channel_names(page), {}
    for column, values in found.table().items():
        measure, _, channel = column.partition("-")
        if measure.startswith("intensity") and channel:
            column = f"{measure}-{printable(names[int(channel)])}"
        if not sheared or column.startswith(_TRUE_WHEN_SHEARED):
            table[column] = values
    table.pop("value", None)  # It is always True.
    return table


def rarest(counts: np.ndarray, model: sm.Model | None) -> int | None:
    """The class with fewest pixels. None if a fit found only one class, which is then the background."""
    if model is not None and model.method == "learned":  # Any class that was marked, even if it is absent.
        marked = np.flatnonzero(~np.isnan(model._classifier.centers[:, 0]))
        return int(marked[np.argmin(counts[marked])])
    if model is not None and model.method in ("centers", "thresholds"):
        # The class that the user seeks may be absent, so an empty class counts too.
        return int(np.argmin(counts))
    present = np.flatnonzero(counts)
    return int(present[np.argmin(counts[present])]) if len(present) > 1 else None


def write_table(path: Path, censuses: dict[Path, list[Table]], name_files: bool) -> None:
    """As CSV. A measure that an input lacks, such as a third axis or channel, is an empty cell."""
    tables = []
    for source, own_tables in censuses.items():
        name = {"file": _as_text(str(source), "./")} if name_files else {}
        tables += [name | table | {"unit": _as_text(table["unit"], "'")} for table in own_tables]
    present = dict.fromkeys(name for table in tables for name in table)
    names = sorted(present, key=lambda name: _COLUMN_ORDER.get(name, 0))
    # Excel on Windows reads UTF-8 only after a byte-order mark, which plain ASCII does not need.
    texts = (
        cell for table in tables if len(table["label"]) for cell in table.values() if isinstance(cell, str)
    )
    encoding = "utf-8" if all(map(str.isascii, [*names, *texts])) else "utf-8-sig"
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(names)
        for table in tables:
            columns = (table.get(name, "") for name in names)
            cells = [
                _cells(column) if isinstance(column, np.ndarray) else repeat(column) for column in columns
            ]
            writer.writerows(zip(*cells, strict=False))


def _cells(column: np.ndarray) -> list[Any]:
    return ["" if math.isnan(value) else value for value in column.tolist()]


def _as_text(text: str, prefix: str) -> str:
    """The text, after a prefix if a spreadsheet would take it for a formula, a number or a date."""
    text = printable(text)
    return prefix + text if re.match(r"[\s=+\-@]|[\d\s.,:/%eE+\-]+$", text) and text[0] != "/" else text
