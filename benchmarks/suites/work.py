"""What the real kernels do at 512×512. These are counts, so no machine's noise hides a change."""

from collections import Counter
from typing import Any
from unittest import mock

from benchmarks.measure import Call, threads
from benchmarks.spy import Visit, watching
from benchmarks.workloads import colour, segmenting
from segmeans._cluster import refining, seeding
from segmeans.methods import pillar

from ._common import unit


def _work(visit: Visit) -> Counter[str]:
    """Distances are those from a point to a centre; seeding's and a swap's preparations are not counted."""
    given, result = visit.arguments, visit.result
    match visit.kernel.partition(".")[2]:
        case "iterate" | "swap_search":
            return Counter(iterations=result[1], distances=result[1] * given["count"] * len(given["centers"]))
        case "move_centers":
            return Counter(iterations=1)
        case "assign":
            return Counter(distances=(given["stop"] - given["start"]) * len(given["centers"]))
        case "find_margins":
            return Counter(distances=given["labels"].size * len(given["table"]))
        case "label_planes" | "label_rgb":
            return Counter(distances=given["labels"].size * len(given["centers"]))
        case "seed_cells":
            return Counter(rejected=result[1])
    return Counter()


def count_work(call: Call) -> Counter[str]:
    """The "iterations", "distances" and "rejected" pillars of one call."""
    work: Counter[str] = Counter()

    def find_pillars(*arguments: Any) -> seeding.Seeds:
        seeds = seeding.find_pillars(*arguments)
        work["rejected"] += seeds.rejected
        return seeds

    with (
        threads(1),
        watching() as visits,
        mock.patch.object(pillar, "find_pillars", find_pillars),
        mock.patch.object(refining, "converged", wraps=refining.converged) as full_size_checks,
    ):
        call()
    work["iterations"] += full_size_checks.call_count
    return sum(map(_work, visits), work)


class Clustering:
    """Far larger k is labelled through a grid, whose distances cannot be told from outside the kernel."""

    param_names = ("k", "method", "scene")
    params = ([2, 5, 8, 16], ["kmeans", "pillar"], ["astronaut", "noise"])

    def setup(self, k: int, method: str, scene: str) -> None:
        self.work = count_work(segmenting(method, "512×512", k, scene=scene))

    @unit("Lloyd iterations")
    def track_iterations(self, *params: object) -> int:
        return self.work["iterations"]

    @unit("distances a pixel")
    def track_distance_evaluations(self, *params: object) -> float:
        return self.work["distances"] / colour("512×512")[..., 0].size

    @unit("candidates")
    def track_rejected_pillars(self, *params: object) -> int:
        return self.work["rejected"]
