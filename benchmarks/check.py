"""Compare the working tree with a base commit on the front page's rows, and fail if any has worsened.

Counts and errors are exact, so any rise is a regression. Times are ratios of two processes that take turns,
and a slowdown is believed only when new processes show it again.
"""

import contextlib
import json
import math
import os
import statistics
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

from . import commits, jobs, settings
from .measure import race, threads
from .rows import Row
from .table import number

LIMIT = 1.1  # Our time over the base's is a regression above this.
# A ratio above this is measured again. It is below LIMIT because a first reading can be too low.
SUSPECT = 1.06
TURNS = 10  # How many times each side is timed for one ratio.
BURST = 0.012  # The seconds that one turn lasts.
REPEATS = 3  # The most times that a suspect is measured again.
_ROUNDING = 1e-9  # Sums of floats may be taken in another order.

# A side is the base commit or the working tree, and is asked for a row's "time" or "figure". It answers None
# if it lacks something that the row needs, and NaN if it failed.
Side = Callable[[str, Row], float | None]
Pair = Callable[[], contextlib.AbstractContextManager[Sequence[Side]]]


def _answer(what: str, row: Row, given: Any) -> float:
    if not row.ours:
        return row.measure().figure
    call = partial(row.ours, given)
    result = call()
    return race(call, rounds=1, budget=BURST)[0] if what == "time" else row.error(given, result)


def serve() -> None:
    """Be one side: measure the request on each line of input, with this interpreter's segmeans."""
    rows = {row.name: row for row in jobs.front()}
    load = lru_cache(1)(lambda row: row.load and row.load())
    with threads(1):
        for line in sys.stdin:
            what, name = line.split()
            try:
                with commits.skipping_what_is_missing(), contextlib.redirect_stdout(sys.stderr):
                    answer = float(_answer(what, rows[name], load(rows[name])))
            except NotImplementedError:
                answer = None
            except Exception:
                traceback.print_exc()
                answer = math.nan
            print(json.dumps(answer), flush=True)


def _ask(process: subprocess.Popen, what: str, row: Row) -> float | None:
    print(what, row.name, file=process.stdin, flush=True)
    if answer := process.stdout.readline():
        return json.loads(answer)
    raise SystemExit(f"FAILED: {row.job} could not be measured by {process.args[0]}; see above.")


@contextlib.contextmanager
def _processes(base: str) -> Iterator[list[Side]]:
    """A new process for the base commit, and one for the working tree."""
    command = ["-m", "benchmarks.check", "--serve"]
    variables = commits.isolated(), {**os.environ, "PYTHONPATH": str(settings.ROOT / "src")}
    options: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with contextlib.ExitStack() as stack:
        yield [
            partial(
                _ask,
                stack.enter_context(
                    subprocess.Popen([python, *command], cwd=settings.ROOT, env=env, **options)
                ),
            )
            for python, env in zip((commits.build(base), sys.executable), variables, strict=True)
        ]


def time_ratio(sides: Sequence[Side], row: Row) -> float:
    """The working tree's time over the base's. The sides take turns to go first."""
    ratios = []
    for turn in range(TURNS):
        times = {side: sides[side]("time", row) for side in (turn % 2, 1 - turn % 2)}
        ratios.append(times[1] / times[0])
    return statistics.median(ratios)


def _report(verdict: str, job: str, detail: str) -> None:
    print(f"{verdict:<11}{job:<58}{detail}", flush=True)


def regressions(rows: Sequence[Row], pair: Pair) -> list[str]:
    """Report on each row, and give those that have worsened."""
    worse, timed, suspects = [], [], {}
    with pair() as sides:
        for row in rows:
            exact = row.error or not row.ours
            job = f"{row.job}: error" if row.error else row.job
            before, after = (side("figure" if exact else "time", row) for side in sides)
            if (after is None and before is not None) or math.isnan(after or 0):
                worse.append(row.job)
                _report("REGRESSION", row.job, "the working tree cannot do it")
                continue
            if before is None or math.isnan(before):
                _report("skipped", row.job, "the base commit cannot do it, or it needs the data sets")
                continue
            if exact:
                rise = before - after if row.rises and not row.error else after - before
                worsened = rise > abs(before) * (row.tolerance or _ROUNDING)
                if worsened:
                    worse.append(job)
                _report("REGRESSION" if worsened else "ok", job, f"{number(before, 9)} → {number(after, 9)}")
            if row.ours:
                timed.append(row)
        for row in timed:  # By now neither side has anything left to compile.
            ratio = time_ratio(sides, row)
            _report("suspect" if ratio > SUSPECT else "ok", row.job, f"{ratio:.2f}× the time")
            if ratio > SUSPECT:
                suspects[row.name] = row, []
    # Speed depends on where a process's arrays and code fall in memory, so each repeat starts new processes.
    for repeat in range(REPEATS if suspects else 0):
        doubtful = [
            (row, ratios)
            for row, ratios in suspects.values()
            if repeat < 2 or min(ratios) <= LIMIT < max(ratios)
        ]
        if doubtful:
            with pair() as sides:
                for row, ratios in doubtful:
                    ratios.append(time_ratio(sides, row))
    for row, ratios in suspects.values():
        slower = statistics.median(ratios) > LIMIT
        if slower:
            worse.append(row.job)
        again = ", ".join(f"{ratio:.2f}×" for ratio in ratios)
        _report("REGRESSION" if slower else "ok", row.job, f"measured again: {again}")
    return worse


def main() -> int:
    parser = settings.parser("check", __doc__)
    parser.add_argument("--base", default="HEAD", metavar="COMMIT", help="what to compare with (HEAD)")
    arguments = settings.parse(parser)
    rows = [row for row in jobs.front(arguments.only) if row.ours or row.tolerance is not None]
    if not rows:
        parser.error(f"no row of the front page matches {arguments.only!r}")
    try:
        base = commits.git("rev-parse", "--quiet", "--verify", f"{arguments.base}^{{commit}}")
    except subprocess.CalledProcessError:
        parser.error(f"{arguments.base!r} is not a commit")
    print(f"The working tree against {commits.git('log', '-1', '--format=%h %s', base)}", flush=True)
    worse = regressions(rows, partial(_processes, base))
    print(f"\nWorse: {'; '.join(worse)}" if worse else "\nNothing has worsened.")
    return int(bool(worse))


if __name__ == "__main__":
    sys.exit(serve() if sys.argv[1:] == ["--serve"] else main())
