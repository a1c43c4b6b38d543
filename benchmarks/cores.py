"""Print the time of each main call at 4K on 1, 2, 4 and more threads, beside OpenCV's on as many."""

import re
from collections.abc import Iterator

from segmeans._cores import usable_cores

from . import machine, settings, table
from .jobs.threads import CALLS, OPENCV_CALLS, times_on
from .measure import Call


def _line(job: str, library: str, call: Call, counts: list[int]) -> list[str]:
    times = times_on(counts, call)
    return [job, library, *map(table.duration, times), f"{table.number(times[0] / min(times), 2)}×"]


def _lines(only: str, counts: list[int]) -> Iterator[list[str]]:
    for job, make in CALLS.items():
        if re.search(only, job, re.IGNORECASE):
            yield _line(job, "segmeans", make(), counts)
            if job in OPENCV_CALLS:
                yield _line("", "OpenCV", OPENCV_CALLS[job](), counts)


def main(argv: list[str] | None = None) -> None:
    only = settings.parse(settings.parser("cores", __doc__), argv).only
    counts = [1 << power for power in range(usable_cores().bit_length())]
    print(f"{machine.hardware()}.\n{machine.software('numba', 'numpy', 'opencv-python-headless')}.\n")
    print(table.markdown(["Job", "Library", *map(str, counts), "Best gain"], _lines(only, counts)))


if __name__ == "__main__":
    main()
