"""The checked options of `objects`, and the steps that they choose."""

from typing import Any, NamedTuple

import numpy as np

from .._arguments import real_number, whole_number
from . import holes
from .inputs import check_flag, read_spacing
from .morphology import open_and_close
from .pieces import Pieces, find_pieces
from .runs import Runs, read_runs
from .splitting import NECK, split_pieces


class Options(NamedTuple):
    connectivity: int
    min_area: int
    opening: int
    closing: int
    fill_holes: bool
    split: bool
    neck: float
    spacing: tuple[float, ...] | None

    def runs(self, mask: np.ndarray) -> Runs:
        """Of the mask, once it is opened and closed."""
        if self.opening or self.closing:
            return open_and_close(mask, self.opening, self.closing)
        return read_runs(mask)

    def pieces(self, runs: Runs) -> Pieces:
        """The objects in those runs, once holes are filled, objects are split and small ones are dropped."""
        if self.fill_holes:
            runs = holes.fill_holes(runs, self._parts if self.split else None)
        pieces = self._parts(runs) if self.split else find_pieces(runs, self.connectivity)
        return pieces.only(pieces.sizes() >= self.min_area) if self.min_area > 1 else pieces

    def _parts(self, runs: Runs) -> Pieces:
        steps = self.spacing or (1.0,) * len(runs.shape)
        return split_pieces(find_pieces(runs, self.connectivity), self.connectivity, steps, self.neck)


def read_options(axes: int, *given: Any) -> Options:
    """Check the options, given in the order of the fields of `Options`, for a mask with so many axes."""
    connectivity, min_area, opening, closing, fill_holes, split, neck, spacing = given
    connectivity = axes if connectivity is None else whole_number("connectivity", connectivity, 1, axes)
    min_area = whole_number("min_area", min_area, 0)
    opening, closing = whole_number("opening", opening, 0), whole_number("closing", closing, 0)
    check_flag("fill_holes", fill_holes)
    check_flag("split", split)
    depth = NECK if neck is None else real_number("neck", neck, 0)
    if neck is not None and not split:
        raise ValueError(f"neck is {neck!r}, but nothing is split; pass split=True too")
    steps = read_spacing(spacing, axes)
    return Options(connectivity, min_area, opening, closing, fill_holes, split, depth, steps)
