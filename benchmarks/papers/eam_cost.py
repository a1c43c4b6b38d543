"""The EAM paper's Table 2."""

from functools import partial

import numpy as np

from ..measure import race
from ..table import duration, markdown, number
from . import counting
from .tally import OPERATIONS
from .verdicts import Claim, Section, everywhere

NAMES = {"kmeans": "k-means", "prom": "prom", "med": "med", "table": "Table"}


def run(grey: np.ndarray) -> Section:
    """Count and time each algorithm at k = 2. The printed values are for 512×512 pixels of 256 levels."""
    costs = {algorithm: counting.count(algorithm, grey) for algorithm in NAMES}
    calls = {algorithm: partial(counting.compiled_labels, algorithm, grey) for algorithm in NAMES}
    for algorithm, cost in costs.items():
        if not np.array_equal(cost.labels, calls[algorithm]()):
            raise RuntimeError(f"the counted {algorithm} does not give the kernels' labels")
    # Each is timed alone. In turns, the call after k-means would find the processor's cache emptied.
    seconds = {algorithm: race(call)[0] for algorithm, call in calls.items()}

    equations, rows = counting.equations(), []
    for algorithm, name in NAMES.items():
        sources = {
            "printed": counting.PRINTED.get(algorithm),
            "equations": equations.get(algorithm),
            "counted": costs[algorithm].counts,
        }
        for source, row in sources.items():
            if row:
                rows.append((name, source, *(f"{row[c]:,}" if c in row else "" for c in counting.COLUMNS)))

    totals = {algorithm: sum(cost.counts[kind] for kind in OPERATIONS) for algorithm, cost in costs.items()}
    memory = {algorithm: cost.counts["memory"] for algorithm, cost in costs.items()}
    entries = {
        f"{NAMES[algorithm]} {column}": value == equations[algorithm][column]
        for algorithm, row in counting.PRINTED.items()
        for column, value in row.items()
    }
    wrong = [entry for entry, agrees in entries.items() if not agrees]
    claims = [
        _cheaper("needs fewer operations", totals),
        _cheaper("needs less memory", memory),
        _cheaper("takes less time", seconds),
        Claim(
            "The EAM paper's Table 2 follows from its equations",
            everywhere(entries),
            f"{len(wrong)} entries differ: {', '.join(wrong)}",
        ),
    ]
    fields = {
        "table_2": markdown(("Algorithm", "Source", *map(str.capitalize, counting.COLUMNS)), rows),
        "iterations": str(costs["kmeans"].iterations),
        "table_saving": number(totals["prom"] / totals["table"], 2),
        "eam_times": markdown(
            ("Algorithm", "Printed", "This package"),
            (
                (NAMES[a], duration(time), duration(seconds[a]))
                for a, time in counting.PRINTED_SECONDS.items()
            ),
        ),
    }
    return Section(fields, claims)


def _cheaper(what: str, costs: dict[str, int] | dict[str, float]) -> Claim:
    ratios = {operator: costs["kmeans"] / costs[operator] for operator in ("prom", "med")}
    return Claim(
        f"EAM {what} than pixel-by-pixel k-means",
        everywhere({operator: ratio > 1 for operator, ratio in ratios.items()}),
        "k-means takes " + " and ".join(f"{number(r, 2)}× as much as {name}" for name, r in ratios.items()),
    )
