"""How well `regions` agrees with people on the BSDS photographs. Skipped without them."""

from benchmarks import regions

from ._common import data_folder, unit


class Scores:
    """asv reads a rise as a regression, so the two scores that should be high are given as what they lack."""

    param_names = ("n",)
    params = ([8, 20],)
    every = 1

    def setup(self, n: int) -> None:
        self.scores = regions.mean_scores(
            data_folder("bsds"), lambda image: regions.ours(image, n), self.every
        )

    @unit("1 − covering")
    def track_covering_shortfall(self, n: int) -> float:
        return 1 - self.scores.covering

    @unit("1 − Rand index")
    def track_rand_shortfall(self, n: int) -> float:
        return 1 - self.scores.rand

    @unit("bits")
    def track_variation_of_information(self, n: int) -> float:
        return self.scores.variation
