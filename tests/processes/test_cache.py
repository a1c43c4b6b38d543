"""The cache of compiled code, on copies of the package. Only the cheapest kernels are compiled."""

import ast
import compileall
import importlib
import os
import pkgutil
from pathlib import Path

import pytest
from numba.core.dispatcher import Dispatcher

from segmeans import _kernels
from segmeans._kernels.runtime.cache import PRECOMPILED, WHEEL_CPU, WHEEL_FEATURES, Cache
from segmeans._kernels.runtime.compile import target_has

# Runs a small kernel on some dtypes, and prints how many of those came from the cache.
PAINT = """
import numpy as np
from segmeans._kernels.label.paint import paint

for dtype in {}:
    out = np.empty((2, 1), dtype)
    paint(np.array([1, 0], np.uint8), np.array([[5], [9]], dtype), out)
    assert out.tolist() == [[9], [5]]
print(sum(paint.stats.cache_hits.values()))
"""
ONE, BOTH = PAINT.format(["u1"]), PAINT.format(["u1", "u2"])


@pytest.fixture
def fresh(python, tmp_path):
    python.install(tmp_path / "site")
    return python


def entries(python):
    return sorted(python.package.parent.rglob("*.nbc"))


def block(folder):
    """A file where a folder should be stops even root, whom permissions do not."""
    folder.write_text("")


ALL_CACHED = "from segmeans._kernels.runtime.compile import all_cached; print(all_cached())"


def remove_source(python):
    """Leave only bytecode, as a frozen app has."""
    compileall.compile_dir(python.package, legacy=True, quiet=1)
    for source in python.package.rglob("*.py"):
        source.unlink()


def test_without_its_source_the_cache_is_still_read_and_written(fresh):
    assert fresh(ONE) == "0"
    remove_source(fresh)
    assert fresh(BOTH + ALL_CACHED).split() == ["1", "True"]
    assert fresh(BOTH) == "2"


@pytest.mark.skipif(os.name != "posix", reason="HOME")
def test_a_frozen_app_caches_outside_its_own_folder(fresh):
    remove_source(fresh)
    frozen = "import sys; sys.frozen = True" + ONE
    assert fresh(frozen) == "0"
    assert all(entry.is_relative_to(fresh.environment["HOME"]) for entry in entries(fresh))
    move(fresh)
    assert fresh(frozen) == "1"


def move(python):
    elsewhere = python.package.parent / "elsewhere"
    elsewhere.mkdir()
    python.package = python.package.rename(elsewhere / "segmeans")


def test_a_moved_install_finds_its_cache(fresh, tmp_path):
    fresh.environment["NUMBA_CACHE_DIR"] = str(tmp_path / "cache")
    assert fresh(ONE) == "0"
    move(fresh)
    assert fresh(ONE) == "1"


def test_the_digests_of_bytecode_are_the_same_in_every_process(python):
    script = """
        import pkgutil, importlib, segmeans._kernels as kernels
        from segmeans._kernels.runtime.digests import bytecode_digest
        for module in pkgutil.walk_packages(kernels.__path__, "segmeans._kernels."):
            print(bytecode_digest(importlib.import_module(module.name).__name__))
    """
    python.environment["PYTHONHASHSEED"] = "1"
    first = python(script)
    python.environment["PYTHONHASHSEED"] = "2"
    assert python(script) == first


def pretend(features):
    """The start of a script for which Numba sees another processor."""
    return f"""
import llvmlite.binding as llvm
llvm.get_host_cpu_name = lambda: "x86-64"
llvm.get_host_cpu_features = lambda: llvm.targets.FeatureMap(dict.fromkeys({features}, True))
"""


V3 = WHEEL_FEATURES.replace("+", "").split(",")


@pytest.mark.skipif(not all(map(target_has, V3)), reason="needs x86-64-v3")
def test_precompiled_kernels_serve_only_processors_that_can_run_them(fresh):
    here = dict(fresh.environment)
    fresh.environment |= {"NUMBA_CPU_NAME": WHEEL_CPU, "NUMBA_CPU_FEATURES": WHEEL_FEATURES}
    assert fresh(ONE) == "0"
    fresh.environment = here
    (shipped,) = entries(fresh)
    folder = fresh.package / "_kernels" / PRECOMPILED.name
    folder.mkdir()
    shipped = shipped.rename(folder / shipped.name)

    assert [fresh(ONE), fresh(pretend([*V3, "avx512f"]) + ONE)] == ["1", "1"]
    assert entries(fresh) == [shipped]
    for lacking in "avx2", "movbe":
        assert fresh(pretend([feature for feature in V3 if feature != lacking]) + ONE) == "0"

    # `--warm-up` passes it over, and what that compiles is then read first.
    assert fresh("from segmeans._kernels.runtime.compile import *; ignore_precompiled()" + ONE) == "0"
    reads = "import sys; sys.addaudithook(lambda kind, what: kind == 'open' and print(what[0]))"
    read = [line for line in fresh(reads + ONE).splitlines() if line.endswith(".nbc")]
    assert len(read) == 1 and Path(read[0]).parent.name == "__pycache__"


def test_no_writable_folder(fresh):
    block(fresh.package / "_kernels" / "__pycache__")
    block(Path(fresh.environment["HOME"]))
    assert (
        fresh("import segmeans as sm; print(sm.segment(bytearray([3, 9]), method='eam').labels)") == "[0 1]"
    )
    assert not entries(fresh) and not any(fresh.folder.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="the password database")
def test_no_home_at_all(fresh):
    """A container run under an arbitrary user id."""
    block(fresh.package / "_kernels" / "__pycache__")
    del fresh.environment["HOME"]
    assert fresh("import pwd; pwd.getpwuid = {}.__getitem__" + ONE) == "0"
    assert not any(fresh.folder.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="HOME")
def test_a_read_only_install_caches_in_the_home_folder(fresh):
    block(fresh.package / "_kernels" / "__pycache__")
    assert [fresh(ONE), fresh(ONE)] == ["0", "1"]
    assert all(entry.is_relative_to(fresh.environment["HOME"]) for entry in entries(fresh))


def test_eight_processes_start_on_one_empty_cache(fresh):
    folder = fresh.package.parent / "shared"
    fresh.environment["NUMBA_CACHE_DIR"] = str(folder)
    # Half of them write another signature of the same kernel.
    wait = "import sys, segmeans._kernels.label.paint; print('ready', flush=True); sys.stdin.readline()"
    processes = [fresh.start(wait + PAINT.format([dtype])) for dtype in ("u1", "u2") * 4]
    for process in processes:
        assert process.stdout.readline() == "ready\n"
    for process in processes:
        print(file=process.stdin, flush=True)
    for process in processes:
        fresh.finish(process)
    assert fresh(BOTH) == "2"
    assert sorted(path for path in folder.rglob("*") if path.is_file()) == entries(fresh)


def test_damaged_files_are_replaced(fresh):
    assert fresh(BOTH) == "0"
    one, two = entries(fresh)
    first, second = one.read_bytes(), bytearray(two.read_bytes())
    second[len(second) // 3] ^= 1
    for damage in [(first[: len(first) // 2], second), (b"", first)]:  # The last is the other signature's.
        one.write_bytes(damage[0])
        two.write_bytes(damage[1])
        assert fresh(BOTH) == "0"
        assert one.read_bytes() != damage[0] and two.read_bytes() != damage[1]
    assert fresh(BOTH) == "2"


@pytest.mark.parametrize("with_source", [True, False])
def test_an_edited_helper_is_never_served_stale(fresh, with_source):
    """The edit is two imports and one folder away from the kernel, and keeps the file's size and time."""
    kernels, header = fresh.package / "_kernels", "from ..runtime.compile import helper, kernel\n"
    edited = kernels / "pixels" / "inner.py"
    edited.write_text(header + "@helper\ndef inner(): return 1\n")
    (kernels / "label" / "middle.py").write_text(
        header + "from ..pixels.inner import inner\n@helper\ndef middle(): return inner()\n"
    )
    (kernels / "label" / "outer.py").write_text(
        header + "from .middle import middle\n@kernel\ndef outer(): return middle()\n"
    )
    fresh.environment["PYTHONDONTWRITEBYTECODE"] = "1"
    script = "from segmeans._kernels.label.outer import outer; print(outer(), len(outer.stats.cache_hits))"
    before, source = edited.stat(), edited.read_text()
    if not with_source:
        remove_source(fresh)
    assert [fresh(script), fresh(script)] == ["1 0", "1 1"]
    edited.write_text(source.replace("return 1", "return 2"))
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    if not with_source:
        (edited.with_suffix(".pyc")).unlink()
        remove_source(fresh)
    assert fresh(script) == "2 0"


def test_kernels_import_each_other_only_in_the_way_that_the_cache_follows():
    for path in Path(_kernels.__file__).parent.rglob("*.py"):
        if path.name == "cache.py":  # It holds nothing that is compiled.
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert "segmeans" not in ast.unparse(node), path
            if isinstance(node, ast.ImportFrom) and node.level and node.module != "cache":
                assert node.module and node.module.count(".") == node.level - 1 and node.col_offset == 0, path


def test_every_kernel_is_cached():
    modules = pkgutil.walk_packages(_kernels.__path__, "segmeans._kernels.")
    kernels = {
        value
        for info in modules
        for value in vars(importlib.import_module(info.name)).values()
        if isinstance(value, Dispatcher) and not value.targetoptions.get("no_cpython_wrapper")
    }
    assert len(kernels) > 60 and all(isinstance(kernel._cache, Cache) for kernel in kernels)


# A kernel that uses vectors, helpers and NumPy's functions.
VECTORS = """
import numpy as np
from segmeans._kernels.summaries.levels import run_means
print(run_means(np.arange(40.0), np.ones(40, np.int64), np.array([0, 21, 40])).ravel())
"""
PRIVATE_PARTS = [
    "del numba.core.caching.NullCache",
    "sys.modules['numba.core.compiler_lock'] = types.ModuleType('moved')",
    "del numba.core.cpu.CPUTargetOptions",
    "sys.modules['numba.misc.appdirs'] = None",
    "numba.misc.appdirs.AppDirs = None",
    "sys.modules['numba.core.runtime'] = types.SimpleNamespace(rtsys=None)",
    "numba.core.serialize = None",
    "del numba.core.compiler.CompileResult._reduce",
    "numba.core.compiler.CompileResult._rebuild = lambda: None",
    "del numba.core.codegen.CPUCodegen.magic_tuple",
    "del numba.core.codegen.CodeLibrary.has_dynamic_globals",
    "numba.core.dispatcher.Dispatcher._cache = property(lambda _: null, lambda _, cache: None)",
]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="fork")
def test_a_change_in_a_private_part_of_numba_costs_only_the_cache(fresh):
    """Each part is broken in a child of one process, which spares loading the compiler every time."""
    script = f"""
import os, sys, types, warnings, numba, numba.core.caching, numba.misc.appdirs
warnings.filterwarnings("ignore", "This process .* is multi-threaded")
numba.njit(lambda: 0)()
null = numba.core.caching.NullCache()
for number, damage in enumerate({PRIVATE_PARTS!r}):
    if not os.fork():
        if "_rebuild" not in damage:  # That one needs a cache to load from.
            numba.config.CACHE_DIR = str(number)
        exec(damage)
        exec({VECTORS!r})
        sys.stdout.flush()
        os._exit(0)
    os.wait()
"""
    fresh(VECTORS)
    assert fresh(script).splitlines() == ["[10. 30.]"] * len(PRIVATE_PARTS)


def test_another_project_switching_off_the_compiler(fresh):
    fresh.environment["NUMBA_DISABLE_JIT"] = "1"
    script = """
        import numba, numpy as np, segmeans as sm
        print(sm.segment(np.array([3, 9, 4], np.uint8), method="eam").labels, numba.njit(lambda: 0).__class__)
    """
    assert fresh(script) == "[0 1 0] <class 'function'>"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="fork")
def test_a_fork_while_another_thread_compiles(fresh):
    script = """
        import os, signal, threading, warnings
        import numpy as np
        from numba.core import event
        from segmeans._kernels.label.paint import paint

        warnings.filterwarnings("ignore", "This process .* is multi-threaded")
        compiling = threading.Event()

        def work(dtype):
            out = np.empty((1, 1), dtype)
            paint(np.zeros(1, np.uint8), np.array([[2]], dtype), out)
            return out.item()

        class Watch(event.Listener):
            def on_start(self, _): compiling.set()
            def on_end(self, _): pass

        event.register("numba:compile", Watch())
        thread = threading.Thread(target=work, args=["u1"])
        thread.start()
        compiling.wait()
        if not (child := os.fork()):
            signal.alarm(500)
            os._exit(work("u2"))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """
    assert fresh(script) == "2"
