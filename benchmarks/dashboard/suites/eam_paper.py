"""All of the EAM paper's Table 2, printed and counted. "table" is how this package runs prom."""

import math

from skimage import data

from benchmarks.papers.counting import ALGORITHMS, COLUMNS, PRINTED, count

Counts = dict[str, dict[str, int]]


class Counted:
    """Plain versions of the algorithms, run on numbers that count what is done to them."""

    param_names = ("source", "algorithm", "column")
    params = (["counted", "printed"], sorted(ALGORITHMS, reverse=True), list(COLUMNS))
    unit = "operations, or bytes of memory"

    def setup_cache(self) -> Counts:
        return {algorithm: count(algorithm, data.camera()).counts for algorithm in self.params[1]}

    def track_table_2(self, counts: Counts, source: str, algorithm: str, column: str) -> float:
        return (counts if source == "counted" else PRINTED).get(algorithm, {}).get(column, math.nan)
