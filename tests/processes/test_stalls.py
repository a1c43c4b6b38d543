"""No frame but the first waits for the compiler or an import, and after `warm_up` none does."""

import os
import platform
import re
from pathlib import Path

import numpy as np
import pytest

import segmeans as sm
from segmeans._kernels.runtime.compile import target_has
from segmeans._pixels import read_pixels
from segmeans._rehearsal import Kind, once, rehearse

HERE = Path(__file__).parent
START = f"import sys; sys.path.append({str(HERE)!r}); from stalls import *\n"


def test_from_an_empty_cache_only_the_first_frame_compiles(python, tmp_path):
    """The public videos are played too, where they are at hand."""
    python.install(tmp_path / "site")
    videos = [str(path) for path in (HERE.parents[2] / "shared" / "data" / "video").glob("*.mp4")]
    script = f"""
import av
frames, segmenter = awkward_frames("u1", 3), sm.Segmenter(5)
with event.install_recorder("numba:compile") as compiled:
    segmenter(frames[0])
assert compiled.buffer
with no_stall("a made-up frame", "numba:compile"):
    play(segmenter, frames)
for video in {videos}:
    for frame in av.open(video).decode(video=0):
        pixels = frame.to_ndarray(format="rgb24")
        with no_stall(frame, "numba:compile"):
            segmenter(pixels)
"""
    python(START + script)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="each case is forked")
def test_each_method_is_ready_after_its_first_frame(python):
    script = """
from segmeans.methods import KMeans, Pillar
after_the_first_frame([
    ("auto", 1, "u1", 3), ("auto", 40, "u1", 4), ("auto", 2, "u1", 1), ("eam", 5, "u1", 3),
    ("optimal", 40, "u2", 1), ("optimal", 5, "f4", 1), ("pillar", 4, "u1", 3), ("pillar", 4, "u1", 1),
    (Pillar(denoise=False), 4, "u1", 1), (KMeans("lab"), 5, "u1", 3),
    (KMeans(normalize="zscore"), 5, "u1", 3), ("auto", 12, "u1", 3), ("pillar", 40, "u1", 3),
    ("auto", 300, "u1", 3), ("eam", 5, "f4", 1),
])
"""
    python(START + script)


def test_every_kernel_belongs_to_a_job(python):
    """One that fails here needs a line in `_warm_up.py`, or a scene in `_rehearsal.py`."""
    script = """
sm.warm_up()
sm.warm_up("u2", "f4", jobs=["grey", "dropins"])
print(*sorted(kernel.__name__ for kernel in not_yet_compiled()))
"""
    assert python(START + script) == ""


def test_nothing_is_compiled_or_loaded_after_warm_up(python):
    script = """
from skimage.data import coffee
from segmeans.methods import KMeans, Pillar

photo = coffee()[::3, ::3].copy()
streams = [[photo, *awkward_frames("u1", 3, False)], [photo[..., 0], *awkward_frames("u1", 1, False)]]
streams += [[photo[9:, 9:], photo[..., ::-1]], awkward_frames("u1", 4, False)[:4]]
spaces = [kind(space) for kind in (KMeans, Pillar) for space in ("native", "hsv", "hsl", "lab", "hybrid")]
from first_calls import make_calls

sm.warm_up()
with no_stall("a frame"):
    make_calls(np.uint8)
    for frames in streams:
        for method in ("auto", "optimal", "eam", "eam-med", *spaces):
            for k in (2, 16):
                segmenter = sm.Segmenter(k, method=method)
                for frame in frames[:4]:
                    segmenter(frame).render()
                sm.segment(frames[0], k, method=method, nodata=9).model.segment(frames[1])
        for frame in frames:
            result = sm.segment(frame, 3)
            for mask in (result.labels, sm.foreground(frame)):
                sm.objects(mask, frame, fill_holes=True, split=True).table()
"""
    python(START + script)


def test_warm_up_prepares_only_the_jobs_named(python):
    script = """
image = awkward_frames("u1", 3, False)[1]
sm.warm_up(jobs="grey")
with no_stall("a grey method"):
    sm.segment(image, method="optimal")
with event.install_recorder("numba:compiler_lock") as loaded:
    sm.segment(image, method="kmeans")
assert loaded.buffer
"""
    python(START + script)


@pytest.mark.parametrize("dtype", ["?", "i1", "i8", ">u2", "f2"])
def test_stand_ins_suit_any_dtype(dtype):
    """Only the images are checked here, since each dtype has its own kernels to compile."""
    for channels, count in (None, 1), ("bgra", 4), ("la", 2), ("bands", 5):
        seen = []
        with np.errstate(all="raise"):
            rehearse(lambda s: seen.append(s), Kind(np.dtype(dtype), channels, count, masked=True))  # noqa: B023
        layouts = {read_pixels(each.image, **each.reading).layout[1:3] for each in seen}
        assert layouts == {(channels, count)} and {each.image.dtype for each in seen} == {np.dtype(dtype)}


def test_a_rehearsal_is_made_once_unless_it_was_interrupted():
    calls = []

    def call():
        calls.append(len(calls))
        once(call)
        if len(calls) == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        once(call)
    once(call)
    once(call)
    assert calls == [0, 1]


@pytest.mark.parametrize(
    ("dtype", "jobs", "error"), [("u1", ["grey", "gray"], "jobs is 'gray'"), (complex, "grey", "complex")]
)
def test_warm_up_checks_its_arguments_first(dtype, jobs, error):
    with pytest.raises((TypeError, ValueError), match=error):
        sm.warm_up(dtype, jobs=jobs)


@pytest.mark.skipif(platform.machine() != "x86_64" or not target_has("avx2"), reason="needs AVX2")
def test_the_manuals_container_cache_serves_another_processor(python, tmp_path):
    python.install(tmp_path / "site")
    (settings,) = re.findall(r"^ENV (.*)", (HERE.parents[1] / "docs" / "video.md").read_text(), re.MULTILINE)
    python.environment.update(setting.split("=") for setting in settings.split())
    call = """
        import numpy as np, segmeans as sm
        from segmeans._kernels.pixels.to_grey import luma_of_bytes as kernel
        print(sm.segment(np.array([[[0, 0, 9], [99, 0, 0]]], np.uint8), method="eam").labels)
    """
    labels, code = python(call + "    print(*kernel.inspect_asm().values())").split("\n", 1)
    assert re.search(r"vpshufb.*ymm", code) and "zmm" not in code
    elsewhere = """
        import llvmlite.binding as llvm
        llvm.get_host_cpu_name = lambda: "sapphirerapids"
        llvm.get_host_cpu_features = lambda: llvm.targets.FeatureMap(avx2=True, avx512f=True, avx512bw=True)
        from numba.core import event
        event.register("numba:compile", compiled := event.RecordingListener())
    """
    assert python(elsewhere + call + "    assert not compiled.buffer") == labels == "[[0 1]]"
