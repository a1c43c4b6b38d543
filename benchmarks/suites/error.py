"""How well the methods cluster."""

import segmeans as sm
from benchmarks.measure import squared_error
from benchmarks.references import bsds_errors, excess
from benchmarks.workloads import METHODS, photographs

from ._common import data_folder, unit


class Astronaut:
    """512×512. Pillar works in another space, so it is not trying to make this error least."""

    param_names = ("k", "method")
    params = ([2, 5, 16, 256], list(METHODS))

    @unit("squared levels a pixel")
    def track_squared_error(self, k: int, method: str) -> float:
        image = METHODS[method]("512×512")
        result = sm.segment(image, k, method=method)
        return squared_error(image, result.labels, result.centers)


class AboveBestOfTen:
    """The default colour method on the BSDS photographs. Skipped without them."""

    param_names = ("k",)
    params = ([2, 5, 8, 16],)
    timeout = 7200  # The first run computes the references.
    every = 1

    def setup(self, k: int) -> None:
        self.excess = excess(bsds_errors(photographs(data_folder("bsds"), self.every), k))

    @unit("% more error")
    def track_mean(self, k: int) -> float:
        return float(self.excess.mean())

    @unit("% more error")
    def track_worst(self, k: int) -> float:
        return float(self.excess.max())
