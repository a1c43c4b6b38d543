"""The default number of threads, under the CPU quotas of containers."""

import os

import pytest

import segmeans as sm
from segmeans import _cores

VERSION_1 = "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n1:name=systemd:/docker/abc\n0::/\n"


def version_1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": f"{quota}\n", f"{folder}/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "threads"),
    [
        (None, {}, 8),
        ("0::/\n", {"cpu.max": "max 100000\n"}, 8),
        ("0::/\n", {"cpu.max": "200000 100000\n"}, 2),
        ("0::/\n", {"cpu.max": "125000 50000\n"}, 3),
        ("0::/\n", {"cpu.max": "10000 100000\n"}, 1),
        ("0::/\n", {"cpu.max": "3200000 100000\n"}, 8),
        ("0::/pod/a:b\n", {"pod/cpu.max": "300000 100000\n", "pod/a:b/cpu.max": "500000 100000\n"}, 3),
        ("0::/pod/a:b\n", {"pod/cpu.max": "max 100000\n", "pod/a:b/cpu.max": "500000 100000\n"}, 5),
        ("0::/pod\n", {"other/cpu.max": "100000 100000\n"}, 8),
        (VERSION_1, version_1("cpu", 400000), 4),
        (VERSION_1, version_1("cpu", -1) | version_1("cpu/docker/abc", 150000), 2),
        (VERSION_1, version_1("cpu", -1) | version_1("cpu/other", 100000), 8),
        ("nonsense\n", {"cpu.max": "1 0\n"}, 8),
    ],
)
def test_the_default_on_64_cores(tmp_path, monkeypatch, groups, files, threads):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    quotas = _cores.quotas
    monkeypatch.setattr(_cores, "quotas", lambda _: quotas(tmp_path))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    before = sm.set_threads(None)
    assert sm.set_threads(before) == threads
