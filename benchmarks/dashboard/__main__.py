"""Measure commits from across the history with asv, and publish a site that needs no network."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from asv.commands.publish import Publish
from asv.commands.run import Run
from asv.config import Config
from asv.console import log
from asv.machine import Machine, MachineCollection
from asv.results import get_existing_hashes
from asv.util import UserError

from .. import commits, jobs, settings
from ..machine import instruction_set
from . import history, plugin, site


def _prepare(commit: str, only: str) -> None:
    """Build a commit and compile its kernels. Failures are ignored here, since asv meets and reports them."""
    try:
        command = [commits.build(commit), "-m", "benchmarks.dashboard.warm", only]
    except subprocess.CalledProcessError:
        return
    subprocess.run(command, env=commits.isolated(), check=False)
    print(f"Compiled {commits.git('log', '-1', '--format=%h %s', commit)}", flush=True)


def _describe_machine() -> None:
    """Answer asv's questions about this machine, unless someone has."""
    try:
        MachineCollection.load(Machine.get_unique_machine_name())
    except UserError:
        answers = Machine.get_defaults()
        answers["cpu"] += f" ({instruction_set()})"
        MachineCollection.save(Machine.get_unique_machine_name(), answers)


def _patterns(only: str, whole: bool) -> list[str]:
    """The patterns for asv's --bench."""
    if not only:
        return [] if whole else [r"^headline\."]
    rows = [row for _, row in jobs.select(only) if whole or row.front]
    if not rows:
        raise SystemExit(
            f"No job matches {only!r}." + " Add --all for those off the front page." * (not whole)
        )
    return [rf"\.track_{row.name}\b" for row in rows]


def main() -> int:
    parser = settings.parser("dashboard", __doc__)
    parser.add_argument("--commits", type=int, metavar="N", help="how many to measure (8, or 2 if quick)")
    parser.add_argument(
        "--all", action="store_true", help="every suite: a quarter of an hour or more a commit"
    )
    parser.add_argument("--quick", action="store_true", help="rough figures, kept apart in .asv/quick/")
    arguments = settings.parse(parser)
    patterns = _patterns(arguments.only, arguments.all)
    os.chdir(settings.ROOT)
    if not site.fetch_scripts():
        raise SystemExit("The dashboard's scripts come from npm, which is not on PATH: install Node.js.")

    log.enable()
    plugin.setup()
    conf = Config.load()
    if arguments.quick:
        conf.results_dir, conf.html_dir = ".asv/quick/results", ".asv/quick/html"
    Path(conf.results_dir).mkdir(parents=True, exist_ok=True)
    _describe_machine()

    changes = commits.git("rev-list", "--first-parent", "HEAD").split()
    measured = set(get_existing_hashes(conf.results_dir))
    chosen = history.choose(changes, measured, arguments.commits or (2 if arguments.quick else 8))
    new = [commit for commit in chosen if commit not in measured]
    log.flush()
    print(f"Commits chosen: {len(chosen)}, of which new: {len(new)}. Uncommitted changes are not measured.")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(_prepare, new, [arguments.only] * len(new)))

    # asv's own `quick` would save nothing.
    options = {"attribute": {"repeat": 1} if arguments.quick else None, "skip_successful": True}
    failed = Run.run(conf, range_spec=chosen, bench=patterns, show_stderr=True, **options)
    Publish.run(conf)
    log.flush()
    print(f"Open {Path(conf.html_dir, 'index.html').resolve().as_uri()}")
    if failed:
        print("Some benchmarks failed; see above.", file=sys.stderr)
    return failed or 0


if __name__ == "__main__":
    sys.exit(main())
