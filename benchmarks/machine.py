"""What a set of figures was measured on."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

# The variables that hold Numba, OpenCV, faiss and NumPy to fewer instructions than the processor has.
_LIMITING_VARIABLES = (
    "NUMBA_CPU_NAME",
    "NUMBA_CPU_FEATURES",
    "OPENCV_CPU_DISABLE",
    "OPENCV_IPP",
    "FAISS_SIMD_LEVEL",
    "NPY_DISABLE_CPU_FEATURES",
)


def _widest(features: str) -> str:
    """The name of the widest vectors in a list of LLVM's features."""
    names = {"+avx512bw": "AVX-512", "+avx2": "AVX2", "+neon": "NEON"}
    return next((name for flag, name in names.items() if flag in features.split(",")), "portable code")


def instruction_set() -> str:
    """The widest vectors that the kernels are compiled for. Numba can be told to use narrower ones."""
    from numba.core.registry import cpu_target

    _, _, features = cpu_target.target_context.codegen().magic_tuple()
    return _widest(features)


def instruction_limits() -> dict[str, str]:
    """The environment variables now set that limit our instructions, or a peer's."""
    return {name: os.environ[name] for name in _LIMITING_VARIABLES if name in os.environ}


def hardware() -> str:
    """The processor, the instruction set in use, the cores and the system."""
    from llvmlite import binding
    from numba.core.codegen import get_host_cpu_features

    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    processor = model[1] if model else platform.processor()
    system = f"{platform.system()} {platform.machine()}"
    instructions = _widest(get_host_cpu_features())
    if instruction_set() != instructions:
        instructions = f"which has {instructions}; kernels compiled for {instruction_set()}"
    return f"{processor} ({binding.get_host_cpu_name()}, {instructions}), {os.cpu_count()} cores, {system}"


def software(*packages: str) -> str:
    """The versions of Python and of these distributions."""
    return ", ".join(
        [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in packages)]
    )
