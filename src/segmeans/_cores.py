"""How many cores this process may keep busy."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath


def usable_cores() -> int:
    """The cores that it may run on, or fewer if it has a CPU quota, as in a container."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *quotas(Path("/"))])


def quotas(root: Path) -> Iterator[int]:
    """The CPU quotas of the process's Linux control groups and their parents, in cores, rounded up.

    A container often has its own group mounted as the topmost, so the folders of the others may be absent.
    """
    for line in _read(root / "proc/self/cgroup").splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        if not controllers:  # Version 2 has one tree for all controllers.
            tree, files = "sys/fs/cgroup", ["cpu.max"]
        elif "cpu" in controllers.split(","):
            tree, files = "sys/fs/cgroup/cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        group = PurePosixPath(path.lstrip("/"))
        for folder in (group, *group.parents):
            words = [word for file in files for word in _read(root / tree / folder / file).split()]
            numbers = [int(word) for word in words if word.isdecimal()]  # "max" and "-1" mean no quota.
            if len(numbers) == 2 and all(numbers):
                quota, period = numbers
                yield -(-quota // period)


def _read(path: Path) -> str:
    """A file's text, or none if it cannot be read."""
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
