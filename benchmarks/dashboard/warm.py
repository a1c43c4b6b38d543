"""Compile the kernels that the front page needs. Commits run this in parallel, before anything is timed."""

import contextlib
import sys

from .. import jobs
from ..commits import skipping_what_is_missing

if __name__ == "__main__":
    for row in jobs.front(sys.argv[1]):
        with contextlib.suppress(NotImplementedError), skipping_what_is_missing():
            if row.ours:
                row.ours(row.load())
            elif row.tolerance is not None:  # First calls have none, and compile in a process of their own.
                row.measure()
