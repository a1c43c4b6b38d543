"""Counts of the work that the real kernels do in a call. Unlike times, counts have no noise.

Kernels and functions are matched by name alone, so a commit may keep them in any module.
"""

import sys
from collections import Counter
from types import FrameType
from typing import Any

from .measure import Call, threads
from .spy import Visit, watching


def _work(visit: Visit) -> Counter[str]:
    """The work of one call of a kernel.

    A distance is from a point to a centre, and seeding's are not counted. A comparison is of a pixel with a
    threshold.
    """
    given, result = visit.arguments, visit.result
    match visit.kernel:
        case "iterate" | "swap_search":
            return Counter(iterations=result[1], distances=result[1] * given["count"] * len(given["centers"]))
        case "move_centers":
            return Counter(iterations=1)
        case "assign":
            return Counter(distances=(given["stop"] - given["start"]) * len(given["centers"]))
        case "find_margins":
            return Counter(distances=given["labels"].size * len(given["table"]))
        case "label_planes" | "label_rgb" | "label_values":
            return Counter(distances=given["labels"].size * len(given["centers"]))
        case "classify_by_compares" | "classify" | "eam_of_bytes":
            return Counter(comparisons=given["labels"].size * len(given["thresholds"]))
        case "seed_cells" | "try_candidates":
            return Counter(rejected=result[1])
    return Counter()


def count_work(call: Call, what: str) -> int:
    """The "iterations", "distances", "comparisons" or "rejected" pillars of one call."""
    work: Counter[str] = Counter()
    rejected: list[int] = []

    def on_event(frame: FrameType, event: str, result: Any) -> None:
        if event == "return" and frame.f_globals.get("__name__", "").startswith("segmeans"):
            if frame.f_code.co_name == "find_pillars":
                rejected.append(result.rejected)
            elif frame.f_code.co_name == "converged":  # Pillar asks after each iteration at full size.
                work["iterations"] += 1

    with threads(1):
        call()  # Compile now, because that is very slow under a profiler.
        with watching() as visits:
            previous = sys.getprofile()
            sys.setprofile(on_event)
            try:
                call()
            finally:
                sys.setprofile(previous)
    for visit in visits:
        work.update(_work(visit))
    if rejected:  # `find_pillars` rejects more than its calls of `try_candidates` do.
        work["rejected"] = sum(rejected)
    if what not in work:  # A count of 0 would look like an improvement.
        raise LookupError(f"no kernel that counts {what} was seen; teach benchmarks/work.py the new ones")
    return int(work[what])
