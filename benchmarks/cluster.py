"""The small cluster on which images larger than its memory are measured."""

import argparse
import contextlib
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import psutil
from distributed import Client, LocalCluster


@contextlib.contextmanager
def two_workers(folder: Path) -> Iterator[Client]:
    """Each has one thread and 1 GB, and spills to `folder`."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": folder}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit="1GB", **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def main(description: str | None, measure: Callable[[Path, float], Iterable[tuple[str, float]]]) -> None:
    """Print the figures of ``measure(folder, gigabytes)`` as they come."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", nargs="?", help="where to put the image; by default the temporary folder")
    parser.add_argument("--gigabytes", type=float, default=8)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as scratch:
        for name, figure in measure(Path(scratch), arguments.gigabytes):
            print(f"{name:56} {figure:12,.2f}", flush=True)


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def worker_peak(client: Client) -> int:
    """The most bytes that any of the present workers has held."""
    return max(client.run(_peak_bytes).values())


def _peak_bytes() -> int:
    status = Path("/proc/self/status")
    if not status.exists():
        return int(psutil.Process().memory_info().rss)
    return 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])
