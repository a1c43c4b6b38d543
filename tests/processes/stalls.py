"""What test_stalls.py runs in fresh interpreters."""

import contextlib
import importlib
import os
import pkgutil
import sys
import traceback
from pathlib import Path

import numpy as np
from numba.core import event
from numba.core.dispatcher import Dispatcher

import segmeans as sm
from segmeans import _kernels
from segmeans._kernels.runtime.cache import Cache

PACKAGE = Path(sm.__file__).parent


@contextlib.contextmanager
def no_stall(what, kind="numba:compiler_lock"):
    """Numba takes that lock to compile, and also to load from the cache."""
    places = set()

    class Listener(event.Listener):
        def on_start(self, _):
            ours = [f for f in traceback.extract_stack() if f.filename.startswith(str(PACKAGE))]
            places.add(
                next(f"{f.filename}:{f.lineno}" for f in reversed(ours) if "_kernels" not in f.filename)
            )

        def on_end(self, _):
            pass

    modules = set(sys.modules)
    with event.install_listener(kind, Listener()):
        yield
    assert not places, f"{what} compiled at {sorted(places)}"
    assert set(sys.modules) == modules, f"{what} imported {sorted(set(sys.modules) - modules)}"


def awkward_frames(dtype, channels, large=True):
    """Blank frames, specks, few values, noise, outliers, gaps and other sizes. They are made up front."""
    rng, dtype = np.random.default_rng(1), np.dtype(dtype)
    white = 1 if dtype.kind in "fb" else np.iinfo(dtype).max
    blank = np.zeros((150, 200, channels))
    noise, ramp = rng.random(blank.shape), blank + np.linspace(0, 1, 200)[:, None]
    specks, speck = noise / 50, blank.copy()
    specks[::41, ::67], speck[1, 1] = rng.random((4, 3, channels)), 1
    frames = [blank, noise, speck, ramp, ramp, specks, blank + 1, noise.round(), noise**8, ramp[::-1] / 3]
    frames += [noise[:1, :1], noise[:1], noise[:, :1], noise[:9, :9], noise[:0], speck]
    if large:
        frames += [np.tile(specks, (7, 6, 1)), rng.random((600, 500, channels))]
    if dtype.kind == "f":
        frames += [
            np.where(noise > 0.9, np.nan, ramp),
            blank * np.nan,
            noise,
            np.where(speck, 1, noise / 1e6),
        ]
    if dtype.itemsize > 1 and channels == 1:  # Many levels, and more pixels than one set of bins can take.
        many = rng.random((1500, 1500, 1))
        frames += [many, many[:400] ** 200]
    frames = [(frame * white).astype(dtype) for frame in frames]
    return [frame[..., 0].copy() if channels == 1 else frame for frame in frames]


def play(segmenter, frames):
    for frame in frames:
        segmenter(frame)
    for frame in frames[:7]:
        for share in (0.0, 0.001, 0.5):
            segmenter(
                frame, mask=np.arange(frame.shape[1]) < share * frame.shape[1] + np.zeros((len(frame), 1))
            )
        segmenter.reset()


def after_the_first_frame(cases):
    """Each case has a process of its own, forked while no kernel is loaded, and starts with a blank frame."""
    sm.Segmenter()
    failed = False
    for method, k, dtype, channels in cases:
        if not (child := os.fork()):
            try:
                frames = awkward_frames(dtype, channels, large=k <= 40)
                segmenter = sm.Segmenter(k, method=method)
                segmenter(frames[0])
                with no_stall((method, k, dtype, channels)):
                    play(segmenter, frames)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        failed |= bool(os.waitpid(child, 0)[1])
    assert not failed


def kernels():
    """Every kernel that Python can call."""
    modules = [each.name for each in pkgutil.walk_packages(_kernels.__path__, f"{_kernels.__name__}.")]
    found = [value for name in modules for value in vars(importlib.import_module(name)).values()]
    return {each for each in found if isinstance(each, Dispatcher) and isinstance(each._cache, Cache)}


def not_yet_compiled():
    """The kernels that have not been compiled or loaded, either alone or as part of another."""
    waiting = kernels()
    reached = [kernel for kernel in waiting if kernel.signatures]
    for caller in reached:  # The list grows.
        waiting.discard(caller)
        used = [caller.py_func.__globals__.get(name) for name in caller.py_func.__code__.co_names]
        reached += [each for each in used if isinstance(each, Dispatcher) and each not in reached]
    return waiting
