"""--outlines: the objects of one input as GeoJSON, with the members that QuPath and GDAL look for."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import segmeans as sm

from .formats.picture import Page

_FROM_CORNER = np.array([[1.0, 0, 0], [0, 1, 0]])  # The `Place.transform` of an image that is no map.
# Without a "crs", readers take any coordinates for longitude and latitude. This one is tied to no place.
_UNKNOWN_SYSTEM = 'LOCAL_CS["unknown"]'


class Outlines:
    """The features of one input, kept as text until all are known."""

    def __init__(self) -> None:
        self._features: list[str] = []
        self._system: str | None = None

    def add(self, found: sm.Objects, table: dict[str, Any], page: Page) -> None:
        """Add the objects of a page, or of a volume that begins with it. `table` is as `Census` holds it."""
        transform, code = page.place or (_FROM_CORNER, None)
        if page.place:
            self._system = f"urn:ogc:def:crs:EPSG::{code}" if code else _UNKNOWN_SYSTEM
        properties = dict(zip(found.ids.tolist(), _properties(table), strict=True))
        flat = found.centroids.shape[1] == 2
        for z, plane in enumerate([found] if flat else map(sm.Objects.from_labels, found.labels)):
            for label, polygons in zip(plane.ids.tolist(), plane.outlines(), strict=True):
                geometry = _geometry(polygons, transform)
                if not flat or "frame" in table:
                    geometry["plane"] = {"c": -1, "z": z, "t": table.get("frame", 0)}  # In every channel.
                own = properties[label] if flat else properties[label] | {"slice": z}
                feature = {"type": "Feature", "geometry": geometry, "properties": own}
                self._features.append(json.dumps(feature, separators=(",", ":"), allow_nan=False))

    def write(self, path: Path) -> None:
        """A feature on each line. The file is ASCII, with JSON's escapes for all else."""
        system = {"type": "name", "properties": {"name": self._system}}
        with path.open("w", encoding="ascii") as file:
            file.write('{"type":"FeatureCollection",')
            if self._system:
                file.write(f'"crs":{json.dumps(system)},')
            file.write('"features":[')
            file.writelines(f"{',' if at else ''}\n{feature}" for at, feature in enumerate(self._features))
            file.write("\n]}\n")


def _properties(table: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each row's cells, which GDAL reads as fields, and its numbers again where QuPath looks for them."""
    count = len(table["label"])
    columns = [each.tolist() if isinstance(each, np.ndarray) else [each] * count for each in table.values()]
    for row in zip(*columns, strict=True):
        cells = dict(zip(table, row, strict=True))
        numbers = {name: float(cell) for name, cell in cells.items() if not isinstance(cell, str)}
        missing = dict.fromkeys(name for name, number in numbers.items() if not math.isfinite(number))
        measurements = {name: number for name, number in numbers.items() if name not in missing}
        identity = {"objectType": "detection", "name": str(cells["label"])}
        yield identity | cells | missing | {"measurements": measurements}


def _geometry(polygons: list[list[np.ndarray]], transform: np.ndarray) -> dict[str, Any]:
    (a, b, _), (c, d, _) = transform
    turn = -1 if a * d > b * c else 1  # GeoJSON's outer rings go anticlockwise when y points up.

    def placed(ring: np.ndarray) -> list[list[float]]:
        y, x = ring[::turn].T[..., None] + 0.5
        return (x * transform[:, 0] + y * transform[:, 1] + transform[:, 2]).tolist()

    coordinates = [list(map(placed, rings)) for rings in polygons]
    if len(coordinates) == 1:
        return {"type": "Polygon", "coordinates": coordinates[0]}
    return {"type": "MultiPolygon", "coordinates": coordinates}
